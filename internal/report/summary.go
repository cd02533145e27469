package report

import (
	"fmt"
	"strings"

	"unleak/internal/finding"
)

// Summary is the line that closes a run over so many files.
func Summary(findings []finding.Finding, files, hiddenNotes int) string {
	if files == 0 && len(findings) == 0 {
		return "No Python files found."
	}
	counts := map[finding.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if counts[severity] > 0 {
			parts = append(parts, count(counts[severity], severity.String()))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no findings"}
	}
	summary := fmt.Sprintf("Checked %s: %s.", count(files, "file"), strings.Join(parts, ", "))
	if hiddenNotes > 0 {
		summary += fmt.Sprintf(" --strict adds %s.", count(hiddenNotes, "note"))
	}
	return summary
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
