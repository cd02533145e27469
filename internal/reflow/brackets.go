package reflow

import (
	"strings"

	"unleak/parser"
)

// A builder turns a line into a doc. It has to be asked for the parts in source
// order, since it hands out the comments as it goes.
type builder struct {
	*line
	style Style
	// pending are the comments that are in no doc yet.
	pending *[]parser.Span
	// bracketed is set where a line may break, and parens where it may do so only
	// if those optional parentheses are written.
	bracketed bool
	parens    *doc
}

// content builds what stands in a pair of brackets.
type content func(builder) *doc

// comment takes the next comment if it starts before the limit, and is on a line of its own or not as asked.
func (b builder) comment(limit int32, ownLine bool) (string, bool) {
	if !b.commented(limit) {
		return "", false
	}
	c := (*b.pending)[0]
	if strings.HasSuffix(strings.TrimRight(b.source[:c.Start], " \t"), "\n") != ownLine {
		return "", false
	}
	*b.pending = (*b.pending)[1:]
	return cut(b.source, c), true
}

func (b builder) commented(limit int32) bool {
	return len(*b.pending) > 0 && (*b.pending)[0].Start < limit
}

// ownLines returns the comments before the limit that have lines to themselves.
func (b builder) ownLines(limit int32) *doc {
	d := cat()
	for text, ok := b.comment(limit, true); ok; text, ok = b.comment(limit, true) {
		d.fill(hard, text, hard)
	}
	return d
}

// trailing returns the comment that ends the current line before the limit, or nil.
func (b builder) trailing(limit int32) *doc {
	if text, ok := b.comment(limit, false); ok {
		return &doc{kind: lineEnd, text: "  " + text, forced: true}
	}
	return nil
}

// gap returns a place to break before the offset, with the comments there.
func (b builder) gap(before int32) *doc {
	if !b.bracketed && b.parens == nil {
		return cat(" ")
	}
	return cat(b.trailing(before), space, b.ownLines(before))
}

// group is for parts that are separated by gaps.
func (b builder) group(parts ...any) *doc {
	return (&doc{kind: grouped, parens: b.parens}).fill(parts...)
}

func (b builder) inside() builder {
	b.bracketed, b.parens = true, nil
	return b
}

// lines returns what stands from the offset first to the bracket at closing.
func (b builder) lines(first, closing int32, build content) *doc {
	return cat(b.trailing(first), block(b.ownLines(first), build(b.inside()), b.trailing(closing), b.ownLines(closing)))
}

// brackets puts lines in a pair such as "()".
func (b builder) brackets(pair string, first, closing int32, build content) *doc {
	d := group(b.lines(first, closing, build))
	if b.parens != nil {
		d = (&doc{kind: hugged, parens: b.parens}).fill(d)
	}
	return cat(pair[:1], d, pair[1:])
}

// collection puts items in brackets, all on one line or one on each.
func (b builder) collection(pair string, items []*parser.Node, closing int32) *doc {
	if len(items) == 0 {
		return cat(pair)
	}
	return b.brackets(pair, b.start(items[0]), closing, func(b builder) *doc { return b.items(items, closing) })
}

// items joins nodes with commas. A comma before the offset closing keeps them on separate lines.
func (b builder) items(items []*parser.Node, closing int32) *doc {
	d := cat()
	for i, n := range items {
		if i > 0 {
			d.fill(",", b.gap(b.start(n)))
		}
		d.fill(b.expression(n))
	}
	if !b.style.SkipMagicComma && b.code[b.previous(closing)] == ',' {
		d.fill(whenBroken(","), expand)
	} else if len(items) > 1 {
		d.fill(whenBroken(","))
	}
	return d.fill(b.trailing(closing), b.ownLines(closing))
}

// arguments may also share a line between their brackets.
func (b builder) arguments(items []*parser.Node, closing int32) *doc {
	switch {
	case len(items) == 0:
		return cat("()")
	case len(items) == 1 && items[0].Kind == parser.Generator && items[0].End > closing:
		return b.expression(items[0])
	case len(items) == 1 && b.multiline(items[0]) && b.code[items[0].Start-1] == '(' && b.code[b.previous(closing)] != ',':
		return cat("(", b.expression(items[0]), ")")
	}
	return b.brackets("()", b.start(items[0]), closing, func(b builder) *doc { return group(b.items(items, closing)) })
}

// parensIfBroken adds parentheses unless the content fits on the line.
func (b builder) parensIfBroken(build content) *doc {
	return group(whenBroken("("), block(build(b.inside())), whenBroken(")"))
}

// parensIfNeeded adds parentheses unless it is enough to break the content's own brackets.
func (b builder) parensIfNeeded(build content) *doc {
	b.bracketed, b.parens = false, group()
	return b.parens.fill(whenBroken("("), block(build(b)), whenBroken(")"))
}

// parensIfTheyHelp is like parensIfNeeded, but adds none if a line is too long even so.
func (b builder) parensIfTheyHelp(build content) *doc {
	b.bracketed, b.parens = false, newDoc(lastAid)
	d := build(b)
	return b.parens.fill(d, cat("(", block(d), ")"))
}
