// Package notebook reads a Jupyter notebook as one Python module, and leads from
// a span of that module back to its cell and to its place in the file.
package notebook

import (
	"bytes"
	"path/filepath"
	"sort"
	"strings"

	"unleak/internal/finding"
)

// Named reports whether a path is that of a notebook.
func Named(path string) bool { return filepath.Ext(path) == ".ipynb" }

// Notebook is the Python of a notebook's code cells, in the order of the file.
type Notebook struct {
	// Source is the module. It is empty for a notebook in another language.
	Source []byte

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
}

// Parse reads the bytes of a notebook. Any error is an *Error.
func Parse(data []byte) (*Notebook, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	cells, err := pythonCells(data)
	if err != nil {
		return nil, err
	}
	if len(cells) == 0 {
		return &Notebook{}, nil
	}
	// No cell reaches the first two lines, where a comment could name an encoding.
	module := []string{""}
	for i, c := range cells {
		texts := make([]string, len(c.lines))
		for j, l := range c.lines {
			texts[j] = l.text
		}
		opening, code := python(texts)
		module = append(module, opening)
		cells[i].above = len(module)
		module = append(module, code...)
	}
	return &Notebook{Source: []byte(strings.Join(module, "\n") + "\n"), data: data, cells: cells}, nil
}

// Place sets the cell of a span of Source, and gives it the lines as they were
// written. A span that leaves its cell is cut there.
func (n *Notebook) Place(at *finding.Location) {
	if len(n.cells) == 0 {
		return
	}
	c := n.cells[max(0, sort.Search(len(n.cells), func(i int) bool { return n.cells[i].above >= at.Start.Line })-1)]
	at.Cell = finding.Cell{Number: c.number, Above: c.above}
	at.Cell.Start = position(n.data, c.confine(&at.Start))
	at.Cell.End = position(n.data, c.confine(&at.End))
	if at.Lines != nil {
		at.Lines = nil
		for _, l := range c.lines[at.Start.Line-c.above-1 : at.End.Line-c.above] {
			at.Lines = append(at.Lines, l.text)
		}
	}
}

// confine moves a position into the cell, and returns its offset in the file.
func (c cell) confine(p *finding.Position) int {
	if last := c.above + len(c.lines); p.Line > last {
		*p = finding.Position{Line: last, Column: len(c.lines[len(c.lines)-1].offsets)}
	}
	p.Line = max(p.Line, c.above+1)
	offsets := c.lines[p.Line-c.above-1].offsets
	p.Column = max(1, min(p.Column, len(offsets)))
	return offsets[p.Column-1]
}
