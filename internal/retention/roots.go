package retention

import (
	"slices"

	"unleak/internal/graph"
)

// roots reports the stores that add to something long-lived.
func (s *search) roots() {
	for _, e := range s.Edges {
		if !made(e) || !e.From.Rooted() || !e.Grows() {
			continue
		}
		path := graph.Path(e, (*graph.Object).IsSubject)
		if path == nil && e.Role == graph.CacheKey || path == nil && e.Role == graph.Key && e.From.Has(graph.Consulted) {
			path = graph.Path(e, s.isCallbackKey)
		}
		if path == nil {
			continue
		}
		subject := path[len(path)-1].To
		if e.Settled && !subject.Has(graph.NewClass) {
			continue
		}
		chain := Chain{Kind: Rooted, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: subject}
		switch keyed := chain.Key() != nil; {
		case subject.Has(graph.IsClass) && !s.weighClass(&chain):
			continue
		case subject.Origin == graph.Param && !subject.IsSubject():
			chain.Doubt = "no caller is seen to pass a bound method or a closure"
		case keyed && (subject.Has(graph.IsClass) || e.From.Has(graph.Consulted) || e.Role == graph.CacheKey):
			chain.Site = s.deepest(&e.Site)
		}
		s.found(chain)
	}
}

// isCallbackKey accepts a callable that can carry the data of one call.
func (s *search) isCallbackKey(o *graph.Object) bool {
	return o.Origin == graph.Made && o.Shape == graph.Closure && s.capturesData(o) ||
		o.Origin == graph.Param && o.Has(graph.Callable) && !o.Has(graph.Guessed)
}

// weighClass reports whether a rooted chain to a class is worth a finding.
// Registering a class that the caller names is how plug-ins work: it matters
// only once a class that is made at run time gets there.
func (s *search) weighClass(c *Chain) bool {
	class, key := c.Subject, c.Key()
	switch {
	case slices.ContainsFunc(c.Edges, binds) || c.Edge(graph.InstanceOf) != nil:
		return class.Shape == graph.Class && key != nil
	case key == nil && !class.Has(graph.NewClass):
		return false
	case key == nil && c.Store.Label != "" && class.Shape != graph.Class:
		c.Doubt = "a class of the same name replaces the entry"
	case key != nil && key.Role == graph.Key && class.Origin == graph.Param && !class.Has(graph.NewClass) && !key.From.Has(graph.Consulted):
		c.Doubt = "callers choose the classes, and none is seen to be made at run time"
	}
	return true
}

// Key returns the edge by which a cache, dict or set is keyed by the subject, or nil.
func (c *Chain) Key() *graph.Edge { return c.Edge(graph.Key, graph.CacheKey) }

// reach returns the edges through which o was loaded from its base.
func reach(o *graph.Object) (path []*graph.Edge) {
	for ; o.Origin == graph.Loaded; o = o.Parent {
		for _, e := range o.Parent.Out {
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
		if e.While == nil || e.Dead || e.Loaded || e.While.Rooted() || e.From.Origin == graph.Made && !s.outlives(e.From) {
			continue
		}
		if path := graph.Path(e, func(o *graph.Object) bool { return o == e.While }); path != nil {
			s.found(Chain{Kind: Conditional, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: e.While, Site: s.deepest(&e.Site)})
		}
	}
}

// outlives reports whether anything can hold o once the function has returned.
func (s *search) outlives(o *graph.Object) bool {
	return o.Has(graph.Escaped) || slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool { return e.To == o && made(e) })
}

// immortal reports whether the subject would live as long as its module anyway.
func (s *search) immortal(c *Chain) bool {
	class := c.Subject.Value.Class
	return c.Kind != Accumulated && c.Subject.Has(graph.Receiver) && class != nil && s.engine.Immortal(class)
}
