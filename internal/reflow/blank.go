package reflow

import (
	"regexp"
	"slices"
	"strings"

	"unleak/parser"
)

var (
	blankRun = regexp.MustCompile(`\n(?:[ \t]*\r?\n)*`)
	stubEnd  = regexp.MustCompile(`: \.\.\.\s*(#.*)?$`)
)

// blankLines returns the edits that give the passage the blank lines that ruff
// requires. open holds the margins of the definitions that it starts in.
func (m *manner) blankLines(p *passage, open []string) (edits []Edit) {
	for i := 1; i < len(p.Lines); i++ {
		if isDefinition(p.keyword(i - 1)) {
			open = append(slices.Clip(open), p.margin(i-1))
		}
		margin, inside := p.margin(i), len(open)
		for len(open) > 0 && len(open[len(open)-1]) >= len(margin) {
			open = open[:len(open)-1]
		}
		least, most := p.blanksBefore(i, len(open) < inside)
		edits = append(edits, m.space(p, i, least, most)...)
	}
	if end := strings.TrimRight(p.text, "\r\n") + m.newline; p.endsFile && len(end) < len(p.text) {
		edits = append(edits, Edit{int32(len(end)), int32(len(p.text)), ""})
	}
	return edits
}

func isDefinition(keyword string) bool { return keyword == "def" || keyword == "class" }

func (p *passage) defines(i int) bool { return isDefinition(p.keyword(i)) || p.keyword(i) == "@" }

// blanksBefore returns how many blank lines may stand before line i.
func (p *passage) blanksBefore(i int, endsDefinition bool) (least, most int) {
	previous, keyword := p.keyword(i-1), p.keyword(i)
	defines, opens := p.defines(i), len(p.margin(i)) > len(p.margin(i-1))
	imports := func(keyword string) bool { return keyword == "import" || keyword == "from" }
	if most = 1; p.margin(i) == "" {
		most = 2
	}
	switch {
	case previous == "@":
		return 0, 0
	case opens && (isDefinition(previous) || defines && strings.Contains(p.between(i), "#")):
		return 0, 1
	case opens && defines:
		return 1, 1
	case opens:
		return 0, 0
	case previous == "def" && defines && p.margin(i) == p.margin(i-1) && stubEnd.MatchString(p.line(i-1)):
		return 0, most
	case slices.Contains([]string{"elif", "else", "except", "finally", "case"}, keyword):
		return 0, most
	case endsDefinition || defines:
		return most, most
	case p.margin(i) != p.margin(i-1):
		return 0, most
	case imports(previous) && !imports(keyword),
		p.isDocstring(i-1) && (i == 1 && !strings.Contains(p.between(i), "#") || i > 1 && p.keyword(i-2) == "class"):
		return 1, most
	}
	return 0, most
}

// space bounds the blank lines before line i. Among comments, the bounds hold where
// the block before ends, or above the comments that touch a definition.
func (m *manner) space(p *passage, i, least, most int) (edits []Edit) {
	gap, offset := p.between(i), p.Lines[i-1].End
	runs := blankRun.FindAllStringIndex(gap, -1)
	outside := func(run []int) bool {
		rest := gap[run[1]:]
		return len(rest)-len(strings.TrimLeft(rest, " \t")) <= len(p.margin(i))
	}
	blanks := func(run []int) int { return strings.Count(gap[run[0]:run[1]], "\n") - 1 }
	main := slices.IndexFunc(runs, outside)
	for j, run := range runs {
		if j > main && blanks(run) > 0 && p.defines(i) {
			main = j
		}
	}
	for j, run := range runs {
		want := min(blanks(run), max(most, 1))
		if j == main {
			want = max(least, min(want, most))
		}
		if want != blanks(run) {
			edits = append(edits, change(offset+int32(run[0])+1, gap[run[0]+1:run[1]], strings.Repeat(m.newline, want)))
		}
	}
	return edits
}

// openDefinitions returns the margins of the definitions that start before the offset and hold it.
func (m *manner) openDefinitions(offset int32) (margins []string) {
	for _, n := range m.statements {
		if (n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef) && n.Start < offset && offset < n.End {
			margin, _ := marginAt(m.file.Source, n.Start)
			margins = append(margins, margin)
		}
	}
	return margins
}
