package parser

// #include "sitter.h"
import "C"

import (
	"unsafe"

	_ "github.com/smacker/go-tree-sitter/python" // links in tree-sitter and its Python grammar
)

// A flatNode has the layout of flat_node in sitter.h. In a shape, first and last
// are bytes of the piece; the builder gets a copy in which they are tokens.
type flatNode struct {
	first, last int32
	next        int32
	symbol      uint16
}

// ruleNames holds the grammar's name for each symbol.
var ruleNames = func() []string {
	C.flat_init()
	names := make([]string, C.flat_symbol_count())
	for i := range names {
		names[i] = C.GoString(C.flat_symbol_name(C.uint16_t(i)))
	}
	return names
}()

// A shape is the tree of one piece.
type shape []flatNode

// parsePieces parses the pieces of text that end at each cut. If one is invalid
// it returns no shapes, but that piece and the offset in it of what is wrong.
func parsePieces(text []byte, cuts []uint32) (shapes []shape, invalid, offset int32) {
	for size := len(text) + 2*len(cuts); ; size *= 2 {
		nodes := make([]flatNode, size)
		result := C.flat_parse((*C.char)(unsafe.Pointer(&text[0])), (*C.uint32_t)(&cuts[0]), C.uint32_t(len(cuts)),
			(*C.flat_node)(unsafe.Pointer(&nodes[0])), C.uint32_t(size))
		switch result.status {
		case C.FLAT_OK:
			shapes = make([]shape, len(cuts))
			for i := range shapes {
				shapes[i], nodes = nodes[:nodes[0].next], nodes[nodes[0].next:]
			}
			return shapes, 0, 0
		case C.FLAT_SYNTAX:
			return nil, int32(result.piece), int32(result.offset)
		}
	}
}
