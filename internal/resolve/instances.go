package resolve

import (
	"slices"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
)

// Immortal reports whether no instance of c can be freed anyway: it is an enum,
// keeps its only instance, or is one that the user says so of.
func (r *Resolver) Immortal(c *Class) bool {
	declared := len(r.LongLived) > 0 && slices.ContainsFunc(c.MRO, func(def *lower.Class) bool {
		return slices.Contains(r.LongLived, def.Name) || slices.Contains(r.LongLived, def.Scope.Module.Name+"."+def.Scope.Path())
	})
	return declared || c.Is(model.Immortal) || !c.Def.Local() && keepsOneInstance(c.Def)
}

// MadeAtImport reports whether the module of c calls it, and only ever for the
// value of a module or class variable.
func (r *Resolver) MadeAtImport(c *Class) bool {
	return remember(r.ask(), &c.Def.ImportMemo, false, func() bool { return madeAtImport(c.Def) })
}

func madeAtImport(def *lower.Class) bool {
	if def.Local() {
		return false
	}
	var once, again bool
	var visit func(n *parser.Node, repeated bool)
	visit = func(n *parser.Node, repeated bool) {
		n.Walk(func(n *parser.Node) bool {
			switch n.Kind {
			case parser.FunctionDef, parser.Lambda:
				visit(n.Kids[3], !makesOnce(n))
				return false
			case parser.ClassDef:
				again = again || slices.ContainsFunc(n.Kids[1].Kids, func(base *parser.Node) bool { return base.Text == def.Name })
			case parser.Call:
				if n.Kids[0].Kind == parser.Name && n.Kids[0].Text == def.Name {
					once, again = true, again || repeated
				}
			}
			return true
		})
	}
	for _, statement := range def.Scope.Module.File.Root.Kids {
		// A main block is only one use of the class, and a loop may make any number.
		kept := statement.Kind == parser.Assign || statement.Kind == parser.AnnAssign || statement.Kind == parser.ClassDef
		visit(statement, !kept)
	}
	return once && !again
}

// makesOnce recognises the lazy getter: `global _it`, then `if _it is None:`.
func makesOnce(def *parser.Node) bool {
	var global *parser.Node
	for _, statement := range def.Kids[3].Kids {
		if statement.Is(parser.Global) {
			global = statement.Kids[0]
		}
		if global != nil && statement.Is(parser.If) && len(statement.Kids[0].Kids) > 0 && statement.Kids[0].Kids[0].Text == global.Text {
			return true
		}
	}
	return false
}

// keepsOneInstance recognises `cls._instance = ...` together with `return cls._instance`.
func keepsOneInstance(def *lower.Class) bool {
	for _, method := range def.Methods {
		for _, returned := range method.Returns {
			if returned.Kind != parser.Attribute || def.Field(returned.Text) == nil {
				continue
			}
			for _, b := range def.Field(returned.Text).Bindings {
				if b.Scope.Func == method && b.Value.Is(parser.Call) &&
					(b.Value.Kids[0].Text == "__new__" || b.Value.Kids[0].Text == method.First().Name) {
					return true
				}
			}
		}
	}
	return false
}
