package apply

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unleak/internal/finding"
)

func write(t *testing.T, path, source string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(resolved(t.TempDir()), "m.py")
	write(t, path, source)
	return path
}

func expect(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file has %q, %v; want %q", got, err, want)
	}
}

// found makes a finding for each fix, as analysing the source would.
func found(path, source string, fixes ...[]finding.Edit) []finding.Finding {
	var findings []finding.Finding
	for _, edits := range fixes {
		findings = append(findings, finding.Finding{
			Location:    finding.Location{Path: path},
			Digest:      sha256.Sum256([]byte(source)),
			Suggestions: []finding.Suggestion{{Level: finding.Safe, Edits: edits}},
		})
	}
	return findings
}

func edit(from, to int32, text string) finding.Edit {
	return finding.Edit{From: from, To: to, Text: text}
}

func TestOnePass(t *testing.T) {
	const source = "a = b + c\n"
	shared := edit(0, 0, "import w\n")
	for want, fixes := range map[string][][]finding.Edit{
		"import w\na = B + C\n": {{shared, edit(8, 9, "C")}, {shared, edit(4, 5, "B")}},
		"a = sum\n":             {{edit(4, 9, "sum")}, {shared, edit(8, 9, "C")}},
		"a = -b + c\n":          {{edit(4, 4, "-")}, {edit(4, 4, "~")}},
		"a = -~b + c\n":         {{edit(4, 4, "-"), edit(4, 4, "~")}},
	} {
		var w Workspace
		path := newFile(t, source)
		w.Pass(found(path, source, fixes...), finding.Safe)
		expect(t, path, source)
		w.Save()
		expect(t, path, want)
	}
}

func TestFirstAllowedSuggestionIsMade(t *testing.T) {
	for least, want := range map[finding.Level]string{finding.Safe: "safe", finding.Unsafe: "unsafe"} {
		var w Workspace
		path := newFile(t, "a")
		findings := found(path, "a", []finding.Edit{edit(0, 1, "safe")})
		findings[0].Suggestions = []finding.Suggestion{
			{}, {Level: finding.Unsafe, Edits: []finding.Edit{edit(0, 1, "unsafe")}}, findings[0].Suggestions[0],
		}
		w.Pass(findings, least)
		w.Save()
		expect(t, path, want)
	}
}

func TestBadFixLeavesTheFile(t *testing.T) {
	const source = "# coding: latin-1\na\n"
	for cause, bad := range map[string]finding.Edit{
		"would not parse": edit(18, 19, "("),
		"as latin-1":      edit(18, 19, "中"),
		"out of place":    edit(18, 99, ""),
		"100 passes":      edit(18, 19, "a"),
	} {
		var w Workspace
		path := newFile(t, source)
		for stale := []string{path}; len(stale) > 0; {
			stale = w.Pass(found(path, source, []finding.Edit{bad}), finding.Safe)
		}
		if err := w.Failures()[path]; err == nil || !strings.Contains(err.Error(), cause) || len(w.Changes()) > 0 {
			t.Errorf("got %v and %d changes, want %q", err, len(w.Changes()), cause)
		}
		w.Save()
		expect(t, path, source)
	}
}

func TestFileSavedMeanwhileIsKept(t *testing.T) {
	for _, beforePass := range []bool{true, false} {
		var w Workspace
		path := newFile(t, "old")
		if beforePass {
			write(t, path, "new")
		}
		w.Pass(found(path, "old", []finding.Edit{edit(0, 1, "b")}), finding.Safe)
		write(t, path, "new")
		if complete := w.Save(); complete != beforePass || !errors.Is(w.Failures()[path], errChanged) {
			t.Errorf("saved all: %v, failures: %v", complete, w.Failures())
		}
		expect(t, path, "new")
	}
}

func TestReadOnlyFileIsKept(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any file")
	}
	var w Workspace
	path := newFile(t, "a")
	if err := os.Chmod(path, 0o400); err != nil {
		t.Fatal(err)
	}
	w.Pass(found(path, "a", []finding.Edit{edit(0, 1, "b")}), finding.Safe)
	if w.Save() || !errors.Is(w.Failures()[path], os.ErrPermission) {
		t.Errorf("failures: %v", w.Failures())
	}
	expect(t, path, "a")
}
