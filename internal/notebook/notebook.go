// Package notebook reads a Jupyter notebook as one Python module, and leads from
// a span of that module back to its cell and to its place in the file.
package notebook

import (
	"path/filepath"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"unleak/internal/finding"
	"unleak/parser"
)

// Named reports whether a path is that of a notebook.
func Named(path string) bool { return filepath.Ext(path) == ".ipynb" }

// Notebook is the Python of a notebook's code cells, in the order of the file.
type Notebook struct {
	// Source is the module. It is empty for a notebook in another language.
	Source []byte
	// Broken has the syntax error of each cell that is left out of Source, placed in Source.
	Broken []*parser.Error

	data  []byte
	cells []cell
}

type cell struct {
	number int
	// above counts the lines of the module before the cell's first.
	above int
	lines []line
}

type line struct {
	text string
	// offsets are where each character, and then the line's end, is in the file.
	offsets []int
	// cut counts the characters of a prompt or an indent that the module's line lacks.
	cut int
}

// Parse reads the bytes of a notebook. Any error is an *Error.
func Parse(data []byte) (*Notebook, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // These decoders replace what is invalid.
	cells, err := pythonCells(data)
	if err != nil {
		return nil, err
	}
	if len(cells) == 0 {
		return &Notebook{}, nil
	}
	book := &Notebook{data: data, cells: cells}
	module := []string{""}
	for i, c := range cells {
		texts := make([]string, len(c.lines))
		for j, l := range c.lines {
			texts[j] = l.text
		}
		// The blank line keeps a comment at the end of a cell from the next cell, and
		// one at the top from the first two lines, where it could name an encoding.
		module = append(module, "")
		cells[i].above = len(module)
		read := python(texts)
		for j, cut := range read.cuts {
			c.lines[j].cut = cut
		}
		if read.err != nil {
			read.err.Line = len(module) + min(read.err.Line, len(texts))
			book.Broken = append(book.Broken, read.err)
			clear(read.lines)
		}
		module = append(module, read.lines...)
	}
	book.Source = []byte(strings.Join(module, "\n") + "\n")
	return book, nil
}

// Place sets the cell of a span of Source, and gives it the lines as they were
// written. A span that leaves its cell is cut there.
func (n *Notebook) Place(at *finding.Location) {
	if len(n.cells) == 0 {
		return
	}
	c := n.cellAt(at.Start.Line)
	at.Cell = finding.Cell{Number: c.number, Above: c.above}
	inModule := at.Start.Column
	at.Cell.Start = position(n.data, c.confine(&at.Start))
	at.Cell.Shift = at.Start.Column - inModule
	at.Cell.End = position(n.data, c.confine(&at.End))
	if at.Lines != nil {
		at.Lines = nil
		for _, l := range c.lines[at.Start.Line-c.above-1 : at.End.Line-c.above] {
			at.Lines = append(at.Lines, l.text)
		}
	}
}

func (n *Notebook) cellAt(line int) cell {
	return n.cells[max(0, sort.Search(len(n.cells), func(i int) bool { return n.cells[i].above >= line })-1)]
}

// confine moves a position into the cell, and returns its offset in the file.
func (c cell) confine(p *finding.Position) int {
	if last := c.above + len(c.lines); p.Line > last {
		*p = finding.Position{Line: last, Column: len(c.lines[len(c.lines)-1].offsets)}
	}
	p.Line = max(p.Line, c.above+1)
	l := c.lines[p.Line-c.above-1]
	p.Column = max(1, min(p.Column+l.cut, len(l.offsets)))
	return l.offsets[p.Column-1]
}
