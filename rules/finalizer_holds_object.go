package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// finalize(self, self.close)
var finalizerHoldsObject = &Rule{
	Code: "ULK011", Name: "finalizer-holds-object",
	Summary: "A finalizer's callback or arguments reach the watched object",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Conditional && c.Store.Role == graph.Finalizer
	},
	explain: func(c *retention.Chain) (string, string) {
		return title(c) + " is kept alive by its own finalizer, which so runs only at exit", "holds " + name(c.Subject)
	},
}
