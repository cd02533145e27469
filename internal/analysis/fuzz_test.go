package analysis

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unleak/internal/apply"
	"unleak/internal/finding"
	"unleak/parser"
	"unleak/rules"
)

// addSeeds gives the fuzzer programs that reach every rule and every fix.
func addSeeds(f *testing.F) {
	f.Helper()
	for _, pattern := range []string{"../../testdata/specimens/*/*.py", "../fix/testdata/specimens/*/*.py", "../lower/testdata/*/*.py", "../../parser/testdata/syntax/*.py"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			f.Fatalf("no seeds in %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
	for _, c := range spellings {
		f.Add([]byte(method(c.fancy)))
	}
}

func checkBytes(t *testing.T, path string, data []byte) []finding.Finding {
	t.Helper()
	a, err := NewReading(Project{}, func(string) ([]byte, error) { return data, nil })
	if err != nil {
		t.Fatal(err)
	}
	return a.Check(path)
}

// FuzzCheck holds that what parses is lowered and analysed without an internal error.
func FuzzCheck(f *testing.F) {
	addSeeds(f)
	path := filepath.Join(f.TempDir(), "m.py")
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := parser.Parse(data); err != nil {
			return
		}
		for _, found := range checkBytes(t, path, data) {
			if at := found.Location; at.Start.Line < 1 || at.Start.Column < 1 || at.End.Line < at.Start.Line {
				t.Errorf("%s is at %v to %v", found.Code, at.Start, at.End)
			}
			if found.Code == rules.Unchecked.Code && strings.Contains(found.Message, "internal error") {
				t.Errorf("%s, in:\n%s", found.Message, data)
			}
		}
	})
}

// FuzzFix holds that each fix alone, and all of them together, give a file that parses.
func FuzzFix(f *testing.F) {
	addSeeds(f)
	path := filepath.Join(f.TempDir(), "m.py")
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := parser.Parse(data); err != nil {
			return
		}
		findings := checkBytes(t, path, data)
		var trials [][]finding.Finding
		for _, found := range findings {
			for _, suggestion := range found.Suggestions {
				if found.Suggestions = []finding.Suggestion{suggestion}; len(suggestion.Edits) > 0 {
					trials = append(trials, []finding.Finding{found})
				}
			}
		}
		if len(trials) == 0 {
			return
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, trial := range append(trials, findings) {
			// A workspace parses what it edits, and gives up on a file that no longer does.
			var w apply.Workspace
			if w.Pass(trial, finding.Unsafe); len(w.Changes()) != 1 {
				t.Fatalf("fixing %s: %v, in:\n%s", brief(trial), w.Failures(), data)
			}
		}
	})
}
