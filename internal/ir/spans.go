package ir

import (
	"encoding/binary"
	"slices"

	"unleak/parser"
)

// Spans says where each instruction is in the decoded source. Few are ever asked for, so they are
// packed: each is its distance from the start of the one before, and its length.
type Spans struct {
	packed []byte
	// blocks has the offset in packed of every blockSize-th span, whose distance is from the start of the file.
	blocks []int32
}

const blockSize = 32

// PackSpans packs the spans, and uses the buffer on the way.
func PackSpans(spans []parser.Span, buffer *[]byte) Spans {
	packed, blocks := (*buffer)[:0], make([]int32, 0, len(spans)/blockSize+1)
	var last int32
	for i, span := range spans {
		if i%blockSize == 0 {
			blocks, last = append(blocks, int32(len(packed))), 0
		}
		packed = binary.AppendVarint(binary.AppendVarint(packed, int64(span.Start-last)), int64(span.End-span.Start))
		last = span.Start
	}
	*buffer = packed
	return Spans{slices.Clone(packed), blocks}
}

func (s Spans) at(index int32) (start, end int32) {
	packed := s.packed[s.blocks[index/blockSize]:]
	next := func() int32 {
		n, size := binary.Varint(packed)
		packed = packed[size:]
		return int32(n)
	}
	for range index%blockSize + 1 {
		start += next()
		end = start + next()
	}
	return start, end
}
