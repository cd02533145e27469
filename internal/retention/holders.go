package retention

import (
	"slices"
	"unicode"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// This file has the holders that are neither a cycle nor a long-lived container.

var (
	lastOnly       = Doubt{"last-only", "only the last one stays"}
	holderLent     = Doubt{"holder-lent", "what it is registered on may be dropped first"}
	callerIsModule = Doubt{"caller-is-module", "the caller may be a module, whose variables last anyway"}
)

// Latest returns the chain if the store leaves the receiver, or a costly part of an argument, in a long-lived place that has room for one.
//
//	global _current; _current = self
//	_STATE.owner = self
func (s *Search) Latest(e *graph.Edge) *Chain {
	// What is stored in a module or a class has a Variable edge too.
	inRoot := e.From.Base().Origin == graph.Root && (e.Role == graph.Attribute || e.Role == graph.Item) && !e.Grows() && !e.Initial && e.Site.Inner == nil
	if e.Role != graph.Variable && !inRoot || e.Ambiguous || s.Func.IsBody() {
		return nil
	}
	path := graph.Path(e, func(o *graph.Object) bool { return o.IsSubject() && !o.Has(graph.IsClass) })
	if path == nil && e.Site.Inner == nil {
		path = StoredPath(e, func(o *graph.Object) bool {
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

// KeepsLatest reports whether the chain is one that Latest has found.
func (c *Chain) KeepsLatest() bool { return c.Kind == Rooted && !c.Store.Grows() }

// Lent returns the chain if the store registers the receiver, or a callback that holds it, on something that the receiver does not own.
//
//	def __init__(self, layer): layer.register_forward_hook(self.record)
func (s *Search) Lent(e *graph.Edge) *Chain {
	appended := e.Grows() && e.Step() == graph.Items && !e.Initial && e.To.IsCallback()
	if e.Role != graph.Hook && !appended || !isLent(e.From) || !s.dropsHandle(e) || isCalleesOwn(e) {
		return nil
	}
	if e.IsGuessed() && e.To.Shape == graph.BoundMethod && s.Resolver.Models.Conventions.Signals.Match(e.Site.Op.Callee().Name()) {
		return nil
	}
	path := graph.Path(e, func(o *graph.Object) bool { return o.Has(graph.Receiver) })
	if path == nil || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !Binds(step) && step.Role != graph.Wrapped }) || graph.Cycle(e) != nil {
		return nil
	}
	c := Along(Held, path)
	c.Suspect(holderLent)
	return c
}

// isCalleesOwn reports whether one call has made both the store and what it stores, so that the callee reports them.
func isCalleesOwn(e *graph.Edge) bool {
	return e.Site.Inner != nil && (e.To.Site.Op == e.Site.Op || e.To.Origin != graph.Made && e.Site.Value.Var() != e.To.Var)
}

// dropsHandle reports whether the result of the call that makes e is thrown away, or is a handle that stays with the receiver, whose class then shows its use.
func (s *Search) dropsHandle(e *graph.Edge) bool {
	if e.Handle == nil || e.Library == "" {
		return e.Site.Statement == e.Site.Op && !s.stored(e.Handle)
	}
	return !e.Handle.Has(graph.Escaped|graph.Named) && !s.AnyTo(e.Handle, func(kept *graph.Edge) bool {
		return !kept.From.Base().Has(graph.Receiver)
	})
}

// isLent reports whether o is an argument or comes out of one, or out of a call that is not followed.
func isLent(o *graph.Object) bool {
	switch base := o.Base(); {
	case base.Origin == graph.Param, base.Origin == graph.Captured:
		return !base.Has(graph.Receiver)
	case base.Origin != graph.Made || base.Value.Class != nil:
		return false
	case base.Has(graph.IsTensor):
		// Its graph outlasts the call, and so do its hooks if it is returned.
		return o != base || base.Has(graph.Escaped)
	default:
		call := base.Site.Op
		name := call.Callee().Name()
		constructs := name != "" && unicode.IsUpper([]rune(name)[0])
		// get_bus().subscribe(self.changed)
		return !constructs && (o != base || base.Value.Kind == resolve.Unknown && call.Is(ir.Call) && call.Len() == 1)
	}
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
	if e.Initial || e.Role != graph.Attribute && !e.From.Rooted() || isCalleesOwn(e) {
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
