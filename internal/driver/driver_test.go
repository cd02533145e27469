package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/finding"
)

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
		".":                       "a.py dangling.py folder.py/d.py pkg/b.py",
		"pkg/venv pkg ./pkg/b.py": "pkg/b.py pkg/venv/c.py",
		"script .tox env linked":  ".tox/e.py env/f.py linked/d.py script",
	} {
		d, err := discover(Options{Paths: strings.Fields(named)})
		if err != nil || len(d.unlisted) > 0 {
			t.Fatal(err, d)
		}
		if got := strings.ReplaceAll(strings.Join(d.files, " "), top+"/", ""); got != want {
			t.Errorf("%s: got %s, want %s", named, got, want)
		}
	}
}

func TestUnreadableFolderIsAFinding(t *testing.T) {
	d := discovery{visited: map[string]bool{}}
	if err := d.walk(filepath.Join(t.TempDir(), "removed"), nil); err != nil {
		t.Fatal(err)
	}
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

func TestLargeFilesOfALargeProjectComeFirst(t *testing.T) {
	folder := t.TempDir()
	var files []string
	for i := range largeProject {
		files = append(files, filepath.Join(folder, fmt.Sprint(i)))
	}
	for i, size := range map[int]int{3: 1 << 10, 7: 1 << 17, 9: 1 << 18} {
		if err := os.WriteFile(files[i], make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want := slices.Concat([]string{files[9], files[7]}, files[:7], files[8:9], files[10:])
	if got := largestFirst(files); !slices.Equal(got, want) {
		t.Errorf("it starts with %q", got[:6])
	}
	if few := files[:10]; !slices.Equal(largestFirst(few), few) {
		t.Error("a small project is reordered")
	}
}
