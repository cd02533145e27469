package specimen_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// A case in testdata/cases is a specimen in short, for one decision of the analysis:
//
//	-- what the case shows --
//	class Job:
//	    def start(self): self.step = self.run  # warning ULK006
//	    def run(self): pass
//	>>> job = Job(); job.start(); job  # until-gc
//
// Every finding has its severity and code at the end of its line. Only Python sees
// the lines with a prompt. Each runs on its own, and ends with an object and its
// outcome. A line "# file: name.py" starts another module of the package that the
// case then is.
type shortCase struct {
	name, program string
	uses          []use
}

type use struct {
	statements []string
	outcome    specimen.Outcome
}

// scenario returns the definition that makes a specimen of the use.
func (u use) scenario() string {
	last := len(u.statements) - 1
	body := slices.Concat(u.statements[:last], []string{"return __import__('weakref').ref(" + u.statements[last] + ")"})
	return "def scenario(): " + strings.Join(body, "; ") + "\n"
}

var (
	useLine  = regexp.MustCompile(`^(.+)  # (freed|until-gc|forever)\n$`)
	fileLine = regexp.MustCompile(`(?m)^# file: (.+)\n`)
)

func shortCases(t *testing.T) []shortCase { return casesIn(t, "cases") }

func casesIn(t *testing.T, folder string) (all []shortCase) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "..", "testdata", folder, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			parts := strings.Split(string(file.Data), ">>> ")
			c := shortCase{name: strings.TrimSuffix(filepath.Base(path), ".txtar") + "/" + file.Name, program: parts[0]}
			for _, line := range parts[1:] {
				match := useLine.FindStringSubmatch(line)
				if match == nil {
					t.Fatalf("%s: want one line that ends in freed, until-gc or forever: %q", c.name, line)
				}
				c.uses = append(c.uses, use{strings.Split(match[1], "; "), specimen.Outcome(match[2])})
			}
			if slices.ContainsFunc(all, func(other shortCase) bool { return other.name == c.name }) {
				t.Fatalf("two cases are named %s", c.name)
			}
			all = append(all, c)
		}
	}
	return all
}

// save writes the case's modules into dir, with the tail after the first one.
func (c shortCase) save(t *testing.T, dir, tail string) specimen.Specimen {
	t.Helper()
	sources, names := fileLine.Split(c.program, -1), []string{"example.py"}
	for _, match := range fileLine.FindAllStringSubmatch(c.program, -1) {
		names[0] = "__init__.py"
		names = append(names, match[1])
	}
	sources[0] += tail
	s := specimen.Specimen{Others: map[specimen.Line]string{}}
	for i, name := range names {
		path := filepath.Join(dir, "example", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(sources[i]), 0o600); err != nil {
			t.Fatal(err)
		}
		s.Files = append(s.Files, path)
		for n, line := range strings.Split(sources[i], "\n") {
			if label := specimen.Label(line); label != "" {
				s.Others[specimen.Line{Path: path, Number: n + 1}] = label
			}
		}
	}
	return s
}

// shows reports whether a use has one of the outcomes, or the case has no use.
func (c shortCase) shows(outcomes ...specimen.Outcome) bool {
	return len(c.uses) == 0 || slices.ContainsFunc(c.uses, func(u use) bool { return slices.Contains(outcomes, u.outcome) })
}

// expectLabels checks the case against its labels, and returns its findings.
func (c shortCase) expectLabels(t *testing.T) []finding.Finding {
	t.Helper()
	s := c.save(t, t.TempDir(), "")
	findings := check(t, s.Files...)
	for _, fault := range judge(s, specimen.Missed, nil, findings) {
		t.Error(fault)
	}
	for line, label := range s.Others {
		if strings.HasPrefix(label, "error") && !c.shows(specimen.Forever) ||
			strings.HasPrefix(label, "warning") && !c.shows(specimen.Forever, specimen.UntilGC) {
			t.Errorf("line %d: no use bears out the %s", line.Number, label)
		}
	}
	return findings
}

// saveUse writes the case with one of its uses as the scenario.
func (c shortCase) saveUse(t *testing.T, u use) specimen.Specimen {
	t.Helper()
	s := c.save(t, t.TempDir(), u.scenario())
	s.Outcome = u.outcome
	return s
}

func TestCaseFindings(t *testing.T) {
	for _, c := range shortCases(t) {
		t.Run(c.name, func(t *testing.T) { expectWording(t, c.name, c.expectLabels(t)) })
	}
}

func TestCaseOutcomes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, c := range shortCases(t) {
		for _, u := range c.uses {
			t.Run(c.name, func(t *testing.T) { python.Verify(t, c.saveUse(t, u)) })
		}
	}
}
