package reflow

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unleak/parser"
)

func parse(t testing.TB, source string) *parser.File {
	t.Helper()
	file, err := parser.Parse([]byte(source))
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return file
}

var marks = regexp.MustCompile(`«([^»]*)»|‹([^›]*)›`)

// marked reads a source in which «text» is inserted and ‹text› is removed.
func marked(text string) (source string, edits []Edit) {
	for {
		at := marks.FindStringSubmatch(text)
		if at == nil {
			return source + text, edits
		}
		before, rest, _ := strings.Cut(text, at[0])
		start := int32(len(source + before))
		source, text = source+before+at[2], rest
		edits = append(edits, Edit{start, int32(len(source)), at[1]})
	}
}

var (
	narrow = Style{Width: 24}
	linted = Style{Width: 24, LintWidth: 24}
)

// keepCases want what the plain edits give where want is empty.
var keepCases = []struct {
	name         string
	style        Style
	marked, want string
	overlong     bool
}{
	{name: "fits", style: linted, marked: "f(«W(»a«)»)\n"},
	{name: "splits", style: linted, marked: "register(«Weak(»self.hook«)»)\n", want: "register(\n    Weak(self.hook)\n)\n"},
	{name: "joins", style: narrow, marked: "register(\n    ‹Weak(›self.hook‹)›\n)\n", want: "register(self.hook)\n"},
	{name: "magic comma", style: narrow, marked: "f(\n    «W(»a«)»,\n)\n"},
	{name: "no magic comma", style: Style{Width: 24, SkipMagicComma: true}, marked: "f(\n    aaaaaaaaaa,\n    ‹bbbbbbbbbb›«b»,\n)\n", want: "f(aaaaaaaaaa, b)\n"},
	{name: "comment counts", style: narrow, marked: "f(«Weak(»a«)»)  # some more words\n", want: "f(\n    Weak(a)\n)  # some more words\n"},
	{name: "pragma does not", style: linted, marked: "f(«Weak(»a«)»)  # type: ignore[arg-type]\n"},
	{name: "wide characters", style: narrow, marked: "f(«Weak(»日本語日本語日本«)»)\n", want: "f(\n    Weak(\n        日本語日本語日本\n    )\n)\n"},
	{name: "tabs and CRLF", style: narrow, marked: "if a:\r\n\tadd(«Weak(»self.hooks1«)»)\r\n", want: "if a:\r\n\tadd(\r\n\t\tWeak(\r\n\t\t\tself.hooks1\r\n\t\t)\r\n\t)\r\n"},
	{name: "the user's layout", style: narrow, marked: "register(a,\n         «Weak(»self.hooks1«)»)\n"},
	{name: "gives way to the linter", style: linted, marked: "register(a,\n         «Weak(»self.hook«)», b)\n", want: "register(\n    a,\n    Weak(self.hook),\n    b,\n)\n"},
	{name: "cannot fit", style: linted, marked: "«if a:\n    »# a comment of 22 wide\n«    »pass\n", overlong: true},
	{name: "was too long", style: linted, marked: "«if a:\n    »# a comment that never fitted\n«    »pass\n"},
	{name: "skip", style: narrow, marked: "register(«Weak(»self.hook«)»)  # fmt: skip\n"},
	{name: "off", style: narrow, marked: "# fmt: off\r\nregister(«Weak(»self.hook«)»)\r\n"},
	{name: "on again", style: narrow, marked: "# fmt: off\n# fmt: on\nregister(«Weak(»self.hook«)»)\n", want: "# fmt: off\n# fmt: on\nregister(\n    Weak(self.hook)\n)\n"},
	{name: "off in a block", style: narrow, marked: "if a:\n    # fmt: off\n    b\nregister(«Weak(»self.hook«)»)\n", want: "if a:\n    # fmt: off\n    b\nregister(\n    Weak(self.hook)\n)\n"},
	{name: "new statement", style: narrow, marked: "a=1«\nctx.save(aaaaaaaa, bbbbbbbb)»\n", want: "a=1\nctx.save(\n    aaaaaaaa, bbbbbbbb\n)\n"},
	{name: "quotes", marked: "a = 'a'\n«f(\"x\", \"it's\")\n»", want: "a = 'a'\nf('x', \"it's\")\n"},
	{name: "a table of quotes", marked: "a = 'a', 'b', 'c'  # fmt: skip\nb = \"b\"\n«f(\"x\")\n»"},
	{name: "del", style: narrow, marked: "del aaaaaaaaaa«, bbbbbbbbbb»\n", want: "del (\n    aaaaaaaaaa,\n    bbbbbbbbbb,\n)\n"},
	{name: "configured quotes", style: Style{Quote: '"'}, marked: "a = 'a'\n«f(\"x\")\n»"},
	{name: "around a def", marked: "if a:\n    b\n    «def f():\n        pass\n    »c\n", want: "if a:\n    b\n\n    def f():\n        pass\n\n    c\n"},
	{name: "a def opens a block", marked: "«try:\n    »def f():\n«    »    pass«\nfinally:\n    f = None»\n", want: "try:\n\n    def f():\n        pass\nfinally:\n    f = None\n"},
	{name: "a block's first goes", marked: "if a:\n‹    b\n›\n    c\n", want: "if a:\n    c\n"},
	{name: "blank lines meet", marked: "if a:\n    b\n\n‹    c\n›\n    d\n", want: "if a:\n    b\n\n    d\n"},
	{name: "the file's last goes", marked: "a\n\n‹b\n›", want: "a\n"},
	{name: "the file's first goes", marked: "‹a\n›\nb\n", want: "b\n"},
	{name: "under a licence", marked: "# c\n\n‹a\n›\n\nb\n", want: "# c\n\n\nb\n"},
	{name: "a def under a licence", marked: "# c\n\n«def f():\n    pass\n»a\n", want: "# c\n\n\ndef f():\n    pass\n\n\na\n"},
	{name: "a def before the last comment", marked: "a\n«def f():\n    pass\n»# c\n", want: "a\n\n\ndef f():\n    pass\n\n\n# c\n"},
	{name: "a class's first goes", marked: "class A:\n‹    b\n›\n    c\n", want: "class A:\n    c\n"},
	{name: "a class opens with a comment", marked: "class A:\n    # c\n\n    «def f():\n        pass\n\n    »b\n"},
	{name: "after the module's docstring", marked: "\"A.\"\n\n‹a\n›\nb\n", want: "\"A.\"\n\nb\n"},
	{name: "imports get a line each", style: narrow, marked: "from a import bbbbbb«, cccccc»\n", want: "from a import (\n    bbbbbb,\n    cccccc,\n)\n"},
	{name: "after a docstring", marked: "class A:\n    \"\"\"A.\"\"\"«\n    b = 1»\n", want: "class A:\n    \"\"\"A.\"\"\"\n\n    b = 1\n"},
	{name: "the user's blank lines", marked: "def f():\n    pass\n«a = 1\n»b = 2\n"},
	{name: "string", marked: "«if a:\n    »b = \"\"\"\ntext\n\"\"\"\n"},
	{
		name: "docstring", marked: "«if a:\n\n    »def f():\n«    »    \"\"\"One.\n\n      Two.\n    \"\"\"\n",
		want: "if a:\n\n    def f():\n        \"\"\"One.\n\n          Two.\n        \"\"\"\n",
	},
	{name: "docstring that is read", marked: "«if a:\n\n    »def f():\n«    »    \"\"\"One.\n    \"\"\"\n\n\nprint(f.__doc__)\n"},
	{name: "Python 3.8", style: Style{Width: 24, Python38: true}, marked: "with a as b, f(«Weak(»c«)») as d:\n    pass\n", want: "with a as b, f(\n    Weak(c)\n) as d:\n    pass\n"},
	{name: "not valid", style: narrow, marked: "register(«Weak((»self.hook«)»)\n"},
}

func TestKeep(t *testing.T) {
	for _, c := range keepCases {
		source, edits := marked(c.marked)
		given := slices.Clone(edits)
		got, fits := MannerOf(parse(t, source), c.style).Keep(given)
		switch {
		case !slices.Equal(given, edits):
			t.Errorf("%s: the caller's edits were changed", c.name)
		case c.want == "" && !slices.Equal(got, edits):
			t.Errorf("%s: got %+v, want the plain edits", c.name, got)
		case c.want != "" && apply(source, got) != c.want:
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, apply(source, got), c.want)
		case fits == c.overlong:
			t.Errorf("%s: fits is %v", c.name, fits)
		}
	}
}

func TestKeepLeavesTheEditsOfANeighbour(t *testing.T) {
	source, edits := marked("f(«W(»a«)»)\nregister(«Weak(»self.hook«)»)\n")
	got, _ := MannerOf(parse(t, source), narrow).Keep(edits)
	if len(got) != 3 || !slices.Equal(got[:2], edits[:2]) || source[got[2].Start:got[2].End] != "self.hook" {
		t.Errorf("got %+v", got)
	}
}

func TestWidthIsTakenFromTheFile(t *testing.T) {
	argument := func(width int) string { return strings.Repeat("a", width-len("function()")) }
	whole := func(width int) string { return "function(" + argument(width) + ")\n" }
	split := func(width int) string { return "function(\n    " + argument(width) + "\n)\n" }
	for source, want := range map[string]int{
		"":                                   88,
		whole(85) + split(90):                88,
		strings.Repeat("a", 110) + "\n":      88,
		"# " + whole(110):                    88,
		whole(79) + split(83):                79,
		whole(98) + split(104):               100,
		whole(110):                           120,
		whole(110) + whole(119) + split(120): 119,
	} {
		if got := MannerOf(parse(t, source), Style{}).shownWidth(); got != want {
			t.Errorf("got %d, want %d for\n%s", got, want, source)
		}
	}
}

func TestLike(t *testing.T) {
	const code = "\ndef f(a):\n    \"\"\"One.\n\n    Two.\n    \"\"\"\n    return getattr(a, \"name\", None)\n"
	for source, want := range map[string]string{
		"":                       "\ndef f(a):\n    \"\"\"One.\n\n    Two.\n    \"\"\"\n    return getattr(\n        a, \"name\", None\n    )\n",
		"if a:\r\n  b = 'c'\r\n": "\r\ndef f(a):\r\n  \"\"\"One.\r\n\r\n  Two.\r\n  \"\"\"\r\n  return getattr(\r\n    a, 'name', None\r\n  )\r\n",
	} {
		if got := MannerOf(parse(t, source), narrow).Like(code); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

// keepsMeaning lays out edits to a file in any layout, and compares the result with that of the plain edits.
func keepsMeaning(t *testing.T, file *parser.File, edits []Edit, style Style) {
	t.Helper()
	laidOut, _ := MannerOf(file, style).Keep(edits)
	if plain, err := parser.Parse([]byte(apply(file.Source, edits))); err == nil {
		if got := parse(t, apply(file.Source, laidOut)); !slices.Equal(outlineOf(got.Root), outlineOf(plain.Root)) {
			t.Errorf("%+v mean something else as %+v in\n%s", edits, laidOut, file.Source)
		}
	}
}

// outlineOf lists the nodes of a tree. Spaces are left out, since docstrings are indented.
func outlineOf(n *parser.Node) (nodes []string) {
	if n == nil {
		return nil
	}
	nodes = []string{fmt.Sprint(n.Kind, len(partsOf(n)), strings.Fields(n.Text))}
	for _, kid := range partsOf(n) {
		nodes = append(nodes, outlineOf(kid)...)
	}
	return nodes
}

func FuzzKeep(f *testing.F) {
	for _, c := range keepCases {
		source, _ := marked(c.marked)
		f.Add(source, uint64(1))
	}
	f.Add(layouts(f), uint64(1))
	f.Fuzz(func(t *testing.T, source string, seed uint64) {
		file, err := parser.Parse([]byte(source))
		if err != nil {
			return
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for _, kind := range kinds {
			for _, edits := range sample(random, kind.all(file), 3) {
				keepsMeaning(t, file, edits, linted)
			}
		}
	})
}
