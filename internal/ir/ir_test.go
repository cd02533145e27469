package ir_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/lower"
	"unleak/parser"
)

func lowered(t *testing.T, source string) *ir.Module {
	t.Helper()
	file, err := parser.Parse([]byte(source + "\n"))
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return lower.Lower("m.py", "m", file)
}

func ops(m *ir.Module, code ir.Code) []ir.Op {
	return slices.DeleteFunc(slices.Collect(m.Body.Op.All()), func(op ir.Op) bool { return !op.Is(code) })
}

func TestSpansComeBackAsTheyWerePacked(t *testing.T) {
	random, buffer := rand.New(rand.NewPCG(1, 0)), new([]byte)
	var modules []*ir.Module
	var wanted [][]parser.Span
	for _, count := range []int{1, 31, 32, 33, 200} {
		spans := make([]parser.Span, count)
		for i := range spans {
			start := random.Int32N(1 << 20)
			spans[i] = parser.Span{Start: start, End: start + random.Int32N(1<<10)}
		}
		modules, wanted = append(modules, &ir.Module{Spans: ir.PackSpans(spans, buffer)}), append(wanted, spans)
	}
	for i, m := range modules {
		for j, want := range wanted[i] {
			if start, end := (ir.Op{Module: m, Index: int32(j)}).Span(); start != want.Start || end != want.End {
				t.Fatalf("span %d of %d is %d-%d, want %v", j, len(wanted[i]), start, end, want)
			}
		}
	}
}

func TestSpansAreThoseOfTheSource(t *testing.T) {
	var source string
	var want []string
	for i := range 40 {
		call := fmt.Sprintf("größe%d(a.b, k=[%d])", i, i)
		source, want = source+"import os  # no operation\nx = "+call+"\n", append(want, call)
	}
	var got []string
	for _, call := range ops(lowered(t, source), ir.Call) {
		start, end := call.Span()
		got = append(got, source[start:end])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestKeysAreMangledAsPythonDoes(t *testing.T) {
	for source, want := range map[string]string{
		"a.__x":                              "__x",
		"class C: a.__x":                     "_C__x",
		"class C: a.__x__":                   "__x__",
		"class C: a._x":                      "_x",
		"class __C:\n def f(): a.__x":        "_C__x",
		"class __: a.__x":                    "__x",
		"class C:\n class D: a.__x":          "_D__x",
		"class C:\n class D(a.__x): pass":    "_C__x",
		"class C: b(__k=lambda: a.__x, c=1)": "_C__x",
	} {
		m := lowered(t, source)
		if attr := ops(m, ir.Attr)[0]; attr.Key() != want || !strings.Contains(source, "a."+attr.Name()) {
			t.Errorf("%q: the key of %s is %s, want %s", source, attr.Name(), attr.Key(), want)
		}
		for _, keyword := range ops(m, ir.Keyword) {
			if keyword.Key() != keyword.Name() {
				t.Errorf("%q: a keyword has the key %s", source, keyword.Key())
			}
		}
	}
}

func TestWhatAnOperationIs(t *testing.T) {
	for source, want := range map[string]string{
		"...": "constant", "None": "constant", "'a'": "constant string", "'" + strings.Repeat("a", 100) + "'": "constant string", "f'{a}'": "string", "a": "",
		"TYPE_CHECKING": "checking", "typing.TYPE_CHECKING": "checking", "'TYPE_CHECKING'": "constant string",
	} {
		op := ops(lowered(t, "x = "+source), ir.Assign)[0].Last()
		if got := kinds(op); got != want {
			t.Errorf("%s is %q, want %q", source, got, want)
		}
	}
	var absent ir.Op
	absent.Walk(func(ir.Op) bool { t.Error("the zero Op is visited"); return true })
	if kinds(absent) != "" || absent.Present() || absent.Within(absent) || absent.Contains(ir.Op.Present) || absent.String() != "_" ||
		absent.Var() != nil || absent.Func() != nil || absent.Class() != nil || absent.Scope() != nil {
		t.Error("the zero Op is something")
	}
}

func kinds(op ir.Op) string {
	var all []string
	for i, is := range []bool{op.IsConstant(), op.IsString(), op.IsTypeChecking()} {
		if is {
			all = append(all, []string{"constant", "string", "checking"}[i])
		}
	}
	return strings.Join(all, " ")
}

func TestOperands(t *testing.T) {
	const source = "before\nf(a, g(b), 1)\nafter"
	m := lowered(t, source)
	call, inner, names := ops(m, ir.Call)[0], ops(m, ir.Call)[1], ops(m, ir.Global)
	if got := fmt.Sprint(call.Len(), call.Arg(2), call.Last(), call.Arg(4), call.Arg(9), call.Callee(), names[0].Callee()); got != "4 (call g b) 1 _ _ f before" {
		t.Errorf("got %s", got)
	}
	for i, op := range call.Args(2) {
		if i < 0 || op != call.Arg(i+2) {
			t.Errorf("operand %d after the second is %v", i, op)
		}
	}
	if !inner.Within(call) || !call.Within(call) || call.Within(inner) || names[0].Within(call) || names[len(names)-1].Within(call) || inner.Within(lowered(t, source).Body.Op) {
		t.Error("Within is wrong")
	}
	isB := func(op ir.Op) bool { return op.Name() == "b" }
	if call.Any(isB) || !inner.Any(isB) || !call.Contains(isB) || names[0].Contains(isB) {
		t.Error("Any looks at the operands, and Contains at all below")
	}
	var visited string
	call.Walk(func(op ir.Op) bool { visited += op.Name(); return op != inner })
	if visited != "fa1" {
		t.Errorf("a walk round the inner call visits %s", visited)
	}
}

func TestString(t *testing.T) {
	got := lowered(t, "def f(a): g(a.b, 1, k=None) + a").Body.Op.String()
	if want := "(block (define 'f' (closure (block) (block (param _ _)) _ (block (operate '+' (call g a.b 1 (keyword 'k' None)) a)))))"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestFunctions(t *testing.T) {
	m := lowered(t, `
def plain(a) -> int: return lambda *rest: (x for x in rest)
async def waits(*, a): pass
def yields(**a):
    yield
    class Local:
        def method(): pass
class Outer:
    def method(self, /): pass`)
	var got []string
	for _, f := range m.Funcs {
		text := f.Scope.Path() + ":" + f.Name
		if f.Outer() != nil {
			text += " in " + f.Outer().Name
		}
		if f.First() != nil {
			text += " takes " + f.First().Name
		}
		if f.Result().Present() {
			text += " gives " + f.Result().String()
		}
		if f.Suspends() {
			text += " suspends"
		}
		if f.Class != nil && f.Class.Local() {
			text += " local"
		}
		got = append(got, text)
	}
	want := []string{
		"plain:plain takes a gives int", "plain:lambda in plain", "plain:generator in lambda suspends", "waits:waits suspends", "yields:yields suspends",
		"yields.Local.method:method in yields local", "Outer.method:method takes self", ":<module>",
	}
	if !slices.Equal(got, want) || m.Body.Code() != m.Body.Op || (*ir.Var)(nil).Has(ir.VarArgs) {
		t.Errorf("got %q", got)
	}
}

func TestBindings(t *testing.T) {
	for source, want := range map[string]string{
		"from .a import b as x": "_ _ .a b", "import a.b as x": "_ _ a.b ", "x: int = y": "y int  ", "x: int": "_ int  ", "for x in y: pass": "_ _  ",
	} {
		b := lowered(t, source).Scope.Own("x").Bindings[0]
		if got := fmt.Sprintf("%v %v %s %s", b.Value(), b.Annotation(), b.From(), b.Member()); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestLookup(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\nclass C:\n x = 2\n def f(): return x":                      "",
		"def g(x):\n class C:\n  x = 2\n  def f(): return x":               "g",
		"x = 1\ndef g(x):\n def f():\n  global x\n  return x":              "",
		"class C:\n x = 2\n return x":                                      "C",
		"x = 1\ndef f[x](): return x":                                      "none",
		"def g(__class__):\n class C:\n  def f(): return __class__":        "none",
		"def g(_C__x, __x):\n class C:\n  def f(__x): return __x":          "g.C.f",
		"__x = 1\ndef g(_C__x):\n class C:\n  def f(): return __x":         "g",
		"def g(x):\n def h():\n  nonlocal x\n  x = 1\n  def f(): return x": "g",
	} {
		got := "none"
		if v := ops(lowered(t, source), ir.Return)[0].Arg(0).Var(); v != nil {
			got = v.Scope.Path()
		}
		if got != want {
			t.Errorf("%q: it is a variable of %q, want %q", source, got, want)
		}
	}
}

func TestTableFindsEveryVariable(t *testing.T) {
	var table ir.Table
	for i := range 40 {
		table.Add(&ir.Var{Name: fmt.Sprint(i)})
		for _, v := range table.Vars {
			if table.Find(v.Name) != v || table.Find("other") != nil {
				t.Fatalf("%s is lost among %d", v.Name, i+1)
			}
		}
	}
}

func TestPerModule(t *testing.T) {
	var entries ir.PerModule[int32]
	made := 0
	create := func(m *ir.Module) *int32 { made++; return &m.ID }
	modules := []*ir.Module{{ID: 0}, {ID: 1}, {ID: 5000}}
	entries.Forget(modules[2])
	for _, m := range slices.Concat(modules, modules) {
		if got := *entries.Of(m, create); got != m.ID {
			t.Errorf("module %d has the entry of %d", m.ID, got)
		}
	}
	entries.Forget(modules[1])
	for _, m := range modules {
		entries.Of(m, create)
	}
	if made != len(modules)+1 {
		t.Errorf("%d entries were made", made)
	}
}
