package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// self.ready = lambda: self.count > 0
var closureCycle = &Rule{
	Code: "ULK004", Name: "closure-cycle",
	Summary: "A closure is stored on something that it captures",
	match: func(c *retention.Chain) bool {
		binding := c.Binding()
		return c.Kind == retention.Cycle && binding != nil && binding.Role != graph.Self && binding.Role != graph.Argument && !isMethodCall(binding)
	},
	explain: func(c *retention.Chain) (string, string) {
		what := "a closure"
		if c.Binding().From.Shape == graph.Generator {
			what = "a generator"
		}
		return title(c) + " is kept alive by " + what + " in " + retention.Place(entry(c)), "captures " + name(c.Binding().To)
	},
}

// isMethodCall reports whether e holds the receiver of a generator method.
func isMethodCall(e *graph.Edge) bool {
	return e.From.Shape == graph.Generator && e.From.Func.Class != nil && e.To.Has(graph.Receiver)
}
