package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// self.step = self._fast_step
var boundMethodAttr = &Rule{
	Code: "ULK006", Name: "bound-method-attr",
	Summary: "An object stores its own bound method",
	match: func(c *retention.Chain) bool {
		if c.Kind == retention.Rooted {
			return c.Edge(graph.Running) != nil
		}
		if c.Kind != retention.Cycle || c.Binding() == nil || c.Edge(graph.Hook, graph.Slot) != nil {
			return false
		}
		// A store in a callee, or into another object, is a registration.
		site := c.Store.Site
		registered := site.Inner != nil && c.Store.Role != graph.Attribute || c.Store.From != c.Subject && c.Store.From != c.Edges[0].To
		hooked := c.Binding().Role == graph.Argument && c.Store.Role != graph.Attribute
		return !registered && !hooked
	},
	explain: func(c *retention.Chain) (string, string) {
		if c.Kind == retention.Rooted {
			return title(c) + " is kept alive by a loop that never ends", "the running frame holds " + name(c.Subject)
		}
		return title(c) + " is kept alive by its own method in " + retention.Place(c.Store), "holds " + name(c.Binding().To)
	},
}
