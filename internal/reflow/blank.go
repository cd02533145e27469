package reflow

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"unleak/parser"
)

var (
	blankRun = regexp.MustCompile(`\n(?:[ \t]*\r?\n)*`)
	stubEnd  = regexp.MustCompile(`: \.\.\.\s*(#.*)?$`)
)

// blankLines returns the edits that give the passage the blank lines that ruff
// requires. open holds the margins of the definitions that it starts in.
func (m *Manner) blankLines(p *passage, open []string) (edits []Edit) {
	if len(p.Lines) == 0 {
		return nil
	}
	if p.opensFile {
		edits = m.spaceHead(p)
	}
	for i := 1; i < len(p.Lines); i++ {
		if isDefinition(p.keyword(i - 1)) {
			open = append(slices.Clip(open), p.margin(i-1))
		}
		margin, inside := p.margin(i), len(open)
		for len(open) > 0 && len(open[len(open)-1]) >= len(margin) {
			open = open[:len(open)-1]
		}
		least, most := p.blanksBefore(i, len(open) < inside)
		edits = append(edits, m.space(p.between(i), p.Lines[i-1].End, margin, p.defines(i) && most > 0, least, most)...)
	}
	if p.endsFile {
		edits = append(edits, m.spaceTail(p, len(open) > 0)...)
	}
	return edits
}

// spaceHead bounds the blank lines before the first statement of a file.
func (m *Manner) spaceHead(p *passage) (edits []Edit) {
	head := "\n" + p.text[:p.Lines[0].Start]
	for _, run := range blankRun.FindAllStringIndex(head, -1) {
		want := min(blanks(head, run), 2)
		if run[0] == 0 {
			want = 0
		} else if want > 0 && run[1] == len(head) && p.defines(0) {
			want = 2
		}
		edits = append(edits, m.setBlanks(head, -1, run, want)...)
	}
	return edits
}

// spaceTail bounds the blank lines after the last statement of a file.
func (m *Manner) spaceTail(p *passage, endsDefinition bool) []Edit {
	text, start, least := strings.TrimRight(p.text, "\r\n"), p.Lines[len(p.Lines)-1].End, 0
	if endsDefinition {
		least = 2
	}
	edits := m.space(text[start:], start, "", false, least, 2)
	if end := len(text) + len(m.newline); end < len(p.text) {
		edits = append(edits, Edit{int32(end), int32(len(p.text)), ""})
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
	case opens && previous == "class":
		return 0, 0
	case opens && (previous == "def" || defines && strings.Contains(p.between(i), "#")):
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
	case i == 1 && p.isDocstring(0) && strings.Contains(p.between(i), "#"):
		return 0, most
	case p.isDocstring(i-1) && (i == 1 || p.keyword(i-2) == "class"):
		return 1, 1
	case imports(previous) && !imports(keyword):
		return 1, most
	}
	return 0, most
}

// space bounds the blank lines in the gap, at the offset, before a line with the margin. Among
// comments, the bounds hold where the block before ends, or above the comments that touch a definition.
func (m *Manner) space(gap string, offset int32, margin string, defines bool, least, most int) (edits []Edit) {
	runs := blankRun.FindAllStringIndex(gap, -1)
	outside := func(run []int) bool {
		rest := gap[run[1]:]
		return len(rest)-len(strings.TrimLeft(rest, " \t")) <= len(margin)
	}
	main := slices.IndexFunc(runs, outside)
	for j, run := range runs {
		if j > main && blanks(gap, run) > 0 && defines {
			main = j
		}
	}
	for j, run := range runs {
		want := min(blanks(gap, run), max(most, 1))
		if j == main {
			want = max(least, min(want, most))
		}
		edits = append(edits, m.setBlanks(gap, offset, run, want)...)
	}
	return edits
}

// blanks counts the blank lines in a match of blankRun.
func blanks(gap string, run []int) int { return strings.Count(gap[run[0]:run[1]], "\n") - 1 }

func (m *Manner) setBlanks(gap string, offset int32, run []int, want int) []Edit {
	if want == blanks(gap, run) {
		return nil
	}
	return []Edit{change(offset+int32(run[0])+1, gap[run[0]+1:run[1]], strings.Repeat(m.newline, want))}
}

// openDefinitions returns the margins of the definitions that start before the offset and hold it.
func (m *Manner) openDefinitions(offset int32) (margins []string) {
	top := m.file.Root.Kids
	i := sort.Search(len(top), func(i int) bool { return top[i].End > offset })
	if i == len(top) || top[i].Start >= offset {
		return nil
	}
	for _, n := range m.statements[m.startedBy(top[i].Start-1):m.startedBy(offset-1)] {
		if (n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef) && offset < n.End {
			margin, _ := marginAt(m.file.Source, n.Start)
			margins = append(margins, margin)
		}
	}
	return margins
}
