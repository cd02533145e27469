package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/analysis"
	"unleak/internal/model"
)

// libraryCase is one of testdata/libraries on disk. internal/specimen checks its labels, and runs it.
type libraryCase struct{ path, source, findings string }

func (c libraryCase) check(t *testing.T) (findings string) {
	t.Helper()
	analyzer, err := analysis.New(analysis.Project{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range analyzer.Check(c.path) {
		findings += fmt.Sprintln(f.Location.Start.Line, f.Severity, f.Code)
	}
	return findings
}

func libraryCases(t *testing.T) (cases []libraryCase) {
	t.Helper()
	paths, err := filepath.Glob("../../testdata/libraries/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			c := libraryCase{path: filepath.Join(t.TempDir(), "example.py")}
			c.source, _, _ = strings.Cut(string(file.Data), ">>> ")
			if err := os.WriteFile(c.path, []byte(c.source), 0o600); err != nil {
				t.Fatal(err)
			}
			c.findings = c.check(t)
			cases = append(cases, c)
		}
	}
	return cases
}

// without reports whether a case's findings change when one element is taken out of a row's list.
func without[T any](t *testing.T, cases []libraryCase, row *model.Call, list *[]T, i int) bool {
	t.Helper()
	whole := *list
	*list = slices.Delete(slices.Clone(whole), i, i+1)
	defer func() { *list = whole }()
	return slices.ContainsFunc(cases, func(c libraryCase) bool {
		return slices.ContainsFunc(row.Names, func(name string) bool {
			last := model.LastName(name)
			return strings.HasPrefix(last, "__") || strings.Contains(c.source, last)
		}) && c.check(t) != c.findings
	})
}

func TestEveryHoldAndReleaseHasASpecimen(t *testing.T) {
	files, err := model.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	cases := libraryCases(t)
	for _, file := range files {
		for _, row := range file.Calls {
			// A row for old versions cannot be run, and what undoes an addition is for testdata/growth.
			if row.Versions != "" {
				continue
			}
			for i, hold := range row.Holds {
				if !without(t, cases, row, &row.Holds, i) {
					t.Errorf("no case needs %s to keep %s in %s", row.Names[0], hold.Value, hold.Holder)
				}
			}
			for i, release := range row.Releases {
				if !isAddition(file, release.Via) && !without(t, cases, row, &row.Releases, i) {
					t.Errorf("no case needs %s to release %q of %s", row.Names[0], release.Via, release.Holder)
				}
			}
		}
	}
}

func isAddition(file *model.File, via string) bool {
	return slices.ContainsFunc(file.Calls, func(row *model.Call) bool { return row.Adds != nil && row.Adds.Via == via })
}
