// Package apply makes the edits that findings suggest: it chooses fixes that do
// not collide, keeps the edited files in memory, and replaces them on disk.
package apply

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
)

// compatible returns the edits of as many fixes as go together, in source order,
// and how many fixes that is. A fix is taken whole or left for a later pass.
func compatible(fixes []finding.Suggestion) (edits []finding.Edit, taken int) {
	var chosen [][]finding.Edit
	for i, fix := range fixes {
		if slices.ContainsFunc(fix.Drops, func(name string) bool { return dropsLast(fixes, i, name) }) {
			continue
		}
		// Indenting a line twice is not the same as indenting it once.
		added := slices.DeleteFunc(slices.Clone(fix.Edits), func(e finding.Edit) bool { return !indents(e) && slices.Contains(edits, e) })
		if !slices.ContainsFunc(chosen, func(other []finding.Edit) bool { return collide(added, other) }) {
			chosen, edits = append(chosen, added), append(edits, added...)
		}
	}
	// Stable, since one fix may insert twice at one place.
	slices.SortStableFunc(edits, func(a, b finding.Edit) int { return cmp.Compare(a.From, b.From) })
	return edits, len(chosen)
}

// dropsLast reports whether the fix with that index is the last of several that take away uses of the
// imported name. It waits for the next pass, where it can tell whether the import is still needed.
func dropsLast(fixes []finding.Suggestion, index int, name string) bool {
	drops := func(fix finding.Suggestion) bool { return slices.Contains(fix.Drops, name) }
	return slices.ContainsFunc(fixes[:index], drops) && !slices.ContainsFunc(fixes[index+1:], drops)
}

// collide counts edits that only meet, since nothing says which text comes first.
func collide(a, b []finding.Edit) bool {
	return shifts(a, b) || shifts(b, a) || slices.ContainsFunc(a, func(x finding.Edit) bool {
		return slices.ContainsFunc(b, func(y finding.Edit) bool { return x.From <= y.To && y.From <= x.To })
	})
}

// shifts reports whether a fix changes the indentation of a place that the other
// edits, whose new lines would then stand at the old depth.
func shifts(fix, other []finding.Edit) bool {
	first, last := math.MaxInt, 0
	for _, e := range fix {
		if indents(e) {
			first, last = min(first, e.Start.Line), max(last, e.End.Line)
		}
	}
	return slices.ContainsFunc(other, func(e finding.Edit) bool { return first <= e.End.Line && e.Start.Line <= last })
}

// indents holds for "    ", and for "try:\n        " before a statement.
func indents(e finding.Edit) bool {
	lastLine := e.Text[strings.LastIndexAny(e.Text, "\r\n")+1:]
	return lastLine != "" && strings.Trim(lastLine, " \t") == ""
}

// Once returns a file's bytes with as many of the fixes made as go together. The others need a new check.
func Once(data []byte, fixes []finding.Suggestion) ([]byte, error) {
	edits, _ := compatible(fixes)
	return rewrite(data, edits)
}

// rewrite returns a file's bytes with the edits made, provided that they parse.
func rewrite(data []byte, edits []finding.Edit) ([]byte, error) {
	file, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	var done int32
	for _, e := range edits {
		if e.From < done || e.To < e.From || int(e.To) > len(file.Source) {
			return nil, fmt.Errorf("internal error: the edit at line %d is out of place", e.Start.Line)
		}
		done = e.To
	}
	if data, err = file.Encode(finding.Edited(file.Source, edits)); err != nil {
		return nil, err
	}
	if _, err := parser.Parse(data); err != nil {
		return nil, fmt.Errorf("the fixed code would not parse: %w", err)
	}
	return data, nil
}
