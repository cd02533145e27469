package usage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/internal/summary"
	"unleak/rules"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// other is a module that the checked one can import.
const other = `
import copy, sys
def peek(): return sys._getframe(1).f_locals
def clone(thing): return copy.deepcopy(thing)
def boxed(thing): return [thing]
def nothing(thing): return 1
class Log:
    def __init__(self): self.file = open("log")
class Closing:
    def __del__(self): print(self.path)
`

func load(t *testing.T, source string) *File {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"main.py": source + "\n", "other.py": other} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loader := resolve.NewLoader(nil)
	module := must(loader.Load(filepath.Join(folder, "main.py"))).Module
	return NewFile(summary.New(resolve.New(loader, must(model.Load(nil)))), module)
}

func (f *File) function(name string) *ir.Func {
	return f.module.Funcs[slices.IndexFunc(f.module.Funcs, func(function *ir.Func) bool { return function.Name == name })]
}

// each puts each key of the cases where the program has $, at that indentation, and compares the answer.
func each[T comparable](t *testing.T, program string, answer func(*File) T, cases map[string]T) {
	t.Helper()
	before, _, _ := strings.Cut(program, "$")
	line := before[strings.LastIndex(before, "\n")+1:]
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	for code, want := range cases {
		if got := answer(load(t, strings.Replace(program, "$", strings.ReplaceAll(code, "\n", "\n"+indent), 1))); got != want {
			t.Errorf("got %v, want %v, for:\n%s", got, want, code)
		}
	}
}

// refused stands for the answer false among risks.
const refused = FinalizedDies + 1

func confinement(f *File) Risk {
	work := f.function("work")
	if confined, ok := f.Confine(work, []*ir.Var{work.Scope.Own("walk")}); ok {
		return confined.Risk
	}
	return refused
}

func TestConfinedFunction(t *testing.T) {
	each(t, "import other\ndef work(data):\n    def walk(n): return walk(n - 1)\n    $", confinement, map[string]Risk{
		"return walk(1)":                              NoRisk,
		"return sorted(data, key=walk)":               NoRisk,
		"return list(map(walk, data))":                NoRisk,
		"return ''.join(map(walk, data))":             NoRisk,
		"return sum(walk(n) for n in data)":           NoRisk,
		"table = {1: walk}\nreturn table[1]()":        NoRisk,
		"def start(): walk(1)\nstart()":               NoRisk,
		"data.sort(key=walk)":                         CalledLater,
		"data.sub(walk, '')":                          CalledLater,
		"walk(1)\nother.peek()":                       ReadThroughFrame,
		"return eval('walk(1)')":                      ReadThroughFrame,
		"return vars()":                               ReadThroughFrame,
		"return vars(data)":                           NoRisk,
		"return walk":                                 refused,
		"table = [walk]\nreturn table[0]()":           NoRisk,
		"return walk.sub":                             refused,
		"import builtins\nreturn builtins.vars(data)": NoRisk,
		"return (alias := walk)":                      refused,
		"return dict(key=walk)":                       refused,
		"return map(walk, data)":                      refused,
		"return list(map(print, walk))":               refused,
		"return (walk(n) for n in data)":              refused,
		"return lambda: walk(1)":                      refused,
		"table = [walk]\nreturn table":                refused,
		"def start(): walk(1)\nreturn start":          refused,
		"class Late:\n    x = walk(1)":                refused,
		"list = print\nlist(map(walk, data))":         refused,
	})
}

func TestConfinedGenerator(t *testing.T) {
	each(t, "def work(data):\n    def walk(n): yield from walk(n - 1)\n    $", confinement, map[string]Risk{
		"yield from walk(1)":           NoRisk,
		"for n in walk(1): print(n)":   NoRisk,
		"return [n for n in walk(1)]":  NoRisk,
		"return sum(walk(1), [])":      NoRisk,
		"yield walk(1)":                refused,
		"return min(walk(1), walk(2))": refused,
		"return (n for n in walk(1))":  refused,
		"def last():\n    try: yield\n    finally: list(walk(1))\nlist(last())": refused,
	})
}

func TestConfinedToABlock(t *testing.T) {
	const walk = "def walk(n): return walk(n - 1)"
	each(t, "import functools, other, unknown\ndef work(data):\n    $", confinement, map[string]Risk{
		"for n in data:\n    " + walk + "\n    walk(n)":               NoRisk,
		"for n in data:\n    if n: walk(n)\n    " + walk + "\n    n":  refused,
		"if data:\n    " + walk + "\nwalk(1)":                         refused,
		"if data:\n    " + walk + "\n    walk(1)\nunknown.call()":     ReadThroughFrame,
		"if data:\n    " + walk + "\n    return walk(1)\nunknown.f()": NoRisk,
		"@functools.cache\n" + walk + "\nwalk(1)":                     NoRisk,
		"@functools.wraps(len)\n" + walk + "\nwalk(1)":                NoRisk,
		"@unknown.mark\n" + walk + "\nwalk(1)":                        CalledLater,
		"@unknown.mark(1)\n" + walk + "\nwalk(1)":                     CalledLater,
		"if data:\n    " + walk + "\n    walk(1)\n'a'.upper()":        NoRisk,
		"@other.boxed\n" + walk + "\nwalk(1)":                         refused,
	})
}

func TestNothingIsNotConfined(t *testing.T) {
	f := load(t, "def work(): pass")
	if _, ok := f.Confine(f.function("work"), nil); ok {
		t.Error("no variables have no block, but are confined")
	}
}

func TestFreeing(t *testing.T) {
	freeing := func(f *File) Risk {
		if risk, ok := f.Freeing(f.function("work"), f.function("work").Scope.Vars, false); ok {
			return risk
		}
		return refused
	}
	each(t, "import other, tempfile, unknown, weakref\ndef work(data):\n    $", freeing, map[string]Risk{
		"x = [1]":                                          NoRisk,
		"x = unknown.make()":                               UnknownDies,
		"x = unknown.make()\nreturn x":                     NoRisk,
		"x = unknown.make()\nreturn x, x.name":             UnknownDies,
		"x = open(data)":                                   FinalizedDies,
		"with open(data) as x: pass":                       NoRisk,
		"x = other.Log()\nreturn x.size":                   FinalizedDies,
		"x = other.Closing()\nreturn x.size":               FinalizedDies,
		"x = other.Closing()\nreturn x.path":               refused,
		"x = tempfile.NamedTemporaryFile()\nreturn x.name": refused,
		"x = open(data)\nreturn x.fileno()":                refused,
		"x = open(data)\nreturn x, x.fileno()":             FinalizedDies,
		"weakref.finalize(data, print)":                    DeathWatched,
		"weakref.ref(data, print)":                         DeathWatched,
		"weakref.ref(data)":                                NoRisk,
		"data.finalize()":                                  NoRisk,
		"def lazy():\n    with data: yield\nx = lazy()":    FinalizedDies,
		"def lazy():\n    yield\nx = lazy()":               NoRisk,
	})
	each(t, "import other\ndef work(): pass\ndef caller($): work()\nwork()", func(f *File) Risk { return f.FreeingCallers(f.function("work")) },
		map[string]Risk{"x: other.Closing": FinalizedDies, "x: int": NoRisk})
}

func TestCallsAfter(t *testing.T) {
	each(t, "def work(x):\n    $", func(f *File) bool { return f.CallsAfter(f.Attributes("here")[0]) }, map[string]bool{
		"print(x.here)":                    false,
		"x.here\nprint()":                  true,
		"x.here\ndef later(): print()":     false,
		"for _ in x:\n    f()\n    x.here": true,
		"if x: return x.here\nprint()":     false,
		"with x: return x.here":            true,
	})
}

func TestResultMayHold(t *testing.T) {
	holds := func(f *File) bool { return f.ResultMayHold(f.function("work"), f.function("work").First()) }
	each(t, "import other\ndef work(kind):\n    $", holds, map[string]bool{
		"return kind":                         true,
		"return {1: [kind]}":                  true,
		"return other.boxed(kind)":            true,
		"return kind()":                       true,
		"return kind.__mro__":                 true,
		"return lambda: kind":                 true,
		"return other.Closing(owner=kind)":    true,
		"return other.nothing(kind)":          false,
		"alias = kind\nreturn alias.__name__": false,
		"return [1 for base in kind.__mro__]": false,
	})
}

func TestIsEnumerated(t *testing.T) {
	each(t, "TABLE = {}\n$", func(f *File) bool { return f.IsEnumerated("TABLE") }, map[string]bool{
		"TABLE[1] = TABLE.get(2), len(TABLE), 3 in TABLE": false, "list(TABLE)": true, "TABLE.items()": true, "for key in TABLE: pass": true,
	})
}

func TestNeedsGraph(t *testing.T) {
	each(t, "def work(x, y):\n    $", func(f *File) bool { return f.NeedsGraph(f.function("work"), f.function("work").First()) }, map[string]bool{
		"return x.shape, x.sum(), x[0] * y": false, "x.tag": true, "x.retain_grad()": true, "x.data = y": true, "x[0] = 1": true, "x is y": true,
	})
}

// about asks a question of the first chain in a function.
func about[T any](function string, question func(Subject) T) func(*File) T {
	return func(f *File) T {
		var answers []T
		must(0, rules.Find(retention.NewFinder(f.engine, f.module), f.function(function), func(_ *rules.Rule, chain *retention.Chain) { answers = append(answers, question(f.Subject(chain))) }))
		return answers[0]
	}
}

const bell = `
import copy, inspect, json, other, pickle
class Bell:
    def __init__(self):
        self.hooks = [self.ring]
    def ring(self): return self.count, self.pitch
def use(loop):
    bell = Bell()
    $`

func TestEscapes(t *testing.T) {
	each(t, bell, about("__init__", func(s Subject) bool { return s.Escapes(s.chain.Binding().From) }), map[string]bool{
		"bell.hooks[0]()":                             false,
		"print(len(bell.hooks), bell.hooks[0])":       false,
		"hook = bell.hooks[0]\nhook()":                false,
		"Bell().hooks[0]()":                           true,
		"loop.call_soon(bell.hooks[0])":               true,
		"return map(bell.hooks[0], loop)":             true,
		"return (loop or bell).hooks":                 true,
		"return bell.hooks":                           true,
		"return getattr(bell, 'hooks')":               true,
		"return list(bell.hooks.copy())":              true,
		"hook = bell.hooks[0]\ndel bell\nhook()":      true,
		"for hook in bell.hooks: loop.pending = hook": true,
	})
}

func TestEscapesFromAMethod(t *testing.T) {
	const program = `
class Part: pass
class Bell:
    def __init__(self):
        self.part = Part()
        self.part.hook = self.ring
    def ring(self): pass
    def use(self, loop): $`
	each(t, program, about("__init__", func(s Subject) bool { return s.Escapes(s.chain.Binding().From) }), map[string]bool{
		"loop.call_soon(self.part.hook)": true, "loop.draw(self.part)": false, "loop.draw(self.part.size)": false,
	})
}

func TestHolderOutlives(t *testing.T) {
	const program = "class Bus: pass\nclass Bell:\n    def __init__(self, given):\n        self.bus = bus = $\n        bus.hook = self.ring\n    def ring(self): pass"
	each(t, program, about("__init__", Subject.HolderOutlives), map[string]bool{"given": true, "Bus()": false})
}

func TestStandsInForMethod(t *testing.T) {
	const program = `
import functools
class Bell:
    def __init__(self): self.$ = self.ring
    def ring(self): pass
    def stop(self): pass
    @functools.cached_property
    def action(self): return print`
	each(t, program, about("__init__", Subject.StandsInForMethod), map[string]bool{"stop": true, "__call__": true, "hook": false, "action": false})
}

func TestIsOverridable(t *testing.T) {
	each(t, "class Bell:\n    def ring(self): print(1)\nclass Horn:\n    def $(self): pass", func(f *File) bool { return f.IsOverridable(f.function("ring")) },
		map[string]bool{"ring": true, "blow": false})
}

func TestCertainMethods(t *testing.T) {
	const program = "class Bell:\n    def __init__(self, given):\n        self.hook = self.ring\n        $\n    def ring(self): pass"
	rings := func(s Subject) bool {
		return slices.Contains(CertainMethods(s.engine, s.chain.Subject, s.function("__init__")), s.function("ring"))
	}
	each(t, program, about("__init__", rings), map[string]bool{"self.ring()": true, "x = self.ring()": true, "given.ring()": false, "if given: self.ring()": false})
}

func TestBindsFunction(t *testing.T) {
	const program = "class Bell:\n    def on_ring(self): pass\ndef use($, kind):\n    bell.hook = lambda: bell\n    return getattr(bell, 'on_' + kind)"
	each(t, program, about("use", func(s Subject) bool { return s.BindsFunction(s.function("use").Returns[0]) }), map[string]bool{"bell: Bell": true, "bell": false})
}

func TestNeedsException(t *testing.T) {
	const program = "class Job:\n    def run(self):\n        try: int('')\n        except ValueError as failure: self.error = failure\n    def check(self): $"
	each(t, program, about("run", Subject.NeedsException), map[string]bool{"raise self.error": true, "return self.error.args": true, "return self.error": false})
}

func TestCopies(t *testing.T) {
	each(t, bell, about("__init__", Subject.IsCopiedShallowly), map[string]bool{
		"copy.copy(bell)": true, "list(map(copy.copy, [bell]))": true, "vars(loop).update(vars(bell))": true, "loop.__dict__ = bell.__dict__": true,
		"for k, v in vars(bell).items(): setattr(loop, k, v)": true,
		"copy.copy(loop)": false, "print(vars(bell))": false, "copy.deepcopy(bell)": false,
	})
	each(t, bell, about("__init__", Subject.IsCopiedDeeply), map[string]bool{
		"copy.deepcopy({1: bell})": true, "pickle.dumps(bell)": true, "other.clone(bell)": true, "twin = copy.deepcopy\ntwin(bell)": true,
		"def twin(a, b): return copy.deepcopy(a)\ntwin(bell, loop)": true,
		"def twin(a, b): return copy.deepcopy(a)\ntwin(loop, bell)": false,
		"other.boxed(bell)": false, "loop.save(bell)": false,
	})
	each(t, "import copy\ndef use(bell, loop):\n    bell.hook = lambda: bell\n    copy.deepcopy($)", about("use", Subject.IsCopiedDeeply),
		map[string]bool{"bell": true, "loop": false})
	each(t, bell, about("__init__", Subject.HolderIsCopied), map[string]bool{
		"copy.deepcopy(bell.hooks)": true, "copy.deepcopy(bell)": false, "bell.spare = bell.hooks\ncopy.deepcopy(bell)": false,
	})
}

func TestIsIntrospected(t *testing.T) {
	program := strings.Replace(bell, "self.hooks = [self.ring]", "self.hook = self.ring", 1)
	each(t, program, about("__init__", Subject.IsIntrospected), map[string]bool{"bell.hook.__self__": true, "inspect.ismethod(bell.hook)": true, "bell.hook()": false})
}

func TestBorrowedField(t *testing.T) {
	const program = "class Bell:\n    def start(self): self.hooks.append(self.start)\n    def __init__(self, given):\n        "
	borrowed := about("start", func(s Subject) bool { return s.isBorrowedField("hooks") })
	each(t, program+"self.hooks = $", borrowed, map[string]bool{
		"given": true, "given.hooks or []": true, "next(given)": true,
		"given.copy()": false, "[]": false, "[len(given)]": false, "[type(given)]": false,
	})
	each(t, program+"a = []; b = a; a = b; self.hooks = a\ndef use(bell: Bell, given): $", borrowed, map[string]bool{
		"bell.hooks = given": true, "print(bell.hooks, given)": false,
	})
}

func TestFieldsRead(t *testing.T) {
	program := "class Bell:\n    def __init__(self): self.hook = self.ring\n    def ring(self): $"
	each(t, program, about("__init__", func(s Subject) string { return strings.Join(s.FieldsRead(), " ") }), map[string]string{
		"return self.size + self.size": "size", "print(self.size, self)": "", "self.size = 1": "", "self.size, self.ring()": "",
	})
}

func TestReferable(t *testing.T) {
	program := "import collections, dataclasses\n$\n    def start(self): self.hooks.append(self.start)\n    def __init__(self): self.hooks = []"
	each(t, program, about("start", func(s Subject) bool { return s.Referable(s.chain.Subject) }), map[string]bool{
		"class Bell:":                           true,
		"class Bell(tuple):":                    false,
		"class Bell:\n    __slots__ = 'hooks',": false,
		"class Bell:\n    __slots__ = 'hooks', 'a', 'b', 'c', 'd', 'e', 'f', 'g', '__weakref__'": true,
		"class Bell(collections.namedtuple('Bell', 'a')):":                                       false,
		"@dataclasses.dataclass(slots=True)\nclass Bell:":                                        false,
		"@dataclasses.dataclass(slots=True, weakref_slot=True)\nclass Bell:":                     true,
	})
}
