package notebook

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"unleak/internal/finding"
)

// This file is for an editor, which has a notebook's cells and not its JSON.

// Compose returns a notebook with these cells of Python. An empty one holds the place of any other kind.
func Compose(cells ...string) []byte {
	stored := make([]map[string]string, len(cells))
	for i, text := range cells {
		stored[i] = map[string]string{"cell_type": "code", "source": text}
	}
	data, _ := json.Marshal(map[string]any{"nbformat": 4, "cells": stored}) // Any string can be encoded.
	return data
}

// Edited returns the lines of each cell that edits to Source change, by its number. It returns
// nothing if they reach what is not written as it is read, such as a magic or a line with a prompt.
func (n *Notebook) Edited(edits []finding.Edit) map[int][]string {
	source := string(n.Source)
	edited, lines := finding.Edited(source, edits), strings.SplitAfter(source, "\n")
	cells := map[int][]string{}
	var line, end, from int
	for i, c := range n.cells {
		// A cell has the blank line below it, and the first those above it too.
		start, below := end, len(lines)
		if i+1 < len(n.cells) {
			below = n.cells[i+1].above
		}
		for ; line < below; line++ {
			end += len(lines[line])
		}
		to := len(edited)
		if i+1 < len(n.cells) {
			to = moved(end, edits)
		}
		if read := strings.Trim(edited[from:to], "\n"); read != strings.Trim(source[start:end], "\n") {
			written, ok := c.rewrite(strings.Join(lines[c.above:c.above+len(c.lines)], ""), read)
			if !ok {
				return nil
			}
			cells[c.number] = written
		}
		from = to
	}
	return cells
}

// moved returns where an offset is after the edits. What is inserted there comes after it.
func moved(offset int, edits []finding.Edit) int {
	shift := 0
	for _, e := range edits {
		if int(e.From) < offset {
			shift += len(e.Text) - (min(int(e.To), offset) - int(e.From))
		}
	}
	return offset + shift
}

// rewrite returns the lines of a cell that was read as old, such that it is read as wanted. That has no blank line at either end.
func (c cell) rewrite(old, wanted string) (written []string, ok bool) {
	for _, l := range c.lines {
		written = append(written, l.text)
	}
	// Blank lines at the top may be a cell magic, which stays there.
	top := len(old) - len(strings.TrimLeft(old, "\n"))
	old = strings.Trim(old, "\n") + "\n"
	for _, e := range slices.Backward(udiff.Lines(old, wanted+"\n")) {
		first := top + strings.Count(old[:e.Start], "\n")
		last := first + strings.Count(old[e.Start:e.End], "\n")
		if last > len(written) || !slices.Equal(written[first:last], linesOf(old[e.Start:e.End])) {
			return nil, false
		}
		written = slices.Replace(written, first, last, linesOf(e.New)...)
	}
	read := python(written)
	return written, read.err == nil && strings.Trim(strings.Join(read.lines, "\n"), "\n") == wanted
}

// linesOf splits text of which each line has its LF.
func linesOf(text string) []string { return strings.Split(text, "\n")[:strings.Count(text, "\n")] }
