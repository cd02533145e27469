// Package apply makes the edits that findings suggest: it chooses fixes that do
// not collide, keeps the edited files in memory, and replaces them on disk.
package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
)

// compatible returns the edits of as many fixes as go together, in source order,
// and how many fixes that is. A fix is taken whole or left for a later pass.
func compatible(fixes [][]finding.Edit) (edits []finding.Edit, taken int) {
	for _, fix := range fixes {
		added := slices.DeleteFunc(slices.Clone(fix), func(e finding.Edit) bool { return slices.Contains(edits, e) })
		if !slices.ContainsFunc(added, func(e finding.Edit) bool { return touches(e, edits) }) {
			edits = append(edits, added...)
			taken++
		}
	}
	// Stable, since one fix may insert twice at one place.
	slices.SortStableFunc(edits, func(a, b finding.Edit) int { return cmp.Compare(a.From, b.From) })
	return edits, taken
}

// touches counts edits that only meet, since nothing says which text comes first.
func touches(e finding.Edit, others []finding.Edit) bool {
	return slices.ContainsFunc(others, func(other finding.Edit) bool { return e.From <= other.To && other.From <= e.To })
}

// rewrite returns a file's bytes with the edits made, provided that they parse.
func rewrite(data []byte, edits []finding.Edit) ([]byte, error) {
	file, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	var source strings.Builder
	var done int32
	for _, e := range edits {
		if e.From < done || e.To < e.From || int(e.To) > len(file.Source) {
			return nil, fmt.Errorf("internal error: the edit at line %d is out of place", e.Start.Line)
		}
		source.WriteString(file.Source[done:e.From])
		source.WriteString(e.Text)
		done = e.To
	}
	source.WriteString(file.Source[done:])
	if data, err = file.Encode(source.String()); err != nil {
		return nil, err
	}
	if _, err := parser.Parse(data); err != nil {
		return nil, fmt.Errorf("the fixed code would not parse: %w", err)
	}
	return data, nil
}
