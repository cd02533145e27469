package summary

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"unleak/internal/graph"
)

// repeat joins n copies of a text, in which # counts up.
func repeat(n int, text string) (all string) {
	for i := range n {
		all += strings.ReplaceAll(text, "#", strconv.Itoa(i))
	}
	return all
}

func summarised(t *testing.T, source string) (*Summary, []string) {
	s := newSample(t, "-- m.py --\n"+source)
	summary := s.Summary(s.find("f"))
	return summary, s.spellSummary(summary)
}

func count(lines []string, part string) int {
	return len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(line, part) }))
}

func TestWhatHasNoRoomBecomesUnknown(t *testing.T) {
	summary, lines := summarised(t, `import weakref
class Box:
    def run(self): pass
def f(box, rows, late, method: Box, a, b, c, d, e, weak: weakref.WeakSet):
    early = box.early = Box()
    early.first = rows.first
`+repeat(maxEdges, "    box.a# = rows.a#\n")+`    box.late = late
    box.step = method.run
    a.one = a.two = b.part
    a.three = c.part
    b.one = c.part
    weak.add(c.part)
    early.second = d.part
    made = d.made = Box()
    made.part = e.part
    c.early = early
    e.deep = early.part
    result = Box()
    result.part = e.part
    return result
`)
	for _, want := range []string{
		`box attribute "late" late`, `box attribute "step" <bound-method method.run>`, `<bound-method method.run> self "run" method initial`,
		"box part rows.… unknown initial", "a part b.… unknown initial", "a part c.… unknown initial", "b part c.… unknown initial",
		"<Box()> part d.… unknown initial", "d part <any other> unknown initial", "<any other> part e.… unknown initial",
		"c part <Box()> unknown initial", "<Box()> part e.… unknown initial",
	} {
		if count(lines, want) != 1 {
			t.Errorf("%d lines are %s", count(lines, want), want)
		}
	}
	if unknown := count(lines, "unknown"); unknown != 9 || len(summary.edges) != maxEdges+unknown || len(summary.overwrites) != maxEdges {
		t.Errorf("got %d overwrites, and\n%s", len(summary.overwrites), strings.Join(lines, "\n"))
	}
}

func TestManyTablesBecomeOne(t *testing.T) {
	const tables = 3 * maxEdges
	summary, lines := summarised(t, repeat(tables, "T# = []\n")+"def f(a, box, step):\n"+repeat(tables, "    T#.append(a.part)\n")+"    box.a = a.part\n    T0.append(step)\n")
	if len(summary.edges) > 2*maxEdges+5 || count(lines, "root other tables part a.… unknown") != 1 || count(lines, "box part a.…") != 1 ||
		count(lines, "root T200 part") != 1 || count(lines, "root T0 item step") != 1 {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestReleasesWithoutRoomAreOwnedUpTo(t *testing.T) {
	for _, c := range []struct {
		body     string
		releases int
		omits    Omission
	}{
		{repeat(maxReleases, "    a.a# = None\n"), maxReleases, Nothing},
		{repeat(maxReleases+1, "    a.a# = None\n") + "    a.b.c.d.e.f.undo()\n", maxReleases, SomeReleases},
		{repeat(maxCalls, "    a.a#()\n"), maxCalls, Nothing},
		{repeat(maxCalls+1, "    a.a#()\n") + "    a.last = None\n", maxCalls + 1, SomeCalls},
		{"    a.b.c.d.e.f.g.h.undo()\n", 0, SomeCalls},
	} {
		summary, _ := summarised(t, "def f(a):\n"+c.body)
		if got := len(slices.Collect(summary.Releases())); got != c.releases || summary.Omits != c.omits {
			t.Errorf("got %d releases and the omission %d, want %d and %d", got, summary.Omits, c.releases, c.omits)
		}
	}
}

func TestNeedsAndFlagsAreBounded(t *testing.T) {
	if summary, _ := summarised(t, "def f(a, b):\n"+repeat(2*maxNeeds, "    a.plan#(b)\n")); len(summary.needs) != maxNeeds {
		t.Errorf("%d needs", len(summary.needs))
	}
	_, lines := summarised(t, "def g(box, item, "+repeat(70, "a#=False, ")+"):\n    if a69: box.late = item\n    if a60: box.early = item\ndef f(a, b): g(a, b)\n")
	if count(lines, `"late"`) != 1 || count(lines, `"early"`) != 0 {
		t.Errorf("got %q", lines)
	}
}

func TestAlternativesAreBounded(t *testing.T) {
	summary, _ := summarised(t, "def f(a): return "+repeat(10*maxValues, "[a] or ")+"None\n")
	if len(summary.returns) != 4*maxValues {
		t.Errorf("%d results", len(summary.returns))
	}
}

func TestUnionOfAListAndItsStart(t *testing.T) {
	s := newSample(t, "-- m.py --\ndef f(a, b): pass\n")
	_, err := s.inspect(s.find("f"), func(w *walker) {
		if w.walk(); len(w.union(w.Params[:1], w.Params)) != 2 {
			t.Error("an alternative is lost")
		}
	})
	s.must(err)
}

// Each function calls the next twice, so without merging the last would have 2^20 objects.
func TestRepeatedCallsShareTheirObjects(t *testing.T) {
	source := "def g0(rows: list, a): rows.append(lambda: a)\n"
	for i := range 20 {
		source += strings.NewReplacer("THIS", strconv.Itoa(i+1), "LAST", strconv.Itoa(i)).Replace("def gTHIS(rows, a): gLAST(rows, a), gLAST(rows, a)\n")
	}
	if summary, lines := summarised(t, source+"def f(rows, a): g20(rows, a)\n"); len(summary.edges) > 8 || count(lines, "unknown") > 0 {
		t.Errorf("got %q", lines)
	}
}

// A module is no object of its own, unless the function does more with it than to read a name.
func TestANameInALibraryIsOneObject(t *testing.T) {
	for source, want := range map[string]int{"def f(): os.path.join": 1, "from os import path\ndef f(): path.join": 1, "def f(): ALIAS.path": 2, "def g():\n    import os\n    def f(): os.path": 2} {
		s := newSample(t, "-- m.py --\nimport os\nALIAS = os\n"+source+"\n")
		funcs := s.funcs()
		_, err := s.Inspect(funcs[len(funcs)-2], func(g *graph.Graph) {
			if got := len(g.Objects) - 1; got != want {
				t.Errorf("%q makes %d objects", source, got)
			}
		})
		s.must(err)
	}
}

func TestEachDecoratorsObjectIsOneRoot(t *testing.T) {
	summary, _ := summarised(t, `def both(function):
    first, second = [], []
    def wrapper(a): first.append(a), second.append(a)
    return wrapper
@both
def one(a): pass
@both
def other(a): pass
def f(a, b): one(a), one(b), other(a)
`)
	if roots := len(summary.objects) - 2; roots != 4 {
		t.Errorf("%d roots", roots)
	}
}

func TestAMakerOutlastsAnEditInside(t *testing.T) {
	for _, source := range []string{"def f(a): return lambda: BODY\n", "def f(a):\n    class C: b = BODY\n    return C\n"} {
		short, _ := summarised(t, strings.Replace(source, "BODY", "a", 1))
		long, _ := summarised(t, strings.Replace(source, "BODY", "a or a", 1))
		for i, o := range short.objects {
			if o.maker != long.objects[i].maker || (o.maker == 0) != (o.origin != graph.Made) {
				t.Errorf("%q: the makers are %d and %d", source, o.maker, long.objects[i].maker)
			}
		}
	}
}

func TestTooMuchWorkIsUnknownCode(t *testing.T) {
	t.Parallel()
	s := newSample(t, "-- m.py --\ndef g(x):\n"+repeat(2500, "    if x: v# = [x]\n")+"def f(a, box):\n    box.a = a\n    g(a)\n")
	_, err := s.Inspect(s.find("g"), func(*graph.Graph) {})
	if g, f := s.Summary(s.find("g")), s.Summary(s.find("f")); !errors.Is(err, graph.ErrWork) || g.Omits != SomeReleases || len(f.edges) != 1 || f.paramFacts[0] != graph.Escaped {
		t.Errorf("got %v, and %v", err, f)
	}
}
