package parser

import "slices"

// Span is a range of byte offsets into File.Source. End is exclusive.
type Span struct{ Start, End int32 }

// LogicalLine is a simple statement, a decorator or the header of a block,
// however it is wrapped. It runs from its first token to the end of its last
// line, and so includes a comment there.
type LogicalLine struct {
	Span
	// Depth counts the blocks around it.
	Depth int
}

// Layout returns the logical lines and the comments, each in order. It reads the
// source again, since few files are asked and Parse would pay for all.
func (f *File) Layout() (lines []LogicalLine, comments []Span) {
	tokens := tokenize(f.Source, nil, &comments)
	opening := 0
	for i := 1; i < len(tokens); i++ {
		if tokens[i].kind == tokNewline {
			lines = append(lines, LogicalLine{Span{tokens[opening+1].start, tokens[i].start}, int(tokens[opening].indent)})
			opening = i
		}
	}
	return lines, comments
}

// Statements returns the simple statements, decorators and headers, in order.
// Unlike logical lines, they stay the same when a formatter splits "if a: b; c".
// Like Layout, it needs only Source.
func (f *File) Statements() (all []Span) {
	tokens := tokenize(f.Source, nil, nil)
	first, depth := 1, 0
	for i := 1; i < len(tokens); i++ {
		t, opener := tokens[i], tokens[first]
		depth += t.kind.nesting()
		header := opener.kind.opensHeader() || f.Source[opener.start:opener.end] == "case"
		if t.kind == tokNewline || t.kind == tokSemicolon || t.kind == tokColon && depth == 0 && header {
			all = append(all, Span{opener.start, t.start})
			first = i + 1
		}
	}
	return slices.DeleteFunc(all, func(s Span) bool { return s.Start == s.End })
}
