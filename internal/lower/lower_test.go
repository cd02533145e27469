package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/parser"
)

func TestFreeVariables(t *testing.T) {
	for name, c := range map[string]struct{ source, free string }{
		"a read":                     {"def f(a, b):\n def g(): return a", "a"},
		"a parameter hides the name": {"def f(a):\n def g(a): return a", ""},
		"so does an assignment":      {"def f(a):\n def g():\n  a = 1\n  return a", ""},
		"unless it is nonlocal":      {"def f(a):\n def g():\n  nonlocal a\n  a = 1", "a"},
		"a global":                   {"def f(a):\n def g():\n  global a\n  return a", ""},
		"a default is no cell":       {"def f(a):\n def g(b=a): return b", ""},
		"through a nested function":  {"def f(a):\n def g():\n  return lambda: a", "a"},
		"itself":                     {"def f():\n def g(): g()", "g"},
		"past a class body":          {"def f(a):\n class C:\n  a = 1\n  def g(self): return a", "a"},
		"a comprehension's own":      {"def f(a, b):\n def g(): return [a for a in b]", "b"},
		"a type parameter":           {"def f(a, b):\n def g[a](): return a, b", "b"},
		"that of a class":            {"def f(a, b):\n class C[*a]:\n  def g(self): return a, b", "b"},
		"in an f-string":             {"def f(a):\n def g(): return f'{a}'", "a"},
	} {
		file, err := parser.Parse([]byte(c.source + "\n"))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		funcs := Lower("m.py", "m", file).Funcs
		var free []string
		for _, v := range funcs[slices.IndexFunc(funcs, func(f *ir.Func) bool { return f.Name == "g" })].Free {
			free = append(free, v.Name)
		}
		if got := strings.Join(free, " "); got != c.free {
			t.Errorf("%s: g captures %q, want %q", name, got, c.free)
		}
	}
}

func TestOperations(t *testing.T) {
	for source, want := range map[string]string{
		"a = b.c = f(1, k=None, *d)":               "(assign a b.c (call f 1 (keyword 'k' None) (star d)))",
		"x = [0] * 3, -1, 2 + 3, 'k', f'a{x}'":     "(assign x (tuple (operate '*' (list 0) 3) -1 plain (text 'k') (template 'a' x)))",
		"'doc'\nimport os\npass\nx: int":           "(declare x int _)",
		"x = [a for a in x if a]":                  "(assign x (collect (list a) (clause a x a)))",
		"f(a for a in b)":                          "(call f (closure (block) (block) _ (collect (list a) (clause a b))))",
		"@d\ndef f(a: 'm.T', b=1): return a":       "(define 'f' (closure (block d) (block (param m.T _) (param _ 1)) _ (block (return a))))",
		"@d\nclass C(B, k=1):\n x = lambda: 1":     "(define 'C' (body (block d) (block B (keyword 'k' 1)) (block (assign x (closure (block) (block) _ 1)))))",
		"with a as x, b: del x[1:]":                "(with a x (with b _ (block (delete (item x (slice 1 _ _))))))",
		"try: a\nexcept E as e: raise\nfinally: b": "(try (block a) (block (handler E e (block (raise _ _)))) _ (block b))",
		"match a:\n case [x] if x: b":              "(match a (block (assign x (unknown)) x b))",
		"while (x := a) and not b: x += 1":         "(while (and (assign x a) (not b)) (block (augment '+' x 1)) _)",
		"def f():\n import os\n yield from os":     "(define 'f' (closure (block) (block) _ (block (import os) (yield os))))",
	} {
		file, err := parser.Parse([]byte(source + "\n"))
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		if got := Lower("m.py", "m", file).Body.Op.String(); got != "(block "+want+")" {
			t.Errorf("%q is lowered to %s", source, got)
		}
	}
}

func lowered(t *testing.T, source string) *ir.Module {
	t.Helper()
	file, err := parser.Parse([]byte(source + "\n"))
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return Lower("m.py", "pkg.m", file)
}

func TestWhatHoldsNothingIsLeftOut(t *testing.T) {
	long := strings.Repeat("a", longestText+1)
	for source, want := range map[string]string{
		"1; 'a'; -1; 1 + 2; None; -a; 1 + a; f'{a}'":                "(operate '-' a) (operate '+' 1 a) (template a)",
		"f(+1, -a, not 1, 1 - 2, 1 + 2 + 3, 1 + 2 + a)":             "(call f plain (operate '-' a) (not 1) plain plain (operate '+' plain a))",
		"f([1, 2, 3, 4, 5, 6, 7, 8, 9], (1, 2))":                    "(call f (list) (tuple 1 2))",
		"f([1, 2, 3, 4, 5, 6, 7, 8, a])":                            "(call f (list 1 2 3 4 5 6 7 8 a))",
		"f({1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1, 8: 1, 9: 1})": "(call f (dict))",
		"f((1, 2, 3, 4, 5, 6, 7, 8, '__weakref__'))":                "(call f (tuple 1 2 3 4 5 6 7 8 (text '__weakref__')))",
		"f((1, 2, 3, 4, 5, 6, 7, 8, '__dict__'))":                   "(call f (tuple 1 2 3 4 5 6 7 8 (text '__dict__')))",
		"f('" + long + "', a or b, a < b)":                          "(call f plain (or a b) (compare '<' a b))",
		"(x): int; (y): int = 1; (a.b): int":                        "int (declare y int 1) (declare a.b int _)",
		"type T = a":                                                "(declare T a)",
		"def f():\n nonlocal g\n def g(): pass":                     "(define 'f' (closure (block) (block) _ (block (block (closure (block) (block) _ (block))))))",
		"for a in b: assert a\nelse: raise c from d":                "(for a b (block (assert a _)) (block (raise c d)))",
	} {
		if got := lowered(t, source).Body.Op.String(); got != "(block "+want+")" {
			t.Errorf("%q is lowered to %s", source, got)
		}
	}
}

func TestAnnotations(t *testing.T) {
	for annotation, want := range map[string]string{
		"'a.b.C'": "a.b.C", "' C | None'": "C", "'list[C]'": "(item list C)", "'dict[A, B]'": "dict", "'A | B'": "(unknown)", "'a..b'": "(unknown)", "f'{a}'": "(template a)",
		"'" + strings.Repeat("a", 4*longestText+1) + "'": "(unknown)",
		"dict['A', 'B'] | 'C'":                           "(operate '|' (item dict (tuple A B)) C)", "Literal['a']": "(item Literal (text 'a'))", "f('a')": "(call f (text 'a'))", "a": "a", "1": "1",
	} {
		if got := lowered(t, "x: "+annotation).Scope.Own("x").Bindings[0].Annotation().String(); got != want {
			t.Errorf("%s is lowered to %s", annotation, got)
		}
	}
	if m := lowered(t, "x: (lambda: 1) = lambda: 2"); len(m.Functions) != 3 || len(m.Funcs) != 2 {
		t.Errorf("%d of %d functions can run", len(m.Funcs), len(m.Functions))
	}
}

func TestFlags(t *testing.T) {
	for flag, sources := range map[ir.Flags][]string{
		ir.Bulk: {
			"[0] * 10**6", "10**6 * (0,)", "'a' * (1 << 20)", "bytes(1000 * 1000)", "list(range(100_000))", "[i for i in range(10**5)]",
			"{i for i in range(10**5)}", "{i: 1 for i in range(10**5)}", "[[0] * 1000 for i in range(1000)]",
		},
		ir.Skips:     {"a[1:]"},
		ir.Delegates: {"yield from a"},
		0: {
			"[0] * 99_999", "[0] * f(*10**6)", "f(*[0])", "list(bytes[10**6])", "range(10**6)", "[0] + 10**6", "[0] * (10 + 6)", "[0] * (1 < 20)", "[0] * size", "a * 10**6", "bytes(10**6, a)", "a.bytes(10**6)", "other(10**6)",
			"[i for i in range(10**6) if i]", "[0] * (bytes, 10**6)", "list((bytes, 10**6)[0])", "bytes[10**6]", "[0] * (10**6 or 1)", "a[:1]", "yield a",
		},
	} {
		for _, source := range sources {
			op := lowered(t, "x = "+source).Body.Op.Arg(0).Last()
			if op.Is(ir.Item) {
				op = op.Arg(1)
			}
			if got := op.Module.Code[op.Index].Flags; got != flag {
				t.Errorf("%s has the flags %b, want %b", source, got, flag)
			}
		}
	}
}

func spellBindings(v *ir.Var) string {
	if v == nil {
		return "none"
	}
	var all []string
	for _, b := range v.Bindings {
		text := []string{"opaque", "=", "declared", "parameter", "def", "from", "opaque"}[b.Kind] + b.From()
		if b.Kind == ir.Assigned {
			text += b.Value().String()
		}
		if b.Stub {
			text = "stub " + text
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func TestBindings(t *testing.T) {
	const checking = "if TYPE_CHECKING: "
	for source, want := range map[string]string{
		"x = 1; x += 1; del x; x: int": "=1, opaque, declared, declared",
		"a, x = [1], b":                "=b",
		"a, x = 1, 2, 3":               "opaque",
		"a, x = [1, 2]":                "opaque",
		"a, *x = 1, 2":                 "opaque",
		"a, b, c, d, e, f, g, h, x = 1, 2, 3, 4, 5, 6, 7, 8, 9":              "opaque",
		"import x.y; import a.b as x":                                        "fromx, froma.b",
		"[(x := 1) for a in b]; list((x := 2) for a in b); lambda: (x := 3)": "=1, =2",
		"global x\nx = 1":                            "=1",
		checking + "x = 1\nelse: x = 2":              "=2",
		"x = 2\n" + checking + "x = 1":               "=2",
		checking + "x = 1; x = 2":                    "stub =1, stub =2",
		checking + "\n if a: x = 1\n else: x = 2":    "stub =1, stub =2",
		checking + "x: int\nelse: x = 2":             "stub declared, =2",
		"x = 2\n" + checking + "x: int":              "=2, stub declared",
		checking + "import x\nelse: x = 2":           "stub fromx, =2",
		"x = 2\n" + checking + "import x":            "=2, stub fromx",
		"def x(): pass\n" + checking + "import x":    "def",
		checking + "import x\nelse:\n def x(): pass": "def",
		"if not t.TYPE_CHECKING: x = 1\nelse: x = 2": "=1",
		"if -TYPE_CHECKING: x = 1\nelse: x = 2":      "=1, =2",
		"if 'not': x = 1":                            "=1",
		"if not a: pass\nelse: x = 1":                "=1",
		"import x\nx = 1\n" + checking + "x = 2":     "fromx, =1",
		checking + "x = 1\nelse: import x":           "fromx",
		"global x\n" + "nonlocal x\nx = 1":           "=1",
		"if 'TYPE_CHECKING': x = 1":                  "=1",
	} {
		if got := spellBindings(lowered(t, source).Scope.Own("x")); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
	f := lowered(t, "def f(x):\n "+checking+"x = 1\n def g():\n  nonlocal x\n  x = 2").Funcs[0]
	if got := spellBindings(f.Params[0]); got != "parameter, stub =1, =2" {
		t.Errorf("a parameter: got %q", got)
	}
}

func TestDefinitions(t *testing.T) {
	m := lowered(t, `
class C:
    global __shared
    __shared = rows = 1
    def f(self, /, a, *b, c, **d): self.__x
    e: "a.__y" = [x for x in rows for y in rows]
def g(a, b):
    def h(c: a): b, g`)
	var flags []ir.Flags
	for _, param := range m.Classes[0].Methods[0].Params {
		flags = append(flags, param.Flags)
	}
	var keys, rows []string
	for n := range m.Body.Op.All() {
		if n.Is(ir.Attr) {
			keys = append(keys, n.Key())
		} else if n.Is(ir.Clause) {
			rows = append(rows, fmt.Sprint(n.Arg(1).Is(ir.Load)))
		}
	}
	got := fmt.Sprintf("%d %s %s %s, %s, %t", flags, keys, rows, names(m.Scope.Vars), names(m.Funcs[2].Free), m.Funcs[1].Params[0].Cell)
	if want := "[1 0 4 2 8] [_C__x _C__y] [true false] C _C__shared g, b, false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFields(t *testing.T) {
	class := lowered(t, `
class C:
    x.in_body = 1
    def f(self, other):
        self.a = self.__b = other.c = self.d.e = "self".f = C.g = unbound.h = 1
        for self.i in other: [0 for self in other for self.j in other]
        def inner(me): self.k = me.l = 1
    def g(this): this.a = 2`).Classes[0]
	if got := names(class.Fields.Vars); got != "_C__b a i k" || spellBindings(class.Fields.Find("a")) != "=1, =2" || class.Fields.Find("_C__b") == nil {
		t.Errorf("got %s", got)
	}
}

func TestWrappersByHand(t *testing.T) {
	for source, want := range map[string]string{
		"@d\ndef f(): pass\ng = a(f); h = b.c(f)":                         "[a b.c d] [d]",
		"def f(): pass\ng = a(f, 1); g = a[f]; g = a(m.f); g = a(h)":      "[] []",
		"def f(): pass\nf = 1; g = a(f)":                                  "[] []",
		"def f(): pass\nclass C: pass\nx = lambda: 1\ng = a(C); g = a(x)": "[] []",
		"def g():\n def f(): pass\n h = a(f)":                             "[] []",
		"def f(): pass\n" + strings.Repeat("g = a(f)\n", 9):               "[a a a a a a a a] []",
	} {
		m := lowered(t, source)
		var wrappers, decorators []ir.Op
		for _, f := range m.Funcs {
			wrappers, decorators = append(wrappers, f.Wrappers...), append(decorators, f.Decorators()...)
		}
		if got := fmt.Sprint(wrappers, decorators); got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}

func TestWhatAModuleSaysOfItself(t *testing.T) {
	m := lowered(t, `
import a.b, a.c
from d import *
from e import imported
def direct(): return
def method(): return 1
def mentioned(): pass
def yields(): yield
async def waits(): pass
def __init__(): pass
class Made:
    def __init__(self): pass
    def imported(self): pass
class Unmade:
    def __init__(self): pass
direct(), a.method(), yields(), waits(), Made(), a.__init__(), a.generator(lambda: 1), imported(), [mentioned], (lambda: 1)()
return 1`)
	var called []string
	for _, f := range m.Funcs {
		if f.Called {
			called = append(called, f.Scope.Path())
		}
	}
	got := fmt.Sprint(called, m.Packages, m.Stars, m.Funcs[0].Returns, m.Funcs[1].Returns)
	if want := "[direct method __init__ Made.__init__] [pkg a d e] [d] [] [1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
