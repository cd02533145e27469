package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// What waits for the death of an object must not hold it. Finalizers have a rule of their own.
//
//	_VIEWS[node] = View(node)   # where _VIEWS has weak keys
//	_REFS.append(ref(self, self.forget))
func init() {
	register(&Rule{
		Code: "ULK010", Name: "weak-container",
		Summary: "A weak container's value or callback reaches its key",
		rank:    40,
		search: func(s *retention.Search) []*retention.Chain {
			return append(each(s, s.Stores, heldByCallback), s.Conditionals()...)
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Label = "holds " + name(c.Subject) + " strongly"
			if c.Edge(graph.Slot) != nil {
				f.Message = "the callback of a weak reference to " + title(c) + " keeps it alive"
			} else {
				f.Message = "an entry of " + name(c.Store.From) + " keeps " + title(c) + " alive, so it is never dropped"
			}
		},
	})
}

// heldByCallback returns the chain if the store keeps a weak reference whose callback holds the referent.
func heldByCallback(_ *retention.Search, store *graph.Edge) *retention.Chain {
	referent := store.To.Target(graph.Referent)
	if referent == nil || referent.Rooted() || store.Initial {
		return nil
	}
	if path := graph.PathTo(store, referent); path != nil {
		return retention.Along(retention.Conditional, path)
	}
	return nil
}
