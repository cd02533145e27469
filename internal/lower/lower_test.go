package lower

import (
	"slices"
	"strings"
	"testing"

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
		for _, v := range funcs[slices.IndexFunc(funcs, func(f *Func) bool { return f.Name == "g" })].Free {
			free = append(free, v.Name)
		}
		if got := strings.Join(free, " "); got != c.free {
			t.Errorf("%s: g captures %q, want %q", name, got, c.free)
		}
	}
}
