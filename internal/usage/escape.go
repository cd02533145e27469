package usage

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
)

// A weak callback is right only while something else keeps its object alive.
// This file looks for the signs that nothing does.

func (s Subject) class() *resolve.Class { return ClassOf(s.chain.Subject) }

// isInstance reports whether the value is known to be of the subject's class.
func (s Subject) isInstance(value *resolve.Value) bool {
	return s.class() != nil && slices.Contains(definitionsOf(value), s.class().Def)
}

// Is reports whether op is known to give the subject, or another instance of its class.
func (s Subject) Is(op ir.Op) bool {
	if value := s.engine.Expr(op); s.class() != nil && definitionsOf(value) != nil {
		return s.isInstance(value)
	}
	subject := s.chain.Subject
	return op == subject.Site.Op && subject.Origin == graph.Made || op.Is(ir.Load) && op.Var() == subject.Var
}

// mayBe reports whether nothing shows op to give something else.
func (s Subject) mayBe(op ir.Op) bool {
	value, class := s.engine.Expr(op), s.class()
	return value.Kind == resolve.Unknown || s.Is(op) || value.Kind == resolve.Instance && (class == nil || value.Class != nil && slices.Contains(class.MRO, value.Class.Def))
}

// HolderOutlives reports whether the callback's holder is seen to belong to someone else.
func (s Subject) HolderOutlives() bool {
	c := s.chain
	if c.Kind != retention.Cycle {
		return true
	}
	// It came from elsewhere, or was there before the subject was made for it.
	if slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool {
		holder, subject := e.To.Base(), c.Subject.Base()
		return holder != subject && !holder.IsCallback() && (holder.Origin != graph.Made || subject.Origin == graph.Made && holder.ID < subject.ID)
	}) {
		return true
	}
	return s.class() != nil && c.Edges[0].Loaded && s.isBorrowedField(c.Edges[0].Label)
}

// isBorrowedField reports whether the subject can be handed the value of the attribute.
func (s Subject) isBorrowedField(name string) bool {
	class := s.class()
	if class.Record && slices.ContainsFunc(s.engine.Fields(class), func(field *ir.Var) bool { return field.Name == name && !field.Bindings[0].Value().Present() }) {
		return true
	}
	for _, def := range class.MRO {
		if field := s.engine.Field(def, name); field != nil && slices.ContainsFunc(field.Bindings, func(b ir.Binding) bool { return s.isBorrowed(b.Value(), map[*ir.Var]bool{}) }) {
			return true
		}
	}
	// owner.part = part, outside the class
	return slices.ContainsFunc(s.Attributes(name), func(op ir.Op) bool {
		return s.isWritten(op) && s.Is(op.Arg(0)) && !isReceiver(op.Arg(0)) && s.parent(op).Last().Is(ir.Load)
	})
}

// isBorrowed reports whether op can be an argument of its function or a global, or a part or a collection of one.
func (f *File) isBorrowed(op ir.Op, seen map[*ir.Var]bool) bool {
	var from []ir.Op
	switch op.Code() {
	case ir.Load:
		v := op.Var()
		if value := f.engine.Var(v); seen[v] || isReceiver(op) || value.Fixed() || value.Kind == resolve.Plain {
			return false
		}
		if isParameter(v) || v.Scope.Func == nil {
			return true
		}
		seen[v], from = true, f.given(v)
	case ir.Attr, ir.Item, ir.Star:
		from = []ir.Op{op.Arg(0)}
	case ir.Call:
		switch callee := op.Callee(); {
		case f.passesOn(op):
			from = operands(op, 1)
		case callee.Is(ir.Attr) && !resembles(callee, f.uses.ShallowCopiers):
			from = []ir.Op{callee}
		}
	default:
		from = slices.DeleteFunc(alternatives(op), func(value ir.Op) bool { return value == op })
	}
	return slices.ContainsFunc(from, func(source ir.Op) bool { return f.isBorrowed(source, seen) })
}

// passesOn reports whether the result of a library call can be or hold its argument or the items of that: list(x), next(x), cast(T, x).
func (f *File) passesOn(call ir.Op) bool {
	return isBuiltin(f.External(call.Callee())) && f.engine.Expr(call).Kind != resolve.Plain && !f.does(call, model.TypeOf, model.Super) ||
		f.hasRow(call.Callee(), func(row *model.Call) bool { return len(row.Gives) > 0 })
}

// Escapes reports whether the callback, or what holds it, is seen to get away from the subject.
func (s Subject) Escapes(callback *graph.Object) bool {
	c, function := s.chain, s.chain.Graph.Func
	onChain := func(o *graph.Object) bool {
		return o != c.Subject && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.From == o })
	}
	leaves := func(o *graph.Object) bool {
		return slices.Contains(c.Graph.Returns, o) || o.Origin == graph.Made && function.Generator && s.handsOut(function, o.Site.Op)
	}
	// What a cached property returns is what the chain stores.
	if !s.isCachedProperty(function) {
		// Unknown code, such as an event loop, may be all that keeps the object until it calls.
		if callback.Has(graph.Escaped) || !leaves(c.Subject) && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return onChain(e.To) && leaves(e.To) }) {
			return true
		}
	}
	return slices.ContainsFunc(c.Graph.Edges, func(e *graph.Edge) bool {
		holder := e.From.Base()
		// The slot of an event loop's handle is called whether or not the program keeps the handle.
		outlives := holder.Rooted() || holder.Origin == graph.Param || e.Role == graph.Slot && !onChain(holder)
		return onChain(e.To) && e.Holds() && !slices.Contains(c.Edges, e) && holder != c.Subject && outlives
	}) || slices.ContainsFunc(s.reads(), func(r read) bool { return slices.ContainsFunc(s.onward(r, farthest), s.leavesOwner) })
}

func (f *File) isCachedProperty(function *ir.Func) bool {
	return function.Kind == ir.Def && function.Class != nil && f.engine.Access(function).Kind == resolve.CachedProperty
}

// StandsInForMethod reports whether the callback is stored under a name that callers take for
// a method of the class. They may write `make().name()`, where the object dies before the call.
func (s Subject) StandsInForMethod() bool {
	store, subject := s.chain.Store, s.chain.Subject
	if store.From != subject || store.Role != graph.Attribute || !subject.Has(graph.Receiver) && store.To.Shape != graph.BoundMethod {
		return false
	}
	return strings.HasSuffix(store.Label, "__") || hasMethod(s.class(), func(method *ir.Func) bool { return method.Name == store.Label && !s.isCachedProperty(method) })
}

// IsIntrospected reports whether the file looks inside the stored callback, where a stand-in would show:
//
//	self.hook.__self__; inspect.ismethod(self.hook)
func (s Subject) IsIntrospected() bool {
	label := s.chain.Store.Label
	found, known := s.introspected[label]
	if !known {
		found = slices.ContainsFunc(s.Attributes(label), func(op ir.Op) bool {
			parent := s.parent(op)
			return isAny(parent, ir.Attr, ir.Call) && resembles(parent.Callee(), s.uses.Introspectors)
		})
		s.introspected[label] = found
	}
	return found
}

// Thread returns the thread or timer on the chain, or nil. It runs its target whether or not the subject is still in use.
func (s Subject) Thread() *graph.Object {
	if i := slices.IndexFunc(s.chain.Edges, s.leadsToTarget); i >= 0 {
		return s.chain.Edges[i].From
	}
	return nil
}

// HasOtherThread reports whether a thread or task of the function holds the subject besides the chain.
func (s Subject) HasOtherThread() bool {
	c := s.chain
	return slices.ContainsFunc(c.Graph.Edges, func(e *graph.Edge) bool {
		// A thread that ends has let go in the graph, but holds its target until then.
		return !e.Loaded && s.leadsToTarget(e) && !slices.Contains(c.Edges, e) && graph.Path(e, func(o *graph.Object) bool { return o == c.Subject }) != nil
	})
}

// leadsToTarget reports whether e leads from a thread, a timer or a task to what it runs.
func (f *File) leadsToTarget(e *graph.Edge) bool {
	holder := e.From.Value
	return e.Role == graph.Target || e.Role == graph.Running ||
		holder.Kind == resolve.Instance && slices.ContainsFunc(f.uses.Starters, func(method string) bool { return holder.Type.Member(method) != nil })
}
