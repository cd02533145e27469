package growth

import (
	"sync"

	"unleak/internal/slab"
)

// memory has what a survey makes for nearly every operation. The next survey uses it again.
type memory struct {
	valueSlab    slab.Slab[value]
	cellSlab     slab.Slab[cell]
	contentsSlab slab.Slab[contents]
	callableSlab slab.Slab[callable]
	frameSlab    slab.Slab[frame]
	guardSlab    slab.Slab[guard]
	argumentSlab slab.Slab[argument]
	valueLists   slab.Slab[*value]
	cellLists    slab.Slab[*cell]
}

var memories = sync.Pool{New: func() any { return new(memory) }}

func (m *memory) free() {
	for _, s := range [...]interface{ Rewind(slab.Position) }{
		&m.valueSlab, &m.cellSlab, &m.contentsSlab, &m.callableSlab, &m.frameSlab, &m.guardSlab, &m.argumentSlab, &m.valueLists, &m.cellLists,
	} {
		s.Rewind(slab.Position{})
	}
	memories.Put(m)
}
