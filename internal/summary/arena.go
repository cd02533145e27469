package summary

import (
	"reflect"

	"unleak/internal/graph"
)

// arena holds the memory of the walks in progress, each on top of its caller's. Nearly every
// graph is thrown away at once, so reusing its memory spares the Go collector most of its work.
type arena struct {
	walkerSlab  slab[walker]
	graphSlab   slab[graph.Graph]
	objectSlab  slab[graph.Object]
	edgeSlab    slab[graph.Edge]
	valueSlab   slab[*graph.Object]
	outSlab     slab[*graph.Edge]
	envSlab     slab[values]
	argSlab     slab[argument]
	branchSlab  slab[graph.Branch]
	releaseSlab slab[graph.Release]
	innerSlab   slab[graph.Inner]
	appliedSlab slab[applied]
	numberSlab  slab[int32]
}

// level says how much of each slab is taken.
type level [13]position

type position struct{ chunk, used int32 }

type stack interface {
	position() position
	rewind(position)
}

func (a *arena) slabs() [len(level{})]stack {
	return [...]stack{
		&a.walkerSlab, &a.graphSlab, &a.objectSlab, &a.edgeSlab, &a.valueSlab, &a.outSlab, &a.envSlab,
		&a.argSlab, &a.branchSlab, &a.releaseSlab, &a.innerSlab, &a.appliedSlab, &a.numberSlab,
	}
}

func (a *arena) level() (l level) {
	for i, s := range a.slabs() {
		l[i] = s.position()
	}
	return l
}

// rewind frees all that was taken since the arena was at the level.
func (a *arena) rewind(l level) {
	for i, s := range a.slabs() {
		s.rewind(l[i])
	}
}

// slab is a stack of elements, in chunks.
type slab[T any] struct {
	// top is the chunk in use, below are the full ones, and spare the empty ones. The length of each is what is taken.
	top          []T
	below, spare [][]T
}

// A chunk has chunkBytes, and a slab keeps up to maxSpare empty ones.
const chunkBytes, maxSpare = 32 << 10, 64

// take returns n zeroed elements with no spare capacity. It never returns nil,
// which the walker uses for a path that no run takes.
func (s *slab[T]) take(n int) []T {
	used := len(s.top)
	if used+n > cap(s.top) || s.top == nil {
		return s.takeFromNext(n)
	}
	s.top = s.top[:used+n]
	return s.top[used : used+n : used+n]
}

func (s *slab[T]) takeFromNext(n int) []T {
	size := chunkBytes / int(reflect.TypeFor[T]().Size())
	if n > size/4 {
		return make([]T, n)
	}
	s.below = append(s.below, s.top)
	if last := len(s.spare) - 1; last >= 0 {
		s.top, s.spare = s.spare[last], s.spare[:last]
	} else {
		s.top = make([]T, 0, size)
	}
	return s.take(n)
}

// push is append, with memory from the slab.
func (s *slab[T]) push(list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(s.take(max(2, 2*len(list)))[:0], list...)
	}
	return append(list, item)
}

func (s *slab[T]) position() position { return position{int32(len(s.below)), int32(len(s.top))} }

func (s *slab[T]) rewind(to position) {
	for last := len(s.below) - 1; last >= int(to.chunk); last-- {
		if len(s.spare) < maxSpare {
			clear(s.top)
			s.spare = append(s.spare, s.top[:0])
		}
		s.top, s.below[last], s.below = s.below[last], nil, s.below[:last]
	}
	if int(to.used) < len(s.top) {
		clear(s.top[to.used:])
		s.top = s.top[:to.used]
	}
}
