package summary

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/graph"
	"unleak/internal/query"
)

func (s *sample) keepCheck(e *Engine) {
	s.Store.KeepReport(filepath.Join(s.dir, "m.py"), &query.Report{}, &e.Trace, e.Uses())
}

func (s *sample) edit(old, now string) {
	s.Helper()
	for i, file := range s.files {
		if text := string(file.Data); strings.Contains(text, old) {
			s.files[i].Data = []byte(strings.Replace(text, old, now, 1))
			return
		}
	}
	s.Fatalf("there is no %q", old)
}

// standsAfter reports whether a check, which does what it likes with the function f of m.py, outlasts an edit.
func standsAfter(t *testing.T, archive, old, now string, check func(*sample, *Engine)) (stands bool, next *sample) {
	first := newSample(t, archive).stored()
	e := first.Fork(t.Context())
	check(first, e)
	first.keepCheck(e)
	next = first.stored()
	next.edit(old, now)
	return next.Store.Verify(filepath.Join(next.dir, "m.py"), next.Recompute) != nil, next
}

func summarises(s *sample, e *Engine) { e.Summary(s.find("f")) }

// A caller that is given a summary looks at the definitions in it, without asking for them.
func TestASummaryMentionsWhatIsInIt(t *testing.T) {
	const lib = `-- lib.py --
import functools
class Box: pass
class Bag: pass
class Base:
    def run(self): pass
    def step(self): pass
    def start(self): self.run()
class Child(Base):
    def step(self): super().step()
TABLE, ITEM = [], Box()
def same(function): return functools.cache(function)
@same
def cached(a): pass
def other(a=1): pass
def tidy(): Bag().item = None
def shared(a, seen=[]): seen.append(a)
def idle(): pass
`
	for _, c := range []struct{ what, source, old, now string }{
		{"its own signature", "def f(a=1): pass", "a=1", "a=2"},
		{"a class", "def f(): return lib.Box()", "class Box:", "class Box(Bag):"},
		{"a variable", "def f(a): lib.TABLE.append(a)", "[], Box()", "[], Box(); TABLE += []"},
		{"a shared default", "def f(a): lib.shared(a)", "seen=[]", "seen: object=[]"},
		{"a method", "def f(a: lib.Base): return a.run", "run(self)", "run(self=1)"},
		{"a decorated function", "def f(b): lib.cached(b)", "cached(a)", "cached(a: object)"},
		{"a method that it takes for one", "class C(lib.Base):\n    def f(self): self.run()", "run(self)", "run(self=1)"},
		{"a class that it tidies", "def f(): lib.Bag().item = None", "class Bag:", "class Bag(object):"},
	} {
		t.Run(c.what, func(t *testing.T) {
			archive := "-- m.py --\nimport lib\n" + c.source + "\n" + lib
			name := when(strings.HasPrefix(c.source, "class"), "C.") + "f"
			check := func(s *sample, e *Engine) { e.Summary(s.find(name)) }
			if stands, _ := standsAfter(t, archive, c.old, c.now, check); stands {
				t.Error("the check stands")
			}
			if stands, _ := standsAfter(t, archive, "idle()", "idle(a)", check); !stands {
				t.Error("the check falls with a function that it has nothing to do with")
			}
		})
	}
}

func TestACheckRestsOnWhatItLooksUp(t *testing.T) {
	const archive = `-- m.py --
import lib, threading
def f(a, b): lib.keep(a, b)
def starts(): threading.Thread(target=lib.Pump().run).start()
-- lib.py --
def keep(a, b):
    a.b = b
class Pump:
    def run(self):
        while True: pass
`
	inspects := func(name string, use func(*graph.Graph)) func(*sample, *Engine) {
		return func(s *sample, e *Engine) {
			_, err := e.Inspect(s.find(name), use)
			s.must(err)
		}
	}
	nothing := func(*graph.Graph) {}
	places := func(g *graph.Graph) { g.Edges[0].Site.Innermost() }
	for _, c := range []struct {
		what, old, now string
		check          func(*sample, *Engine)
		stands         bool
	}{
		{"a callee's effect", "a.b = b", "a.c = b", summarises, false},
		{"a callee's places, unseen", "a.b = b", "spare = 1; a.b = b", inspects("f", nothing), true},
		{"a callee's places", "a.b = b", "\n    a.b = b", inspects("f", places), false},
		{"its own statements", "lib.keep(a, b)", "lib.keep(b, a)", inspects("f", nothing), false},
		{"the statements of a thread", "while True", "while False", inspects("starts", nothing), false},
		{"a callee that has gone", "def keep", "def kept", summarises, false},
		{"a quiet function", "while True: pass", "lib.a = lib.b", func(s *sample, e *Engine) {
			s.Summary(s.load("lib.py").Funcs[1])
			e.Quiet(s.load("lib.py").Funcs[1])
		}, false},
	} {
		if stands, _ := standsAfter(t, archive, c.old, c.now, c.check); stands != c.stands {
			t.Errorf("%s: it stands: %t", c.what, stands)
		}
	}
}

func TestANewFieldReachesOnlyWhatAsksForIt(t *testing.T) {
	const lib = `-- lib.py --
class Base:
    def __init__(self):
        self.size = 1
        pass
class Box(Base): pass
def make():
    class Local:
        def __init__(self): self.size = 2
    return Local()
`
	weighs := func(s *sample, e *Engine) { e.Costly(e.Result(s.find("f"))) }
	for _, c := range []struct {
		source, old, now string
		check            func(*sample, *Engine)
		stands           bool
	}{
		{"def f(a: lib.Box): return a.size", "pass", "self.rows = []", summarises, true},
		{"def f(a: lib.Box): return a.rows", "pass", "self.rows = []", summarises, false},
		{"def f(a: lib.Box): return a.size", "self.size = 1", "pass", summarises, false},
		{"def f(a: lib.Box): return a._Base__rows", "pass", "self.__rows = []", summarises, false},
		{"def f(a: lib.Box): return a", "pass", "self.rows = []", weighs, false},
		{"def f(): return lib.make().rows", "self.size = 2", "self.rows = []", summarises, false},
	} {
		if stands, _ := standsAfter(t, "-- m.py --\nimport lib\n"+c.source+"\n"+lib, c.old, c.now, c.check); stands != c.stands {
			t.Errorf("%s, after %s: it stands: %t", c.source, c.now, stands)
		}
	}
}

func TestALookedUpPlaceMakesAUseExact(t *testing.T) {
	s := newSample(t, "-- m.py --\ndef f(a, b): a.b = b\n").stored()
	exact := func() bool { s.Summary(s.find("f")); return s.Uses()[0].Exact }
	before := exact()
	if s.Expand(s.Summary(s.find("f"))); before || !exact() {
		t.Errorf("before: %t, and after: %t", before, exact())
	}
}

// A summary for a class or a function is recomputed when that changes, although its own module has not.
func TestASpecialisationRestsOnItsSeeds(t *testing.T) {
	const archive = `-- m.py --
import lib, tools
def f(a, b):
    tools.hold(lib.Tray(a), b)
    tools.apply(lib.keep, a, b)
-- tools.py --
def hold(tray, item): tray.hold(item)
def apply(action, a, b): action(a, b)
def other(): pass
-- lib.py --
class Tray:
    def __init__(self, owner): owner.tray = self
    def hold(self, item): self.item = item
def keep(a, b): a.b = b
`
	for _, c := range [][2]string{{"self.item = item", "self.other = item"}, {"keep(a, b)", "keep(b, a)"}, {"class Tray:", "class Tray(list):"}} {
		_, next := standsAfter(t, archive, c[0], c[1], func(s *sample, e *Engine) { summarises(s, e); e.Summary(s.load("tools.py").Funcs[2]) })
		_, recalled := next.Store.Recall(query.Key(next.question(key{f: next.load("tools.py").Funcs[2]})))
		if next.expectDumps(next.dumps(0), next.again().dumps(0)); !recalled {
			t.Errorf("after %q, the other summaries of the module are lost", c[1])
		}
	}
}

func TestAKeyReadsWhatItNames(t *testing.T) {
	s := newSample(t, "-- m.py --\ndef f(a): pass\n-- lib.py --\nclass Box: pass\ndef keep(): pass\n").stored()
	lib := s.load("lib.py")
	for _, one := range []seed{{function: lib.Funcs[0]}, {class: lib.Classes[0]}} {
		e := s.Fork(t.Context())
		e.readsKey(s.keyOf(s.find("f"), specialisation{seeds: [maxSeeds]seed{one}}))
		if !slices.ContainsFunc(e.Trace.Inputs(0), func(input query.Input) bool { return input.Path == lib.Path }) {
			t.Errorf("%+v is not read", one)
		}
	}
}

func TestRecomputeHidesOnlyWhatHasGone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for now, want := range map[string]error{"def f(a)": context.Canceled, "def g()": nil} {
		first := newSample(t, "-- m.py --\ndef f(): pass\n").stored()
		first.keep(first.find("f"))
		question, next := first.question(key{f: first.find("f")}), first.stored()
		next.edit("def f()", now)
		if err := recovered(func() { next.Fork(ctx).Recompute(question) }); !errors.Is(err, want) {
			t.Errorf("%s: got %v", now, err)
		}
	}
}
