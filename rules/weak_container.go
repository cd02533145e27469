package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// _VIEWS[node] = View(node), where _VIEWS has weak keys.
var weakContainer = &Rule{
	Code: "ULK010", Name: "weak-container",
	Summary: "A weak container's value or callback reaches its key",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Conditional
	},
	explain: func(c *retention.Chain) (string, string) {
		if c.Edge(graph.Slot) != nil {
			return "the callback of a weak reference to " + title(c) + " keeps it alive", "holds " + name(c.Subject) + " strongly"
		}
		return "an entry of " + name(c.Store.From) + " keeps " + title(c) + " alive, so it is never dropped", "holds " + name(c.Subject) + " strongly"
	},
}
