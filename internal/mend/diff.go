package mend

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the edits of whole lines that lead from one text to another.
func Diff(before, after string) []udiff.Edit {
	// Most of a long file is the same, and need not be split.
	head, tail := shared(before, after)
	head = strings.LastIndexByte(before[:head], '\n') + 1
	_, rest, _ := strings.Cut(before[len(before)-tail:], "\n")
	edits := udiff.Lines(before[head:len(before)-len(rest)], after[head:len(after)-len(rest)])
	for i := range edits {
		edits[i].Start += head
		edits[i].End += head
	}
	return edits
}

// shared counts the bytes that two texts start with, and those of the rest that they end with.
func shared(a, b string) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for tail < most-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// narrow leaves out of an edit what it does not change, so that a cursor there stays.
func narrow(text string, e udiff.Edit) udiff.Edit {
	old := text[e.Start:e.End]
	splits := func(i int) bool {
		return i > 0 && i < len(old) && (!utf8.RuneStart(old[i]) || old[i-1:i+1] == "\r\n")
	}
	head, tail := shared(old, e.New)
	for splits(head) {
		head--
	}
	for splits(len(old) - tail) {
		tail--
	}
	return udiff.Edit{Start: e.Start + head, End: e.End - tail, New: e.New[head : len(e.New)-tail]}
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }
