package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// roots reports the stores that add to something long-lived.
func (s *search) roots() {
	for _, e := range s.Edges {
		if !made(e) || !e.From.Rooted() || !e.Grows() {
			continue
		}
		if s.registersOwn(e) {
			continue
		}
		path := e.SubjectPath()
		if path == nil && (e.Role == graph.CacheKey || e.Role == graph.Key && e.From.Has(graph.Consulted) && e.From.Base().Has(graph.Decorates)) {
			path = graph.Path(e, s.isCallbackKey)
		}
		if path == nil && e.Site.Inner == nil && e.Role != graph.CacheKey && e.Library == "" && isEnrolled(e) {
			path = []*graph.Edge{e}
		}
		if path == nil {
			continue
		}
		subject := path[len(path)-1].To
		if s.Func.IsBody() && (!subject.Has(graph.NewClass) || s.stored(subject)) {
			continue // a registry that is filled at import
		}
		// The callee has said all that this function knows.
		if e.Settled && (subject.Has(graph.IsClass) && (!subject.Has(graph.NewClass) || e.Site.Inner.Func.Name == s.Func.Name) || subject.IsDeclaredCallback()) {
			continue
		}
		chain := Chain{Kind: Rooted, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: subject}
		if subject.Has(graph.IsClass) && !s.weighClass(&chain) {
			continue
		}
		if e.Role != graph.CacheKey && subject.Base().Origin == graph.Param && !subject.IsSubject() && !e.From.Has(graph.Shared) {
			chain.Doubt = "callers may pass only objects that last anyway"
		}
		if slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !step.Initial && !step.Loaded && step.From.Origin == graph.Loaded }) {
			chain.Doubt = "it is reached only through what another object holds for now"
		}
		if chain.IsCache() || subject.Has(graph.IsClass) {
			chain.Site = s.deepest(&e.Site)
		}
		s.found(chain)
	}
}

// isCallbackKey accepts a callable that can carry the data of one call.
func (s *search) isCallbackKey(o *graph.Object) bool {
	return o.Origin == graph.Made && o.Shape == graph.Closure && s.capturesData(o) || o.IsDeclaredCallback()
}

// isEnrolled reports whether e adds a caller's object to a list or set. A
// function is left out unless the list poses as one instance's own, since
// decorators collect functions by design.
func isEnrolled(e *graph.Edge) bool {
	o := e.To
	if e.Label != "" || !e.From.Value.Is(model.Sequence|model.Unordered) || o.Has(graph.Textual) {
		return false
	}
	if o.Has(graph.Callable) {
		return o.Origin == graph.Param && e.From.Has(graph.Shared)
	}
	if o.Value.Class != nil || o.Value.Kind == resolve.Unknown && o.Has(graph.Used) {
		return o.Base().Origin == graph.Param && (!o.Base().Has(graph.Receiver) || e.From.Has(graph.Shared))
	}
	return o.Origin == graph.Param && o.Value.Kind == resolve.Unknown && o.Var.Bindings[0].Annotation.Is(parser.Attribute)
}

// IsCache tells a table that is read back by its key from a set that only collects.
func (c *Chain) IsCache() bool {
	key := c.Key()
	return key != nil && (key.Role == graph.CacheKey || key.From.Value.Is(model.Mapping) ||
		key.From.Has(graph.Consulted) && (c.Subject.Has(graph.IsClass) || !key.From.Value.Is(model.Unordered)))
}

// weighClass reports whether a rooted chain to a class is worth a finding.
// Registering a class that the caller names is how plug-ins work: it matters
// only once a class that is made at run time gets there.
func (s *search) weighClass(c *Chain) bool {
	class, key := c.Subject, c.Key()
	switch {
	case class.Has(graph.NewClass):
		if key == nil && class.Shape != graph.Class && c.Store.Label != "" {
			c.Doubt = "no subclass is seen to be made at run time, and one of the same name replaces it"
		}
	case key == nil:
		return false
	case class.Origin == graph.Made && class.Site.Inner != nil, class.Origin == graph.Loaded && class.Parent.Origin == graph.Made && class.Parent.Value.Class != nil:
		return false // a class that the source names
	case key.Role != graph.Key:
	case class.Origin != graph.Loaded && !key.From.Has(graph.Consulted), s.engine.Models.Conventions.Registrars.Match(s.Func.Name) && !class.Base().Has(graph.Receiver):
		c.Doubt = "callers choose the classes, and none is seen to be made at run time"
	}
	return true
}

// ancestorRegistry reports a new class that is put in a container on one of its
// bases, which outlive it. The cycle starts at the new class.
func (s *search) ancestorRegistry(cycle []*graph.Edge, store *graph.Edge) {
	const toAncestor = 2 // the tuple of bases, and one of its items
	if len(cycle) > toAncestor && store.To.Has(graph.NewClass) && store.Grows() && s.engine.Models.Conventions.ClassAttributes.Match(cycle[0].Label) {
		s.found(Chain{Kind: Rooted, Edges: cycle[toAncestor:], Store: store, Subject: store.To})
	}
}

// Key returns the edge by which a cache, dict or set is keyed by the subject, or nil.
func (c *Chain) Key() *graph.Edge { return c.Edge(graph.Key, graph.CacheKey) }

// reach returns the edges through which o was loaded from its base.
func reach(o *graph.Object) (path []*graph.Edge) {
	for ; o.Origin == graph.Loaded; o = o.Parent {
		for _, e := range o.Parent.Scan() {
			if e.Loaded && e.To == o {
				path = append(path, e)
				break
			}
		}
	}
	slices.Reverse(path)
	return path
}

// conditionals reports the entries that wait for the death of what they hold.
func (s *search) conditionals() {
	for _, e := range s.Edges {
		if made(e) && e.To.Origin == graph.Made && e.To.Value.Is(model.WeakReference|model.WeakProxy) {
			s.weakCallback(e)
		}
		if e.While == nil || e.Dead || e.Loaded || e.While.Rooted() || e.From.Origin == graph.Made && !s.outlives(e.From) {
			continue
		}
		if path := graph.Path(e, func(o *graph.Object) bool { return o == e.While }); path != nil {
			s.found(Chain{Kind: Conditional, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: e.While, Site: s.deepest(&e.Site), pinned: s.pinned(e.From)})
		}
	}
}

// weakCallback reports a kept weak reference whose callback holds the referent.
func (s *search) weakCallback(store *graph.Edge) {
	referent := store.To.Target(graph.Referent)
	if referent == nil || referent.Rooted() || store.Initial {
		return
	}
	if path := graph.Path(store, func(o *graph.Object) bool { return o == referent }); path != nil {
		s.found(Chain{Kind: Conditional, Edges: slices.Concat(reach(store.From), path), Store: store, Subject: referent})
	}
}

// pinned reports whether the function leaves o in something long-lived.
func (s *search) pinned(o *graph.Object) bool {
	return o.Has(graph.Pinned) || slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		return e.To == o && e.From.Rooted() && !e.Dead && !e.Loaded && e.Strength == graph.Strong && e.While != o && e.Role != graph.CacheKey
	})
}

// outlives reports whether anything can hold o once the function has returned.
func (s *search) outlives(o *graph.Object) bool {
	return o.Has(graph.Escaped) || slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool { return e.To == o && made(e) })
}
