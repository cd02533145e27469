package resolve

import (
	"maps"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Immortal reports whether no instance of c can be freed anyway: it is an enum,
// keeps its only instance, or is one that the user says so of.
func (r *Resolver) Immortal(c *Class) bool {
	declared := len(r.LongLived) > 0 && slices.ContainsFunc(c.MRO, func(def *ir.Class) bool {
		return slices.Contains(r.LongLived, def.Name) || slices.Contains(r.LongLived, def.Scope.Module.Name+"."+def.Scope.Path())
	})
	return declared || c.Is(model.Immortal) || !c.Def.Local() && r.keepsOneInstance(c.Def)
}

// Singleton reports whether a base, a decorator or the metaclass lets c have one instance only.
func (r *Resolver) Singleton(c *Class) bool {
	named := func(n ir.Op) bool { return r.Models.Conventions.Singletons.Match(strings.ToLower(n.Callee().Name())) }
	return slices.ContainsFunc(c.MRO, func(def *ir.Class) bool {
		r.readsClass(def)
		return def.Decorators().Any(named) || def.Bases().Any(func(base ir.Op) bool {
			if !base.Is(ir.Keyword) {
				return named(base)
			}
			meta := r.Expr(base.Arg(0))
			return base.Name() == "metaclass" && (named(base.Arg(0)) || meta.Kind == Definition && r.KeepsInstances(meta.Class))
		})
	})
}

// GivesOne reports whether the source shows that each call of c gives the one instance, which its metaclass keeps.
func (r *Resolver) GivesOne(c *Class) bool {
	return !c.Def.Local() && slices.ContainsFunc(c.MRO, func(def *ir.Class) bool {
		return def.Bases().Any(func(base ir.Op) bool {
			if !base.Is(ir.Keyword) || base.Name() != "metaclass" {
				return false
			}
			meta := r.Expr(base.Arg(0))
			return meta.Kind == Definition && r.KeepsInstances(meta.Class) && !r.keepsWeakly(meta.Class)
		})
	})
}

func (r *Resolver) keepsWeakly(meta *Class) bool {
	return slices.ContainsFunc(meta.Def.Scope.Vars, func(v *ir.Var) bool { return r.Var(v).Is(weak) })
}

// KeepsInstances reports whether a metaclass stores the first instance of each class, to give that again.
//
//	def __call__(cls): ...; cls.made[cls] = super().__call__()
func (r *Resolver) KeepsInstances(meta *Class) bool {
	call := r.Member(meta, "__call__").Func
	if call == nil {
		return false
	}
	r.ReadsBody(call)
	return call.Code().Contains(func(n ir.Op) bool {
		return (n.Is(ir.Assign) || n.Is(ir.Declare)) && n.Last().Source().Callee().Name() == "__call__" && n.Any(func(place ir.Op) bool {
			return place.Is(ir.Item) && place.Arg(1).Var() == call.First() || place.Is(ir.Attr) && place.Arg(0).Var() == call.First()
		})
	})
}

// MadeAtImport reports whether the module of c calls it, and only ever for the
// value of a module or class variable.
func (r *Resolver) MadeAtImport(c *Class) bool {
	module := c.Def.Scope.Module
	r.ReadsCode(module)
	return !c.Def.Local() && remember(r.ask(), &r.about(module).madeAtImport, nil, func() map[string]bool { return madeAtImport(module) })[c.Def.Name]
}

// madeAtImport returns the names that the module calls only for the values of its variables, and derives no class from.
func madeAtImport(module *ir.Module) map[string]bool {
	once, again := map[string]bool{}, map[string]bool{}
	var visit func(n ir.Op, repeated bool)
	visit = func(n ir.Op, repeated bool) {
		n.Walk(func(n ir.Op) bool {
			switch n.Code() {
			case ir.Closure:
				if f := n.Func(); f.Kind != ir.GeneratorExpression {
					visit(f.Code(), !MakesOnce(f))
					return false
				}
			case ir.Body:
				for _, base := range n.Class().Bases().Args(0) {
					again[base.Name()] = true
				}
			case ir.Call:
				if callee := n.Arg(0); callee.Is(ir.Load) && repeated {
					again[callee.Name()] = true
				} else if callee.Is(ir.Load) {
					once[callee.Name()] = true
				}
			}
			return true
		})
	}
	for _, statement := range module.Body.Op.Args(0) {
		// A main block is only one use of the class, and a loop may make any number.
		kept := statement.Is(ir.Assign) || statement.Is(ir.Declare) || statement.Arg(0).Is(ir.Body)
		visit(statement, !kept)
	}
	maps.DeleteFunc(once, func(name string, _ bool) bool { return again[name] })
	return once
}

// MakesOnce recognises the lazy getter: `global _it`, then `if _it is None:`.
func MakesOnce(f *ir.Func) bool {
	return f.Kind == ir.Def && f.Code().Any(func(statement ir.Op) bool {
		return statement.Is(ir.If) && statement.Arg(0).Arg(0).Is(ir.Load) && f.Scope.Outer[statement.Arg(0).Arg(0).Name()]
	})
}

// keepsOneInstance recognises `cls._instance = ...` together with `return cls._instance`.
func (r *Resolver) keepsOneInstance(def *ir.Class) bool {
	for _, method := range def.Methods {
		r.ReadsFunc(method)
		for _, returned := range method.Returns {
			if returned.Code() != ir.Attr {
				continue
			}
			field := r.Field(def, returned.Name())
			if field == nil {
				continue
			}
			for _, b := range field.Bindings {
				if made := b.Value().Source(); b.Scope.Func == method && made.Is(ir.Call) && (made.Arg(0).Name() == "__new__" || made.Arg(0).Name() == method.First().Name) {
					return true
				}
			}
		}
	}
	return false
}
