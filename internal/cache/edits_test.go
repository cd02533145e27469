package cache

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/overlay"
)

// A generated project has modules m0, m1 and so on. Each is a list of lines, and each line is one of the alternatives
// in its row. Each ? is the number of any module, so calls and bases go round in circles.
var rows = [][]string{
	{"", "# a comment", "\n\n"},
	{"import threading, weakref, functools; import m0, m1, m2, m3"},
	{"", "from m? import *", "from m? import put as other", "from pkg import put as other", "from m? import TABLE"},
	{"", "TABLE = []", "TABLE = []", "TABLE = weakref.WeakSet()"},
	{"", "", "@functools.cache", "@m?.wrap"},
	{"def put(box, item, keep=True):", "def put(box, item, keep=False):", "def put(item, box, keep=True):"},
	{"    pass", "    spare = 1", "    spare = lambda: 1", "    box = m?.get(box)"},
	{
		"    box.slot = item", "    box.slot = weakref.ref(item)", "    if keep: box.slot = item", "    m?.put(box, item)", "    m?.put(box, item, False)",
		"    other(box, item)", "    m?.TABLE.append(item)", "    box.add(item)", "    item()", "    threading.Thread(target=item).start()",
	},
	{"    pass", "    pass", "    m?.put(box, item)", "    box.slot = None", "    return lambda: m?.TABLE.remove(item)"},
	{"def get(box):"},
	{"    return box", "    return box.part", "    made = m?.C(); return made", "    return m?.get(box)", "    return TABLE"},
	{"def wrap(f):"},
	{"    return f", "    return functools.cache(f)", "    return property(f)"},
	{"class C:", "class C:", "class C(m?.C):", "class C(m?.C, m?.C):", "class C(threading.Thread):"},
	{"    pass", "    shared = []", "    shared = m?.TABLE"},
	{"    def __init__(self):"},
	{"        self.part = m?.C()", "        self.part = []", "        self.part = m?.get(self)", "        super().__init__()", "        self.part = bytes(10**7)"},
	{"        pass", "        self.add(self.run)", "        m?.put(self, self.run)", "        m?.put(self.part, self.run)", "        self.part.add(self)"},
	{"    def add(self, item):"},
	{"        self.item = item", "        pass", "        self.shared.append(item)", "        put(self, item)", "        m?.TABLE.append(self.part)"},
	{"", "", "    @m?.wrap"},
	{"    def run(self):"},
	{"        pass", "        while self.going: pass", "        self.add(lambda: self)"},
	{"    def close(self):", "    def other(self):"},
	{"        pass", "        self.slot = self.item = None", "        m?.TABLE.remove(self)", "        self.part.close()"},
	{"", "", "", "", "", "", "", "", "", "ONE = C()", "def ("},
}

// featureRows give modules of a package, whose classes are made of descriptors, records and the like.
var featureRows = [][]string{
	{"", "# a comment", "\n\n", "", "", "# unleak: ignore-file[ULK006]"},
	{"import contextlib, dataclasses, functools, weakref; from typing import TYPE_CHECKING; from . import m0, m1, m2, m3"},
	{"", "import torch", "import torch", "import tkinter"},
	{"from .m? import Base as Parent", "from .m? import Record as Parent", "Parent = object", "from .m? import *; Parent = Base", "from . import Base as Parent"},
	{"if TYPE_CHECKING:", "if unknown:"},
	{"    from functools import cache", "    from .m? import cache", "    def cache(f): ..."},
	{"else:"},
	{"    from functools import cache", "    def cache(f): return f", "    cache = functools.lru_cache(8)"},
	{"class Field:", "class Field(m?.Field):"},
	{"    def __init__(self, make=None): self.make, self.seen = make, {}", "    def __init__(self, make=None): self.seen = weakref.WeakKeyDictionary()"},
	{"    def __get__(self, instance, owner=None):", "    def __call__(self, instance):"},
	{"        pass", "        instance.__dict__['kept'] = self.make(instance)", "        self.seen[instance] = 1", "        spare = [x for x in owner]"},
	{"        return self", "        return lambda: instance", "        return m?.Record(instance)"},
	{"    pass", "    def __set__(self, instance, value): instance.kept = value", "    def __set__(self, instance, value): self.seen[instance] = value"},
	{"", "@dataclasses.dataclass", "@dataclasses.dataclass", "@dataclasses.dataclass(slots=True)", "@dataclasses.dataclass(frozen=True)"},
	{"class Record:", "class Record:", "class Record(m?.Record):"},
	{"    first: object", "    first: dataclasses.InitVar[object]", "    first = None", "    other: 'm?.Base' = None; first: object = None"},
	{"    pass", "    def __post_init__(self, *rest): self.step = self.__post_init__", "    def __del__(self): pass", "    def __call__(self): pass"},
	{"class Base:", "class Base:", "class Base(m?.Base):", "class Base(torch.nn.Module):"},
	{"    field = m?.Field()", "    field = None", "    __slots__ = ('field',)", "    __slots__ = ('field', '__weakref__')", "    class field: rows = []"},
	{"    def __init__(self, seen=[]):", "    def __init__(self, seen=None):", "    def setup(self, seen=[]):"},
	{"        pass", "        seen.append(self)", "        self.step = self.make()", "        self.__step = self.make", "        super().__init__(self.make)"},
	{"    def make(self): pass", "    def make(self): return self.make", "    def make(self): return m?.Record(self)"},
	{"    def fire(self):", "    def close(self):", "    def __eq__(self, other):"},
	{
		"        pass", "        self.step()", "        print(self.step.__name__)", "        m?.keep(self, self.step)", "        return self.step is self.make",
		"        self.__step = None", "        self.step = None", "        return copy.deepcopy(self)",
	},
	{"    pass", "    @classmethod\n    def get(cls):\n        cls.only = cls()\n        return cls.only", "    @classmethod\n    def get(cls):\n        cls.only = {}\n        return cls.only"},
	{"", "", "@contextlib.contextmanager"},
	{"def keep(box, item, seen=[]):", "def keep(box, item, seen=()):"},
	{
		"    box.item = item", "    seen.append(item)", "    box.field = item", "    def inner(): return item\n    box.item = inner", "    box.register_forward_hook(item)",
		"    class Local:\n        def get(self): return item\n    box.item = Local()", "    from .m? import keep as other; other(box, item)", "    box.bind('a', item)",
	},
	{"    pass", "    pass", "    yield", "    yield; box.item = None"},
	{"class Child(Parent):", "class Child(m?.Base):", "class Child(m?.Base, m?.Record):"},
	{"    pass", "    def make(self): return self.run", "    def make(self): return None"},
	{"", "", "    @property", "    @functools.cached_property", "    @cache", "    @m?.cache", "    @m?.Field"},
	{"    def run(self):"},
	{
		"        self.step = self.run", "        self.step = self.make", "        self.step = lambda: self", "        self.field = self.make", "        self.kept = self.field",
		"        self.kept = m?.Record(self.make)", "        m?.keep(self, self.make)", "        with m?.keep(self, self.make): pass", "        self._Base__step = self.make",
		"        self.step = self.make  # unleak: ignore[ULK006]", "        self.field.rows.append(self)", "        return lambda: self",
	},
	{"", "", "ONE = Child()", "ONE = m?.Child(); ONE.me = ONE"},
	{"class Double(torch.autograd.Function):", "class Double(m?.Double):"},
	{"    pass", "    @staticmethod\n    def forward(ctx, x, y):\n        ctx.out = out = x * y\n        ctx.y = y\n        return out"},
	{"    pass", "    @staticmethod\n    def backward(ctx, g): return g * ctx.out, None", "    @staticmethod\n    def backward(ctx, g): return None, g * ctx.y"},
	{"    pass", "    pass", "    @staticmethod\n    def setup_context(ctx, inputs, output): ctx.out = output"},
}

const modules = 4

type generated struct {
	*tree
	rows   [][]string
	random *rand.Rand
	lines  map[string][]string
}

func (g *generated) line(row int) string {
	line := g.rows[row][g.random.IntN(len(g.rows[row]))]
	for strings.Contains(line, "?") {
		line = strings.Replace(line, "?", fmt.Sprint(g.random.IntN(modules)), 1)
	}
	return line
}

func (g *generated) create(name string) {
	g.lines[name] = make([]string, len(g.rows))
	for row := range g.rows {
		g.lines[name][row] = g.line(row)
	}
	g.write(name, strings.Join(g.lines[name], "\n")+"\n")
}

// edit changes one line, or now and then deletes or creates a file.
func (g *generated) edit(names []string) {
	switch name, row := names[g.random.IntN(len(names))], g.random.IntN(len(g.rows)); {
	case g.lines[name] == nil:
		g.create(name)
	case g.random.IntN(20) == 0:
		delete(g.lines, name)
		g.must(os.Remove(g.path(name)))
	default:
		g.lines[name][row] = g.line(row)
		g.write(name, strings.Join(g.lines[name], "\n")+"\n")
	}
}

func TestAnyEditsGiveWhatNoCacheGives(t *testing.T) {
	seeds := 10
	if _, err := fmt.Sscan(os.Getenv("UNLEAK_EDIT_SEEDS"), &seeds); err == nil {
		t.Log("seeds:", seeds)
	}
	t.Run("calls", func(t *testing.T) {
		editAtRandom(t, seeds, rows, "m0.py", "m1.py", "m2.py", "m3.py", "pkg.py", "pkg/__init__.py")
	})
	t.Run("features", func(t *testing.T) {
		editAtRandom(t, seeds, featureRows, "pkg/m0.py", "pkg/m1.py", "pkg/m2.py", "pkg/m3.py", "pkg/__init__.py")
	})
}

func editAtRandom(t *testing.T, seeds int, rows [][]string, names ...string) {
	findings, recalled := 0, 0
seeds:
	for seed := range seeds {
		g := &generated{newTree(t, nil), rows, rand.New(rand.NewPCG(uint64(seed), 0)), map[string][]string{}}
		for _, name := range names[:modules] {
			g.create(name)
		}
		for step := range 15 {
			checked := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return g.lines[name] == nil || g.random.IntN(4) == 0 })
			g.random.Shuffle(len(checked), func(i, j int) { checked[i], checked[j] = checked[j], checked[i] })
			reports, analysed, _ := g.run(checked, 1+g.random.IntN(4))
			recalled += len(checked) - len(analysed)
			for i, name := range checked {
				findings += len(reports[i].Findings)
				if want := g.fresh(name); !same(reports[i], want) || slices.ContainsFunc(want.Findings, isInternalError) {
					t.Errorf("seed %d, step %d, %s:\n%s\nin %q", seed, step, name, udiff.Unified("fresh", "cached", encode(want), encode(reports[i])), g.lines)
					continue seeds
				}
			}
			for range g.random.IntN(3) {
				g.edit(names)
			}
		}
	}
	if findings < 10*seeds || recalled < 5*seeds {
		t.Errorf("only %d findings were compared, and %d reports recalled", findings, recalled)
	}
}

func isInternalError(f finding.Finding) bool { return strings.Contains(f.Message, "internal error") }

func TestAnEditStopsWhereNothingChanges(t *testing.T) {
	const (
		low    = "def keep(box, item):\n    box.item = item\n\ndef drop(box):\n    box.item = None\n\nclass Box:\n    def size(self):\n        return 1\n    def fit(self, item):\n        pass\n"
		middle = "import low\n\ndef store(box, item):\n    low.keep(box, item)\n"
	)
	files := map[string]string{
		"low.py": low, "middle.py": middle,
		"stores.py": "import middle\n\ndef f(a, b):\n    middle.store(a, b)\n",
		"drops.py":  "import low\n\ndef f(a):\n    low.drop(a)\n",
		"puts.py":   "from low import Box\n\ndef f(a):\n    Box().fit(a)\n",
		"leaks.py":  "import middle\n\nclass Job:\n    def run(self):\n        middle.store(self, self.run)\n",
	}
	const all = "stores.py drops.py puts.py leaks.py middle.py low.py"
	// The finding in leaks.py shows a line of low.py. A file whose functions stay quiet is not inspected again.
	for _, c := range []struct {
		what, old, new string
		summaries      int
	}{
		{"a comment", "def keep", "# note\ndef keep", 0},
		{"a local", "    box.item = item", "    spare = 1\n    box.item = item", 1},
		{"a new function", "def drop", "def more():\n    pass\n\ndef drop", 1},
		{"another method's result", "return 1", "return 2", 1},
		{"an effect", "box.item = None", "box.other = None", 2},
		{"an effect two calls down", "box.item = item", "box.other = item", 5},
		{"a base", "class Box:", "class Box(dict):", 3},
	} {
		t.Run(c.what, func(t *testing.T) {
			p := newTree(t, files)
			// Callers go first, so that each function has one summary and no verdict besides.
			p.run(strings.Fields(all), 1)
			p.write("low.py", strings.Replace(low, c.old, c.new, 1))
			_, analysed, summaries := p.run(strings.Fields(all), 1)
			if slices.Contains(analysed, "drops.py") || slices.Contains(analysed, "puts.py") || !slices.Contains(analysed, "leaks.py") || summaries != c.summaries {
				t.Errorf("analysed %v, with %d summaries", analysed, summaries)
			}
			p.check(all, "")
		})
	}
}

func TestAnotherFaultInAnUnreadFileIsSeen(t *testing.T) {
	p := newTree(t, map[string]string{"m.py": "import lib\ndef f(a): lib.g(a)\n", "lib.py": "import bad\ndef g(a): bad.h(a)\n", "bad.py": "def ("})
	p.check("m.py", "m.py")
	p.write("bad.py", "\ndef (")
	p.check("m.py", "m.py")
}

func TestARecursionThatIsEnteredElsewhereInTheNextRun(t *testing.T) {
	p := newTree(t, map[string]string{
		"ping.py":  "import pong\ndef ping(box, item):\n    box.a = item\n    pong.pong(box.next, item)\n",
		"pong.py":  "import ping\ndef pong(box, item):\n    box.b = item\n    ping.ping(box.next, item)\n",
		"first.py": "import ping\ndef f(a, b): ping.ping(a, b)\n",
		"later.py": "import pong\nclass Job:\n    def run(self): pong.pong(self, self.run)\n",
	})
	p.check("first.py", "first.py")
	// Both members are recalled, so these are its own.
	if reports, _, summaries := p.run([]string{"later.py"}, 1); summaries > 2 || !same(reports[0], p.fresh("later.py")) {
		t.Errorf("%d summaries, and %v", summaries, reports[0])
	}
}

func TestAnEditedFileRecallsItsCallees(t *testing.T) {
	const user = "import low\n\nclass Job:\n    def run(self):\n        low.first(self, self.run)\n"
	p := newTree(t, map[string]string{"low.py": "def first(a, b):\n    second(a, b)\n\ndef second(a, b):\n    a.item = b\n", "user.py": "import low\n\ndef f(a):\n    low.first(a, a)\n"})
	_, _, cold := p.run([]string{"user.py"}, 1)
	p.write("user.py", user)
	reports, _, warm := p.run([]string{"user.py"}, 1)
	// Those after the edit are of the user's own functions, old and new.
	if cold != 3 || warm > 2 || len(reports[0].Findings) != 1 || !same(reports[0], p.fresh("user.py")) {
		t.Errorf("%d summaries, then %d, and %v", cold, warm, reports[0])
	}
}

func TestACancelledCheckLeavesNothingWrong(t *testing.T) {
	p := newTree(t, map[string]string{"m.py": importing, "base.py": holding})
	ctx, cancel := context.WithCancel(t.Context())
	// The check is cancelled when it has got as far as its import.
	view := overlay.New(func(path string) ([]byte, bool) {
		if path == p.path("base.py") {
			cancel()
		}
		return nil, false
	})
	c := Open(p.file, view)
	analyzer, err := analysis.NewOver(p.project, view, c.Store)
	p.must(err)
	if report, err := analyzer.Report(ctx, p.path("m.py"), true); err == nil || c.Checked(p.path("m.py")) {
		t.Errorf("got %v", report)
	}
	if report, err := analyzer.Report(t.Context(), p.path("m.py"), true); err != nil || !same(report, p.fresh("m.py")) {
		t.Errorf("afterwards: %v, %v", report, err)
	}
}
