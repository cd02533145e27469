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

// parseShape asks tree-sitter for the shape of text. If that is not one valid
// statement it returns nil, and the offset of what is wrong.
func parseShape(text []byte) (nodes shape, stuck int32) {
	for size := len(text) + 4; ; size *= 2 {
		nodes = make(shape, size)
		result := C.flat_parse((*C.char)(unsafe.Pointer(&text[0])), C.uint32_t(len(text)),
			(*C.flat_node)(unsafe.Pointer(&nodes[0])), C.uint32_t(size))
		switch result.status {
		case C.FLAT_OK:
			return nodes[:nodes[0].next], 0
		case C.FLAT_SYNTAX:
			return nil, int32(result.offset)
		}
	}
}
