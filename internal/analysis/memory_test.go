package analysis

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"unleak/internal/query"
)

func TestAMemoryOutlastsACancelledCheckAndForgetsClosedFiles(t *testing.T) {
	root := t.TempDir()
	base, child := filepath.Join(root, "base.py"), filepath.Join(root, "child.py")
	texts := map[string]string{
		base:  "class Base:\n    def keep(self, f): self.f = f\n",
		child: "from base import Base\nclass Child(Base):\n    def __init__(self): self.keep(self.run)\n    def run(self): print(self)\n",
	}
	unsaved := func(path string) ([]byte, bool) { return []byte(texts[path]), texts[path] != "" }
	m := NewMemory(Project{Roots: []string{root}})
	count := func(paths ...string) (found int) {
		t.Helper()
		if err := m.Check(t.Context(), paths, unsaved, func(_ string, r query.Report) { found += len(r.Findings) }); err != nil {
			t.Fatal(err)
		}
		return found
	}
	if count(base, child) != 1 || m.Outdated(unsaved) {
		t.Fatal("the first check has no finding, or does not stand")
	}

	texts[base] = "class Base:\n    def keep(self, f): f()\n"
	if !m.Outdated(unsaved) {
		t.Error("the edit is not seen")
	}
	ctx, cancel := context.WithCancel(t.Context())
	var done []string
	err := m.Check(ctx, []string{base, child}, unsaved, func(path string, _ query.Report) {
		done = append(done, path)
		cancel()
	})
	if !errors.Is(err, context.Canceled) || !slices.Equal(done, []string{base}) {
		t.Errorf("the cancelled check has done %q, with %v", done, err)
	}
	if count(child, base) != 0 {
		t.Error("the file that was not reached keeps its old finding")
	}

	count(base)
	if texts[child] = "pass\n"; m.Outdated(unsaved) {
		t.Error("a closed file is still remembered")
	}
}
