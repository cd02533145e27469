package suppress

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"unleak/internal/finding"
	"unleak/internal/reflow"
	"unleak/parser"
	"unleak/rules"
)

// CanIgnore reports whether Ignore writes a comment for the finding. None silences
// a file that was not checked, and a comment that is at fault is to be mended.
func CanIgnore(f finding.Finding) bool {
	return f.Code != rules.Unchecked.Code && f.Code != rules.UnusedSuppression.Code
}

// Ignore returns the insertions that silence the findings, one for each statement, in
// source order. The findings are of one file, and have their Source. The reason is
// one line, or empty.
//
// A comment goes at the end of a statement that has one line and room for it. Otherwise it
// goes above, where no formatter moves it and no notebook's magic takes it for an argument.
func Ignore(findings []finding.Finding, reason string, style reflow.Style) []finding.Edit {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !CanIgnore(f) })
	if len(findings) == 0 {
		return nil
	}
	w := writer{layout: layoutOf(&parser.File{Source: findings[0].Source})}
	if reason != "" {
		w.tail = " -- " + reason
	}
	if findings[0].Location.Cell.Number == 0 {
		w.width = cmp.Or(style.Width, reflow.DefaultWidth)
		w.width = min(w.width, cmp.Or(style.LintWidth, w.width))
	}
	codes := map[lineRange][]string{}
	for _, f := range findings {
		start := w.file.LineStart(f.Location.Start.Line)
		if i := sort.Search(len(w.lines), func(i int) bool { return w.lines[i].End > start }); i < len(w.lines) {
			lines, _ := w.statement(i)
			codes[lines] = append(codes[lines], f.Code)
		}
	}
	var edits []finding.Edit
	for _, lines := range slices.SortedFunc(maps.Keys(codes), func(a, b lineRange) int { return a.first - b.first }) {
		slices.Sort(codes[lines])
		edits = append(edits, w.ignore(lines, strings.Join(slices.Compact(codes[lines]), ", ")))
	}
	return edits
}

// writer words and places comments.
type writer struct {
	layout
	// tail follows the codes, and width is the longest line that a comment may end.
	tail  string
	width int
}

func (w writer) ignore(statement lineRange, codes string) finding.Edit {
	if at, ok := w.listFor(statement, len(", "+codes)); ok {
		return w.insert(at, ", "+codes)
	}
	comment := "# unleak: ignore[" + codes + "]" + w.tail
	start, line := w.file.LineStart(statement.first), w.file.Line(statement.first)
	// Nothing may come between pylint's disable-next and its line.
	pinned := statement.first > 1 && strings.Contains(w.file.Line(statement.first-1), "disable-next")
	if statement.first == statement.last && w.fits(line+"  "+comment) || pinned && w.width > 0 {
		last := w.file.Line(statement.last)
		return w.insert(w.file.LineStart(statement.last)+int32(len(strings.TrimRight(last, " \t"))), "  "+comment)
	}
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	newline := cmp.Or(w.file.Source[len(w.file.Line(1)):w.file.LineStart(2)], "\n")
	return w.insert(start, indent+comment+newline)
}

func (w writer) fits(line string) bool { return utf8.RuneCountInString(line) <= w.width }

// listFor returns the end of the codes in a comment on the statement that gives the same
// reason, and whose line has room for so many more characters.
func (w writer) listFor(statement lineRange, more int) (int32, bool) {
	first := sort.Search(len(w.comments), func(c int) bool { return w.lineOf(w.comments[c].Start) >= statement.first-1 })
	for c := first; c < len(w.comments) && w.lineOf(w.comments[c].Start) <= statement.last; c++ {
		span := w.comments[c]
		text := strings.TrimRight(w.file.Source[span.Start:span.End], " \t")
		at := own.FindStringSubmatchIndex(text)
		if at == nil || at[2] < 0 || text[at[2]:at[3]] != "ignore" || text[at[1]:] != w.tail || w.covered(c, nearest) != statement {
			continue
		}
		line := w.lineOf(span.Start)
		if names := strings.TrimRight(text[at[4]:at[5]], ", \t"); names != "" &&
			(line < statement.first || w.fits(w.file.Line(line)+strings.Repeat(" ", more))) {
			return span.Start + int32(at[4]+len(names)), true
		}
	}
	return 0, false
}

func (w writer) insert(offset int32, text string) finding.Edit {
	var at finding.Position
	at.Line, at.Column = w.file.Position(offset)
	return finding.Edit{From: offset, To: offset, Start: at, End: at, Text: text}
}
