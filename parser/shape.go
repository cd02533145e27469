package parser

import (
	"slices"
	"sync"
)

// known holds the shapes of the texts that the process has met. Most
// statements are one of a few, such as x=x(x,x), so tree-sitter sees only a
// small part of a project. A shape depends on nothing but its text.
var known = shapeCache{shapes: map[string]shape{}}

type shapeCache struct {
	sync.RWMutex
	shapes map[string]shape
	bytes  int // of the keys
}

// These bound the cache's memory, which is about 20 times that of its keys.
const (
	longestCachedText = 512
	// longestAssembled is shorter, since such a shape is cheap to make again.
	longestAssembled = 16
	cacheBytes       = 2 << 20
)

func (c *shapeCache) get(text []byte) shape {
	c.RLock()
	defer c.RUnlock()
	return c.shapes[string(text)]
}

func (c *shapeCache) add(text []byte, nodes shape) {
	if len(text) > longestCachedText {
		return
	}
	c.Lock()
	defer c.Unlock()
	if c.bytes += len(text); c.bytes > cacheBytes {
		c.shapes, c.bytes = map[string]shape{}, len(text)
	}
	c.shapes[string(text)] = slices.Clone(nodes)
}

// parse appends the trees of all pieces to flat. If one is not valid, stuck is
// the token that tree-sitter could not take; otherwise it is -1.
func (s *skeleton) parse(flat []flatNode) (nodes []flatNode, stuck int32) {
	known.RLock() // once, since cores would contend for the lock
	for i := range s.pieces {
		p := &s.pieces[i]
		p.shape = known.shapes[string(s.text[p.from:p.to])]
	}
	known.RUnlock()
	for i := range s.pieces {
		p := &s.pieces[i]
		tokenAt := s.tokenAt[p.from:p.to]
		if p.shape == nil {
			var offset int32
			if p.shape, offset = shapeOf(flat, s.text[p.from:p.to]); p.shape == nil {
				if int(offset) >= len(tokenAt) {
					return flat, p.end
				}
				return flat, tokenAt[offset]
			}
		}
		p.root = int32(len(flat))
		for _, n := range p.shape {
			flat = append(flat, flatNode{tokenAt[n.first], tokenAt[n.last], p.root + n.next, n.symbol})
		}
	}
	return flat, -1
}

// shapeOf gives what parseShape does, from known parts where it can. It uses room as assemble does.
func shapeOf(room shape, text []byte) (nodes shape, stuck int32) {
	if nodes = known.get(text); nodes != nil {
		return nodes, 0
	}
	if nodes = assemble(room, text, setting{}); nodes != nil {
		return nodes, 0
	}
	if nodes, stuck = parseShape(text); nodes != nil {
		known.add(text, nodes)
	}
	return nodes, stuck
}
