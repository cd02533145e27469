package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// _SIZES[type(value)] = size
var classKeyCache = &Rule{
	Code: "ULK002", Name: "class-key-cache",
	Summary: "A long-lived cache is strongly keyed by a class",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Rooted && c.Subject.Has(graph.IsClass) && c.Key() != nil && (c.IsCache() || !c.Subject.Has(graph.NewClass))
	},
	explain: func(c *retention.Chain) (string, string) {
		return name(c.Origin()) + " keeps alive every class that it is keyed by", name(c.Subject) + " is a strong key"
	},
}
