package parser

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// File is a parsed Python file. It is safe for concurrent use, but for Release.
type File struct {
	Source string // UTF-8 without a byte order mark; line ends are as in the file
	Root   *Node  // a Block

	generics map[*Node][]string // type parameters, by the Name of their definition
	slabs    slabs
	encoded

	indexOnce  sync.Once
	lineStarts []int32
}

// TypeParameters returns the names in the brackets of `def f[T]` or `class C[T]`.
func (f *File) TypeParameters(definition *Node) []string { return f.generics[definition.Last()] }

// Error says why a file was refused, and where. Line and Column count as in
// File.Position.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

func (f *File) errorAt(offset int32, message string) *Error {
	line, column := f.Position(offset)
	return &Error{Line: line, Column: column, Message: message}
}

// Position returns the line and column of a byte offset into Source. Both start
// at 1, and the column counts code points. LF, CRLF and CR all end a line.
func (f *File) Position(offset int32) (line, column int) {
	offset = max(0, min(offset, int32(len(f.Source))))
	starts := f.lines()
	line, atStart := slices.BinarySearch(starts, offset)
	if atStart {
		line++
	}
	return line, utf8.RuneCountInString(f.Source[starts[line-1]:offset]) + 1
}

// Line returns line n without its line end, or "" if there is no such line.
func (f *File) Line(n int) string {
	return strings.TrimRight(f.Source[f.LineStart(n):f.LineStart(n+1)], "\r\n")
}

// LineStart returns the offset at which line n starts. Lines past the last one
// start at the end of Source.
func (f *File) LineStart(n int) int32 {
	starts := f.lines()
	if n > len(starts) {
		return int32(len(f.Source))
	}
	return starts[max(n, 1)-1]
}

// onlyLF ends every line in LF, and moves none.
var onlyLF = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// lines builds its index on first use, since most files have nothing to report.
func (f *File) lines() []int32 {
	f.indexOnce.Do(func() {
		text := f.Source
		if strings.Contains(text, "\r") {
			text = onlyLF.Replace(text)
		}
		f.lineStarts = make([]int32, 1, strings.Count(text, "\n")+1)
		for i := 1; i < cap(f.lineStarts); i++ {
			start := f.lineStarts[i-1]
			f.lineStarts = append(f.lineStarts, start+int32(strings.IndexByte(text[start:], '\n'))+1)
		}
	})
	return f.lineStarts
}
