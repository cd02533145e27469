package retention

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/summary"
	"unleak/internal/summary/summarytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ask returns what a query finds in the last function of the source: each chain's links, and what weighing makes of it.
func ask(t *testing.T, source string, query func(*Search) []*Chain) string {
	t.Helper()
	engine, module := summarytest.Load(t, source)
	finder := NewFinder(engine, module)
	var answers []string
	must(0, finder.Inspect(module.Funcs[len(module.Funcs)-2], func(s *Search) {
		for _, c := range query(s) {
			finder.Adopt(s.Graph, c)
			words := []string{Name(c.Origin())}
			for _, link := range c.Links() {
				words = append(words, link.Name)
			}
			if !c.Stays() {
				words = append(words, "(ends)")
			}
			for _, doubt := range c.Doubts {
				words = append(words, "?"+doubt.ID)
			}
			answers = append(answers, strings.Join(words, " "))
		}
	}))
	return strings.Join(answers, "; ")
}

func TestQueries(t *testing.T) {
	const job = "import weakref\nALL, VIEWS = [], weakref.WeakKeyDictionary()\nclass Job:\n def run(self): pass\n"
	cycles, rooted, conditionals := (*Search).Cycles, (*Search).Rooted, (*Search).Conditionals
	for _, c := range []struct {
		methods string
		query   func(*Search) []*Chain
		want    string
	}{
		{"def f(self): self.step = self.run", cycles, "self .step self.run self"},
		{"def f(self): self.step = self.run", rooted, ""},
		{"def f(self): self.a = self.b = self", cycles, "self .a; self .b"},
		{"def f(self): part = Job(); part.step = self.run; self.part = part", cycles, "self .part .step self.run self"},
		{"def f(self): ALL.append(self)", rooted, "ALL [...]"},
		{"def f(self): ALL.append(self)", cycles, ""},
		{"def f(self): ALL[0] = self", rooted, ""},
		{"def f(self): VIEWS[self] = [self]", conditionals, "VIEWS [...] [...]"},
		{"def f(self): VIEWS[self] = []", conditionals, ""},
		{"def close(self): self.me = None\n def f(self): self.me = self", cycles, "self .me (ends)"},
		{"def g(self): self.me = None\n def h(self): del self.me\n def f(self): self.me = self", cycles, "self .me ?released-if-called"},
		{"def g(self): self.me = None\n def f(self): self.me = self; ALL.append(self)", cycles, "self .me ?held-elsewhere ?released-if-called"},
	} {
		if got := ask(t, job+" "+c.methods+"\n", c.query); got != c.want {
			t.Errorf("%s: got %q, want %q", c.methods, got, c.want)
		}
	}
}

func TestQueriesAreAnsweredOnce(t *testing.T) {
	ask(t, "class Job:\n def f(self): self.me = self\n", func(s *Search) []*Chain {
		if first := s.Cycles(); len(first) != 1 || !slices.Equal(first, s.Cycles()) {
			t.Errorf("got %v and then %v", first, s.Cycles())
		}
		return nil
	})
}

func TestQuietFunctionIsNotInspected(t *testing.T) {
	for _, notable := range []bool{false, true} {
		engine, module := summarytest.Load(t, "def f(a, b): a.b = b\n")
		engine.Notable = func(e *summary.Engine, g *graph.Graph) bool {
			return Notable(e.Resolver, g, func(*Search) bool { return notable })
		}
		engine.Summary(module.Funcs[0])
		inspected := false
		must(0, NewFinder(engine, module).Inspect(module.Funcs[0], func(*Search) { inspected = true }))
		if inspected != notable {
			t.Errorf("notable is %v, but inspected is %v", notable, inspected)
		}
	}
}

// Whether the file runs out of work must not depend on which of its functions have summaries already.
func TestOnlyWorkThatIsNeverSkippedCounts(t *testing.T) {
	engine, module := summarytest.Load(t, "def f(a, b): a.b = b\n")
	for work, heavy := range map[int]bool{lightWork / 4: false, lightWork * 2: true, graph.MaxWork: true} {
		must(engine.Inspect(module.Funcs[0], func(g *graph.Graph) {
			before := g.Done
			if got := Notable(engine.Resolver, g, func(s *Search) bool { s.Spend(work); return false }); got != heavy || g.Done != before {
				t.Errorf("%d: notable is %v, and the work went from %d to %d", work, got, before, g.Done)
			}
		}))
		finder := NewFinder(engine, module)
		for range maxFileWork/work + 1 {
			_ = finder.Inspect(module.Funcs[0], func(s *Search) { s.Spend(work) })
		}
		if finder.Exhausted() != heavy {
			t.Errorf("%d: exhausted is %v", work, !heavy)
		}
	}
}

func TestOnlyAFunctionIsTooMuchWork(t *testing.T) {
	engine, module := summarytest.Load(t, "def f(a, b): a.b = b\ntable = [[]]\n")
	var got []error
	for _, f := range module.Funcs {
		got = append(got, NewFinder(engine, module).Inspect(f, func(s *Search) { s.Spend(graph.MaxWork) }))
	}
	if want := []error{graph.ErrWork, nil}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachInstanceOnAChainIsAskedOnce(t *testing.T) {
	var got []string
	ask(t, "class Job:\n def f(self): Job.everyone.append(self)\n", func(s *Search) []*Chain {
		r := releasing{Chain: s.Rooted()[0]}
		r.Graph = s.Graph
		for _, o := range r.owners() {
			got = append(got, Name(o))
		}
		return nil
	})
	if !slices.Equal(got, []string{"self"}) {
		t.Errorf("got %q", got)
	}
}

func TestModuleIsAskedOnlyAboutARoot(t *testing.T) {
	engine, module := summarytest.Load(t, "ALL = []\ndef f(kind: type, job): job.me = job; ALL.append(kind)\n")
	finder := NewFinder(engine, module)
	var asked []bool
	must(0, finder.Inspect(module.Funcs[0], func(s *Search) {
		for _, c := range slices.Concat(s.Cycles(), s.Rooted()) {
			finder.Adopt(s.Graph, c)
			(&releasing{Chain: c, shapes: finder.shapes, function: s.Func}).byModule()
			asked = append(asked, finder.shapes.Work > 0)
		}
	}))
	if !slices.Equal(asked, []bool{false, true}) {
		t.Errorf("got %v for the cycle and the list", asked)
	}
}

func TestDecoratorsStateIsNamedWithoutItsDecorator(t *testing.T) {
	_, module := summarytest.Load(t, "def f(): return make(1)\n")
	f := module.Funcs[0]
	o := &graph.Object{Origin: graph.Root, Facts: graph.Decorates, Value: resolve.Anything}
	for _, o.Site.Func = range []*ir.Func{nil, f} {
		if got := variableOf(o); got.Path != "" {
			t.Errorf("got the variable %v", got)
		}
	}
	for n := range f.Op.All() {
		if n.Is(ir.Call) {
			o.Site.Op = n
		}
	}
	if got := Name(o); got != "@make" {
		t.Errorf("got %s", got)
	}
}

func TestPlaceInATableOfTheProcess(t *testing.T) {
	for label, want := range map[string]string{"": "the process's threads", "threads": "the process's threads", "target": "the target of `threads(...)`"} {
		if got := Place(&graph.Edge{From: &graph.Object{Origin: graph.Root, Name: "threads"}, Role: graph.Running, Label: label}); got != want {
			t.Errorf("%q: got %s, want %s", label, got, want)
		}
	}
}

func TestOnlyALaterStoreIsBorrowed(t *testing.T) {
	const entry = "SEEN = []\nclass Entry:\n def __init__(self, job, state):\n  self.load(state)\n  self.state.job = job\nclass Job:\n def f(self): "
	for body, want := range map[string]bool{"SEEN.append(Entry(self, 1))": false, "entry = Entry(1, 1); entry.state.job = self; SEEN.append(entry)": true} {
		if got := ask(t, entry+body+"\n", (*Search).Rooted); got == "" || strings.Contains(got, borrowedLink.ID) != want {
			t.Errorf("%s: got %q", body, got)
		}
	}
}
