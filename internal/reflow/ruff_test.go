package reflow

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/parser"
)

const layoutsWidth = 60

func layouts(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/formatted/layouts.py")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEachLayoutIsReproduced(t *testing.T) {
	file := parse(t, layouts(t))
	m := mannerOf(file, Style{Width: layoutsWidth})
	p, _ := scan(file.Source, true, true)
	for i := range p.Lines {
		if got, _ := m.format(p.line(i), p.margin(i)); got != p.line(i) && strings.Contains(p.line(i), "\n") {
			t.Errorf("got\n%s\nwant\n%s", p.margin(i)+got, p.margin(i)+p.line(i))
		}
	}
	if edits := m.blankLines(p, nil); len(edits) > 0 {
		t.Errorf("the blank lines are changed by %+v", edits)
	}
}

// ruffFormat returns the sources as ruff writes them with the settings.
func ruffFormat(t *testing.T, settings string, sources []string) (formatted []string) {
	t.Helper()
	if _, err := exec.LookPath("ruff"); err != nil {
		t.Skip("ruff is not installed")
	}
	folder := t.TempDir()
	path := func(i int) string { return filepath.Join(folder, fmt.Sprintf("m%d.py", i)) }
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(filepath.Join(folder, "ruff.toml"), settings)
	for i, source := range sources {
		write(path(i), source)
	}
	if out, err := exec.Command("ruff", "format", "--no-cache", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for i := range sources {
		data, err := os.ReadFile(path(i))
		if err != nil {
			t.Fatal(err)
		}
		formatted = append(formatted, string(data))
	}
	return formatted
}

// wraps returns the edits that put each `self.x` that is an argument or a value in a call.
func wraps(file *parser.File) (all [][]Edit) {
	file.Root.Walk(func(n *parser.Node) bool {
		var values []*parser.Node
		switch n.Kind {
		case parser.Call:
			values = n.Kids[1:]
		case parser.Assign, parser.AnnAssign, parser.Keyword, parser.Pair, parser.Return:
			values = n.Kids[len(n.Kids)-1:]
		case parser.List:
			values = n.Kids
		}
		for _, v := range values {
			if v.Is(parser.Attribute) && v.Kids[0].Is(parser.Name) && v.Kids[0].Text == "self" {
				all = append(all, []Edit{{v.Start, v.Start, "WeakCallback("}, {v.End, v.End, ")"}})
			}
		}
		return n.Kind != parser.String
	})
	return all
}

// indents returns the edits that put the statements of a function in a try block, from each one on.
func indents(file *parser.File) (all [][]Edit) {
	m := mannerOf(file, Style{Width: DefaultWidth})
	whole, _ := parser.Scan(file.Source)
	for _, def := range m.statements {
		if def.Kind != parser.FunctionDef {
			continue
		}
		last, _ := file.Position(def.End)
		end := file.LineStart(last) + int32(len(file.Line(last)))
		for _, n := range def.Kids[3].Kids {
			margin, first := marginAt(file.Source, n.Start)
			decorated := (n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef) && len(n.Kids[0].Kids) > 0
			if !first || decorated || n.Kind == parser.ExprStmt && n.Kids[0].Kind == parser.String {
				continue
			}
			edits := []Edit{{n.Start, n.Start, "try:" + m.newline + margin + m.step}}
			for line, _ := file.Position(n.Start); line < last; line++ {
				at := file.LineStart(line + 1)
				if file.Line(line+1) != "" && !slices.ContainsFunc(whole.Literals, func(s parser.Span) bool { return s.Start < at && at < s.End }) {
					edits = append(edits, Edit{at, at, m.step})
				}
			}
			all = append(all, append(edits, Edit{end, end, m.newline + margin + "finally:" + m.newline + margin + m.step + "del frame"}))
		}
	}
	return all
}

func firstDifference(got, want string) string {
	e := change(0, got, want)
	from := strings.LastIndexByte(got[:max(0, e.Start-60)], '\n') + 1
	return fmt.Sprintf("got\n%s\nruff gives\n%s", got[from:min(len(got), from+360)], want[from:min(len(want), from+360)])
}

func TestRuffChangesNothingAfterKeep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		settings string
		style    Style
	}{
		{"line-length = 50", Style{Width: 50}},
		{"line-length = 64\nformat.line-ending = 'cr-lf'", Style{Width: 64}},
		{"line-length = 68\nformat.indent-style = 'tab'", Style{Width: 68}},
		{"line-length = 66\nindent-width = 2\ntarget-version = 'py38'", Style{Width: 66, IndentWidth: 2, Python38: true}},
		{"line-length = 72", Style{Width: 72}},
	} {
		// Without the commas that ruff has added, a wider line can be joined.
		source := ruffFormat(t, c.settings+"\nformat.skip-magic-trailing-comma = true", []string{layouts(t)})[0]
		file := parse(t, source)
		all := wraps(file)
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var results []string
		for _, edits := range append(all[:25], indents(file)...) {
			laidOut, _ := Keep(file, edits, c.style)
			results = append(results, apply(source, laidOut))
		}
		for i, want := range ruffFormat(t, c.settings, results) {
			if results[i] != want {
				t.Fatalf("with %s\n%s", c.settings, firstDifference(results[i], want))
			}
		}
	}
}

func BenchmarkKeepInALargeFile(b *testing.B) {
	file := parse(b, strings.Repeat(layouts(b), 25))
	edits := wraps(file)
	for b.Loop() {
		Keep(file, edits[len(edits)/2], Style{})
	}
}
