package baseline_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"unleak/internal/analysis"
	"unleak/internal/baseline"
	"unleak/internal/finding"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func fresh(path string, findings ...finding.Finding) int {
	left, _ := must(baseline.Load(path)).Filter(findings)
	return len(left)
}

func at(path, code string, severity finding.Severity) finding.Finding {
	return finding.Finding{Code: code, Severity: severity, Location: finding.Location{Path: path}}
}

func TestEdits(t *testing.T) {
	folder := t.TempDir()
	file, path := filepath.Join(folder, "m.py"), filepath.Join(folder, "base.json")
	check := func(body string) []finding.Finding {
		save(t, file, "class A:\n  def run(self): pass\n  def __init__(self):\n    "+body+"\n")
		findings := must(analysis.New(analysis.Project{})).Check(file)
		if len(findings) == 0 {
			t.Fatalf("no finding in %s", body)
		}
		return findings
	}
	const original = "self.steps = {u'é#': self.run, 'n': 0XF}"
	must(baseline.Write(path, baseline.Run{Findings: check(original)}))
	for body, want := range map[string]int{
		"\n\n    x = 1; " + original + "  # why":                                    0,
		"self.steps = (\r\n{\r\n\"é#\":  # it's\r\n self.run,\r\n\"n\": 0xF,\r\n})": 0,
		"self.other = {u'é#': self.run, 'n': 0XF}":                                  1,
		"self.steps = {u'é#': self.run, 'm': 0XF}":                                  1,
		"pass\n  def other(self):\n    " + original:                                 1,
	} {
		findings := check(body)
		findings[0].Message, findings[0].Label, findings[0].Chain[0].Name = "other", "words", "now"
		if got := fresh(path, findings...); got != want {
			t.Errorf("%q: %d new, want %d", body, got, want)
		}
	}
}

func TestFormatters(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "base.json")
	check := func(name, body string) []finding.Finding {
		text := "class A:\n  def run(self): pass\n  def __init__(self):\n    " + body + "\n"
		if filepath.Ext(name) == ".ipynb" {
			text = `{"cells": [{"cell_type": "code", "source": ` + strconv.Quote(text) + `}]}`
		}
		save(t, filepath.Join(folder, name), text)
		return must(analysis.New(analysis.Project{})).Check(filepath.Join(folder, name))
	}
	for _, c := range []struct {
		before, after string
		found, fresh  int
	}{
		{"self.a = [self.run, 1., 2.0, .05, 0.5, 1.E5, 0., 3.J]", "self.a = [self.run, 1.0, 2.0, 0.05, 0.5, 1.0e5, 0.0, 3.0j]", 1, 0},
		{"self.a = [self.run" + strings.Repeat(", 1.", 30) + "]", "self.a = [self.run" + strings.Repeat(", 1.0", 30) + "]", 1, 0},
		{"self.a = [self.run, 1.]", "self.a = [self.run, 2.0]", 1, 1},
		{"self.a = [self.run, 1]", "self.a = [self.run, 10]", 1, 1},
		{"self.a = [self.run, 'n']", "self.a = [\n self.run,\n \"n\",\n]", 1, 0},
		{"self.a = self.run; self.b = self.run", "self.a = self.run\n    self.b = self.run", 2, 0},
		{"self.a = self.run; self.a = self.run", "self.b = self.run\n    self.a = self.run", 2, 1},
		{"setattr(self, 'a', self.run), setattr(self, 'b', self.run)", "(\n setattr(self, 'a', self.run),\n setattr(self, 'b', self.run),\n)", 2, 0},
		{"self.a = self.run\n    self.b = self.run", "self.a = self.run; self.b = self.run", 2, 0},
	} {
		for _, name := range []string{"m.py", "m.ipynb"} {
			must(baseline.Write(path, baseline.Run{Files: []string{filepath.Join(folder, name)}, Findings: check(name, c.before)}))
			findings := check(name, c.after)
			if got := fresh(path, findings...); len(findings) != c.found || got != c.fresh {
				t.Errorf("%s, %q: %d of %d are new, want %d of %d", name, c.after, got, len(findings), c.fresh, c.found)
			}
		}
	}
}

func TestNotebookEntryForTheReportedLines(t *testing.T) {
	folder := t.TempDir()
	file, path := filepath.Join(folder, "m.ipynb"), filepath.Join(folder, "base.json")
	save(t, file, `{"cells": [{"cell_type": "code", "source": "class A:\n  def run(self): pass\n  def __init__(self):\n    self.a = [\n self.run,\n 1]\n"}]}`)
	save(t, path, `{"unleak-baseline": 1, "findings": [{"path":"m.ipynb","scope":"A.__init__","code":"ULK006","hash":"c8f2e956ebbc","count":1}]}`)
	findings := must(analysis.New(analysis.Project{})).Check(file)
	if got := fresh(path, findings...); len(findings) != 1 || got != 0 {
		t.Errorf("%d of %d are new, want 0 of 1", got, len(findings))
	}
}

func TestOnlyANoteHidesBehindAnotherFinding(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "base.json")
	in := func(column int, severity finding.Severity) finding.Finding {
		f := at(filepath.Join(folder, "m.py"), "ULK006", severity)
		f.Source, f.Location.Start = "f(a); b\n", finding.Position{Line: 1, Column: column}
		return f
	}
	for name, column := range map[string]int{"in the statement": 3, "beside it": 7} {
		for recorded, later := range map[finding.Severity]finding.Severity{finding.Warning: finding.Note, finding.Note: finding.Warning} {
			first := in(1, recorded)
			must(baseline.Write(path, baseline.Run{Files: []string{first.Location.Path}, Findings: []finding.Finding{first}, Strict: true}))
			if isNew := fresh(path, first, in(column, later)) == 1; isNew != (later > recorded) {
				t.Errorf("after a %v, a %v %s: new is %t", recorded, later, name, isNew)
			}
		}
	}
}

func TestCountsAndOrder(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "ci", "base.json")
	a, b := at(filepath.Join(folder, "p", "a.py"), "ULK001", finding.Error), at(filepath.Join(folder, "b.py"), "ULK002", finding.Error)
	unchecked := at(filepath.Join(folder, "c.py"), "ULK000", finding.Error)
	if got := must(baseline.Write(path, baseline.Run{Findings: []finding.Finding{a, b, a, unchecked}})); got != 3 {
		t.Errorf("recorded %d, want 3", got)
	}
	if got := fresh(path, a, a, a, b, unchecked); got != 2 {
		t.Errorf("%d new, want the third of a.py and ULK000", got)
	}
	text := string(must(os.ReadFile(path)))
	if first, second := strings.Index(text, `"../b.py"`), strings.Index(text, `"../p/a.py"`); first < 0 || second < first {
		t.Errorf("want relative paths in order:\n%s", text)
	}
}

func TestPruning(t *testing.T) {
	folder := t.TempDir()
	file, path := filepath.Join(folder, "m.py"), filepath.Join(folder, "base.json")
	files, note := []string{file}, at(file, "ULK001", finding.Note)
	save(t, file, "")
	for name, c := range map[string]struct {
		run  baseline.Run
		kept bool
	}{
		"full run":      {baseline.Run{Files: files, Strict: true}, false},
		"excluded file": {baseline.Run{Paths: []string{folder}, Strict: true}, true},
		"not strict":    {baseline.Run{Files: files}, true},
		"not selected":  {baseline.Run{Files: files, Strict: true, Selected: func(_, _ string) bool { return false }}, true},
		"unchecked":     {baseline.Run{Files: files, Strict: true, Findings: []finding.Finding{at(file, "ULK000", finding.Error)}}, true},
	} {
		must(baseline.Write(path, baseline.Run{Findings: []finding.Finding{note}, Strict: true}))
		must(baseline.Write(path, c.run))
		if kept := fresh(path, note) == 0; kept != c.kept {
			t.Errorf("%s: kept is %v", name, kept)
		}
	}
	deleted := at(filepath.Join(folder, "gone.py"), "ULK001", finding.Error)
	for named, want := range map[string]int{file: 0, folder: 1} {
		must(baseline.Write(path, baseline.Run{Findings: []finding.Finding{deleted}}))
		must(baseline.Write(path, baseline.Run{Paths: []string{named}}))
		if got := fresh(path, deleted); got != want {
			t.Errorf("a deleted file, after a run on %s: %d new, want %d", named, got, want)
		}
	}
}

func TestBadFileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "base.json")
	if _, err := baseline.Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	for text, want := range map[string]string{
		"":                                       "damaged: line 1",
		"{\n<<<<<<< HEAD\n":                      "damaged: line 2",
		`{"name": "package"}`:                    "not a baseline",
		`{"unleak-baseline": "1"}`:               "not a whole number",
		`[]`:                                     "not a baseline",
		`{"unleak-baseline": 1}`:                 "not a list",
		`{"unleak-baseline": 2, "findings": {}}`: "upgrade unleak",
		`{"unleak-baseline": 1, "findings": [{}]}`: "entry 1",
	} {
		save(t, path, text)
		if _, err := baseline.Write(path, baseline.Run{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
		if !slices.Equal(must(os.ReadFile(path)), []byte(text)) {
			t.Errorf("%q was overwritten", text)
		}
	}
}

func TestAsCheckedOutOnWindows(t *testing.T) {
	folder := t.TempDir()
	path, f := filepath.Join(folder, "base.json"), at(filepath.Join(folder, "m.py"), "ULK001", finding.Error)
	must(baseline.Write(path, baseline.Run{Findings: []finding.Finding{f}}))
	text := strings.ReplaceAll(string(must(os.ReadFile(path))), "\n", "\r\n")
	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		save(t, path, must(saved.NewEncoder().String(text)))
		if fresh(path, f) != 0 {
			t.Errorf("in %v the finding is new", saved)
		}
	}
}
