package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// A registered method or partial holds its object for as long as the table lasts.
//
//	self.body.register_forward_hook(self._record)
//	atexit.register(self.flush)
func init() {
	register(&Rule{
		Code: "ULK001", Name: "bound-method-hook",
		Summary: "A bound method is registered on something that its object owns or that outlives it",
		rank:    120,
		search: func(s *retention.Search) []*retention.Chain {
			cycles := where(s.Cycles(), func(c *retention.Chain) bool { return isBound(c) || c.Store.Role == graph.Hook })
			return slices.Concat(cycles, where(s.Rooted(), isBound), each(s, s.Stores, (*retention.Search).Lent))
		},
		weigh: func(c *retention.Chain) bool {
			// One that is lent is in doubt already, so any sign of a release is enough.
			before := len(c.Doubts)
			return c.Stays() && (c.Kind != retention.Held || len(c.Doubts) == before)
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			if binding := c.Binding(); binding != nil && binding.Role == graph.Self {
				f.Message, f.Label = title(c)+" is kept alive by its own method in "+retention.Place(c.Store), "bound method holds "+name(binding.To)
			} else {
				f.Message, f.Label = title(c)+" is kept alive by a hook in "+retention.Place(c.Store), "the hook holds "+name(c.Subject)
			}
		},
	})
}

func isBound(c *retention.Chain) bool { return c.Edge(graph.Self, graph.Argument) != nil }
