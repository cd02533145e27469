package retention

import "unleak/internal/graph"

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

// outlivesCall reports whether anything can hold o once the function has returned.
func (s *Search) outlivesCall(o *graph.Object) bool {
	return o.Origin != graph.Made || o.Has(graph.Escaped) || anyTo(s.Graph, o, isStore)
}
