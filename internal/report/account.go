package report

import (
	"strings"

	"unleak/internal/finding"
)

// account is a finding in words. It opens with a sentence that stands alone, since
// viewers cut there. Code is indented, so that Markdown shows it as it is.
func account(f finding.Finding) string {
	lines := []string{inCell(f.Location, f.Message) + "."}
	if len(f.Chain) > 0 {
		lines = append(lines, "", "Chain: "+chain(f))
	}
	if f.Costly != "" {
		lines = append(lines, "", "Holds: "+f.Costly)
	}
	if f.Doubt != "" {
		lines = append(lines, "", "Doubt: "+f.Doubt)
	}
	if f.Until != "" {
		lines = append(lines, "", "Until: "+f.Until)
	}
	lead := "Fix: "
	for _, suggestion := range f.Suggestions {
		lines = append(lines, "", lead+offer(suggestion))
		lead = "Or: "
		if len(suggestion.Before)+len(suggestion.After) > 0 {
			lines = append(lines, "")
		}
		for _, line := range suggestion.Before {
			lines = append(lines, "    -"+line)
		}
		for _, line := range suggestion.After {
			lines = append(lines, "    +"+line)
		}
		if suggestion.Caveat != "" {
			lines = append(lines, "", "Risk: "+suggestion.Caveat)
		}
	}
	return strings.Join(each(lines, unlinked), "\n")
}
