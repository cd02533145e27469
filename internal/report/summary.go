package report

import (
	"fmt"
	"strings"

	"unleak/internal/finding"
)

// Tally is what a run came to.
type Tally struct {
	// Findings are those that are shown, after any fixes.
	Findings           []finding.Finding
	Files, HiddenNotes int
	// Fixed counts the fixes that were made, in FixedFiles files.
	Fixed, FixedFiles int
	// Ignores counts the ignore comments that were added or extended.
	Ignores int
	// Added are the modules that those fixes import and that were not there, as they are shown.
	Added []string
	// Fixable counts the findings that adding --fix would fix, and FixableUnsafely
	// those that need --unsafe-fixes as well.
	Fixable, FixableUnsafely int
}

// Summary closes a run: a line on the findings, and one on fixes if there are any.
func (t Tally) Summary() string {
	if t.Files == 0 && len(t.Findings) == 0 {
		return "No Python files found."
	}
	counts := map[finding.Severity]int{}
	for _, f := range t.Findings {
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
	summary := fmt.Sprintf("Checked %s: %s.", count(t.Files, "file"), strings.Join(parts, ", "))
	if impacts := t.impacts(); impacts != "" {
		summary += " Impact: " + impacts + "."
	}
	if t.HiddenNotes > 0 {
		summary += fmt.Sprintf(" --strict adds %s.", count(t.HiddenNotes, "note"))
	}
	var fixes []string
	if t.Fixed > 0 {
		fixes = append(fixes, "Fixed "+t.fixed()+".")
	}
	if t.Ignores > 0 {
		fixes = append(fixes, "Added "+count(t.Ignores, "ignore comment")+".")
	}
	if t.Fixable > 0 {
		fixes = append(fixes, fmt.Sprintf("--fix would fix %s.", count(t.Fixable, "finding")))
	}
	return strings.TrimSpace(summary + "\n" + t.withUnsafe(fixes))
}

// impacts counts the leaks by impact, highest first.
func (t Tally) impacts() string {
	counts := map[finding.Impact]int{}
	for _, f := range t.Findings {
		if len(f.Reasons) > 0 {
			counts[f.Impact]++
		}
	}
	var parts []string
	for impact := finding.High; impact >= finding.Low; impact-- {
		if counts[impact] > 0 {
			parts = append(parts, fmt.Sprint(counts[impact], " ", impact))
		}
	}
	return strings.Join(parts, ", ")
}

// DiffSummary closes a run that showed its fixes as a diff.
func (t Tally) DiffSummary() string {
	switch {
	case t.Files == 0:
		return t.Summary()
	case t.Fixed == 0:
		return t.withUnsafe([]string{"Would change no file."})
	}
	return t.withUnsafe([]string{"Would fix " + t.fixed() + "."})
}

func (t Tally) fixed() string {
	fixed := count(t.Fixed, "finding") + " in " + count(t.FixedFiles, "file")
	if len(t.Added) > 0 {
		fixed += ", adding " + strings.Join(t.Added, " and ")
	}
	return fixed
}

func (t Tally) withUnsafe(sentences []string) string {
	switch {
	case t.FixableUnsafely == 0:
	case t.Fixed+t.Fixable > 0:
		sentences = append(sentences, fmt.Sprintf("--unsafe-fixes adds %d more.", t.FixableUnsafely))
	default:
		sentences = append(sentences, fmt.Sprintf("--fix --unsafe-fixes would fix %s.", count(t.FixableUnsafely, "finding")))
	}
	return strings.Join(sentences, " ")
}

// Unfixed says on one line why the file at an absolute path was not fixed.
func (r *Report) Unfixed(path string, cause error) string {
	return r.Shown(path) + Printable(fmt.Sprintf(" is left as it was: %v", cause))
}

// Shown returns an absolute path as a message has it.
func (r *Report) Shown(path string) string {
	path, _ = relative(r.WorkDir, path)
	return Printable(path)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
