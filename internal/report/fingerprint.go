package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// fingerprinter returns a function that identifies each finding whatever its line
// number and spacing. Code hosts merge equal fingerprints, so it counts repeats.
func (r *Report) fingerprinter() func(finding.Finding) string {
	type place struct {
		code, path string
		start      finding.Position
	}
	placeOf := func(f finding.Finding) place { return place{f.Code, f.Location.Path, f.Location.Start} }
	// The count goes down the file, in whichever order the findings are shown.
	byLine := slices.Clone(r.Findings)
	slices.SortStableFunc(byLine, func(a, b finding.Finding) int {
		return cmp.Or(a.Location.Start.Line-b.Location.Start.Line, a.Location.Start.Column-b.Location.Start.Column)
	})
	occurrences, fingerprints := map[[sha256.Size]byte]int{}, map[place][]string{}
	for _, f := range byLine {
		path, _ := relative(r.Repository, f.Location.Path)
		code := strings.Join(strings.Fields(strings.Join(f.Location.Lines, "")), "")
		sum := sha256.Sum256([]byte(strings.Join([]string{f.Code, path, f.Scope, code}, "\x00")))
		occurrences[sum]++
		fingerprints[placeOf(f)] = append(fingerprints[placeOf(f)], fmt.Sprintf("%x:%d", sum[:8], occurrences[sum]))
	}
	return func(f finding.Finding) string {
		left := fingerprints[placeOf(f)]
		fingerprints[placeOf(f)] = left[1:]
		return left[0]
	}
}
