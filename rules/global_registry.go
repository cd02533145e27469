package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// _ALL.append(self)
var globalRegistry = &Rule{
	Code: "ULK013", Name: "global-registry",
	Summary: "Instances or run-time classes join a long-lived registry and never leave",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Rooted
	},
	explain: func(c *retention.Chain) (string, string) {
		what := title(c)
		if c.Subject.Has(graph.IsClass) {
			what = "new class"
		}
		return "every " + what + " joins " + retention.Place(c.Store) + " and never leaves", "holds " + name(c.Subject)
	},
}
