package retention

import (
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// costWithin names the nearest costly thing that o is or keeps, or returns "".
func costWithin(resolver *resolve.Resolver, o *graph.Object) (cost string) {
	within(o, func(held *graph.Object) bool {
		cost = Cost(resolver, held)
		return cost != ""
	})
	return cost
}

// within visits o and what it keeps, nearest first, until one is found.
func within(o *graph.Object, found func(*graph.Object) bool) {
	seen := map[*graph.Object]bool{o: true}
	for queue, i := []*graph.Object{o}, 0; i < len(queue) && !found(queue[i]); i++ {
		for _, e := range queue[i].Scan() {
			if e.Holds() && e.Strength == graph.Strong && !e.To.Rooted() && !seen[e.To] {
				queue, seen[e.To] = append(queue, e.To), true
			}
		}
	}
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
