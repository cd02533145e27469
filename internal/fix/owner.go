package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

func name(o *graph.Object) string { return retention.Name(o) }

// classOf returns the class of an instance whose source is known, or nil.
func classOf(o *graph.Object) *resolve.Class {
	if o.Value.Kind != resolve.Instance {
		return nil
	}
	return o.Value.Class
}

// option reports whether a decorator of the class passes the keyword as True or as False.
func option(class *lower.Class, keyword string, value parser.Kind) bool {
	return len(find(class.Node.Kids[0], func(n *parser.Node) bool {
		return n.Kind == parser.Keyword && n.Text == keyword && n.Kids[0].Kind == value
	})) > 0
}

// lacksSlot reports whether slots leave the instances without __dict__ or __weakref__.
func lacksSlot(class *resolve.Class, slot string) bool {
	if class == nil || class.Is(model.Differentiable) {
		return false
	}
	return !slices.ContainsFunc(class.MRO, func(def *lower.Class) bool {
		if slots := def.Scope.Own("__slots__"); slots != nil && slots.Bindings[0].Value != nil {
			return strings.Contains(def.Scope.Module.Text(slots.Bindings[0].Value), slot)
		}
		return !option(def, "slots", parser.True) || slot == "__weakref__" && option(def, "weakref_slot", parser.True)
	})
}

// unreferable are the bases whose subclasses can have no weak references.
var unreferable = []string{"tuple", "int", "bytes", "NamedTuple", "namedtuple"}

// referable reports whether nothing shows that a weak reference to o would raise TypeError.
func referable(o *graph.Object) bool {
	class := classOf(o)
	if class == nil {
		return o.Has(graph.IsClass) || o.Value.Kind == resolve.Unknown && !o.Has(graph.Textual) || o.Value.Is(model.Differentiable)
	}
	for _, def := range class.MRO {
		for _, base := range def.Node.Kids[1].Kids {
			if base.Kind == parser.Call || base.Kind == parser.Subscript {
				base = base.Kids[0]
			}
			if slices.Contains(unreferable, base.Text) {
				return false
			}
		}
	}
	return !lacksSlot(class, "__weakref__")
}

// mayBePlain reports whether o is of an unknown class that could be dict, list or a number. Only attributes of its own show otherwise.
func mayBePlain(o *graph.Object) bool {
	has := func(roles ...graph.Role) bool {
		return slices.ContainsFunc(o.Out, func(e *graph.Edge) bool { return slices.Contains(roles, e.Role) })
	}
	return o.Value.Kind == resolve.Unknown && !o.Has(graph.Receiver|graph.IsClass) && (!has(graph.Attribute, graph.Hook, graph.Slot) || has(graph.Item, graph.Key))
}

// comparesByValue reports whether instances are unhashable, or equal to others.
func comparesByValue(class *resolve.Class) bool {
	return class != nil && (class.Is(model.Container) || class.Record && !option(class.Def, "eq", parser.False) || defines(class, "__eq__"))
}

func defines(class *resolve.Class, names ...string) bool {
	return slices.ContainsFunc(class.MRO, func(def *lower.Class) bool {
		return slices.ContainsFunc(names, func(name string) bool { return def.Scope.Own(name) != nil })
	})
}

// thread returns the thread or timer on the chain, or nil. It runs its target
// whether or not the owner is still in use.
func (d *draft) thread() *graph.Object {
	if i := slices.IndexFunc(d.Edges, runs); i >= 0 {
		return d.Edges[i].From
	}
	return nil
}

// runs reports whether e leads from a thread, a timer or a task to what it runs.
func runs(e *graph.Edge) bool {
	return e.Role == graph.Target || e.Role == graph.Running || e.From.Value.Kind == resolve.Instance && e.From.Value.Type.Member("start") != nil
}

// reaches reports whether following e leads to o.
func reaches(e *graph.Edge, o *graph.Object) bool {
	return e.Holds() && graph.Path(e, func(other *graph.Object) bool { return other == o }) != nil
}

// holdsOtherwise reports whether the holder of e reaches its target by another edge too.
func holdsOtherwise(e *graph.Edge) bool {
	return slices.ContainsFunc(e.From.Out, func(other *graph.Edge) bool {
		return other != e && (other.Label != e.Label || other.Role != e.Role) && other.To != e.From && reaches(other, e.To)
	})
}
