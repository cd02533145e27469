package rules

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// hidden.register_hook(lambda grad: grad * hidden)
var tensorHook = &Rule{
	Code: "ULK008", Name: "tensor-hook",
	Summary: "A hook on a tensor or graph node reaches that tensor or its owner",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Cycle && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool {
			return e.Role == graph.Hook && (e.From.Has(graph.IsTensor) || e.From.Value.Is(model.GraphNode))
		})
	},
	explain: func(c *retention.Chain) (string, string) {
		return title(c) + " is kept alive by a hook in " + retention.Place(c.Edge(graph.Hook)), "the hook holds " + name(c.Subject)
	},
}
