package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/finding"
)

func TestSelect(t *testing.T) {
	tests := []struct{ selected, ignored, want string }{
		{"", "", "ULK000 ULK001 ULK002"},
		{"ULK001", "", "ULK000 ULK001"},
		{"class-key-cache", "", "ULK000 ULK002"},
		{"ULK00", "bound-method-hook", "ULK000 ULK002"},
		{"ulk00", "ulk002", "ULK000 ULK001"},
		{"ULK001", "ULK", "ULK000 ULK001"},
		{"ULK001 ULK002", "ULK001", "ULK000 ULK002"},
		{"ULK", "ALL", "ULK000 ULK001 ULK002"},
		{"", "ULK0", "ULK000"},
		{"", "unchecked-file", "ULK001 ULK002"},
	}
	for _, test := range tests {
		selection, err := Select(strings.Fields(test.selected), strings.Fields(test.ignored))
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc([]string{"ULK000", "ULK001", "ULK002"}, func(code string) bool { return !selection[code] })
		if strings.Join(got, " ") != test.want {
			t.Errorf("select %q, ignore %q: got %v, want %s", test.selected, test.ignored, got, test.want)
		}
	}
}

func TestSelectRefusesWhatMatchesNothing(t *testing.T) {
	for _, selector := range []string{"ULK9", "ULK0011", "bound", "B019", ""} {
		if _, err := Select([]string{selector}, nil); err == nil {
			t.Errorf("%q can be selected", selector)
		}
		if _, err := Select(nil, []string{selector}); err == nil {
			t.Errorf("%q can be ignored", selector)
		}
	}
}

func TestDiscover(t *testing.T) {
	top := t.TempDir()
	t.Chdir(top)
	for _, name := range []string{
		"a.py", "._a.py", "notes.txt", "script", "pkg/b.py", "pkg/venv/c.py", "folder.py/d.py",
		".tox/e.py", "env/pyvenv.cfg", "env/f.py", "conda/conda-meta/history", "conda/g.py", "node_modules/h.py",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"pkg/loop": "..", "linked": "folder.py", "dangling.py": "gone"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for named, want := range map[string]string{
		".":                       "a.py dangling.py folder.py/d.py pkg/b.py pkg/venv/c.py",
		"pkg/venv pkg ./pkg/b.py": "pkg/b.py pkg/venv/c.py",
		"script .tox env linked":  ".tox/e.py env/f.py linked/d.py script",
	} {
		files, unlisted, err := discover(strings.Fields(named))
		if err != nil || len(unlisted) > 0 {
			t.Fatal(err, unlisted)
		}
		if got := strings.ReplaceAll(strings.Join(files, " "), top+"/", ""); got != want {
			t.Errorf("%s: got %s, want %s", named, got, want)
		}
	}
}

func TestUnreadableFolderIsAFinding(t *testing.T) {
	d := discovery{visited: map[string]bool{}}
	d.walk(filepath.Join(t.TempDir(), "removed"))
	if len(d.unlisted) != 1 || d.unlisted[0].Code != "ULK000" || d.unlisted[0].Severity != finding.Error {
		t.Errorf("got %+v, want one ULK000 error", d.unlisted)
	}
}

func TestOrderIsTotal(t *testing.T) {
	at := func(path string, line int, link string) finding.Finding {
		return finding.Finding{
			Location: finding.Location{Path: path, Start: finding.Position{Line: line}},
			Chain:    []finding.Link{{Name: link}},
		}
	}
	sorted := []finding.Finding{at("a", 9, "z"), at("a", 10, "x"), at("a", 10, "y"), at("b", 1, "x")}
	for i := 1; i < len(sorted); i++ {
		if compare(sorted[i-1], sorted[i]) >= 0 || compare(sorted[i], sorted[i-1]) <= 0 {
			t.Errorf("%v does not come before %v", sorted[i-1], sorted[i])
		}
	}
}
