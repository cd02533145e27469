package retention

import (
	"slices"
	"sync"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Search is one graph, with the answers to the queries that rules share. It has no way to a summary, since
// it also runs while summaries are made. For the same reason a search must not call graph.Inner.Site.
type Search struct {
	*graph.Graph
	Resolver *resolve.Resolver
	// Stores are the edges that the function makes and leaves behind, and that keep their targets alive.
	Stores []*graph.Edge
	// Additions are the Stores that put one more thing into something long-lived.
	Additions []*graph.Edge
	// Weak are the edges that do not keep their targets, or only for a while.
	Weak []*graph.Edge
	// skippable are the additions that the function undoes unless it ends early.
	skippable []*graph.Edge

	cycles, rooted, conditionals answer
	scratch                      []int32
}

// answer keeps the result of one query.
type answer struct {
	chains []*Chain
	known  bool
}

func (a *answer) get(s *Search, find func(*Search) []*Chain) []*Chain {
	if !a.known {
		a.chains, a.known = find(s), true
	}
	return a.chains
}

// searches lends buffers, so that a graph without a chain costs no allocation.
var searches = sync.Pool{New: func() any { return new(Search) }}

// search sorts the edges of g, and passes the result to use unless the function makes none.
func search(resolver *resolve.Resolver, g *graph.Graph, use func(*Search)) {
	s := searches.Get().(*Search)
	s.Graph, s.Resolver = g, resolver
	for _, e := range g.Edges {
		switch {
		case isStore(e):
			if s.Stores = append(s.Stores, e); e.From.Rooted() && e.Grows() {
				s.Additions = append(s.Additions, e)
			}
		case e.Strength == graph.Weak, e.While != nil:
			s.Weak = append(s.Weak, e)
		case e.Ending == graph.Skippable && e.Grows():
			s.skippable = append(s.skippable, e)
		}
	}
	if len(s.Stores)+len(s.Weak)+len(s.skippable) > 0 {
		use(s)
	}
	*s = Search{Stores: emptied(s.Stores), Additions: emptied(s.Additions), Weak: emptied(s.Weak), scratch: s.scratch}
	searches.Put(s)
}

func emptied(edges []*graph.Edge) []*graph.Edge {
	clear(edges)
	return edges[:0]
}

// Notable reports whether g has to be inspected: finds holds for it, or its work counts against
// the file's. It leaves the graph as it was.
func Notable(resolver *resolve.Resolver, g *graph.Graph, finds func(*Search) bool) (notable bool) {
	before := g.Done
	_ = graph.WithinLimit(func() { search(resolver, g, func(s *Search) { notable = finds(s) }) }) // then it is heavy
	// Half leaves room for what an inspection does and a summary does not.
	heavy := g.Done > lightWork/2
	g.Done = before
	return notable || heavy
}

func isStore(e *graph.Edge) bool { return !e.Loaded && e.Holds() }

// AnyTo reports whether one of the Stores leads to o and matches.
func (s *Search) AnyTo(o *graph.Object, match func(*graph.Edge) bool) bool {
	return anyTo(s.Graph, o, func(e *graph.Edge) bool { return isStore(e) && match(e) })
}

func anyTo(g *graph.Graph, o *graph.Object, match func(*graph.Edge) bool) bool {
	g.Spend(len(g.Edges))
	return slices.ContainsFunc(g.Edges, func(e *graph.Edge) bool { return e.To == o && match(e) })
}

// StoredPath is graph.Path without what its objects held before the call: a
// module on ctx is not its weight on ctx.
func StoredPath(e *graph.Edge, goal func(*graph.Object) bool) []*graph.Edge {
	path := graph.Path(e, goal)
	if slices.ContainsFunc(path, func(step *graph.Edge) bool { return step.Loaded && !step.From.Value.Is(model.Container) }) {
		return nil
	}
	return path
}
