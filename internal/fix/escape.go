package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

// A weak callback is right only while something else keeps its object alive.
// This file looks for the signs that nothing does.

// isInstance reports whether the value is known to be of the subject's class.
func (d *draft) isInstance(value *resolve.Value) bool {
	return classOf(d.Subject) != nil && slices.Contains(definitionsOf(value), classOf(d.Subject).Def)
}

// isSubject reports whether the term is known to be the subject, or another instance of its class.
func (d *draft) isSubject(t term) bool {
	if value := d.value(t); classOf(d.Subject) != nil && definitionsOf(value) != nil {
		return d.isInstance(value)
	}
	return t.Node == d.Subject.Site.Node && d.Subject.Origin == graph.Made || t.Kind == parser.Name && d.Subject.Var != nil && t.scope.Lookup(t.Text) == d.Subject.Var
}

// mayBeSubject reports whether nothing shows the term to be something else.
func (d *draft) mayBeSubject(t term) bool {
	value, class := d.value(t), classOf(d.Subject)
	return d.isSubject(t) || value.Kind == resolve.Unknown || value.Kind == resolve.Instance && (class == nil || value.Class != nil && slices.Contains(class.MRO, value.Class.Def))
}

// holderOutlives reports whether the callback's holder is seen to belong to someone else.
func (d *draft) holderOutlives() bool {
	if d.Kind != retention.Cycle {
		return true
	}
	// It came from elsewhere, or was there before the subject was made for it.
	if slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool {
		holder, subject := e.To.Base(), d.Subject.Base()
		return holder != subject && !holder.IsCallback() && (holder.Origin != graph.Made || subject.Origin == graph.Made && holder.ID < subject.ID)
	}) {
		return true
	}
	first, class := d.Edges[0], classOf(d.Subject)
	if class == nil || !first.Loaded {
		return false
	}
	if slices.ContainsFunc(d.Engine.Fields(class), func(field *lower.Var) bool {
		return class.Record && field.Name == first.Label && field.Bindings[0].Value == nil
	}) {
		return true
	}
	for _, def := range class.MRO {
		if field := def.Field(first.Label); field != nil && slices.ContainsFunc(field.Bindings, func(b lower.Binding) bool { return d.borrowed(term{b.Value, b.Scope}, 0) }) {
			return true
		}
	}
	// owner.part = part, outside the class
	return slices.ContainsFunc(d.attributes(first.Label), func(u use) bool {
		t := d.term(u)
		return u.written() && d.isSubject(t.kid(0)) && !isReceiver(t.kid(0)) && u.parent().Last().Is(parser.Name)
	})
}

// borrowed reports whether the term can be an argument of its function or a global, or a part or a collection of one.
func (d *draft) borrowed(t term, depth int) bool {
	const deepest = 8
	if t.Node == nil || depth > deepest {
		return false
	}
	var from []term
	switch t.Kind {
	case parser.Name:
		v := t.scope.Lookup(t.Text)
		if v == nil || isReceiver(t) || d.Engine.Var(v).Fixed() || d.Engine.Var(v).Kind == resolve.Plain {
			return false
		}
		if v.Bindings[0].Kind == lower.Parameter || v.Scope.Func == nil {
			return true
		}
		from = d.given(v)
	case parser.Attribute, parser.Subscript, parser.Starred:
		from = []term{t.kid(0)}
	case parser.Call:
		switch callee := t.kid(0); {
		case slices.Contains([]string{"list", "tuple", "dict", "next", "iter", "getattr", "cast"}, callee.Text):
			from = t.arguments()
		case callee.Kind == parser.Attribute && callee.Text != "copy":
			from = []term{callee}
		}
	default:
		for _, n := range alternatives(t.Node) {
			if n != t.Node {
				from = append(from, term{n, t.scope})
			}
		}
	}
	return slices.ContainsFunc(from, func(source term) bool { return d.borrowed(source, depth+1) })
}

// isReceiver reports whether the term is the first parameter of a method.
func isReceiver(t term) bool {
	v := t.scope.Lookup(t.Text)
	return t.Kind == parser.Name && v != nil && v.Scope.Func != nil && v.Scope.Func.Class != nil && v.Scope.Func.First() == v
}

// escapes reports whether the callback, or what holds it, is seen to get away from the subject.
func (d *draft) escapes(callback *graph.Object) bool {
	f := d.Graph.Func
	onChain := func(o *graph.Object) bool {
		return o != d.Subject && slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return e.From == o })
	}
	leaves := func(o *graph.Object) bool {
		return slices.Contains(d.Graph.Returns, o) || o.Origin == graph.Made && f.Generator && d.handsOut(f, o.Site.Node)
	}
	// What a cached property returns is what the chain stores.
	if f.Class == nil || d.Engine.Access(f).Kind != resolve.CachedProperty {
		// Unknown code, such as an event loop, may be all that keeps the object until it calls.
		if callback.Has(graph.Escaped) || !leaves(d.Subject) && slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return onChain(e.To) && leaves(e.To) }) {
			return true
		}
	}
	return d.sharedByCallee() || slices.ContainsFunc(d.Graph.Edges, func(e *graph.Edge) bool {
		holder := e.From.Base()
		// The slot of an event loop's handle is called whether or not the program keeps the handle.
		return onChain(e.To) && e.Holds() && !slices.Contains(d.Edges, e) && holder != d.Subject &&
			(holder.Rooted() || holder.Origin == graph.Param || e.Role == graph.Slot && !onChain(holder))
	}) || slices.ContainsFunc(d.reads(), func(r read) bool { return slices.ContainsFunc(d.onward(r, farthest), d.leavesOwner) })
}

// sharedByCallee reports whether a callee that makes the store also gives what it stores to a library's method, such as
// an event loop's. Its summary leaves out a holder that the caller cannot reach.
func (d *draft) sharedByCallee() bool {
	for site := d.Store.Site.Inner; site != nil; site = site.Inner {
		for _, param := range site.Func.Params {
			stored, given := false, false
			for _, u := range mentions(site.Func, param) {
				call, here := u.parent(), within(u.Node, site.Statement)
				stored = stored || here && !u.heads(parser.Attribute) && call.Kind != parser.Subscript
				given = given || !here && call.Kind == parser.Call && !u.heads(parser.Call) && len(d.Engine.Models.Guesses(call.Kids[0].Text)) > 0
			}
			if stored && given {
				return true
			}
		}
	}
	return false
}

// handsOut reports whether what f leaves behind can be or hold the very value of the node.
func (d *draft) handsOut(f *lower.Func, n *parser.Node) bool {
	var is func(t term, depth int) bool
	is = func(t term, depth int) bool {
		const deepest = 6
		switch {
		case t.Node == n:
			return true
		case t.Node == nil || depth > deepest || !within(t.Node, f.Node) || t.scope.Module != d.module || t.Kind == parser.Call || t.Kind == parser.Attribute:
			return false
		}
		return slices.ContainsFunc(d.sources(t), func(source term) bool { return is(source, depth+1) })
	}
	return slices.ContainsFunc(d.results(f), func(t term) bool { return is(t, 0) })
}

// standsInForMethod reports whether the callback is stored under a name that callers take for
// a method of the class. They may write `make().name()`, where the object dies before the call.
func (d *draft) standsInForMethod() bool {
	if d.Store.From != d.Subject || d.Store.Role != graph.Attribute || !d.Subject.Has(graph.Receiver) && d.Store.To.Shape != graph.BoundMethod {
		return false
	}
	class, label := classOf(d.Subject), d.Store.Label
	return strings.HasSuffix(label, "__") || class != nil && hasMethod(class, func(f *lower.Func) bool {
		return f.Name == label && d.Engine.Access(f).Kind != resolve.CachedProperty
	})
}

// introspected reports whether the file looks inside the stored callback, where a stand-in would show.
func (d *draft) introspected() bool {
	return slices.ContainsFunc(d.attributes(d.Store.Label), func(u use) bool {
		return u.heads(parser.Attribute) && slices.Contains([]string{"__self__", "__func__", "__code__", "__qualname__"}, u.parent().Text) ||
			u.parent().Kind == parser.Call && slices.Contains([]string{"ismethod", "getfullargspec", "WeakMethod"}, u.parent().Kids[0].Text)
	})
}
