package fix_test

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// changed replaces each line that the change starts with "-" by the lines after it that start with "+".
func changed(t *testing.T, source, change string) string {
	t.Helper()
	for _, step := range strings.Split("\n"+strings.TrimSuffix(change, "\n"), "\n-")[1:] {
		old, added, _ := strings.Cut(step, "\n+")
		if !strings.Contains(source, "\n"+old+"\n") {
			t.Fatalf("no line is %q", old)
		}
		source = strings.Replace(source, "\n"+old+"\n", "\n"+strings.ReplaceAll(added, "\n+", "\n")+"\n", 1)
	}
	return source
}

func TestFollowingTheAdviceFrees(t *testing.T) {
	python := specimen.StartPython(t)
	files := must(txtar.ParseFile("testdata/advice.txtar")).Files
	for parts := range slices.Chunk(files, 3) {
		t.Run(path.Dir(parts[0].Name), func(t *testing.T) {
			source, advice, change := string(parts[0].Data), strings.TrimSpace(string(parts[1].Data)), string(parts[2].Data)
			program := write(t, filepath.Join(t.TempDir(), "leaks.py"), source)
			findings := check(analysis.Project{}, []string{program})
			i := slices.IndexFunc(findings, func(f finding.Finding) bool { return strings.HasSuffix(f.Location.Lines[0], "# leak") })
			if i < 0 {
				t.Fatalf("no finding on the marked line, of %d", len(findings))
			}
			if got := findings[i].Suggestions[0].Title; got != advice {
				t.Errorf("got %q", got)
			}
			if seen := python.Observe(t, program); seen.Outcome == specimen.Freed || seen.Outcome == "" {
				t.Errorf("before: %+v", seen)
			}
			if seen := python.Observe(t, write(t, filepath.Join(t.TempDir(), "mended.py"), changed(t, source, change))); seen.Outcome != specimen.Freed {
				t.Errorf("after: %+v", seen)
			}
		})
	}
}
