package rules

import (
	"unleak/internal/retention"
)

// A class is always in a cycle with itself, so what it captures waits for the collector.
var localClass = &Rule{
	Code: "ULK016", Name: "local-class",
	Summary: "A class made on each call captures that call's data",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.LocalClass
	},
	explain: func(c *retention.Chain) (string, string) {
		return "the class " + name(c.Origin()) + " is made on each call and keeps " + name(c.Subject) + " alive", "a class is only freed by the cycle collector"
	},
}
