package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// CapturedData returns the edges by which a closure or a class, or the functions
// that it holds, keep anything but code.
func CapturedData(g *graph.Graph, start *graph.Object) (data []*graph.Edge) {
	// A decorator's wrapper is meant to keep the function that it was given.
	returned := slices.Contains(g.Returns, start)
	for queue, i := []*graph.Object{start}, 0; i < len(queue); i++ {
		for _, e := range queue[i].Scan() {
			switch held := e.To; {
			case !isStore(e) || held.Rooted() || slices.Contains(queue, held) || held.Has(graph.Textual|graph.IsClass):
			case isCode(held), held.Site.Op.Is(ir.Tuple), isDispatchTable(held):
				queue = append(queue, held)
			case held.Value.Kind == resolve.Function || e.Role == graph.Wrapped:
			case returned && held.Has(graph.Callable):
			default:
				data = append(data, e)
			}
		}
	}
	return data
}

func isCode(o *graph.Object) bool { return o.IsCallback() || o.Shape == graph.Generator }

// isDispatchTable reports whether o was made with functions in it, and no data.
func isDispatchTable(o *graph.Object) bool {
	holdsData := func(e *graph.Edge) bool { return !isCode(e.To) && !e.To.Rooted() }
	return len(o.Out) > 0 && !slices.ContainsFunc(o.Scan(), holdsData) && o.Out[0].Initial
}
