package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/outline"
	"unleak/internal/overlay"
	"unleak/internal/query"
)

func TestUnloadDropsIdleFilesWhenThereIsNoRoom(t *testing.T) {
	const text = "class C: pass\n"
	s := newSample(t, map[string]string{"a.py": text, "b.py": text, "c.py": text, "d.py": text})
	var gone []string
	unload := func(m *ir.Module, want string) {
		t.Helper()
		gone = nil
		for _, dropped := range s.loader.Unload(m) {
			s.Forget(dropped)
			gone = append(gone, dropped.Name)
		}
		if got := strings.Join(gone, " "); got != want {
			t.Errorf("after %s, %q are gone, want %q", m.Name, got, want)
		}
	}
	a, b := s.load("a.py"), s.load("b.py")
	s.loader.roomFor = 2 * len(a.Code)
	unload(a, "")
	unload(s.load("a.py"), "")
	unload(b, "")
	c := s.load("c.py")
	imported := s.ImportFrom(c, "b", "C")
	unload(s.load("c.py"), "a")

	// The first is read again, and an import keeps it and the second. The third is still being checked.
	if again := s.ImportFrom(c, "a", "C"); spell(again) != "class C" || again.Class.Def.Scope.Module == a || s.load("a.py") != again.Class.Def.Scope.Module {
		t.Errorf("a file that was dropped gives %s", spell(again))
	}
	unload(s.load("d.py"), "d")
	unload(c, "c")
	if s.load("b.py") != imported.Class.Def.Scope.Module {
		t.Error("an imported file was read again")
	}
}

func TestAnImportKeepsNoPartOfItsBuffer(t *testing.T) {
	const first = "from pkg import *\nclass First[T]:\n    __slot = 'text'\n    def method(self, value): self.field = f'a{value}'\n"
	s := newSample(t, map[string]string{"a.py": first, "b.py": "#" + strings.Repeat("x", len(first))})
	a := s.loader.imported(s.path("a.py")).module
	show := func() string {
		return a.Body.Op.String() + strings.Join(a.Names, " ") + a.Stars[0] + a.Classes[0].Scope.Private
	}
	before := show()
	if s.loader.imported(s.path("b.py")); show() != before || s.loader.Parse(a).Source != first {
		t.Errorf("got %s after the next file, want %s", show(), before)
	}
}

func TestLoad(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "x = 1  # mark\n", "pkg/__init__.py": "", "pkg/m.py": "", "bad.py": "def ("})
	s.loader.Marks = func(text string) bool { return strings.Contains(text, "mark") }
	first, err := s.loader.Load(s.path("m.py"))
	s.must(err)
	if again, _ := s.loader.Load(s.path("m.py")); first.Tree == nil || !first.Marked || again.Tree != nil || again.Module != first.Module || s.loader.Parse(first.Module).Source != first.Tree.Source {
		t.Errorf("got %v, then %v", first, again)
	}
	if text := first.Text(); text.Source != first.Tree.Source || text != first.Text() {
		t.Error("the text is not kept while it is used")
	}
	if got := s.load("pkg/__init__.py").Name + " " + s.load("pkg/m.py").Name; got != "pkg pkg.m" {
		t.Errorf("the names are %s", got)
	}
	s.loader.Python = func(_ string, data []byte) ([]byte, error) { return append(data, "added = 1\n"...), nil }
	if s.write("book.py", ""); s.load("book.py").Scope.Own("added") == nil {
		t.Error("the Python of a file is not asked for")
	}
	for _, name := range []string{"bad.py", "gone.py"} {
		loaded, err := s.loader.Load(s.path(name))
		if err == nil || loaded.Module != nil || loaded.Sum == 0 || s.loader.Digest(s.path(name), outline.Imports) != loaded.Sum {
			t.Errorf("%s: got %v, %v", name, loaded, err)
		}
	}
	if s.loader.Digest(s.path("m.py"), outline.Name("x")) == 0 || s.loader.Digest(s.path("m.py"), outline.Name("y")) != 0 {
		t.Error("only a part that is there has a digest")
	}
}

func recovered(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestAFileThatHasChangedHasNoText(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "x = 1\n"})
	m := s.load("m.py")
	s.write("m.py", "x = 2\n")
	var located *fs.PathError
	if err := recovered(func() { m.Text() }); !errors.Is(err, overlay.ErrChanged) || !errors.As(err, &located) || located.Path != m.Path {
		t.Errorf("got %v", err)
	}
}

func TestWithoutTracesOnlyUnreadFilesAreNamed(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "import lib, bad\nx = lib.C().f(), lib.other, bad.y\n", "lib.py": "class C:\n def f(self): pass\n", "bad.py": "def ("})
	s.loader.Traces = false
	for n := range s.load("m.py").Body.Op.All() {
		s.Expr(n)
	}
	s.ReadsFile(s.path("gone.py"))
	s.ReadsBody(s.load("lib.py").Funcs[0])
	if s.ReadsBodiesSince(0); !slices.Equal(s.Trace.Unread(), []string{s.path("bad.py")}) || len(s.Trace.Inputs(0)) != 1 {
		t.Errorf("got %v", s.Trace.Inputs(0))
	}
	fork := s.Fork()
	if fork.ImportFrom(s.load("m.py"), "lib", "more"); fork.Trace.Mark() != 0 {
		t.Error("a probe is traced")
	}
}

func TestReadingMoreThanSignatures(t *testing.T) {
	s := newSample(t, map[string]string{
		"m.py": "", "early.py": "def f(): pass\n", "bad.py": "def (", "local.py": "def f():\n global C\n class C(C): pass\n",
		"lib.py": "def f():\n spare = 1\ndef g(): pass\nclass C:\n def h(self): pass\nprint(lambda: 1, [x for x in ()])\n",
	})
	m, lib := s.load("m.py"), s.load("lib.py")
	expect := func(want string, read func(*Resolver)) {
		t.Helper()
		r := s.Fork()
		if read(&r); s.inputs(&r.Trace, m) != want {
			t.Errorf("got %s, want %s", s.inputs(&r.Trace, m), want)
		}
	}
	expect("[bad early.f lib.(none) lib.* lib.f lib.f()]", func(r *Resolver) {
		r.ImportFrom(m, "early", "f")
		mark := r.Trace.Mark()
		r.ImportFrom(m, "lib", "f")
		r.ImportFrom(m, "lib", "nowhere")
		r.ReadsFile(s.path("bad.py"))
		r.ReadsBodiesSince(mark)
	})
	expect("[lib]", func(r *Resolver) { r.ReadsFile(lib.Path) })
	expect("[lib.f lib.f()]", func(r *Resolver) { r.Var(lib.Funcs[0].Scope.Own("spare")) })
	expect("[lib.f lib.f()]", func(r *Resolver) { r.Var(lib.Funcs[0].Scope.Own("spare")) }) // now from its slot
	expect("[local.C local.f]", func(r *Resolver) { r.Class(s.load("local.py").Classes[0]) })
	expect("[lib.C]", func(r *Resolver) { r.steps = maxSteps; question{r}.class(lib.Classes[0]) })
	// What no part leads to rests on all of its file.
	expect("[lib]", func(r *Resolver) { r.Var(lib.Comprehensions[0].Own("x")) })
	expect("[lib]", func(r *Resolver) { r.ReadsBody(lib.Funcs[3]) })
	expect("[lib]", func(r *Resolver) { (&Codec{Resolver: r}).Func(&lib.Funcs[3]) })
	expect("[]", func(r *Resolver) { (&Codec{Resolver: r}).Func(&lib.Funcs[0]) })
}

func TestAMissingModuleRestsOnWhereItWasLookedFor(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": ""})
	r := s.Fork()
	if r.ReadsFile(s.path("m.py")); !slices.Contains(r.Trace.Inputs(0), query.Input{Path: s.path("__init__.py"), Name: query.Exists, Digest: uint64(overlay.Absent)}) {
		t.Error("a file's name does not rest on its folder being no package")
	}
	if r.ImportFrom(s.load("m.py"), "gone.deeper", "x"); slices.ContainsFunc(r.Trace.Inputs(0), func(input query.Input) bool { return strings.HasSuffix(input.Path, "deeper.py") }) {
		t.Error("a path below what is no folder is probed")
	}
	for _, member := range []string{"first", "second"} {
		r := s.Fork()
		r.ImportFrom(s.load("m.py"), "gone", member)
		if !slices.Contains(r.Trace.Inputs(0), query.Input{Path: s.path("gone.py"), Name: query.Exists, Digest: uint64(overlay.Absent)}) {
			t.Errorf("the %s import rests on %v", member, r.Trace.Inputs(0))
		}
	}
}

// A chain of definitions that is too long has an unknown answer, and its links their own, whichever is asked for first.
func TestLongChains(t *testing.T) {
	var deep, wide strings.Builder
	for i := range 2 * maxDepth {
		fmt.Fprintf(&deep, "v%d = v%d\n", i+1, i)
	}
	for i := range 30 {
		fmt.Fprintf(&wide, "w%d = w%d or w%[2]d or w30\n", i+1, i)
	}
	s := newSample(t, map[string]string{"m.py": "v0 = w0 = 1\n" + deep.String() + wide.String()})
	variable := func(name string) *Value { return s.Var(s.load("m.py").Scope.Own(name)) }
	if far, near := variable(fmt.Sprint("v", 2*maxDepth)), variable(fmt.Sprint("v", maxDepth)); far.Kind != Unknown || near.Kind != Plain || variable("w30").Kind != Unknown {
		t.Errorf("got %s and %s", spell(far), spell(near))
	}
}

func TestValuesThatDifferAreNotEqual(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "class A: pass\nclass B: pass\ndef f(): pass\n"})
	m := s.load("m.py")
	a, b := s.Class(m.Classes[0]), s.Class(m.Classes[1])
	values := func() []*Value {
		return []*Value{
			nil, {}, {Kind: Plain}, {Name: "a"}, {Func: m.Funcs[0]}, {Class: a}, {Class: b}, {Meta: a}, {Type: s.Models.Type("builtins.list")},
			{Item: &Value{}}, {Item: &Value{Kind: Plain}}, {Var: m.Vars[0]}, {place: s.module(m, "a").place},
		}
	}
	for i, v := range values() {
		for j, other := range values() {
			if v.Equal(other) != (i == j) {
				t.Errorf("values %d and %d: Equal is %t", i, j, i != j)
			}
		}
	}
	if class := a.Value(); (&Value{Kind: External, Type: s.Named("builtins.list").Type}).Is(model.Container) || s.Named("builtins.list").Names(model.Container) || s.Settled(class) != class {
		t.Error("a class is taken for an instance, or is copied")
	}
}

func TestSettledGivesAClassItsBases(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "class A(list): pass\n"})
	def := s.load("m.py").Classes[0]
	for _, v := range []*Value{{Class: newClass(def)}, {Meta: newClass(def)}, {Item: &Value{Class: newClass(def)}}} {
		settled := s.Settled(v)
		if settled.Item != nil {
			settled = settled.Item
		}
		if cmp.Or(settled.Class, settled.Meta) != s.Class(def) {
			t.Errorf("%+v is not settled", v)
		}
	}
}

func TestAnAnswerIsComputedOnce(t *testing.T) {
	s := newSample(t, map[string]string{"m.py": "class A: pass\nclass Egg(Hen): pass\nclass Hen(Egg): pass\nclass B(Egg): pass\n"})
	for _, def := range s.load("m.py").Classes {
		if first := s.Class(def); first != s.Class(def) {
			t.Errorf("%s is resolved again", def.Name)
		}
	}
	s = s.reopen()
	if m := s.load("m.py"); s.Var(m.Vars[0]).Class != s.Class(m.Classes[0]) {
		t.Error("an inner question is answered again")
	}
	var known table[int, int]
	if known.of(1, func() int { return known.of(1, func() int { return 1 }) + 1 }) != 1 || known.of(1, nil) != 1 {
		t.Error("the first value does not win")
	}
}

// reader returns a Codec for the files as they are now, over a Store that knows their paths.
func (s *sample) reader(data []byte) *Codec {
	var index query.Index
	for name := range s.files {
		index.Files = append(index.Files, query.File{Path: s.path(name)})
	}
	store := query.NewStore(s.loader.View, index, func() *query.Graph { return nil })
	return &Codec{Codec: query.Codec{Data: data, Reading: true}, Resolver: s.Resolver, Store: store}
}

func TestEveryValueComesBackFromTheCodec(t *testing.T) {
	eachSample(t, func(s *sample, questions []asked) {
		values := []*Value{nil}
		for _, q := range questions {
			for n := range (ir.Op{Module: s.load(q.file), Index: q.op}).All() {
				values = append(values, s.Expr(n))
			}
		}
		writer := &Codec{Resolver: s.Resolver}
		for _, v := range values {
			writer.Value(&v)
		}
		same, other := s.reader(writer.Data), s.reopen().reader(writer.Data)
		for _, want := range values {
			var got, elsewhere *Value
			same.Value(&got)
			if other.Value(&elsewhere); !got.Equal(want) || want != nil && want.Kind == External && got != want || spell(elsewhere) != spell(want) {
				t.Fatalf("%s comes back as %s, and in another run as %s", spell(want), spell(got), spell(elsewhere))
			}
			for _, v := range values[:min(len(values), 200)] {
				if v.Equal(got) && spell(v) != spell(got) {
					t.Fatalf("%s equals %s", spell(v), spell(got))
				}
			}
		}
	})
}

func TestAStoredNameAfterAnEdit(t *testing.T) {
	const text = "def f():\n    spare = 1\n"
	for edited, want := range map[string]string{
		"def early(): pass\n" + text: "f", "def g(): pass\n": "gone", "f = 1\n": "gone", "def (": "gone", "": "gone",
	} {
		s := newSample(t, map[string]string{"m.py": text})
		writer := &Codec{Resolver: s.Resolver}
		writer.Func(&s.load("m.py").Funcs[0])
		if s.write("m.py", edited); edited == "" {
			s.must(os.Remove(s.path("m.py")))
			s.files = nil
		}
		var f *ir.Func
		got := "gone"
		if err := recovered(func() { s.reopen().reader(writer.Data).Func(&f) }); !errors.Is(err, ErrGone) {
			s.must(err)
			got = f.Name
		}
		if got != want {
			t.Errorf("after %q it is %s, want %s", edited, got, want)
		}
	}
}
