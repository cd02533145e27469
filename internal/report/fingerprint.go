package report

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"unleak/internal/finding"
)

// fingerprinter returns a function that identifies each finding whatever its line
// number and spacing. Code hosts merge equal fingerprints, so it counts repeats.
func (r *Report) fingerprinter() func(finding.Finding) string {
	occurrences := map[[sha256.Size]byte]int{}
	return func(f finding.Finding) string {
		path, _ := relative(r.Repository, f.Location.Path)
		code := strings.Join(strings.Fields(strings.Join(f.Location.Lines, "")), "")
		sum := sha256.Sum256([]byte(strings.Join([]string{f.Code, path, f.Scope, code}, "\x00")))
		occurrences[sum]++
		return fmt.Sprintf("%x:%d", sum[:8], occurrences[sum])
	}
}
