package rules

import (
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// _SIZES[type(value)] = size
var classKeyCache = &Rule{
	Code: "ULK002", Name: "class-key-cache",
	Summary: "A long-lived cache is strongly keyed by a class",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Rooted && c.Subject.Has(graph.IsClass) && c.Key() != nil && (isCache(c) || !c.Subject.Has(graph.NewClass))
	},
	explain: func(c *retention.Chain) (string, string) {
		return name(c.Origin()) + " keeps alive every class that it is keyed by", name(c.Subject) + " is a strong key"
	},
}

// isCache tells a table that is read back by its key from a set that only collects.
func isCache(c *retention.Chain) bool {
	key := c.Key()
	return key != nil && (key.Role == graph.CacheKey || key.From.Has(graph.Consulted|graph.Decorates) || key.From.Value.Is(model.Mapping))
}
