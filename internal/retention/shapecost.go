package retention

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// costOfShapes names a costly thing that the graph does not show: one that an annotation, a cast or the way in which
// it is used gives away, in a variable of the chain or in a field of an instance on it.
func (c *Chain) costOfShapes() (cost string) {
	within(c.Subject, func(o *graph.Object) bool {
		switch {
		case o.Shape == graph.Frame && o.Func != nil:
			cost = c.finder.costOfFrame(o.Func)
		case o.Var != nil:
			cost = c.finder.costOfVariable(o.Var)
		}
		if cost == "" && o.Value.Kind == resolve.Instance && o.Value.Class != nil {
			cost = c.finder.costOfClass(o.Value.Class, maxParts)
		}
		return cost != ""
	})
	return cost
}

// maxParts is how many instances are looked through, each made by the one before.
const maxParts = 2

func (f *Finder) costOfFrame(function *ir.Func) (cost string) {
	for _, v := range function.Scope.Vars {
		cost = cmp.Or(cost, f.costOfVariable(v))
	}
	return cost
}

// costOfVariable is for a local variable, a parameter or a field.
func (f *Finder) costOfVariable(v *ir.Var) (cost string) {
	if v.Scope.Func == nil && v.Scope.Kind != ir.ClassScope {
		return ""
	}
	f.engine.ReadsCode(v.Scope.Module)
	for _, b := range v.Bindings {
		cost = cmp.Or(cost, f.costOfAnnotation(b.Annotation()))
		switch value := b.Value(); {
		case b.Kind != ir.Assigned:
		case value.Is(ir.Call) && f.engine.Expr(value.Arg(0)).Name == "typing.cast":
			cost = cmp.Or(cost, f.costOfAnnotation(value.Arg(1)))
		case value.Is(ir.Load) && value.Var().Bindings[0].Kind == ir.Parameter:
			cost = cmp.Or(cost, f.costOfAnnotation(value.Var().Bindings[0].Annotation()))
		}
	}
	return cost
}

// costOfAnnotation takes any member of a union, and what a container has at any depth. A stream that is
// declared by its protocol is most often a standard one, which is only borrowed.
func (f *Finder) costOfAnnotation(n ir.Op) (cost string) {
	switch n.Code() {
	case ir.Operate, ir.Tuple:
		for _, part := range n.Args(0) {
			cost = cmp.Or(cost, f.costOfAnnotation(part))
		}
	case ir.Item:
		if head := f.engine.Expr(n.Arg(0)); head.Names(model.Optional|model.Container) && !head.Names(model.WeakValues|model.WeakKeys) {
			return f.costOfAnnotation(n.Arg(1))
		}
		return f.costOfAnnotation(n.Arg(0))
	case ir.Load, ir.Global, ir.Attr:
		if class := f.engine.Expr(n); class.Kind == resolve.External && class.Type != nil && !strings.HasPrefix(class.Name, "typing.") {
			return class.Type.Costly
		} else if class.Kind == resolve.Definition {
			return costOfBases(class.Class)
		}
	}
	return cost
}

func costOfBases(class *resolve.Class) (cost string) {
	for _, t := range class.Types {
		cost = cmp.Or(cost, t.Costly)
	}
	return cost
}

// costOfClass looks at the fields of a class, at what its methods do with them, and into the parts that it makes itself.
func (f *Finder) costOfClass(class *resolve.Class, parts int) (cost string) {
	for _, def := range class.MRO {
		f.engine.ReadsCode(def.Scope.Module)
		for _, field := range def.Fields.Vars {
			cost = cmp.Or(cost, f.costOfVariable(field))
		}
		for _, field := range def.Scope.Vars {
			if field.Bindings[0].Kind == ir.Declared || class.Record {
				cost = cmp.Or(cost, f.costOfVariable(field))
			}
		}
		if cost = cmp.Or(cost, f.costByUse(def)); cost != "" {
			return cost
		}
	}
	for _, def := range class.MRO {
		for _, field := range def.Fields.Vars {
			for _, b := range field.Bindings {
				if part := f.engine.Expr(b.Value().Callee()); cost == "" && parts > 0 && b.Value().Is(ir.Call) && part.Kind == resolve.Definition {
					cost = cmp.Or(costOfBases(part.Class), f.costOfClass(part.Class, parts-1))
				}
			}
		}
	}
	return cost
}

// costByUse knows a network by its name or its methods, and an array by its attributes.
//
//	self.unet.eval(); self.weights.dtype
func (f *Finder) costByUse(def *ir.Class) (cost string) {
	models := f.engine.Models
	network := models.Principal(model.Differentiable)
	library, _, _ := strings.Cut(network.Names[0], ".")
	for _, method := range def.Methods {
		self := method.First()
		isField := func(n ir.Op) bool {
			for n.Is(ir.Item) {
				n = n.Arg(0)
			}
			return n.Is(ir.Attr) && self != nil && n.Arg(0).Var() == self && def.Scope.Own(n.Name()) == nil
		}
		method.Code().Walk(func(n ir.Op) bool {
			switch name := n.Name(); {
			case !n.Is(ir.Attr) || !isField(n.Arg(0)):
			case models.Conventions.ArrayAttributes.Match(name):
				cost = "an array"
			case def.Scope.Module.Imports(library) && (models.Conventions.NetworkMethods.Match(name) || models.Conventions.Networks.Match(n.Arg(0).Name())):
				cost = network.Costly
			}
			return cost == ""
		})
	}
	return cost
}

// sizeable recognises what keeps a traceback, and a collection that its users fill.
func (c *Chain) sizeable() string {
	class := c.Subject.Value.Class
	if c.Subject.Value.Kind != resolve.Instance || class == nil {
		return ""
	}
	has := func(name string) bool { return c.Engine.Member(class, name).Func != nil }
	fills := func(def *ir.Class) bool {
		return slices.ContainsFunc(def.Methods, func(f *ir.Func) bool {
			return len(f.Params) > 1 && c.Engine.Models.Conventions.Placers.Match(f.Name)
		})
	}
	hasTraceback := func(def *ir.Class) bool {
		return slices.ContainsFunc(c.Engine.OwnFields(def), func(v *ir.Var) bool {
			return c.Engine.Models.Conventions.Tracebacks.Match(v.Name) && c.Engine.Var(v).Kind != resolve.Plain
		})
	}
	if slices.ContainsFunc(class.MRO, hasTraceback) {
		return "it holds a traceback, with the variables of its frames"
	}
	if has("__len__") && has("__iter__") && slices.ContainsFunc(class.MRO, fills) {
		return "`" + class.Def.Name + "` is a collection, and is as large as its user makes it"
	}
	return ""
}
