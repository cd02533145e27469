package summary

import "unleak/internal/graph"

// arena holds the memory of one walk. Nearly every graph is thrown away at
// once, so reusing its memory spares the Go collector most of its work.
type arena struct {
	objectSlab slab[graph.Object]
	edgeSlab   slab[graph.Edge]
	valueSlab  slab[*graph.Object]
	outSlab    slab[*graph.Edge]
	envSlab    slab[values]
	argSlab    slab[argument]
	branchSlab slab[graph.Branch]
	objectList []*graph.Object
	edgeList   []*graph.Edge
}

func (a *arena) reset(g *graph.Graph) {
	a.objectSlab.reset()
	a.edgeSlab.reset()
	a.valueSlab.reset()
	a.outSlab.reset()
	a.envSlab.reset()
	a.argSlab.reset()
	a.branchSlab.reset()
	a.objectList, a.edgeList = g.Objects[:0], g.Edges[:0]
}

type slab[T any] struct{ chunk []T }

// take returns n zeroed elements with no spare capacity. It never returns nil,
// which the walker uses for a path that no run takes.
func (s *slab[T]) take(n int) []T {
	used := len(s.chunk)
	if used+n > cap(s.chunk) || s.chunk == nil {
		const smallest, largest = 256, 1 << 14
		s.chunk, used = make([]T, 0, max(n, smallest, min(2*cap(s.chunk), largest))), 0
	}
	s.chunk = s.chunk[:used+n]
	return s.chunk[used : used+n : used+n]
}

func (s *slab[T]) reset() {
	clear(s.chunk)
	s.chunk = s.chunk[:0]
}
