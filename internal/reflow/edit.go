package reflow

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Edit replaces the bytes from Start to End of parser.File.Source. Lists of
// them are sorted and do not overlap.
type Edit struct {
	Start, End int32
	Text       string
}

func (e Edit) growth() int32 { return int32(len(e.Text)) - (e.End - e.Start) }

// moved returns a copy of the edits for a text that starts by so much sooner.
func moved(edits []Edit, by int32) []Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start += by
		edits[i].End += by
	}
	return edits
}

func apply(text string, edits []Edit) string {
	var out strings.Builder
	var at int32
	for _, e := range edits {
		out.WriteString(text[at:e.Start])
		out.WriteString(e.Text)
		at = e.End
	}
	return out.String() + text[at:]
}

// inverse returns the edits that undo the edits to the text, one for each.
func inverse(text string, edits []Edit) (undo []Edit) {
	var growth int32
	for _, e := range edits {
		undo = append(undo, Edit{e.Start + growth, e.Start + growth + int32(len(e.Text)), text[e.Start:e.End]})
		growth += e.growth()
	}
	return undo
}

// change returns the least edit that turns old, which is at the offset, into
// text. It parts no character, and no CR from its LF.
func change(offset int32, old, text string) Edit {
	boundary := func(s string, i int) bool {
		return i == 0 || i == len(s) || utf8.RuneStart(s[i]) && s[i-1] != '\r'
	}
	head, tail, most := 0, 0, min(len(old), len(text))
	for i := 1; i <= most && old[i-1] == text[i-1]; i++ {
		if boundary(old, i) {
			head = i
		}
	}
	for i := 1; i <= most-head && old[len(old)-i] == text[len(text)-i]; i++ {
		if boundary(old, len(old)-i) {
			tail = i
		}
	}
	return Edit{offset + int32(head), offset + int32(len(old)-tail), text[head : len(text)-tail]}
}

// compose returns the edits to the text that do the first edits, and then the
// second to the result. A first edit that touches no second one stays as it is.
func compose(text string, first, second []Edit) (both []Edit) {
	middle, undo := apply(text, first), inverse(text, first)
	slices.SortStableFunc(second, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var growth int32
	for len(second) > 0 {
		for ; len(undo) > 0 && undo[0].End < second[0].Start; first, undo = first[1:], undo[1:] {
			both, growth = append(both, first[0]), growth+first[0].growth()
		}
		start, end := second[0].Start, second[0].End
		if len(undo) > 0 {
			start = min(start, undo[0].Start)
		}
		from, n := start-growth, 1
		for {
			for ; len(undo) > 0 && undo[0].Start <= end; first, undo = first[1:], undo[1:] {
				end, growth = max(end, undo[0].End), growth+first[0].growth()
			}
			if n == len(second) || second[n].Start > end {
				break
			}
			end, n = max(end, second[n].End), n+1
		}
		both = append(both, Edit{from, end - growth, apply(middle[start:end], moved(second[:n], -start))})
		second = second[n:]
	}
	return append(both, first...)
}
