package specimen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// A case in testdata/growth is a script, with its findings labelled as in a short case. Python looks at
// its memory each time that a labelled line runs. It must grow at a warning or an error, and must not
// at a line that ends in "# bounded". One that ends in "# by design" grows, and is no leak.
// Other modules, after "# file: name.py", lie beside the script. The lines of main.py, if there is
// one, are only for Python, which then runs that: it stands for the callers that the analysis does not see.
const (
	boundedMark  = "  # bounded"
	byDesignMark = "  # by design"
	driverFile   = "main.py"
)

// script is a case on disk.
type script struct {
	specimen.Specimen
	// checked are the files but for the driver, with the first of them first.
	checked []string
}

func (c shortCase) saveScript(t *testing.T) script {
	t.Helper()
	s := script{Specimen: c.save(t, t.TempDir(), "")}
	// Without an __init__.py, the files import each other as a script's do.
	if first := s.Files[0]; filepath.Base(first) == "__init__.py" {
		s.Files[0] = filepath.Join(filepath.Dir(first), "example.py")
		if err := os.Rename(first, s.Files[0]); err != nil {
			t.Fatal(err)
		}
		for line, label := range s.Others {
			if line.Path == first {
				delete(s.Others, line)
				s.Others[specimen.Line{Path: s.Files[0], Number: line.Number}] = label
			}
		}
	}
	s.checked = slices.DeleteFunc(slices.Clone(s.Files), func(path string) bool { return filepath.Base(path) == driverFile })
	return s
}

// sample runs the script, and returns the lines of its first file that are labelled to grow, and the labelled ones that do.
func (s script) sample(t *testing.T, python *specimen.Python) (grow, growing []int) {
	t.Helper()
	var stay []int
	for i, line := range strings.Split(read(t, s.Files[0]), "\n") {
		number, label := i+1, specimen.Label(line)
		if strings.HasPrefix(strings.TrimSpace(line), "@") {
			number += 2 // A decorator runs once, and its function's first line for each call.
		}
		if strings.HasSuffix(line, boundedMark) {
			stay = append(stay, number)
		} else if strings.HasSuffix(line, byDesignMark) || label != "" && !strings.HasPrefix(label, "note") {
			grow = append(grow, number)
		}
	}
	seen := python.Sample(t, s.Files, slices.Concat(grow, stay))
	if seen.Error != "" {
		t.Fatal(seen.Error)
	}
	return grow, seen.Growing
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestGrowthFindings(t *testing.T) {
	for _, c := range casesIn(t, "growth") {
		t.Run(c.name, func(t *testing.T) {
			s := c.saveScript(t)
			findings := check(t, s.checked...)
			for _, fault := range judge(s.Specimen, specimen.Missed, nil, findings) {
				t.Error(fault)
			}
			expectWording(t, "growth/"+c.name, findings)
		})
	}
}

func TestGrowthOutcomes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, c := range casesIn(t, "growth") {
		t.Run(c.name, func(t *testing.T) {
			if grow, growing := c.saveScript(t).sample(t, python); !slices.Equal(growing, grow) {
				t.Errorf("memory grows at the lines %v, want %v", growing, grow)
			}
		})
	}
}

// A fix that can be applied ends the growth at its line, and the finding.
func TestGrowthFixes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, c := range casesIn(t, "growth") {
		s := c.saveScript(t)
		findings := check(t, s.Files[0])
		if len(findings) != 1 {
			continue
		}
		fix, ok := findings[0].Fix(finding.Unsafe)
		if !ok || findings[0].Repeats.Adds == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			source, fixed := read(t, s.Files[0]), c.saveScript(t)
			for _, e := range slices.Backward(fix.Edits) {
				source = source[:e.From] + e.Text + source[e.To:]
			}
			if err := os.WriteFile(fixed.Files[0], []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, f := range check(t, fixed.Files[0]) {
				// A table of detached tensors is still a table that grows.
				if f.Severity != finding.Note || f.Code == findings[0].Code {
					t.Errorf("after the fix: %s", describe(f))
				}
			}
			// A list of detached tensors still grows, by much less than this can tell apart.
			if _, growing := fixed.sample(t, python); len(growing) > 0 && !strings.Contains(findings[0].Chain[0].Name, "[...]") {
				t.Errorf("after the fix, memory grows at the lines %v:\n%s", growing, source)
			}
		})
	}
}
