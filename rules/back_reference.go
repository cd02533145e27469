package rules

import (
	"unleak/internal/retention"
)

// self.child = Child(self)
var backReference = &Rule{
	Code: "ULK015", Name: "back-reference",
	Summary:   "An object holds a part that holds the object",
	needsCost: true,
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Cycle
	},
	explain: func(c *retention.Chain) (string, string) {
		if len(c.Edges) == 1 {
			return title(c) + " holds itself in " + retention.Place(c.Store), "refers to its own holder"
		}
		return title(c) + " holds `" + retention.HolderName(c.Edges[0].To) + "`, which holds it in turn", "closes the cycle"
	},
}
