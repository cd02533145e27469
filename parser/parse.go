package parser

import (
	"fmt"
	"slices"
	"sync"
)

// Parse refuses a file that passes one of these limits.
const (
	// MaxFileSize is the size of a file in bytes.
	MaxFileSize = 32 << 20
	// MaxTokens counts names, literals, operators and line ends.
	MaxTokens = 2_000_000
	// MaxBrackets is the depth of brackets and f-string fields. It is CPython's limit.
	MaxBrackets = 200
	// MaxIndents is the depth of indented blocks. It is CPython's limit.
	MaxIndents = 99
	// MaxDepth is the number of nodes on a path down from the root, so it bounds
	// any recursive walk. A chain of operators adds one for each operator, and a
	// chain of elif clauses two for each clause.
	MaxDepth = 20_000
)

var errTooLarge = &Error{1, 1, fmt.Sprintf("the file is larger than the limit of %d MiB", MaxFileSize>>20)}

// Parse reads a file of Python 3.8 to 3.15. Any error is an *Error. It is safe
// for concurrent use. The File shares data, which must not change afterwards.
//
// Like Python's ast.parse, it leaves alone what only the compiler refuses, such
// as a return outside a function. It also accepts a few errors that leave the
// tree in no doubt: an unknown name in a \N{...} escape or a __future__ import, a
// line break in a format specification, and misplaced parentheses or "_" in a
// pattern or an annotated target.
//
// A file passes four stages. The lexer cuts it into tokens. These are written
// out as a skeleton, a much shorter program of the same shape that avoids what
// tree-sitter's grammar gets wrong. Tree-sitter parses those parts of the
// skeleton's statements that it has not seen before. The builder joins their trees
// with the tokens to make Nodes, nests them by indentation, and refuses what the
// grammar allows but Python does not.
func Parse(data []byte) (file *File, err error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge
	}
	f, err := Decode(data)
	if err != nil {
		return nil, err
	}
	w := workspaces.Get().(*workspace)
	defer w.release()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			file, err = nil, f.errorAt(cause.offset, cause.message)
		default:
			panic(cause)
		}
	}()
	w.tokens = tokenize(f.Source, w.tokens[:0], nil)
	w.skeleton.write(f.Source, w.tokens)
	b := builder{source: f.Source, tokens: w.tokens, pieces: w.skeleton.pieces, slabs: &f.slabs}
	var stuck int32
	if w.flat, stuck = w.skeleton.parse(slices.Grow(w.flat[:0], len(w.tokens))); stuck >= 0 {
		// The grammar reads a misplaced reserved word as a name, so in f(class=1)
		// it gets as far as the "=".
		if w.tokens[stuck].kind == tokEquals && w.tokens[stuck-1].kind.reserved() {
			stuck--
		}
		b.unexpected(stuck)
	}
	b.flat = w.flat
	f.Root = b.module()
	f.generics = b.generics
	return f, nil
}

// A workspace holds the buffers that one parse leaves to the next.
type workspace struct {
	tokens   []token
	skeleton skeleton
	flat     []flatNode
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// mostKeptTokens bounds a workspace that is used again, so that one huge file does not cost memory to the end.
const mostKeptTokens = 1 << 17

func (w *workspace) release() {
	if cap(w.tokens) <= mostKeptTokens {
		workspaces.Put(w)
	}
}

// A refusal is the panic by which a stage gives up on a file. Parse recovers it.
type refusal struct {
	offset  int32
	message string
}

func refuse(offset int32, format string, args ...any) {
	panic(refusal{offset, fmt.Sprintf(format, args...)})
}
