package parser

import "sync"

// A tree is cut from slabs, whose lengths fill one of the allocator's size classes.
type (
	nodeSlab [146]Node
	linkSlab [255]*Node
)

// The slabs of released trees, zeroed.
var (
	freeNodes = sync.Pool{New: func() any { return new(nodeSlab) }}
	freeLinks = sync.Pool{New: func() any { return new(linkSlab) }}
)

// slabs is the memory of one tree.
type slabs struct {
	nodes []*nodeSlab
	links []*linkSlab
}

func (s *slabs) moreNodes() []Node {
	slab := freeNodes.Get().(*nodeSlab)
	s.nodes = append(s.nodes, slab)
	return slab[:]
}

// moreLinks returns room for at least count children.
func (s *slabs) moreLinks(count int) []*Node {
	if count > len(linkSlab{}) {
		return make([]*Node, count)
	}
	slab := freeLinks.Get().(*linkSlab)
	s.links = append(s.links, slab)
	return slab[:]
}

// Release hands the memory of the tree to later calls of Parse, and sets Root to
// nil. No Node of the file and no slice of Kids may be used during or after the
// call. Source stays valid, and so does a Text that was read before. A file need
// not be released, and a second call does nothing.
func (f *File) Release() {
	for _, slab := range f.slabs.nodes {
		clear(slab[:])
		freeNodes.Put(slab)
	}
	for _, slab := range f.slabs.links {
		clear(slab[:])
		freeLinks.Put(slab)
	}
	f.Root, f.generics, f.slabs = nil, nil, slabs{}
}
