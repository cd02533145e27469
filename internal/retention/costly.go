package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// costly names a costly thing that the chain keeps, or returns "".
func (s *search) costly(c *Chain) string {
	const maxObjects = 60
	queue := []*graph.Object{c.Subject}
	if c.Kind == Cycle {
		for _, e := range c.Edges[1:] {
			queue = append(queue, e.From)
		}
	}
	for i := 0; i < len(queue) && i < maxObjects; i++ {
		if cost := s.costOf(queue[i]); cost != "" {
			return cost
		}
		for _, e := range queue[i].Scan() {
			if e.Holds() && e.Strength == graph.Strong && !e.To.Rooted() && !slices.Contains(queue, e.To) {
				queue = append(queue, e.To)
			}
		}
	}
	return ""
}

func (s *search) costOf(o *graph.Object) string {
	if o.Has(graph.IsTensor) {
		return s.engine.Models.Principal(model.Tensor).Costly
	}
	if o.Origin == graph.Made && resolve.IsBulk(o.Site.Innermost().Node) {
		return resolve.BulkData
	}
	return s.engine.Costly(o.Value)
}
