package growth_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/growth"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// An archive in testdata has small modules, and a line "Asks: pace, key" that chooses from the questions. Each
// addition stands at the end of its line with its answers, once for each repeat, and no other line has one:
//
//	for step in range(200): SEEN[step] = 1  #> adds, long, each turn, 200 turns, under the loop's counter
//
// A line "# file: name.py" starts a module that the first can import. These are the facts that rules go by, right
// or merely cautious. What leaks is for testdata/growth to say, where Python is the judge.
const answerMark = "  #> "

var (
	update   = flag.Bool("update", false, "rewrite the answers in testdata")
	asksLine = regexp.MustCompile(`(?m)^Asks: (.+)$`)
	fileLine = regexp.MustCompile(`(?m)^# file: (.+)\n`)
	models   = sync.OnceValues(func() (*model.Set, error) { return model.Load(nil) })
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load returns the first module of the source.
func load(t *testing.T, source string) (*resolve.Resolver, *ir.Module) {
	t.Helper()
	dir, names := t.TempDir(), []string{"example.py"}
	for _, match := range fileLine.FindAllStringSubmatch(source, -1) {
		names = append(names, match[1])
	}
	for i, text := range fileLine.Split(source, -1) {
		must(0, os.WriteFile(filepath.Join(dir, names[i]), []byte(text), 0o600))
	}
	loader := resolve.NewLoader(nil)
	return resolve.New(loader, must(models())), must(loader.Load(filepath.Join(dir, names[0]))).Module
}

func ask(t *testing.T, source string, asked ...string) map[int][]string {
	t.Helper()
	resolver, module := load(t, source)
	survey := growth.Survey(t.Context(), resolver, module)
	defer survey.Close()
	return answers(survey, asked)
}

func TestAnswers(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		archive := must(txtar.ParseFile(path))
		asked := strings.Split(string(asksLine.FindSubmatch(archive.Comment)[1]), ", ")
		for i, file := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				want := string(file.Data)
				lines, found := strings.Split(want, "\n"), ask(t, want, asked...)
				for n := range lines {
					if lines[n], _, _ = strings.Cut(lines[n], answerMark); found[n+1] != nil {
						lines[n] += answerMark + strings.Join(found[n+1], " | ")
					}
				}
				if got := strings.Join(lines, "\n"); *update {
					archive.Files[i].Data = []byte(got)
				} else if got != want {
					t.Errorf("if this is right, run with -update:\n%s", udiff.Unified(path, "now", want, got))
				}
			})
		}
		if *update {
			must(0, os.WriteFile(path, txtar.Format(archive), 0o600))
		}
	}
}

// chain returns the functions f1 to fN, of which each calls the next and the last adds to a list.
func chain(length int) string {
	source := "ROWS = []\n"
	for i := 1; i < length; i++ {
		source += fmt.Sprintf("def f%d(): f%d()\n", i, i+1)
	}
	return source + fmt.Sprintf("def f%d(): ROWS.append([])\n", length)
}

func TestBounds(t *testing.T) {
	const loop = "for step in range(200): f1()\n"
	abroad := func(length int) string { return "from other import f1\n" + loop + "# file: other.py\n" + chain(length) }
	visited := func(times int) string { return chain(1) + strings.Repeat("f1()\n", times) + loop }
	tired := func(statements int) string {
		return chain(1) + strings.Repeat("x = f1, f1, f1, f1\n", statements) + loop
	}
	wrapped := func(times int) string {
		return "from functools import partial\n" + chain(1) + "g = f1\n" + strings.Repeat("g = partial(g)\n", times) + "for step in range(200): g(step)\n"
	}
	aliased := func(times int) string {
		source := "import other\ndef f1(): other.x0.append(1)\n" + loop + "# file: other.py\n"
		for i := range times {
			source += fmt.Sprintf("x%d = [x%d][0]\n", i, i+1)
		}
		return source + fmt.Sprintf("x%d = []\n", times)
	}
	crossing := func(length int) string {
		return "import other\n" + strings.Replace(chain(length), "ROWS.append([])", "other.f1()", 1) + loop + "# file: other.py\n" + chain(1)
	}
	for _, c := range []struct{ bound, within, beyond string }{
		{"calls in progress", chain(12) + loop, chain(13) + loop},
		{"calls in other files", abroad(4), abroad(5)},
		{"calls in progress, into another file", crossing(11), crossing(12)},
		{"wrappers", wrapped(40), wrapped(60)},
		{"definitions that rest on one another", aliased(5), aliased(6)},
		{"calls of one function", visited(11), visited(12)},
		{"operations", tired(9_000), tired(11_000)},
	} {
		t.Run(c.bound, func(t *testing.T) {
			reachesTheStore := func(source string) bool {
				said := fmt.Sprint(ask(t, source, "pace", "holder"))
				return strings.Contains(said, "200 turns") && !strings.Contains(said, "unknown holder")
			}
			if within, beyond := reachesTheStore(c.within), reachesTheStore(c.beyond); !within || beyond {
				t.Errorf("the loop reaches the store: %t within the bound, and %t beyond it", within, beyond)
			}
		})
	}
}

func TestACancelledSurveyPanicsWithTheError(t *testing.T) {
	resolver, module := load(t, chain(1)+"f1()\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	defer func() {
		if got := recover(); got != any(context.Canceled) {
			t.Errorf("got the panic %v", got)
		}
	}()
	growth.Survey(ctx, resolver, module)
}

func TestRepeatedFunctions(t *testing.T) {
	resolver, module := load(t, `
import torch
from other import abroad
class Net(torch.nn.Module):
    def forward(self, x): return x
def always(): pass
def sometimes(): pass
def few(): pass
def before(): pass
if __name__ == "__main__":
    before()
    for step in range(200): abroad()
    for name in "a", "b": few()
    for name in names: few()
    for step in range(200):
        for name in "a", "b": always()
        if step % 50: sometimes()
    for step in range(300): always()
    for step in range(steps): by_step()
def by_step(): pass
# file: other.py
def abroad(): pass
`)
	survey := growth.Survey(t.Context(), resolver, module)
	defer survey.Close()
	got := map[string]string{}
	for f, p := range survey.Repeated {
		got[f.Name] = p.Reason()
	}
	want := map[string]string{
		"always": "this loop has 200 turns", "by_step": "this loop has a turn for each step or item of the work", "forward": "`forward` runs for each forward pass",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
