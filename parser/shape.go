package parser

import (
	"slices"
	"sync"
)

// known holds the shapes of the pieces that the process has parsed. Most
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
	longestCachedPiece = 512
	cacheBytes         = 2 << 20
)

func (c *shapeCache) add(texts map[string]int, shapes []shape) {
	c.Lock()
	defer c.Unlock()
	for text, i := range texts {
		if len(text) > longestCachedPiece {
			continue
		}
		if c.bytes += len(text); c.bytes > cacheBytes {
			c.shapes, c.bytes = map[string]shape{}, len(text)
		}
		c.shapes[text] = slices.Clone(shapes[i])
	}
}

// parse appends the trees of all pieces to flat. If one is not valid, stuck is
// the token that tree-sitter could not take; otherwise it is -1.
func (s *skeleton) parse(flat []flatNode) (nodes []flatNode, stuck int32) {
	shapes := make([]shape, len(s.pieces))
	known.RLock()
	for i, p := range s.pieces {
		shapes[i] = known.shapes[string(s.text[p.from:p.to])]
	}
	known.RUnlock()
	if stuck = s.parseUnknown(shapes); stuck >= 0 {
		return flat, stuck
	}
	for i := range s.pieces {
		p := &s.pieces[i]
		p.root = int32(len(flat))
		tokenAt := s.tokenAt[p.from:p.to]
		for _, n := range shapes[i] {
			flat = append(flat, flatNode{tokenAt[n.first], tokenAt[n.last], p.root + n.next, n.symbol})
		}
	}
	return flat, -1
}

// parseUnknown fills in the missing shapes with one call of tree-sitter.
func (s *skeleton) parseUnknown(shapes []shape) (stuck int32) {
	var (
		text  []byte
		cuts  []uint32
		batch []piece
	)
	index := map[string]int{}
	for i, p := range s.pieces {
		if shapes[i] != nil {
			continue
		}
		if _, repeated := index[string(s.text[p.from:p.to])]; !repeated {
			index[string(s.text[p.from:p.to])] = len(batch)
			text = append(text, s.text[p.from:p.to]...)
			cuts, batch = append(cuts, uint32(len(text))), append(batch, p)
		}
	}
	if len(batch) == 0 {
		return -1
	}
	parsed, invalid, offset := parsePieces(text, cuts)
	if parsed == nil {
		p := batch[invalid]
		if p.from+offset >= p.to {
			return p.end
		}
		return s.tokenAt[p.from+offset]
	}
	for i, p := range s.pieces {
		if shapes[i] == nil {
			shapes[i] = parsed[index[string(s.text[p.from:p.to])]]
		}
	}
	known.add(index, parsed)
	return -1
}
