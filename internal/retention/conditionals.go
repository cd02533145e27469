package retention

import (
	"slices"

	"unleak/internal/graph"
)

// Conditionals returns the entries that wait for the death of what they hold.
func (s *Search) Conditionals() []*Chain { return s.conditionals.get(s, (*Search).findConditionals) }

func (s *Search) findConditionals() (chains []*Chain) {
	for _, e := range s.Weak {
		if e.While == nil || e.Dead || e.While.Rooted() || !s.outlivesCall(e.From) {
			continue
		}
		if path := graph.PathTo(e, e.While); path != nil {
			c := Along(Conditional, path)
			c.Inward, c.pinned = true, s.pinned(e.From)
			chains = append(chains, c)
		}
	}
	return chains
}

// outlivesCall reports whether anything can hold o once the function has returned. A method that is only called on it does not.
func (s *Search) outlivesCall(o *graph.Object) bool {
	isEntry := func(e *graph.Edge) bool { return e.To == o && e.While != nil }
	return o.Origin != graph.Made || o.Has(graph.Escaped) || slices.ContainsFunc(s.Weak, isEntry) ||
		s.AnyTo(o, func(e *graph.Edge) bool { return e.Role != graph.Self || s.outlivesCall(e.From) })
}
