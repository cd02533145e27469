package usage

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// This file says what the class of an object allows.

// ClassOf returns the class of an instance whose source is known, or nil.
func ClassOf(o *graph.Object) *resolve.Class {
	if o.Value.Kind != resolve.Instance {
		return nil
	}
	return o.Value.Class
}

// definitionsOf returns the class statements of an instance, its own first.
func definitionsOf(value *resolve.Value) []*ir.Class {
	if value.Kind != resolve.Instance || value.Class == nil {
		return nil
	}
	return value.Class.MRO
}

// Method returns the function that the class statement itself defines under the name, or nil.
func Method(class *ir.Class, name string) *ir.Func {
	if i := slices.IndexFunc(class.Methods, func(method *ir.Func) bool { return method.Name == name }); i >= 0 {
		return class.Methods[i]
	}
	return nil
}

func hasMethod(class *resolve.Class, is func(*ir.Func) bool) bool {
	return class != nil && slices.ContainsFunc(class.MRO, func(def *ir.Class) bool { return slices.ContainsFunc(def.Methods, is) })
}

// Defines reports whether the body of the class or of a base binds one of the names.
func Defines(class *resolve.Class, names ...string) bool {
	return slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		return slices.ContainsFunc(names, func(name string) bool { return def.Scope.Own(name) != nil })
	})
}

// hasOption reports whether a decorator of the class passes the keyword as True or as False.
func hasOption(class *ir.Class, keyword string, value ir.Code) bool {
	return class.Decorators().Contains(func(op ir.Op) bool { return op.Is(ir.Keyword) && op.Name() == keyword && op.Arg(0).Is(value) })
}

// LacksSlot reports whether slots leave the instances without __dict__ or __weakref__. The class may be nil.
func LacksSlot(class *resolve.Class, slot string) bool {
	if class == nil || class.Is(model.Differentiable) {
		return false
	}
	return !slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		if slots := def.Scope.Own("__slots__"); slots != nil && slots.Bindings[0].Value().Present() {
			return slots.Bindings[0].Value().Contains(func(op ir.Op) bool { return op.IsString() && strings.Contains(op.Name(), slot) })
		}
		return !hasOption(def, "slots", ir.True) || slot == "__weakref__" && hasOption(def, "weakref_slot", ir.True)
	})
}

// Referable reports whether nothing shows that a weak reference to o would raise TypeError.
func (f *File) Referable(o *graph.Object) bool {
	class := ClassOf(o)
	if class == nil {
		return o.Has(graph.IsClass) || o.Value.Kind == resolve.Unknown && !o.Has(graph.Textual) || o.Value.Is(model.Differentiable)
	}
	// class Point(namedtuple("Point", "x y")), class Row(tuple[int, int])
	unreferable := func(base ir.Op) bool {
		if isAny(base, ir.Call, ir.Item) {
			base = base.Arg(0)
		}
		return resembles(base, f.uses.UnreferableBases)
	}
	return !slices.ContainsFunc(class.MRO, func(def *ir.Class) bool { return def.Bases().Any(unreferable) }) && !LacksSlot(class, "__weakref__")
}

// MayBeUnreferable reports whether o is of an unknown class in a file that names one, such as
// SimpleNamespace, whose instances have attributes like any other but can have no weak reference.
func (f *File) MayBeUnreferable(o *graph.Object) bool {
	return o.Value.Kind == resolve.Unknown && f.hasName(f.uses.Unreferable)
}

// MayBePlain reports whether o is of an unknown class that could be dict, list or a number. Only attributes of its own show otherwise.
func MayBePlain(o *graph.Object) bool {
	has := func(roles ...graph.Role) bool {
		return slices.ContainsFunc(o.Out, func(e *graph.Edge) bool { return slices.Contains(roles, e.Role) })
	}
	return o.Value.Kind == resolve.Unknown && !o.Has(graph.Receiver|graph.IsClass) && (!has(graph.Attribute, graph.Hook, graph.Slot) || has(graph.Item, graph.Key))
}

// ComparesByValue reports whether instances are unhashable, or equal to others. The class may be nil.
func ComparesByValue(class *resolve.Class) bool {
	return class != nil && (class.Is(model.Container) || class.Record && !hasOption(class.Def, "eq", ir.False) || Defines(class, "__eq__"))
}

// IsOverridable reports whether the method is one of several with its name, or is there only to be replaced.
func (f *File) IsOverridable(method *ir.Func) bool {
	first := method.Code().Arg(0)
	stub := !first.Present() || first.Is(ir.Raise) || first.Is(ir.Return) && !first.Contains(func(op ir.Op) bool { return isAny(op, ir.Load, ir.Global) })
	return stub || slices.ContainsFunc(f.module.Funcs, func(other *ir.Func) bool { return other != method && other.Name == method.Name }) ||
		f.engine.Inherited(f.engine.Class(method.Class), method.Class, method.Name).Kind != resolve.Missing
}

// UsesObject reports whether a method needs its first parameter, which `super()` and `locals()` read without naming it.
func (f *File) UsesObject(method *ir.Func) bool {
	return method.Op.Contains(func(op ir.Op) bool { return op.Var() == method.First() || f.does(op, model.Super) || f.readsScope(op) })
}
