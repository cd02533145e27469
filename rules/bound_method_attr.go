package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// A bound method holds its object, and so does the frame of one that never returns.
//
//	self.step = self._fast_step
//	Thread(target=self._poll_for_ever).start()
func init() {
	register(&Rule{
		Code: "ULK006", Name: "bound-method-attr",
		Summary: "An object stores its own bound method",
		rank:    110,
		search: func(s *retention.Search) []*retention.Chain {
			return append(where(s.Cycles(), keepsOwnMethod), where(s.Rooted(), runsForEver)...)
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			if c.Kind == retention.Rooted {
				f.Message, f.Label = title(c)+" is kept alive by a loop that never ends", "the running frame holds "+name(c.Subject)
			} else {
				f.Message, f.Label = title(c)+" is kept alive by its own method in "+retention.Place(c.Store), "holds "+name(c.Binding().To)
			}
		},
	})
}

func runsForEver(c *retention.Chain) bool { return c.Edge(graph.Running) != nil }

// keepsOwnMethod leaves out registrations, which are the next rule's.
func keepsOwnMethod(c *retention.Chain) bool {
	binding, store := c.Binding(), c.Store
	switch {
	case binding == nil || c.Edge(graph.Hook, graph.Slot) != nil:
		return false
	case store.From != c.Subject && store.From != c.Edges[0].To:
		return false // self.bus.handlers.append(self.on_event)
	case store.Role == graph.Attribute:
		return true
	}
	// self.steps.append(self.first), but neither by a callee nor of a partial.
	return store.Site.Inner == nil && binding.Role != graph.Argument
}
