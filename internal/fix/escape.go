package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// A weak callback is right only while something else keeps its object alive.
// This file looks for the signs that nothing does.

// makesSubject reports whether n calls the subject's class, or a subclass of the checked file.
func (d *draft) makesSubject(n *parser.Node) bool {
	class := classOf(d.Subject)
	if class == nil || !n.Is(parser.Call) {
		return false
	}
	callee := n.Kids[0].Text
	return callee == class.Def.Name || slices.ContainsFunc(d.module.Classes, func(def *lower.Class) bool {
		return def.Name == callee && slices.Contains(d.Engine.Class(def).MRO, class.Def)
	})
}

// localInstance returns the function around u, if u names a variable that it gives a new subject.
func (d *draft) localInstance(u use, n *parser.Node) *lower.Func {
	scope := d.module.Scope
	for _, outer := range u.around {
		if outer.Kind == parser.FunctionDef {
			scope = d.module.ScopeOf(outer)
		}
	}
	v := scope.Lookup(n.Text)
	if n.Kind != parser.Name || v == nil || !slices.ContainsFunc(v.Bindings, func(b lower.Binding) bool { return d.makesSubject(b.Value) }) {
		return nil
	}
	return scope.Func
}

// copied reports whether the file passes an instance of the subject's class to one of the copying functions.
func (d *draft) copied(functions ...string) bool {
	class := classOf(d.Subject)
	if class == nil {
		return false
	}
	copies := func(n *parser.Node) bool {
		return n.Kind == parser.Call && len(n.Kids) > 1 && slices.Contains(functions, n.Kids[0].Text)
	}
	copiesItself := func(f *lower.Func) bool {
		return f.First() != nil && slices.ContainsFunc(find(f.Node, copies), func(u use) bool { return isName(u.Kids[1], f.First().Name) })
	}
	return defines(class, "__copy__") ||
		slices.ContainsFunc(class.MRO, func(def *lower.Class) bool { return slices.ContainsFunc(def.Methods, copiesItself) }) ||
		strings.Contains(d.module.File.Source, "copy") && slices.ContainsFunc(find(d.module.File.Root, copies), func(u use) bool {
			return d.makesSubject(u.Kids[1]) || d.localInstance(u, u.Kids[1]) != nil
		})
}

// escapes reports whether the callback, or what holds it, is seen to get away from the subject.
func (d *draft) escapes(callback *graph.Object) bool {
	onChain := func(o *graph.Object) bool {
		return o != d.Subject && slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return e.From == o })
	}
	// What a cached property returns is what the chain stores.
	stored := slices.ContainsFunc(d.Graph.Func.Decorators(), func(n *parser.Node) bool { return n.Text == "cached_property" })
	if !stored && !slices.Contains(d.Graph.Returns, d.Subject) && slices.ContainsFunc(d.Graph.Returns, onChain) {
		return true
	}
	// Unknown code, such as an event loop, may be all that keeps the object until it calls.
	if callback.Shape == graph.BoundMethod && callback.Has(graph.Escaped) && !stored {
		return true
	}
	if slices.ContainsFunc(d.Graph.Edges, func(e *graph.Edge) bool {
		holder := e.From.Base()
		return e.To == callback && !slices.Contains(d.Edges, e) && holder != d.Subject && (holder.Rooted() || holder.Origin == graph.Param)
	}) {
		return true
	}
	return slices.ContainsFunc(attributes(d.module.File.Root, d.Edges[0].Label), d.leavesOwner)
}

// leavesOwner reports whether a use of the attribute that starts the chain can outlast the object that it is read from.
func (d *draft) leavesOwner(u use) bool {
	owner := u.Kids[0]
	switch {
	case u.written():
		return false
	case d.makesSubject(owner):
		return true
	case u.parent().Kind == parser.Return && owner.Kind == parser.Name:
		return true
	}
	f := d.localInstance(u, owner)
	if f == nil {
		return false
	}
	for u.heads(parser.Attribute) || u.heads(parser.Subscript) {
		u = u.up()
	}
	if _, value := assignment(u.parent()); value != u.Node {
		return u.parent().Kind == parser.Return
	}
	// The part is put in a variable, which is returned or outlives a `del` of the owner.
	part := u.parent().Kids[0].Text
	return slices.ContainsFunc(f.Returns, func(n *parser.Node) bool { return isName(n, part) }) ||
		slices.ContainsFunc(mentions(f, f.Scope.Lookup(owner.Text)), func(later use) bool { return later.written() && later.Start > u.Start })
}

// standsInForMethod reports whether the bound method is stored under a name that callers take for
// a method of the class. They may write `make().name()`, where the object dies before the call.
func (d *draft) standsInForMethod() bool {
	if d.Store.From != d.Subject || d.Store.Role != graph.Attribute || d.Store.To.Shape != graph.BoundMethod {
		return false
	}
	class, label := classOf(d.Subject), d.Store.Label
	return strings.HasSuffix(label, "__") || class != nil && slices.ContainsFunc(class.MRO, func(def *lower.Class) bool { return method(def, label) != nil })
}

// introspected reports whether the file looks inside the stored callback, where a stand-in would show.
func (d *draft) introspected() bool {
	return slices.ContainsFunc(attributes(d.module.File.Root, d.Store.Label), func(u use) bool {
		return u.heads(parser.Attribute) && slices.Contains([]string{"__self__", "__func__", "__code__", "__doc__", "__qualname__"}, u.parent().Text) ||
			u.parent().Kind == parser.Call && slices.Contains([]string{"signature", "ismethod", "getfullargspec", "WeakMethod"}, u.parent().Kids[0].Text)
	})
}
