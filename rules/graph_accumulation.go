package rules

import (
	"unleak/internal/retention"
)

// self.total += loss
var graphAccumulation = &Rule{
	Code: "ULK009", Name: "graph-accumulation",
	Summary: "A tensor is kept across steps with its graph",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Accumulated
	},
	explain: func(c *retention.Chain) (string, string) {
		return retention.Place(c.Store) + " keeps the autograd graph of every step", "not detached"
	},
}
