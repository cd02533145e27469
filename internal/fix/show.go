package fix

import (
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
)

// gap stands for lines that are left out.
const gap = "..."

// Of a long run of lines that are only indented, the start and the end are shown.
const (
	longestRun = 6
	shownHead  = 2
	shownTail  = 3
)

// show returns the lines that the edits touch, before and after them.
func (f Fix) show(file *parser.File) finding.Suggestion {
	s := finding.Suggestion{Title: f.Title, Action: f.Action, Level: f.Level, Caveat: f.Caveat, Drops: f.Drops, Creates: f.Creates}
	if f.Shared != nil {
		shared := f.Shared.show(file)
		s.Shared = &shared
	}
	// A definition is too long to show, and its imports mean nothing without it.
	if f.Definition == "" {
		s.After = slices.Clone(f.Imports)
	}
	position := func(offset int32) finding.Position {
		line, column := file.Position(offset)
		return finding.Position{Line: line, Column: column}
	}
	for _, e := range f.Whole {
		// An edit that changes nothing only joins the lines that are shown.
		if e.Start < e.End || e.Text != "" {
			s.Edits = append(s.Edits, finding.Edit{From: e.Start, To: e.End, Start: position(e.Start), End: position(e.End), Text: strings.Clone(e.Text)})
		}
	}
	lineOf := func(offset int32) int { line, _ := file.Position(offset); return line }
	for edits := f.Edits; len(edits) > 0; {
		first := lineOf(edits[0].Start)
		last, at := first, file.LineStart(first)
		var changed strings.Builder
		for ; len(edits) > 0 && lineOf(edits[0].Start) <= last+1; edits = edits[1:] {
			e := edits[0]
			changed.WriteString(file.Source[at:e.Start] + e.Text)
			last, at = lineOf(max(e.Start, e.End-1)), e.End
		}
		changed.WriteString(file.Source[at:file.LineStart(last+1)])
		before, after := lines(file.Source[file.LineStart(first):file.LineStart(last+1)]), lines(changed.String())
		if len(before) > longestRun && len(after) > longestRun && onlyMoved(after[shownHead:len(after)-shownTail], before) {
			before, after = shorten(before), shorten(after)
		}
		s.Before, s.After = extend(s.Before, before), extend(s.After, after)
	}
	return s
}

// lines splits text and drops the blank lines, which a report has no room for.
func lines(text string) []string {
	all := strings.FieldsFunc(strings.Clone(text), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(all, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// onlyMoved reports whether the lines stood there before, indented differently.
func onlyMoved(run, before []string) bool {
	return !slices.ContainsFunc(run, func(line string) bool {
		return !slices.ContainsFunc(before, func(old string) bool { return strings.TrimSpace(old) == strings.TrimSpace(line) })
	})
}

func shorten(run []string) []string {
	return extend(slices.Clone(run[:shownHead]), run[len(run)-shownTail:])
}

func extend(shown, run []string) []string {
	if len(shown) > 0 && len(run) > 0 {
		shown = append(shown, leadingSpace(run[0])+gap)
	}
	return append(shown, run...)
}

func leadingSpace(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t\f"))] }
