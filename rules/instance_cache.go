package rules

import (
	"unleak/internal/retention"
)

// A cache on a method has self among its keys.
var instanceCache = &Rule{
	Code: "ULK007", Name: "instance-cache",
	Summary: "A long-lived cache is keyed by an instance, a callback or a frame",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Rooted && c.IsCache()
	},
	explain: func(c *retention.Chain) (string, string) {
		return name(c.Origin()) + " keeps every " + title(c) + " that it has seen alive", name(c.Subject) + " is part of the key"
	},
}
