package summary

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

// dump has every field of a summary, with names in place of pointers, and each site down to its innermost callee.
func dump(e *Engine, s *Summary) string {
	var text strings.Builder
	name := func(f *ir.Func) string {
		if f == nil {
			return ""
		}
		return fmt.Sprint(f.Name, f.Index)
	}
	variable := func(v *ir.Var) any {
		if v == nil {
			return nil
		}
		return v.Index
	}
	for _, o := range s.objects {
		for v := o.value; v != nil; v = v.Item {
			fmt.Fprint(&text, v.Kind, v.Name, name(v.Func), variable(v.Var), v.Meta != nil, v.Type != nil)
			if v.Class != nil {
				fmt.Fprint(&text, v.Class.Def.Name, len(v.Class.MRO))
			}
		}
		if o.method != nil {
			fmt.Fprint(&text, o.method.Name, len(o.method.Calls))
		}
		fmt.Fprintln(&text, o.name, variable(o.variable), name(o.function), name(o.decorated), o.ordinal, o.facts, o.maker, o.parent, o.origin, o.shape)
	}
	for _, n := range s.needs {
		fmt.Fprintln(&text, variable(n.variable), n.attribute, n.method, name(n.taken), n.after != nil)
	}
	for _, t := range s.Tidyings {
		fmt.Fprintln(&text, t.Class.Name, t.Attribute, t.Inside)
	}
	fmt.Fprintln(&text, s.edges, s.returns, s.releases, s.overwrites, s.paramFacts, s.tested, s.reported, s.unread, s.Omits, s.recursive, s.quiet)
	for i := range s.sites {
		for at := (&applied{e, s}).Site(int32(i)); at != nil; at = at.Inner.Site() {
			fmt.Fprint(&text, name(at.Func), at.Statement.Index, at.Op.Index, at.Value.Index, at.Value.Present(), ">")
		}
	}
	return text.String()
}

// dumps returns those of the sample's functions, which it asks for in an order that the seed gives.
func (s *sample) dumps(seed uint64) []string {
	funcs, e := s.funcs(), s.Fork(s.Context())
	all := make([]string, len(funcs))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(funcs)) {
		all[i] = dump(e, e.Summary(funcs[i]))
	}
	return all
}

func (s *sample) expectDumps(got, want []string) {
	s.Helper()
	for i, f := range s.funcs() {
		if got[i] != want[i] {
			s.Errorf("%s.%s has the summary\n%s\nwant\n%s", f.Module().Name, f.Scope.Path(), got[i], want[i])
			return
		}
	}
}

func TestSummariesIgnoreOrderAndGoroutines(t *testing.T) {
	eachSample(t, func(s *sample, _, _ string) {
		want := s.dumps(0)
		s.expectDumps(s.again().dumps(1), want)
		shared := s.stored()
		var all sync.WaitGroup
		for seed := range uint64(4) {
			all.Go(func() { s.expectDumps(shared.dumps(seed), want) })
		}
		all.Wait()
	})
}

// keep stores a check of m.py that has used the summaries of the functions.
// One walk is in a when another publishes a and b. It goes on to their specialisations, which are a component of their own.
func TestAnOvertakenWalkMakesTheSameSpecialisations(t *testing.T) {
	s := newSample(t, `-- m.py --
def pause(): pass
def a(sink, x, keep):
    pause()
    if keep: sink.a = x
    b(sink, x, True)
def b(sink, x, keep):
    if keep: sink.b = x
    a(sink, x, True)
def top(sink, x): b(sink, x, True)
`)
	want := dump(s.Engine, s.Summary(s.find("top")))
	s = s.again()
	overtaken := false
	s.Notable = func(*Engine, *graph.Graph) bool {
		if !overtaken {
			overtaken = true
			s.Fork(t.Context()).Summary(s.find("a"))
		}
		return true
	}
	s.Summary(s.find("a"))
	if got := dump(s.Engine, s.Summary(s.find("top"))); got != want || !overtaken {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func (s *sample) keep(funcs ...*ir.Func) {
	e := s.Fork(s.Context())
	for _, f := range funcs {
		e.Summary(f)
	}
	s.keepCheck(e)
}

func TestSummariesComeBackFromTheStore(t *testing.T) {
	eachSample(t, func(s *sample, _, _ string) {
		first := s.stored()
		want := first.dumps(0)
		first.keep(first.funcs()...)
		next := first.stored()
		s.expectDumps(next.dumps(1), want)
		if computed, _, stored := next.Store.Effort(); computed > 0 || stored < len(want) {
			s.Errorf("%d of %d were computed again", computed, stored)
		}
	})
}

// A quiet function is not inspected, so its own graph must have no more in it than the one that was summarised.
func TestQuietFunctionsHaveNothingNotable(t *testing.T) {
	eachSample(t, func(s *sample, _, _ string) {
		quiet := 0
		s.Notable = func(*Engine, *graph.Graph) bool { return false }
		for _, f := range s.funcs() {
			if s.Summary(f); !s.Quiet(f) {
				continue
			}
			quiet++
			var own, forCallers string
			spell := func(g *graph.Graph) string { return fmt.Sprint(spellGraph(g)) }
			_, err := s.Inspect(f, func(g *graph.Graph) { own = spell(g) })
			s.must(err)
			_, err = s.inspect(f, func(w *walker) {
				w.node = &node{key: key{f: f}}
				w.walk()
				forCallers = spell(w.Graph)
			})
			if s.must(err); own != forCallers {
				s.Errorf("%s.%s is quiet with\n%s\nbut has\n%s", f.Module().Name, f.Scope.Path(), forCallers, own)
			}
		}
		if quiet == 0 {
			s.Error("none is quiet")
		}
	})
}

func TestQuietSummarisesOnlyWhatItsModuleCalls(t *testing.T) {
	s := newSample(t, `-- m.py --
def called(): pass
def uncalled(): pass
def stores(a): a.b = a.c
class Made:
    def __init__(self): pass
    def method(self): pass
class Unmade:
    def __init__(self): pass
    def unused(self): pass
def yields(): yield
called(), stores(1), Made().method(), yields()
`)
	var quiet []string
	for _, f := range s.funcs() {
		if s.Quiet(f) {
			quiet = append(quiet, f.Scope.Path())
		}
	}
	if got := strings.Join(quiet, " "); got != "called Made.__init__ Made.method" || len(s.Uses()) > 0 {
		t.Errorf("got %s, and %d uses without a Store", got, len(s.Uses()))
	}
}

func TestAVerdictIsRecalled(t *testing.T) {
	first := newSample(t, "-- m.py --\ndef quiet(): pass\ndef stores(a): a.b = a.c\ndef called(): pass\ndef edited(): pass\ncalled()\n").stored()
	verdicts := func(s *sample) (got string) {
		for _, f := range s.funcs() {
			got += when(s.Quiet(f), f.Name+" ")
		}
		computed, _, _ := s.Store.Effort()
		uses := len(s.Uses())
		s.keepCheck(s.Engine)
		return fmt.Sprint(got, computed, " computed, ", uses, " used")
	}
	if got := verdicts(first); got != "quiet called edited 4 computed, 4 used" {
		t.Errorf("at first: %s", got)
	}
	next := first.stored()
	next.edit("edited(): pass", "edited(a): a.b = a.c")
	if got := verdicts(next); got != "quiet called 1 computed, 4 used" || next.published(key{f: next.find("called")}) != nil ||
		next.published(next.keyOf(next.find("quiet"), specialisation{verdict: true})) != nil {
		t.Errorf("after an edit: %s", got)
	}
}

func TestUnreadFilesReachEveryCaller(t *testing.T) {
	s := newSample(t, `-- m.py --
import bad, worse
def ping(): pong(), bad.f()
def pong(): ping(), worse.f()
def caller(): ping(), pong()
def other(): pass
-- bad.py --
def (
-- worse.py --
def (
`)
	both := []string{filepath.Join(s.dir, "bad.py"), filepath.Join(s.dir, "worse.py")}
	for name, want := range map[string][]string{"caller": both, "pong": both, "other": nil} {
		e := s.Fork(t.Context())
		if e.Summary(s.find(name)); !slices.Equal(e.Unread(), want) {
			t.Errorf("%s lacks %q", name, e.Unread())
		}
	}
}

func recovered(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestACancelledEngineStops(t *testing.T) {
	s := newSample(t, "-- m.py --\ndef f(a, b): a.b = b\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := recovered(func() { s.Fork(ctx).Summary(s.find("f")) }); !errors.Is(err, context.Canceled) || len(s.Summary(s.find("f")).edges) != 1 {
		t.Errorf("got %v", err)
	}
	known := s.Summary(s.find("f"))
	if s.Forget(s.load("m.py")); s.Summary(s.find("f")) == known {
		t.Error("a summary is not forgotten")
	}
}

func TestKeysHaveDistinctNames(t *testing.T) {
	s := newSample(t, "-- m.py --\ndef f(a, b): pass\ndef g(): lambda: 1, lambda: 1\nclass A: pass\nclass B: pass\n")
	f, classes := s.find("f"), s.load("m.py").Classes
	a, b := input{variable: f.Params[0]}, input{variable: f.Params[1]}
	keys := []key{s.keyOf(f, specialisation{known: 1}), s.keyOf(f, specialisation{known: 1, set: 1}), s.keyOf(f, specialisation{whole: true})}
	for _, function := range s.funcs() {
		keys = append(keys, key{f: function})
	}
	for _, one := range []seed{
		{input: a, class: classes[0]}, {input: b, class: classes[0]}, {input: a, class: classes[1]}, {input: a, function: f}, {input: a, function: s.find("g")},
		{input: a, library: s.Models.Type("builtins.list")}, {input: a, library: s.Models.Type("builtins.set")},
	} {
		keys = append(keys, s.keyOf(f, specialisation{seeds: [maxSeeds]seed{one}}))
	}
	named := map[string]bool{}
	for _, k := range keys {
		if named[k.name()] {
			t.Errorf("two are named %s", k.name())
		}
		named[k.name()] = true
	}
}
