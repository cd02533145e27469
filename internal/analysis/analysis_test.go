package analysis

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/finding"
)

// project writes the files and returns an Analyzer and their folder.
func project(t *testing.T, requires, files map[string]string) (*Analyzer, string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	a, err := New(Project{Requires: requires})
	if err != nil {
		t.Fatal(err)
	}
	return a, dir
}

func brief(findings []finding.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprintf("%d:%s:%s", f.Location.Start.Line, f.Code, f.Severity))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func TestVersionRangeSelectsRows(t *testing.T) {
	files := map[string]string{"m.py": `import torch
class M(torch.nn.Module):
    def __init__(self, hook):
        self._register_load_state_dict_pre_hook(hook, True)
    def without_the_module(self, hook, wanted):
        self._register_load_state_dict_pre_hook(hook)
        self._register_load_state_dict_pre_hook(hook, False)
        self._register_load_state_dict_pre_hook(hook, wanted)
`}
	for versions, want := range map[string]string{">=1.8.*": "4:ULK001:warning", ">=2.0": "", "": ""} {
		a, dir := project(t, map[string]string{"torch": versions}, files)
		findings := a.Check(filepath.Join(dir, "m.py"))
		if got := brief(findings); got != want {
			t.Errorf("torch %q: got %q, want %q", versions, got, want)
		} else if want != "" && findings[0].Chain[0].Library != "torch <1.13" {
			t.Errorf("the link is vouched for by %q", findings[0].Chain[0].Library)
		}
	}
}

func TestFindingsIgnoreTheOrderOfFiles(t *testing.T) {
	files := map[string]string{
		"a.py": "import b\nclass A(b.B):\n    def __init__(self):\n        self.on(self.run)\n    def run(self): pass\n",
		"b.py": "import a\nclass B:\n    def on(self, f):\n        self.hooks.append(f)\n    def make(self):\n        self.a = a.A()\n        self.a.on(self.make)\n",
	}
	want := map[string]string{"a.py": "4:ULK001:warning", "b.py": "7:ULK001:warning"}
	for _, order := range [][]string{{"a.py", "b.py"}, {"b.py", "a.py"}} {
		a, dir := project(t, nil, files)
		for _, name := range order {
			if got := brief(a.Check(filepath.Join(dir, name))); got != want[name] {
				t.Errorf("%s in the order %v: got %q, want %q", name, order, got, want[name])
			}
		}
	}
}

func TestUncheckedFiles(t *testing.T) {
	a, dir := project(t, nil, map[string]string{"bad.py": "x = 1\ndef f(:\n", "user.py": "import bad\ndef f(): bad.g()\n"})
	for name, want := range map[string]string{"bad.py": "2:ULK000:error", "gone.py": "1:ULK000:error", "user.py": ""} {
		if got := brief(a.Check(filepath.Join(dir, name))); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
