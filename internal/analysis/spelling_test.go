package analysis

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"unleak/internal/finding"
)

// method is a class whose method has the body, and then a leak that a parser
// which lost its way would miss.
func method(body string) string {
	return "class A:\n    def run(self): pass\n    def start(self, a, b):\n        " + body +
		"\n    def later(self):\n        self.last = self.run\n"
}

// spellings pair a program with a plain one that has the same findings.
var spellings = map[string]struct{ fancy, plain string }{
	"a call of type as a target":  {"type(self).all.append(self); type(self).x = self", "self.__class__.all.append(self); self.__class__.x = self"},
	"walrus and conditional":      {"(x := a if b else self.run); self.f = x", "x = (a if b else self.run); self.f = x"},
	"with and conditional":        {"x = self.run\n        with a if b else b as x: self.f = x", "x = self.run\n        with (a if b else b) as x: self.f = x"},
	"a starred call":              {"self.f = *a.b(), self.run", "self.f = (*(a.b()), self.run)"},
	"starred displays":            {"self.f = *[1], *(2,), self.run", "self.f = (1, 2, self.run)"},
	"a star in an index":          {"a[*(1, 2)]; self.f = self.run", "a[(1, 2)]; self.f = self.run"},
	"a line indented too little":  {"self.f = (a,\nself.run)", "self.f = (a,\n            self.run)"},
	"a backslash":                 {"self.f = \\\nself.run", "self.f = (\n            self.run)"},
	"70 levels":                   {nested(70) + "self.f = self.run", nested(1) + strings.Repeat("\n", 69) + strings.Repeat(" ", 12) + "self.f = self.run"},
	"positional-only parameters":  {"self.f = lambda x, /: self", "self.f = lambda x: self"},
	"an f-string that names":      {"self.f = lambda: f'{self=}'", "self.f = lambda: repr(self)"},
	"any decorator":               {"@(a)\n        def g(): return self\n        self.f = self.run", "@a\n        def g(): return self\n        self.f = self.run"},
	"with in parentheses":         {"with (a as x, b as y,): self.f = self.run", "with a as x, b as y: self.f = self.run"},
	"match":                       {"match a:\n            case [1, *x] if b: self.f = self.run", "if a:\n            if b: self.f = self.run"},
	"a capture hides a name":      {"def g():\n            match a:\n                case self: return self\n        self.f = g", "def g():\n            if a:\n                self = a; return self\n        self.f = g"},
	"except*":                     {"try: a()\n        except* E: self.f = self.run", "try: a()\n        except E: self.f = self.run"},
	"quotes within an f-string":   {`self.f = lambda: f"{a["#"]:{f"{self}"}}"`, `self.f = lambda: format(a["#"], str(self))`},
	"a type statement":            {"type T[K] = list[K]; self.f = self.run", "T = list; self.f = self.run"},
	"type parameters":             {"def g[T: int = int, *U](): return self\n        self.f = g", "def g(): return self\n        self.f = g"},
	"scopes in an annotation":     {"x: (lambda: self).T = a; y: [a() for _ in b][0].T = b; self.f = x, y, self.run", "x = a; y = b; self.f = x, y, self.run"},
	"a t-string":                  {"self.f = lambda: t'{self!r}'", "self.f = lambda: f'{self!r}'"},
	"except without parentheses":  {"try: a()\n        except E, F: self.f = self.run", "try: a()\n        except (E, F): self.f = self.run"},
	"a lazy import":               {"lazy from functools import partial; self.f = partial(A.run, self)", "from functools import partial; self.f = partial(A.run, self)"},
	"unpacking in a generator":    {"self.f = (*self.g(x) for x in a)", "self.f = (y for x in a for y in self.g(x))"},
	"unpacking in a list":         {"self.f = [*[self.run] for x in a]", "self.f = [y for x in a for y in [self.run]]"},
	"unpacking in a dict":         {"self.f = {**{x: self.run} for x in a}", "self.f = {x: self.run for x in a}"},
	"a private name from outside": {"__me = self\n        class B:\n            def g(): return __me\n        self.f = lambda: _A__me", "me = self\n        class B:\n            def g(): return other\n        self.f = lambda: me"},
	"names in normal form":        {"ﬁ = self.run; é変 = 1; self.größe = fi", "fi = self.run; e = 1; self.size = fi"},
}

func nested(levels int) string {
	var text strings.Builder
	for i := range levels {
		text.WriteString("if a:\n" + strings.Repeat("    ", i+3))
	}
	return text.String()
}

func checkSource(t *testing.T, source string) []finding.Finding {
	t.Helper()
	a, dir := project(t, nil, map[string]string{"größe 変数.py": source})
	return a.Check(filepath.Join(dir, "größe 変数.py"))
}

// places lists the spans of the findings and of their links.
func places(findings []finding.Finding) string {
	var parts []string
	for _, f := range findings {
		part := fmt.Sprint(f.Code, f.Message, f.Location.Start, f.Location.End)
		for _, link := range f.Chain {
			part += fmt.Sprint(link.Name, link.Location.Start, link.Location.End)
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

func TestSpellingsGiveTheSameFindings(t *testing.T) {
	for name, c := range spellings {
		t.Run(name, func(t *testing.T) {
			source := "# A comment comes first.\n" + method(c.fancy)
			found := checkSource(t, source)
			got, want := brief(found), brief(checkSource(t, "\n"+method(c.plain)))
			if last := fmt.Sprintf("%d:ULK006", strings.Count(source, "\n")); got != want || !strings.Contains(got, last) {
				t.Errorf("got %q, want %q with %s", got, want, last)
			}
			for saved, text := range map[string]string{
				"CRLF":       strings.ReplaceAll(source, "\n", "\r\n"),
				"CR":         strings.ReplaceAll(source, "\n", "\r"),
				"BOM":        "\ufeff" + source,
				"form feeds": "\f" + strings.Replace(source, "\n    def later", "\f\n    def later", 1),
			} {
				if got, want := places(checkSource(t, text)), places(found); got != want {
					t.Errorf("with %s:\n%s\nwant:\n%s", saved, got, want)
				}
			}
		})
	}
}

func TestColumnsCountCharacters(t *testing.T) {
	// Each prefix is as saved, and then as read.
	for name, c := range map[string]struct{ head, saved, read string }{
		"tabs":        {"", "\t\t", "\t\t"},
		"a form feed": {"", "\f\t\t", "\f\t\t"},
		"UTF-8":       {"", "\t\té = '変😀'; ", "\t\té = '変😀'; "},
		"an f-string": {"", "\t\tf\"{a[\"é\"]}\"; ", "\t\tf\"{a[\"é\"]}\"; "},
		"Latin-1":     {"# coding: latin-1", "\t\t\xe9 = 1; ", "\t\té = 1; "},
		"Shift JIS":   {"# coding: shift_jis", "\t\t'\x95\x5c'; ", "\t\t'表'; "},
	} {
		found := checkSource(t, c.head+"\nclass A:\n\tdef run(self): pass\n\tdef __init__(self):\n"+c.saved+"self.f = self.run\n")
		column := utf8.RuneCountInString(c.read+"self.f = ") + 1
		start, end := finding.Position{Line: 5, Column: column}, finding.Position{Line: 5, Column: column + len("self.run")}
		if len(found) != 1 || found[0].Location.Start != start || found[0].Location.End != end {
			t.Errorf("%s: got %s, want one finding from %v to %v", name, places(found), start, end)
		}
	}
}
