package reflow

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"unleak/parser"
)

// A line is one logical line, parsed on its own.
type line struct {
	parser.Fragment
	source string
	// code is source with its comments blanked.
	code string
	file *parser.File
	root *parser.Node
	// keyword is the first word, or "@".
	keyword string
}

func keywordOf(text string) string {
	if rest, ok := strings.CutPrefix(text, "async"); ok && strings.IndexAny(rest, whitespace) == 0 {
		text = strings.TrimLeft(rest, whitespace)
	}
	if strings.HasPrefix(text, "@") {
		return "@"
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) })
	return strings.TrimSuffix(text, rest)
}

// parseLine returns nil if the text is not valid.
func parseLine(text string) *line {
	l := &line{source: text, keyword: keywordOf(text)}
	// A clause or a header is given the rest of a statement.
	switch l.keyword {
	case "elif":
		l.source = "if 0: 0\n" + text
	case "except":
		l.source = "try: 0\n" + text
	}
	var ok bool
	if l.Fragment, ok = parser.Scan(l.source); !ok || len(l.Lines) == 0 {
		return nil
	}
	code := []byte(l.source)
	for _, c := range l.Comments {
		copy(code[c.Start:], strings.Repeat(" ", int(c.End-c.Start)))
	}
	l.code = string(code)
	rest := ""
	if l.keyword == "@" {
		rest = "\nclass _: 0"
	} else if l.opensBlock() {
		rest = "\n 0"
	}
	file, err := parser.Parse([]byte(l.source + rest))
	if err != nil || file.Source != l.source+rest || len(file.Root.Kids) != 1 {
		return nil
	}
	l.file, l.root = file, file.Root.Kids[0]
	return l
}

// release gives up the tree of a line, which may be nil.
func (l *line) release() {
	if l != nil {
		l.file.Release()
	}
}

func (l *line) end() int32 { return int32(len(l.source)) }

func (l *line) opensBlock() bool { return l.code[l.previous(l.end())] == ':' }

// previous returns the offset of the last byte of code before the offset.
func (l *line) previous(offset int32) int32 {
	return max(0, int32(len(strings.TrimRight(l.code[:min(offset, l.end())], blank)))-1)
}

// following returns the offset of the first byte of code from the offset on.
func (l *line) following(offset int32) int32 {
	return l.end() - int32(len(strings.TrimLeft(l.code[offset:], blank)))
}

const (
	whitespace = " \t\f\r\n"
	blank      = whitespace + `\`
)

// start returns where n begins, with its parenthesis.
func (l *line) start(n *parser.Node) int32 {
	if n.Has(parser.Parenthesized) {
		return l.previous(n.Start)
	}
	return n.Start
}

// enclosed reports whether a tuple has parentheses of its own, unlike `(a), (b)`.
func (l *line) enclosed(tuple *parser.Node) bool {
	if len(tuple.Kids) == 0 {
		return true
	}
	first := tuple.Kids[0]
	closing, _, _ := strings.Cut(l.code[first.End:], ",")
	return strings.Count(l.code[tuple.Start:first.Start], "(") > strings.Count(closing, ")")
}

// literals returns those that make up a String.
func (l *line) literals(n *parser.Node) []parser.Span {
	return slices.DeleteFunc(slices.Clone(l.Literals), func(s parser.Span) bool { return s.Start < n.Start || s.End > n.End })
}

// multiline reports whether n is one string literal of several lines.
func (l *line) multiline(n *parser.Node) bool {
	return n.Kind == parser.String && strings.Contains(l.source[n.Start:n.End], "\n") && len(l.literals(n)) == 1
}

var layoutOnly = regexp.MustCompile(`[\s(),\\]+`)

// means reports whether the lines differ in layout alone. The code is compared
// too, since the tree leaves out some operators and the text of f-strings.
func (l *line) means(other *line) bool {
	return other != nil && sameTree(l.root, other.root) && layoutOnly.ReplaceAllString(l.code, "") == layoutOnly.ReplaceAllString(other.code, "") &&
		slices.EqualFunc(l.Comments, other.Comments, func(a, b parser.Span) bool { return cut(l.source, a) == cut(other.source, b) })
}

func sameTree(a, b *parser.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text && (a.Flags^b.Flags)&^parser.Parenthesized == 0 && slices.EqualFunc(partsOf(a), partsOf(b), sameTree)
}

// partsOf returns the kids of n, and the same for `del (a, b)` as for `del a, b`.
func partsOf(n *parser.Node) []*parser.Node {
	if n.Kind == parser.Delete && len(n.Kids) == 1 && n.Kids[0].Kind == parser.Tuple {
		return n.Kids[0].Kids
	}
	return n.Kids
}

func cut(text string, s parser.Span) string { return text[s.Start:s.End] }

// format returns the logical line as ruff writes it after the margin. It reports
// false for one that it cannot write.
func (m *Manner) format(text, margin string) (string, bool) {
	l := parseLine(text)
	if l == nil {
		return "", false
	}
	defer l.release()
	printed := m.print(m.build(l), margin)
	if printed == text {
		return text, true
	}
	again := parseLine(printed)
	defer again.release()
	return printed, l.means(again)
}
