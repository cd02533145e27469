package usage

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// A weak key frees nothing if the entry's value holds it, and loses entries that someone would list. This file looks for both.

// IsEnumerated reports whether the file does more with the tables of that name than ask for one key, add or remove one, or clear them.
func (f *File) IsEnumerated(table string) bool {
	return slices.ContainsFunc(f.named(table), func(op ir.Op) bool {
		parent := f.parent(op)
		return !f.isWritten(op) && !f.heads(op, ir.Item) && (!parent.Is(ir.Compare) || !strings.HasSuffix(parent.Name(), "in")) &&
			(!isAny(parent, ir.Attr, ir.Call) || !f.isListed(parent.Callee(), f.uses.Lookups))
	})
}

// EntriesHoldKey reports whether a value that is stored under the subject is seen to lead back to it.
func (s Subject) EntriesHoldKey() bool {
	store := s.chain.Store
	// In a metaclass, `super().__call__()` makes an instance without naming the class.
	return slices.ContainsFunc(store.From.Out, func(e *graph.Edge) bool { return e.Role == graph.Item && Reaches(e, s.chain.Subject) }) ||
		hasAttribute(store.Site.Innermost().Statement, "__call__", "__new__")
}

// ResultMayHold reports whether a result of the function is seen to hold the argument for a parameter.
func (f *File) ResultMayHold(function *ir.Func, param *ir.Var) bool {
	if slices.ContainsFunc(loads(function.Code(), param), func(op ir.Op) bool { return f.hidesFromGraph(op, function) }) {
		return true
	}
	holds := false
	_, err := f.engine.Inspect(function, func(g *graph.Graph) {
		argument := g.Params[slices.Index(function.Params, param)]
		holds = slices.ContainsFunc(g.Returns, func(result *graph.Object) bool {
			return result == argument || slices.ContainsFunc(result.Out, func(e *graph.Edge) bool { return Reaches(e, argument) })
		})
	})
	return holds || err != nil
}

// hidesFromGraph reports whether a use of a value makes something that holds it, without an edge to show for it:
//
//	cls(); cls.__mro__, unless it is only iterated; Proxy(value), whose base may keep it; a nested function or class
func (f *File) hidesFromGraph(op ir.Op, function *ir.Func) bool {
	parent := f.parent(op)
	if parent.Is(ir.Keyword) {
		parent = f.parent(parent)
	}
	switch {
	case f.between(op, function.Op, func(around ir.Op) bool { return around.Is(ir.Define) || isKind(around, ir.Lambda) }):
		return true
	case parent.Is(ir.Attr):
		return resembles(parent, f.uses.ClassHolders) && !f.between(op, function.Op, func(around ir.Op) bool { return isAny(around, ir.Clause, ir.For) })
	}
	return parent.Is(ir.Call) && (parent.Callee() == op || f.engine.Expr(parent.Callee()).Kind == resolve.Definition)
}

// CachesOwner reports whether the chain wraps the method in a cache, where a result would hold its object.
func (s Subject) CachesOwner(method *ir.Func) bool {
	e := s.chain.Edge(graph.Wrapped)
	if e == nil || method == nil || method.First() == nil {
		return false
	}
	call := e.From.Value.Type.Member("__call__")
	return call != nil && slices.ContainsFunc(call.Calls, memoizes) && s.ResultMayHold(method, method.First())
}

// Reaches reports whether following e leads to o.
func Reaches(e *graph.Edge, o *graph.Object) bool {
	return e.Holds() && graph.Path(e, func(other *graph.Object) bool { return other == o }) != nil
}

// HoldsOtherwise reports whether the holder of e reaches its target by another edge too.
func HoldsOtherwise(e *graph.Edge) bool {
	return slices.ContainsFunc(e.From.Out, func(other *graph.Edge) bool {
		return other != e && (other.Label != e.Label || other.Role != e.Role) && other.To != e.From && Reaches(other, e.To)
	})
}
