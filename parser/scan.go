package parser

// Fragment is the layout of a run of whole logical lines. Each list is in order.
type Fragment struct {
	// Lines run as a LogicalLine does.
	Lines    []Span
	Comments []Span
	// Literals are the single string literals, but for those in a field of another.
	Literals []Span
}

// Scan reads lines that are cut from anywhere in a file, so it ignores their
// indentation. It reports false if a token or a bracket is not as Python requires.
func Scan(source string) (f Fragment, ok bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil, refusal:
		default:
			panic(cause)
		}
	}()
	l := lexer{source: source, comments: &f.Comments, quoted: &f.Literals}
	for l.skipBlankLines(); !l.atLineEnd(); l.skipBlankLines() {
		start := l.pos
		for ; !l.atLineEnd(); l.skipSpace() {
			l.token()
		}
		f.Lines, l.tokens = append(f.Lines, Span{start, l.pos}), l.tokens[:0]
	}
	return f, len(l.brackets) == 0
}
