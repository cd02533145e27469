package mend

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"unleak/parser"
)

func check(text string) (fault *parser.Error) {
	_, err := parser.Parse([]byte(text))
	errors.As(err, &fault)
	return fault
}

func TestWithNoEarlierTextTheBrokenStatementsGo(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a statement":            {"a = 1\nb =\nc = 3\n", "a = 1\npass\nc = 3\n"},
		"the last, with no end":  {"a = 1\nb = (", "a = 1\npass\n"},
		"the only one of a body": {"def f():\n    a.\nb = 2\n", "def f():\n    pass\nb = 2\n"},
		"a header with its block and decorator": {
			"class C:\n    def f(s):\n        a\n    @d\n    def g(s\n        b\n\n    x = 1\n", "class C:\n    def f(s):\n        a\n    pass\n\n\n\n    x = 1\n",
		},
		"a header with no block":  {"if a:\nb = 2\n", "pass\nb = 2\n"},
		"a header with its else":  {"if a\n    b\nelse:\n    c\nd\n", "pass\n\n\n\nd\n"},
		"a try with no handler":   {"try:\n    a\nb\nc\n", "pass\n\nb\nc\n"},
		"a line within a call":    {"f(\n    a,\n    b c,\n)\nd\n", "pass\n\n\n\nd\n"},
		"two, of different kinds": {"a =\nb\nc\nd = 'x\ne\n", "pass\nb\nc\npass\ne\n"},
		"what is past mending":    {"\x00" + strings.Repeat("a =\nb\nc\n", 20), "\x00" + strings.Repeat("a =\nb\nc\n", 20)},
	} {
		if d := New(c.text, nil, check); d.Sound != c.want || (d.Fault == nil) != (c.text == c.want) {
			t.Errorf("%s: got %q and %v, want %q", name, d.Sound, d.Fault, c.want)
		}
	}
}

func TestBrokenLinesAreAsTheyWere(t *testing.T) {
	for name, c := range map[string]struct{ earlier, text, want string }{
		"a changed line":            {"a = 1\nb = 2\n", "a =\nb = 2\n", "a = 1\nb = 2\n"},
		"an open string":            {"a\n'''b c'''\n", "'''\na\n'''b c'''\n", "a\n'''b c'''\n"},
		"beside a sound edit":       {"a\nb\nc\n", "a(\nb\nd\n", "a\nb\nd\n"},
		"beside edits that pair up": {"a\nb\nc\nd\n", "a.\nb\nf(\nc\n)\nd\n", "a\nb\nf(\nc\n)\nd\n"},
		"two, beside a sound edit":  {"a\nb\nc\nd\ne\n", "a.\nb\nx\nd\ne.\n", "a\nb\nx\nd\ne\n"},
		"unless most is new":        {"", "a\nb =\nc\n", "a\npass\nc\n"},
	} {
		if got := New(c.text, New(c.earlier, nil, check), check).Sound; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSpansFollowTheText(t *testing.T) {
	const sound, text = "aa\nbb\ncc\ndd\n", "aa\n(\nbb\nc c c\ndd\n"
	d := New(text, New(sound, nil, check), check)
	for _, c := range []struct {
		part, want  string
		exact, kept bool
	}{
		{"aa\n", "aa\n", true, true}, {"bb", "bb", true, true}, {"bb\n", "bb\n", true, true}, {"dd", "dd", true, true},
		{"a\nb", "a\n(\nb", false, true}, {"b\nc", "b\nc c c\n", false, true}, {"cc", "c c c\n", false, false}, {"c\nd", "c c c\nd", false, false},
	} {
		from := strings.Index(sound, c.part)
		if start, end, exact := d.Span(from, from+len(c.part)); text[start:end] != c.want || exact != c.exact || d.Keeps(from) != c.kept {
			t.Errorf("%q: got %q, %v, %v", c.part, text[start:end], exact, d.Keeps(from))
		}
	}
}

func TestEditsLeadToTheChangedTextAndSplitNoCharacter(t *testing.T) {
	chance, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "é", "è", "ĩ", "\n", "\n", "\r\n", "b\n"}
	random := func() (text string) {
		for range chance.IntN(10) {
			text += pieces[chance.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		before, after := random(), random()
		edits := New(before, nil, check).Edits(after)
		if got, err := udiff.Apply(before, edits); got != after {
			t.Fatalf("%q to %q gives %q, %v", before, after, got, err)
		}
		for _, e := range edits {
			for _, at := range []int{e.Start, e.End} {
				if !utf8.ValidString(before[:at]) || !utf8.ValidString(e.New) || strings.HasSuffix(before[:at], "\r") {
					t.Fatalf("%q to %q by %v", before, after, edits)
				}
			}
		}
	}
}
