package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// self.body.register_forward_hook(self._record)
var boundMethodHook = &Rule{
	Code: "ULK001", Name: "bound-method-hook",
	Summary: "A bound method is registered on something that its object owns or that outlives it",
	match: func(c *retention.Chain) bool {
		return (c.Kind == retention.Cycle || c.Kind == retention.Rooted) &&
			(c.Edge(graph.Self, graph.Argument) != nil || c.Kind == retention.Cycle && c.Store.Role == graph.Hook)
	},
	explain: func(c *retention.Chain) (string, string) {
		if binding := c.Binding(); binding != nil && binding.Role == graph.Self {
			return title(c) + " is kept alive by its own method in " + retention.Place(entry(c)), "bound method holds " + name(binding.To)
		}
		return title(c) + " is kept alive by a hook in " + retention.Place(entry(c)), "the hook holds " + name(c.Subject)
	},
}

// entry returns the edge that puts the chain's callable in its place.
func entry(c *retention.Chain) *graph.Edge {
	if c.Store.Role == graph.Attribute {
		for _, e := range c.Edges {
			if e.Role == graph.Hook {
				return e
			}
		}
	}
	return c.Store
}
