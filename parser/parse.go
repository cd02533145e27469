package parser

import (
	"fmt"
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
// The lexer cuts the whole file into tokens, and the parser reads those by recursive descent.
func Parse(data []byte) (*File, error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge
	}
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	return text.Parse()
}

// Parse returns a new File with the same text, and its tree.
func (f *File) Parse() (file *File, err error) {
	file = &File{Source: f.Source, encoded: f.encoded}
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
	end := int32(len(f.Source))
	w.tokens = append(tokenize(f.Source, w.tokens[:0], nil), token{kind: tokEnd, start: end, end: end})
	p := parser{cursor: cursor{source: f.Source, tokens: w.tokens}, builder: builder{slabs: &file.slabs}}
	file.Root = p.module()
	file.generics = p.generics
	return file, nil
}

// A parser has a method for each rule of Python's grammar, which reads it from the current token on.
type parser struct {
	cursor
	builder

	// indent is the block depth of the current line, or -1 after the last.
	indent int
	// blockEnd is where the latest statement ends. Like Python's ast, it takes in a semicolon.
	blockEnd int32
	// depth counts the calls in progress that no bracket or indentation bounds.
	depth int
	// inPattern makes `as` an operator.
	inPattern bool

	generics map[*Node][]string // becomes File.generics
}

func (p *parser) module() *Node {
	for p.endLine(); p.indent == 0; {
		p.pushLine()
	}
	root := p.node(Block, 0, int32(len(p.source)), p.since(0)...)
	if mayBeDeep(p.tokens) {
		checkDepth(root, 1)
	}
	return root
}

// from makes a node that reaches from start to the end of the latest token.
func (p *parser) from(start int32, kind Kind, kids ...*Node) *Node {
	return p.node(kind, start, p.end(), kids...)
}

// A workspace holds the buffer that one parse leaves to the next.
type workspace struct{ tokens []token }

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
