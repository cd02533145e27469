package confirm_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/confirm"
	"unleak/internal/finding"
	"unleak/internal/specimen"
)

var collectors = []string{"off", "called"}

// heapRequest and heapReport are the input and output of testdata/watch.py.
type heapRequest struct {
	Entry     string `json:"entry"`
	Plan      any    `json:"plan"`
	Collector string `json:"collector"`
}

type heapReport struct {
	Findings    []struct{ Index, Objects, Bytes int }
	Unexplained []struct {
		Chain   []string
		Type    string
		Objects int
	}
	Growth []struct {
		Type  string
		Count int
	}
	Missing, Error string
}

func analyse(t *testing.T, files ...string) []finding.Finding {
	t.Helper()
	analyzer, err := analysis.New(analysis.Project{})
	if err != nil {
		t.Fatal(err)
	}
	var findings []finding.Finding
	for _, file := range files {
		findings = append(findings, analyzer.Check(file)...)
	}
	return findings
}

func watchHeaps(t *testing.T, requests []heapRequest) []heapReport {
	t.Helper()
	input, err := json.Marshal(requests)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), python, "-B", "testdata/watch.py")
	// Only the heap modules are wanted, not the probe's sitecustomize.
	modules := t.TempDir()
	if err := os.CopyFS(modules, os.DirFS("probe")); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(modules, "sitecustomize.py")); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	command.Env = append(os.Environ(), "PYTHONPATH="+modules, "PYTHONOPTIMIZE=")
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil || bytes.Contains(stderr.Bytes(), []byte("_unleak_heap")) {
		t.Fatalf("%s: %v\n%s", python, err, &stderr)
	}
	reports := make([]heapReport, len(requests))
	decoder := json.NewDecoder(bytes.NewReader(output))
	for i := range reports {
		if err := decoder.Decode(&reports[i]); err != nil {
			t.Fatal(err)
		}
	}
	return reports
}

func (r heapReport) require(t *testing.T) {
	t.Helper()
	if r.Missing != "" && os.Getenv("CI") != "true" {
		t.Skipf("needs %s: set UNLEAK_TEST_PYTHON to a Python that has it", r.Missing)
	}
	if r.Missing+r.Error != "" {
		t.Fatal(r.Missing + r.Error)
	}
}

// The plan is that of the program before its fix, so the probe still looks for the chain.
func TestFixedSpecimensAreNotConfirmed(t *testing.T) {
	specimens, err := specimen.List("../../testdata/specimens")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	var requests []heapRequest
	for _, s := range specimens {
		if !s.Leaks() || len(s.Files) > 1 {
			continue
		}
		source, err := os.ReadFile(s.Files[0])
		if err != nil {
			t.Fatal(err)
		}
		entry := filepath.Join(t.TempDir(), "program.py")
		if err := os.WriteFile(entry, source, 0o600); err != nil {
			t.Fatal(err)
		}
		findings := analyse(t, entry)
		if len(findings) != 1 {
			continue
		}
		fix, fixable := findings[0].Fix(finding.Unsafe)
		if !fixable {
			continue
		}
		for _, edit := range slices.Backward(fix.Edits) {
			source = slices.Replace(source, int(edit.From), int(edit.To), []byte(edit.Text)...)
		}
		if err := os.WriteFile(entry, source, 0o600); err != nil {
			t.Fatal(err)
		}
		names = append(names, s.String())
		requests = append(requests, heapRequest{entry, confirm.Plan(filepath.Dir(entry), findings), "off"})
	}
	if len(requests) == 0 {
		t.Fatal("no specimen has a fix")
	}
	for i, report := range watchHeaps(t, requests) {
		t.Run(names[i], func(t *testing.T) {
			if report.require(t); len(report.Findings) > 0 {
				t.Errorf("confirmed after its fix: %+v", report.Findings)
			}
		})
	}
	t.Logf("%d fixed programs", len(requests))
}

func TestSpecimensAreConfirmed(t *testing.T) {
	var cases []specimen.Specimen
	var findings [][]finding.Finding
	var requests []heapRequest
	for _, folder := range []string{"specimens", "rewrites"} {
		specimens, err := specimen.List(filepath.Join("../../testdata", folder))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range specimens {
			// Without a finding there is nothing to confirm, rightly or wrongly.
			if found := analyse(t, s.Files...); len(found) > 0 {
				collector := collectors[len(cases)%len(collectors)]
				cases, findings = append(cases, s), append(findings, found)
				requests = append(requests, heapRequest{s.Files[0], confirm.Plan(filepath.Dir(s.Files[0]), found), collector})
			}
		}
	}
	var leaks, confirmed, safe int
	for i, report := range watchHeaps(t, requests) {
		s := cases[i]
		t.Run(s.String(), func(t *testing.T) {
			report.require(t)
			if !s.Leaks() {
				if safe++; len(report.Findings) > 0 {
					t.Errorf("confirmed in a safe program: %+v", report.Findings)
				}
				return
			}
			leaks++
			for _, held := range report.Findings {
				at := findings[i][held.Index].Location
				if slices.Contains(s.Marks, specimen.Line{Path: at.Path, Number: at.Start.Line}) && held.Objects > 0 && held.Bytes > 0 {
					confirmed++
					return
				}
			}
			t.Logf("not observed: %+v", findings[i][0].Signature)
		})
	}
	t.Logf("%d of %d reported leaks confirmed; %d safe programs have a note", confirmed, leaks, safe)
	if confirmed*10 < leaks*9 {
		t.Error("want at least 90%")
	}
}
