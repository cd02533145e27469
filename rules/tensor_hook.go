package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// A tensor holds its hooks, so a hook must not lead back to it.
//
//	hidden.register_hook(lambda grad: grad * hidden)
func init() {
	register(&Rule{
		Code: "ULK008", Name: "tensor-hook",
		Summary: "A hook on a tensor or graph node reaches that tensor or its owner",
		rank:    70,
		search: func(s *retention.Search) []*retention.Chain {
			return where(s.Cycles(), func(c *retention.Chain) bool { return slices.ContainsFunc(c.Edges, isAutogradHook) })
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Message, f.Label = title(c)+" is kept alive by a hook in "+retention.Place(c.Edge(graph.Hook)), "the hook holds "+name(c.Subject)
		},
	})
}

func isAutogradHook(e *graph.Edge) bool {
	inGraph := e.From.Has(graph.IsTensor) || e.From.Value.Is(model.GraphNode)
	return inGraph && e.Role == graph.Hook
}
