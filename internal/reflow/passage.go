package reflow

import (
	"slices"
	"strings"

	"unleak/parser"
)

// A passage is a run of whole lines of a file, before or after the edits.
type passage struct {
	parser.Fragment
	text string
	// These are set if the file has nothing before it, and nothing after it.
	opensFile, endsFile bool
}

func scan(text string, opensFile, endsFile bool) (*passage, bool) {
	fragment, ok := parser.Scan(text)
	return &passage{fragment, text, opensFile, endsFile}, ok
}

func (p *passage) line(i int) string    { return cut(p.text, p.Lines[i]) }
func (p *passage) keyword(i int) string { return keywordOf(p.line(i)) }

// between returns what stands between line i and the one before.
func (p *passage) between(i int) string { return p.text[p.Lines[i-1].End:p.Lines[i].Start] }

func (p *passage) margin(i int) string {
	margin, _ := marginAt(p.text, p.Lines[i].Start)
	return margin
}

func (p *passage) isDocstring(i int) bool {
	first := i == 0 && p.opensFile || i > 0 && isDefinition(p.keyword(i-1)) && len(p.margin(i)) > len(p.margin(i-1))
	return first && slices.Contains(p.Literals, p.Lines[i]) && strings.ContainsAny(p.line(i)[:1], `"'rRuU`)
}
