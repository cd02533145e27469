package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// ctx.result = result
var autogradCtx = &Rule{
	Code: "ULK003", Name: "autograd-ctx",
	Summary: "A tensor, or an owner of the output, is an attribute of an autograd context",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Context || c.Kind == retention.Cycle && c.Edge(graph.GradFn) != nil && c.Store.Role != graph.Hook
	},
	explain: func(c *retention.Chain) (string, string) {
		switch place := retention.Place(c.Store); {
		case c.Kind == retention.Cycle:
			return title(c) + " keeps a result of an autograd function whose ctx holds it", "ctx holds " + name(c.Subject)
		case c.Subject.Has(graph.Output):
			return place + " holds the output, whose grad_fn is that same ctx", "leads to the output"
		case c.Subject.Has(graph.IsTensor):
			return place + " keeps a tensor alive after `backward()`", "`backward()` frees only saved tensors"
		default:
			return place + " keeps an input object alive as long as the graph", "a cycle if it ever keeps the output"
		}
	},
}
