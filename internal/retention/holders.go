package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/resolve"
)

// This file has the holders that are neither a cycle nor a long-lived container.

var (
	lastOnly       = Doubt{"last-only", "only the last one stays"}
	holderLent     = Doubt{"holder-lent", "what it is registered on may be dropped first"}
	callerIsModule = Doubt{"caller-is-module", "the caller may be a module, whose variables last anyway"}
)

// Latest returns the chain if the store leaves the receiver, or a costly part of an argument, in a module or class variable.
//
//	global _current; _current = self
func (s *Search) Latest(e *graph.Edge) *Chain {
	if e.Role != graph.Variable || s.Func.IsBody() {
		return nil
	}
	path := graph.Path(e, func(o *graph.Object) bool { return o.IsSubject() && !o.Has(graph.IsClass) })
	if path == nil && e.Site.Inner == nil {
		path = graph.Path(e, func(o *graph.Object) bool {
			return o.Base().Origin == graph.Param && !o.Base().Has(graph.IsClass) && Cost(s.Resolver, o) != ""
		})
	}
	if path == nil {
		return nil
	}
	c := Along(Rooted, path)
	c.Suspect(lastOnly)
	return c
}

// Lent returns the chain if the store registers a callback that holds the receiver on something that the
// receiver does not own, and throws away the means to undo that.
//
//	def __init__(self, layer): layer.register_forward_hook(self.record)
func (s *Search) Lent(e *graph.Edge) *Chain {
	appended := e.Site.Inner != nil && e.Grows() && e.Step() == graph.Items && !e.Initial
	if e.Role != graph.Hook && !appended || !e.To.IsCallback() || !isLent(e) {
		return nil
	}
	// A callee that has made both the callback and the store reports them.
	if e.Site.Statement != e.Site.Op || e.Site.Inner != nil && e.To.Site.Inner != nil && e.To.Site.Op == e.Site.Op || s.stored(e.Handle) {
		return nil
	}
	path := graph.Path(e, func(o *graph.Object) bool { return o.Has(graph.Receiver) })
	if path == nil || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !Binds(step) && step.Role != graph.Wrapped }) || graph.Cycle(e) != nil {
		return nil
	}
	c := Along(Held, path)
	c.Doubts = []Doubt{holderLent}
	return c
}

// isLent reports whether the holder is an argument or comes out of one, or out of a call that is not followed.
func isLent(e *graph.Edge) bool {
	switch base := e.From.Base(); base.Origin {
	case graph.Param, graph.Captured:
		return !base.Has(graph.Receiver)
	case graph.Made:
		// A tensor's graph outlasts the call, and so do its hooks if it is returned.
		if e.From == base {
			return base.Has(graph.IsTensor) && base.Has(graph.Escaped)
		}
		return base.Has(graph.IsTensor) || base.Value.Kind == resolve.Unknown
	}
	return false
}

// Raised returns the chain if the store is the raise of an exception that is made once. Its traceback gains each frame that it passes.
//
//	raise _NOT_FOUND
func (s *Search) Raised(e *graph.Edge) *Chain {
	if e.Role != graph.Traceback || e.From.Origin != graph.Root {
		return nil
	}
	return Along(Rooted, []*graph.Edge{e})
}

// Snapshot returns the chain if the store keeps the variables of another call beyond this one.
//
//	cls.scope = dict(sys._getframe(1).f_locals)
func (s *Search) Snapshot(e *graph.Edge) *Chain {
	isVariables := func(o *graph.Object) bool { return o.Shape == graph.Variables }
	if e.Initial || e.Role != graph.Attribute && !e.From.Rooted() || e.Site.Inner != nil && e.To.Site.Inner != nil && e.To.Site.Op == e.Site.Op {
		return nil
	}
	if !slices.ContainsFunc(e.To.Scan(), func(item *graph.Edge) bool { return isVariables(item.To) }) || !s.outlivesCall(e.From) || s.Func.IsBody() {
		return nil
	}
	path := graph.Path(e, isVariables)
	if path == nil {
		return nil
	}
	c := Along(Held, path)
	c.Suspect(callerIsModule)
	return c
}
