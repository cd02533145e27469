package summary

import (
	"unleak/internal/graph"
	"unleak/internal/slab"
)

// arena holds the memory of the walks in progress, each on top of its caller's. Nearly every graph is thrown away at once.
type arena struct {
	walkerSlab  slab.Slab[walker]
	graphSlab   slab.Slab[graph.Graph]
	objectSlab  slab.Slab[graph.Object]
	edgeSlab    slab.Slab[graph.Edge]
	valueSlab   slab.Slab[*graph.Object]
	outSlab     slab.Slab[*graph.Edge]
	envSlab     slab.Slab[values]
	argSlab     slab.Slab[argument]
	branchSlab  slab.Slab[graph.Branch]
	releaseSlab slab.Slab[graph.Release]
	innerSlab   slab.Slab[graph.Inner]
	appliedSlab slab.Slab[applied]
	numberSlab  slab.Slab[int32]
}

// level says how much of each slab is taken.
type level [13]slab.Position

type stack interface {
	Position() slab.Position
	Rewind(slab.Position)
}

func (a *arena) slabs() [len(level{})]stack {
	return [...]stack{
		&a.walkerSlab, &a.graphSlab, &a.objectSlab, &a.edgeSlab, &a.valueSlab, &a.outSlab, &a.envSlab,
		&a.argSlab, &a.branchSlab, &a.releaseSlab, &a.innerSlab, &a.appliedSlab, &a.numberSlab,
	}
}

func (a *arena) level() (l level) {
	for i, s := range a.slabs() {
		l[i] = s.Position()
	}
	return l
}

// rewind frees all that was taken since the arena was at the level.
func (a *arena) rewind(l level) {
	for i, s := range a.slabs() {
		s.Rewind(l[i])
	}
}
