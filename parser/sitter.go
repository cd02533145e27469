package parser

// #include "sitter.h"
import "C"

import (
	"slices"
	"unsafe"

	_ "github.com/smacker/go-tree-sitter/python" // links in tree-sitter and its Python grammar
)

// A flatNode has the layout of flat_node in sitter.h.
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

// parse lists the skeleton's nodes in the buffer. If it is not valid, stuck is
// the token that tree-sitter could not take; otherwise it is -1.
func (s *skeleton) parse(buffer []flatNode) (nodes []flatNode, stuck int32) {
	if len(s.text) == 0 {
		return buffer[:0], -1
	}
	for size := len(s.text) + 16; ; size *= 2 {
		buffer = slices.Grow(buffer[:0], size)[:size]
		result := C.flat_parse((*C.char)(unsafe.Pointer(&s.text[0])), (*C.int32_t)(&s.tokenAt[0]),
			(*C.uint32_t)(&s.cuts[0]), C.uint32_t(len(s.cuts)),
			(*C.flat_node)(unsafe.Pointer(&buffer[0])), C.uint32_t(size))
		switch result.status {
		case C.FLAT_OK:
			return buffer[:result.count], -1
		case C.FLAT_SYNTAX:
			offset := min(int(result.offset), len(s.text)-1)
			for offset < len(s.text)-1 && s.text[offset] == ' ' {
				offset++
			}
			return buffer, s.tokenAt[offset]
		}
	}
}
