package analysis

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the golden summaries")

var (
	definition = regexp.MustCompile(`(?m)^(?:def|class) (\w+)`)
	// The count of work changes with any tuning, and says nothing about the result.
	workLine = regexp.MustCompile(`(?m)^  work \d+\n`)
)

// Each module in testdata/summaries has beside it what `unleak debug` prints for its definitions.
func TestGoldenSummaries(t *testing.T) {
	paths, err := filepath.Glob("testdata/summaries/*.py")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no modules: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			a, dir := project(t, nil, map[string]string{"m.py": string(source)})
			var sections []string
			for _, match := range definition.FindAllStringSubmatch(string(source), -1) {
				text, err := a.Explain(filepath.Join(dir, "m.py"), match[1])
				if err != nil {
					t.Fatal(err)
				}
				sections = append(sections, workLine.ReplaceAllString(text, ""))
			}
			got, golden := strings.Join(sections, "\n"), strings.TrimSuffix(path, ".py")+".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			if got != string(want) {
				t.Errorf("if this is right, run with -update:\n%s", udiff.Unified(golden, "now", string(want), got))
			}
		})
	}
}
