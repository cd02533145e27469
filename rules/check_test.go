package rules

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/overlay"
	"unleak/internal/retention"
	"unleak/internal/summary"
	"unleak/internal/summary/summarytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// onChain is a Planner that calls itself for each chain.
type onChain func(*retention.Chain)

func (f onChain) Add(_ *finding.Finding, c *retention.Chain)         { f(c) }
func (onChain) AddGrowth(*finding.Finding, *Growth, *summary.Engine) {}

var noPlan = onChain(func(*retention.Chain) {})

func brief(findings []finding.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprintf("%d:%d %s %s", f.Location.Start.Line, f.Location.Start.Column, f.Severity, f.Code))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func findingsOf(t *testing.T, source string) string {
	t.Helper()
	engine, module := summarytest.Load(t, source)
	return brief(Check(engine, module, noPlan))
}

func TestRanksAreDistinct(t *testing.T) {
	for i, r := range byRank[1:] {
		if before := byRank[i]; before.rank >= r.rank {
			t.Errorf("%s and %s have no order", before.Code, r.Code)
		}
	}
}

func TestLookup(t *testing.T) {
	for query, want := range map[string]bool{"ULK006": true, "ulk006": true, "bound-method-attr": true, "ULK999": false} {
		if r, found := Lookup(query); found != want || found && r.Code != "ULK006" {
			t.Errorf("%s: got %v", query, r)
		}
	}
}

func TestFindingsOnOneLine(t *testing.T) {
	for body, want := range map[string]string{
		"self.a = self.m; self.b = self.m":      "3:12 warning ULK006, 3:29 warning ULK006",
		"self.a, self.b = self.m, self.m":       "3:20 warning ULK006",
		"self.a, self.b = self.m, lambda: self": "3:20 warning ULK006, 3:28 warning ULK004",
		"(self.a,\n   self.b) = self.m, self.m": "3:4 warning ULK006, 4:22 warning ULK006",
	} {
		if got := findingsOf(t, "class Job:\n def m(self):\n  "+body+"\n"); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestFixIsPlannedFromTheFunctionsOwnChain(t *testing.T) {
	const cached = "@functools.cache\ndef size(kind: type): return 1\n"
	const caller = "def use():\n class Local: pass\n size(Local)\n"
	for _, source := range []string{cached + caller, caller + cached} {
		engine, module := summarytest.Load(t, "import functools\n"+source)
		var planned string
		findings := Check(engine, module, onChain(func(c *retention.Chain) { planned = c.Graph.Func.Name }))
		if len(findings) != 1 || findings[0].Severity != finding.Error || planned != "size" {
			t.Errorf("got %s, planned from %s, in\n%s", brief(findings), planned, source)
		}
	}
}

func TestFixIsPlannedFromTheBestOfOtherChains(t *testing.T) {
	// In forward only an input is on the ctx. The caller shows a cycle, which has other fixes.
	const function = "class Weigh(torch.autograd.Function):\n @staticmethod\n def forward(ctx, basket: 'Basket', prices):\n  ctx.basket = basket\n  return prices * basket.size\n"
	const caller = "class Basket:\n def cost(self, prices): self.last = Weigh.apply(self, prices)\n"
	const twice = "class Job:\n def f(self, x):\n  self.a, self.b = [[self.f]], self.f\n"
	for source, want := range map[string]string{function + caller: "cost last", caller + function: "cost last", twice: "f b"} {
		engine, module := summarytest.Load(t, "import torch\n"+source)
		var planned string
		Check(engine, module, onChain(func(c *retention.Chain) { planned = c.Graph.Func.Name + " " + c.Store.Label }))
		if planned != want {
			t.Errorf("planned for %s in\n%s", planned, source)
		}
	}
}

func TestAllDoubtsAreKept(t *testing.T) {
	engine, module := summarytest.Load(t, "ALL = []\nclass Job:\n def f(self): self.me = self; ALL.append(self)\n def g(self): self.me = None\n")
	var got []string
	must(0, Find(retention.NewFinder(engine, module), module.Funcs[0], func(r *Rule, c *retention.Chain) {
		e, _ := r.evidenceOf(c, nil)
		for _, doubt := range e.doubts {
			got = append(got, doubt.ID)
		}
	}))
	if want := []string{"held-elsewhere", "released-if-called"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPanicCostsOnlyItsFunction(t *testing.T) {
	for cause, want := range map[any]string{"oops": "internal error in `f`: oops", overlay.ErrChanged: overlay.ErrChanged.Error()} {
		engine, module := summarytest.Load(t, "class Job:\n def f(self): self.a = self.f\n def g(self): self.b = self.g\n")
		findings := Check(engine, module, onChain(func(c *retention.Chain) {
			if c.Graph.Func.Name == "f" {
				panic(cause)
			}
		}))
		if len(findings) != 3 || findings[1].Message != "not checked: "+want || findings[2].Scope != "Job.g" {
			t.Errorf("got %v", findings)
		}
	}
}

func TestFileRunsOutOfWork(t *testing.T) {
	engine, module := summarytest.Load(t, strings.Repeat("class Job:\n def f(self): self.a = self.f\n", 5)+
		"class Base:\n def __init__(self): self.a = self.make()\n def make(self): pass\nclass Fast(Base):\n def make(self): return self.make\n")
	findings := Check(engine, module, onChain(func(c *retention.Chain) { c.Graph.Spend(graph.MaxWork * 3 / 4) }))
	if got, want := brief(findings), "2:24 warning ULK006, 4:24 warning ULK006, 6:24 warning ULK006, 8:6 error ULK000"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFunctionRunsOutOfWork(t *testing.T) {
	engine, module := summarytest.Load(t, "class Job:\n def f(self): self.a = self.f\n")
	findings := Check(engine, module, onChain(func(c *retention.Chain) { c.Graph.Spend(graph.MaxWork) }))
	if got, want := brief(findings), "2:24 warning ULK006, 2:6 error ULK000"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCloserThatDoesTooMuchToFollow(t *testing.T) {
	const attribute, hook = "self.step = self.run", "self.handle = body.register_forward_hook(self.run); self.body = body"
	for _, c := range []struct {
		store, line string
		lines       int
		want        finding.Severity
	}{
		{attribute, "self.x# = None", 300, finding.Note},
		{attribute, "self.x#.flush()", 50, finding.Warning},
		{hook, "self.x#.flush()", 50, finding.Note},
		{hook, "self.x#.flush()", 5, finding.Warning},
	} {
		engine, module := summarytest.Load(t, "import torch\nclass Job:\n def run(self, body: torch.nn.Module): "+c.store+"\n def close(self):\n"+numbered("  "+c.line+"\n", c.lines))
		if findings := Check(engine, module, noPlan); len(findings) != 1 || findings[0].Severity != c.want {
			t.Errorf("%v: got %s", c, brief(findings))
		}
	}
}

// numbered joins n copies of a text in which # counts up.
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestCommentChangesNothing(t *testing.T) {
	const source = `import threading
class Worker:
    def __init__(self): threading.Thread(target=self.loop).start()
    def loop(self):
        while self._go: pass
    def describe(self):
        %s
        return 1
`
	for _, line := range []string{"", "# see self._go", `"""See self._go for details."""`, "print(self._going)"} {
		if got, want := findingsOf(t, fmt.Sprintf(source, line)), "3:49 error ULK006"; got != want {
			t.Errorf("with %q: got %s, want %s", line, got, want)
		}
	}
}

func TestWorkGrowsWithTheFile(t *testing.T) {
	for name, c := range map[string]struct{ head, part string }{
		"classes":        {"", "class K#:\n def __init__(self): self.cb = self.m\n def m(self): pass\n"},
		"methods":        {"class K:\n", " def m#(self): self.cb# = self.m#\n def drop#(self): self.cb# = None\n"},
		"subclasses":     {"class Base:\n def stop(self): self.other = None\n", "class K#(Base):\n def m(self): self.cb = self.m\n"},
		"made at import": {"", "class K#:\n def __init__(self): self.cb = self.m\n def m(self): pass\nk# = K#()\n"},
		"one registry":   {"ALL = []\n", "class K#:\n def __init__(self): ALL.append(self)\n"},
		"exit handlers":  {"import atexit\n", "class K#:\n def m(self): atexit.register(self.m)\n"},
	} {
		work := func(n int) int {
			engine, module := summarytest.Load(t, c.head+numbered(c.part, n))
			finder := retention.NewFinder(engine, module)
			if found := len(check(engine, finder, module, noPlan)); found != n {
				t.Errorf("%s: got %d findings, want %d", name, found, n)
			}
			return finder.Work()
		}
		if few, many := work(20), work(200); many > 11*few {
			t.Errorf("%s: the work goes from %d to %d for ten times as many", name, few, many)
		}
	}
}

func TestSkippingQuietFunctionsLosesNothing(t *testing.T) {
	quiet := 0
	for _, path := range must(filepath.Glob("../testdata/cases/*.txtar")) {
		for _, file := range must(txtar.ParseFile(path)).Files {
			source, _, _ := strings.Cut(string(file.Data), ">>> ")
			engine, module := summarytest.Load(t, source)
			want := Check(engine, module, noPlan)
			engine = summary.New(engine.Resolver)
			engine.Notable = Notable
			for _, f := range module.Funcs {
				if engine.Summary(f); engine.Quiet(f) {
					quiet++
				}
			}
			if got := Check(engine, module, noPlan); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %s, want %s", file.Name, brief(got), brief(want))
			}
		}
	}
	if quiet == 0 {
		t.Error("no function was skipped")
	}
}

func TestGraphWithoutCandidateAllocatesNothing(t *testing.T) {
	engine, module := summarytest.Load(t, "class Job:\n def f(self, a):\n  self.rows = [a, {}]\n  self.key = lambda: a\n  return self.f\n")
	must(engine.Inspect(module.Funcs[0], func(g *graph.Graph) {
		// The race detector makes a pool lose some of what it is given.
		least := 1.0
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { Notable(engine, g) }))
		}
		if Notable(engine, g) || least > 0 {
			t.Errorf("notable is %v, and it allocates is %v", Notable(engine, g), least > 0)
		}
	}))
}

func TestFixIsPlannedOnceForChainsThatAreAlike(t *testing.T) {
	engine, module := summarytest.Load(t, "class Job:\n def m(self):\n  self.a = self.b = self.m\n")
	var planned []string
	Check(engine, module, onChain(func(c *retention.Chain) { planned = append(planned, c.Store.Label) }))
	if !slices.Equal(planned, []string{"a"}) {
		t.Errorf("planned for %q", planned)
	}
}
