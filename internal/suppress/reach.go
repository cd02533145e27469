package suppress

import (
	"math"
	"sort"

	"unleak/parser"
)

// lineRange includes both ends. Its zero value holds no line.
type lineRange struct{ first, last int }

func (r lineRange) holds(line int) bool { return r.first <= line && line <= r.last }

// layout works out which lines a comment is about.
type layout struct {
	file     *parser.File
	lines    []parser.LogicalLine
	comments []parser.Span
}

func layoutOf(file *parser.File) layout {
	lines, comments := file.Layout()
	return layout{file, lines, comments}
}

func (l layout) lineOf(offset int32) int {
	line, _ := l.file.Position(offset)
	return line
}

// covered returns the lines that a directive in the comment at index c reaches.
func (l layout) covered(c int, how reach) lineRange {
	at := l.comments[c].Start
	i := sort.Search(len(l.lines), func(i int) bool { return l.lines[i].End > at })
	switch {
	case how == wholeFile:
		return lineRange{1, math.MaxInt}
	case i == len(l.lines):
		return lineRange{}
	}
	inside := l.lines[i].Start < at
	switch {
	case how == block && inside:
		r, header := l.statement(i)
		r.last = max(r.last, l.endOfBlock(header+1, l.lines[i].Depth+1))
		return r
	case how == block && l.column(at) <= l.column(l.lines[i].Start):
		return lineRange{l.lineOf(at), l.endOfBlock(i, l.lines[i].Depth)}
	case inside, how == nearest && l.adjoins(c, l.lines[i].Start):
		r, _ := l.statement(i)
		return r
	}
	return lineRange{}
}

func (l layout) column(offset int32) int {
	_, column := l.file.Position(offset)
	return column
}

// adjoins reports whether only comment lines lie between comment c and the code
// at offset, so that a reason can run on below its directive.
func (l layout) adjoins(c int, offset int32) bool {
	between := sort.Search(len(l.comments), func(i int) bool { return l.comments[i].Start > offset }) - c
	return l.lineOf(l.comments[c].Start)+between == l.lineOf(offset)
}

// statement returns the lines of logical line i, and the index of the last
// logical line among them. A definition's header and its decorators count as one.
func (l layout) statement(i int) (_ lineRange, last int) {
	decorates := func(i int) bool { return l.file.Source[l.lines[i].Start] == '@' }
	first, last := i, i
	for first > 0 && decorates(first-1) {
		first--
	}
	for decorates(last) {
		last++
	}
	return lineRange{l.lineOf(l.lines[first].Start), l.lineOf(l.lines[last].End)}, last
}

// endOfBlock returns the last line of the run of logical lines from i on that
// are at least so deep, or 0 if there is none.
func (l layout) endOfBlock(i, depth int) int {
	end := i
	for end < len(l.lines) && l.lines[end].Depth >= depth {
		end++
	}
	if end == i {
		return 0
	}
	return l.lineOf(l.lines[end-1].End)
}
