package outline

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/lower"
	"unleak/parser"
)

const source = `from base import *
from base import Base as Parent
ALIAS = make
TABLE: dict = {}
ROWS = [row for row in first]

@wrap
def make(size: int, *rest, flag=True) -> Box:
    log(size)
    made = Box(size)
    spare = 1
    def inner():
        log(rest)
    class Local:
        kind = 1
        def put(self): self.item = None
    return made

def reset():
    global TABLE
    TABLE = []

@record
class Box(Parent):
    shared = []
    other = shared
    def __init__(self, size):
        self.size = size
        log(self)
    def open(self):
        return self.size
    class Lid:
        colour = 1
`

// names are those of the parts of source, and of some that edits add.
var names = []string{
	"*", "Parent", "ALIAS", "TABLE", "ROWS", "make", "reset", "Box", "more",
	"Box.1 shared", "Box.1 other", "Box.1 __init__", "Box.1 open", "Box.1 Lid", "Box.1 self.", "Box.1 self.size", "Box.1 self.weight", "Box.1 Lid.1 colour",
}

func outlined(t *testing.T, text string) (*ir.Module, *Outline) {
	t.Helper()
	file, err := parser.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	m := lower.Lower("m.py", "m", file)
	return m, Of(m)
}

func TestWhichPartsAnEditChanges(t *testing.T) {
	_, before := outlined(t, source)
	for _, c := range []struct{ old, new, changed string }{
		{"@wrap", "# a comment\n\n@wrap", ""},
		{"log(size)", "other = log(size, 2)", ""},
		{"spare = 1", "spare = 2", ""},
		{"log(rest)", "print(rest, 1)", ""},
		{"log(self)", "log(self.open)", ""},
		{"def reset", "def more(): pass\ndef reset", "more"},
		{"import *", "import *; from more import *", "*"},
		{"log(size)", "import more", "*"},
		{"Base as", "Other as", "Parent"},
		{"from base import Base", "from .base import Base", "* Parent"},
		{"from base import Base", "if TYPE_CHECKING: from base import Base", "Parent"},
		{"ALIAS = make", "ALIAS = reset", "ALIAS"},
		{"TABLE: dict", "TABLE: list", "TABLE"},
		{"TABLE = []", "TABLE = ()", "TABLE"},
		{"in first", "in second", "ROWS"},
		{"[row for row in first]", "[row for row in first]; ROWS += []", "ROWS"},
		{"@wrap", "@wrap()", "make"},
		{"@record", "more = wrap(make)\n@record", "make more"},
		{"def make", "async def make", "make"},
		{"log(size)", "yield size", "make"},
		{"size: int", "size: str", "make"},
		{"*rest", "rest", "make"},
		{"flag=True", "flag=False", "make"},
		{"-> Box", "-> None", "make"},
		{"return made", "return spare", "make"},
		{"made = Box(size)", "made = Box(size, 1)", "make"},
		{"made = Box(size)", "made = bytes(10**7)", "make"},
		{"log(rest)", "log(flag)", "make"},
		{"log(rest)", "return rest", "make"},
		{"kind = 1", "kind = 2", "make"},
		{"self.item = None", "self.item = []", "make"},
		{"@record", "@plain", "Box"},
		{"Box(Parent)", "Box(Parent, dict)", "Box"},
		{"shared = []", "shared = {}", "Box.1 shared"},
		{"other = shared", "other = TABLE", "Box.1 other"},
		{"self.size = size", "self.size = [size]", "Box.1 self.size"},
		{"self, size)", "self, size: int)", "Box.1 __init__ Box.1 self.size"},
		{"log(self)", "self.weight = 1", "Box.1 self. Box.1 self.weight"},
		{"return self.size", "return self", "Box.1 open"},
		{"open(self)", "open(self, wide)", "Box Box.1 open"},
		{"colour = 1", "colour = 2", "Box.1 Lid.1 colour"},
	} {
		if !strings.Contains(source, c.old) {
			t.Fatalf("there is no %q", c.old)
		}
		_, after := outlined(t, strings.Replace(source, c.old, c.new, 1))
		changed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return before.Find(Name(name)).Digest == after.Find(Name(name)).Digest })
		if got := strings.Join(changed, " "); got != c.changed {
			t.Errorf("%q for %q changes %q, want %q", c.new, c.old, got, c.changed)
		}
	}
}

// Each pair differs only in what one name means.
func TestADigestKnowsWhatANameMeans(t *testing.T) {
	for _, c := range []struct{ part, one, other string }{
		{"f", "def f(): return x", "x = 1\ndef f(): return x"},
		{"f", "x = 1\ndef f(): return x", "def f():\n x = 1\n return x"},
		{"f", "def f(a, b): return [a, [b]]", "def f(a, b): return [[a, b]]"},
		{"x", "x = [a for a in b]", "x = [a for a in b if (c := 1)]"},
		{"C.1 y", "x = 1\nclass C:\n y = x", "class C:\n x = 1\n y = x"},
		{"C.2 x", "class C: x = 1\nclass C: x = 1", "class C: x = 1\nclass C: x = 2"},
		{"C.1 x", "class C: x = 1\nclass C: x = 1", "class C: x = 2\nclass C: x = 1"},
		{"x", "def f():\n global x\n x = 1", "def g():\n global x\n x = 1"},
	} {
		_, one := outlined(t, c.one+"\n")
		_, other := outlined(t, c.other+"\n")
		if one.Find(Name(c.part)).Digest == other.Find(Name(c.part)).Digest {
			t.Errorf("%s is the same in %q and %q", c.part, c.one, c.other)
		}
	}
}

func TestWhichBodiesAnEditChanges(t *testing.T) {
	const source = `x = y = 1
class Box:
    def get(self): return self.__x
def f(a):
    import os as tool
    log(a, x, tool, tool)
    def inner(b):
        def innermost(): log(a, b)
def f(): pass
print(lambda: 1)
`
	digests := func(text string) (all []uint64) {
		m, o := outlined(t, text)
		for _, f := range m.Funcs {
			if all = append(all, 0); o.BodyOf(f) != 0 {
				all[len(all)-1] = o.Parts[o.BodyOf(f)-1].Digest
			}
		}
		return all
	}
	before := digests(source)
	if before[1] != before[2] || before[1] != before[3] || before[1] == before[4] || before[5] != 0 || before[6] != 0 {
		t.Errorf("a body has the functions in it, and one that no part leads to has none: %v", before)
	}
	for _, c := range []struct{ old, new, changed string }{
		{"x = y = 1", "# moved\nz = x = y = 2", ""},
		{"class Box", "class Bag", "0"},
		{"os as", "sys as", "123"},
		{"import os as", "from os import path as", "123"},
		{"log(a, x", "log(a, y", "123"},
		{"log(a, x", "log(x, a", "123"},
		{"log(a, x", "print(a, x", "123"},
		{"def innermost", "async def innermost", "123"},
		{"innermost(): ", "innermost(): global b; ", "123"},
		{"innermost(): log(a, b)", "innermost(): log(a, b)\n        a = 1", "123"},
		{"f(): pass", "f(): log()", "4"},
	} {
		changed := ""
		for i, digest := range digests(strings.Replace(source, c.old, c.new, 1)) {
			if digest != before[i] {
				changed += strconv.Itoa(i)
			}
		}
		if changed != c.changed {
			t.Errorf("%q for %q changes the bodies %q, want %q", c.new, c.old, changed, c.changed)
		}
	}
}

func TestIndex(t *testing.T) {
	_, o := outlined(t, source)
	if o.Index(Imports) != 1 || o.Parts[o.Index(Name("Box"))-1].Name != Name("Box") || o.Index(Name("gone")) != 0 {
		t.Error("an index is not that of its part")
	}
}

// things names each function, class and variable of a module.
func things(m *ir.Module) (all [kinds][]string) {
	for _, f := range m.Functions {
		all[Func] = append(all[Func], "def "+f.Scope.Path())
	}
	for _, c := range m.Classes {
		all[Class] = append(all[Class], "class "+c.Scope.Path())
	}
	for _, v := range m.Vars {
		all[Var] = append(all[Var], v.Scope.Path()+":"+v.Name)
	}
	return all
}

func TestPlacesOutlastEditsElsewhere(t *testing.T) {
	old, before := outlined(t, source)
	edited, after := outlined(t, "def more(a):\n    class Early: b = a\n"+strings.Replace(source, "log(size)", "other = log(size)", 1))
	placeless := map[string]bool{}
	for kind, all := range things(old) {
		for index, thing := range all {
			place := before.PlaceOf(Kind(kind), int32(index))
			if place.Part == 0 {
				placeless[thing] = true
			} else if got := things(edited)[kind][after.At(before.Parts[place.Part-1].Name, place.Ordinal)]; got != thing {
				t.Errorf("the place of %s leads to %s", thing, got)
			}
		}
	}
	if got := strings.Join(slices.Sorted(maps.Keys(placeless)), ", "); got != "def , make:Local, make:inner, make:spare" {
		t.Errorf("these have no place: %s", got)
	}
	if after.At(Name("ALIAS"), 1) != -1 || after.At(Name("gone"), 0) != -1 {
		t.Error("a place that is not there leads somewhere")
	}
}

func TestADefinitionOwnsWhatOthersReferTo(t *testing.T) {
	m, o := outlined(t, "early = None\ndef f(size):\n    global early\n    early = size\n")
	if place := o.PlaceOf(Var, m.Funcs[0].Params[0].Index); o.Parts[place.Part-1].Name != Name("f") {
		t.Error("the parameter belongs to the variable that it is stored in")
	}
}
