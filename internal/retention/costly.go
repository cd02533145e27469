package retention

import (
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// costWithin names the nearest costly thing that o is or keeps, or returns "".
func costWithin(resolver *resolve.Resolver, o *graph.Object) string {
	seen := map[*graph.Object]bool{o: true}
	for queue, i := []*graph.Object{o}, 0; i < len(queue); i++ {
		if cost := Cost(resolver, queue[i]); cost != "" {
			return cost
		}
		for _, e := range queue[i].Scan() {
			if e.Holds() && e.Strength == graph.Strong && !e.To.Rooted() && !seen[e.To] {
				queue, seen[e.To] = append(queue, e.To), true
			}
		}
	}
	return ""
}

// Cost says what makes o worth freeing promptly, or returns "".
func Cost(resolver *resolve.Resolver, o *graph.Object) string {
	switch {
	case o.Has(graph.IsTensor):
		return resolver.Models.Principal(model.Tensor).Costly
	case o.Has(graph.Bulk):
		return resolve.BulkData
	}
	return resolver.Costly(o.Value)
}
