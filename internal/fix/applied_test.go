package fix_test

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/specimen"
)

var specimens = flag.String("specimens", "../../testdata/specimens", "the folder of specimen families that TestFixedSpecimens fixes and runs")

func read(path string) string { return string(must(os.ReadFile(path))) }

func check(project analysis.Project, files []string) (findings []finding.Finding) {
	analyzer := must(analysis.New(project))
	for _, file := range files {
		findings = append(findings, analyzer.Check(file)...)
	}
	return findings
}

// applicable returns the edits of the finding's first suggestion that has any.
func applicable(f finding.Finding) []finding.Edit {
	if i := slices.IndexFunc(f.Suggestions, func(s finding.Suggestion) bool { return s.Level != finding.Advice }); i >= 0 {
		return f.Suggestions[i].Edits
	}
	return nil
}

func edited(source string, edits []finding.Edit) string {
	for _, e := range slices.Backward(edits) {
		source = source[:e.From] + e.Text + source[e.To:]
	}
	return source
}

// fixAll applies one fix at a time until none is left, and returns how many there were.
// It fails the test unless each takes away a finding of its rule and adds none.
func fixAll(t *testing.T, project analysis.Project, files []string) (applied int) {
	t.Helper()
	for before := check(project, files); ; applied++ {
		slices.SortStableFunc(before, func(a, b finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
		i := slices.IndexFunc(before, func(f finding.Finding) bool { return applicable(f) != nil })
		if i < 0 {
			return applied
		}
		fixed := before[i]
		source := edited(read(fixed.Location.Path), applicable(fixed))
		write(t, fixed.Location.Path, source)
		after, spare := check(project, files), map[string]int{fixed.Code: -1}
		for _, f := range before {
			spare[f.Code]++
		}
		for _, f := range after {
			if spare[f.Code]--; spare[f.Code] < 0 {
				t.Fatalf("fixing %s leaves %s on line %d, %s:\n%s", fixed.Code, f.Code, f.Location.Start.Line, f.Message, source)
			}
		}
		before = after
	}
}

var coreFamilies = []string{"autograd-ctx", "bound-method-attr", "bound-method-hook", "class-key-cache", "closure-cycle", "recursive-closure"}

func TestFixedSpecimens(t *testing.T) {
	python := specimen.StartPython(t)
	var freed, left []string
	for _, s := range slices.Concat(must(specimen.List(*specimens)), must(specimen.List("testdata/specimens"))) {
		t.Run(s.String(), func(t *testing.T) {
			files, outcome, want := copyOf(t, s), s.Outcome, specimen.Freed
			// A class is in a cycle with itself.
			if s.Family == "class-key-cache" || s.Outcome == specimen.Forever && slices.ContainsFunc(check(analysis.Project{}, files), func(f finding.Finding) bool { return f.Code == "ULK002" }) {
				want = specimen.UntilGC
			}
			if fixAll(t, analysis.Project{}, files) > 0 {
				seen := python.Observe(t, files...)
				if outcome = seen.Outcome; s.Leaks() && outcome != want && outcome != specimen.Freed || !s.Leaks() && outcome != s.Outcome {
					t.Errorf("got %+v from:\n%s", seen, read(files[0]))
				}
			}
			switch {
			case !s.Leaks() || !slices.Contains(coreFamilies, s.Family):
			case outcome != s.Outcome && (outcome == want || outcome == specimen.Freed):
				freed = append(freed, s.String())
			default:
				left = append(left, s.String())
			}
		})
	}
	total := len(freed) + len(left)
	t.Logf("%d of %d leaking specimens of the core families are freed; left:\n%s", len(freed), total, strings.Join(left, "\n"))
	if len(freed)*100 < total*60 {
		t.Error("want at least 60%")
	}
}
