package rules

import (
	"unleak/internal/retention"
)

// ref(self.method)
var deadWeakref = &Rule{
	Code: "ULK012", Name: "dead-weakref",
	Summary: "A weak reference is dead at once, or is registered where it is never dereferenced",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.DeadReference || c.Kind == retention.UnreadReference
	},
	explain: func(c *retention.Chain) (string, string) {
		if c.Kind == retention.UnreadReference {
			return "a weak reference in " + retention.Place(c.Store) + " is called, but what it refers to never is", "calling it only dereferences it"
		}
		return "the weak reference to " + name(c.Subject) + " is dead at once", "nothing else holds this new object"
	},
}
