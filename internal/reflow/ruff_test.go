package reflow

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const layoutsWidth = 60

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func layouts(t testing.TB) string { return read(t, "testdata/formatted/layouts.py") }

func TestEachLayoutIsReproduced(t *testing.T) {
	file := parse(t, layouts(t))
	m := MannerOf(file, Style{Width: layoutsWidth})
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

// ruff runs a command of ruff on the sources, and returns them as it leaves them, with what it printed.
func ruff(t *testing.T, settings string, sources []string, command ...string) (after []string, printed string) {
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
	out, err := exec.Command("ruff", append(command, "--no-cache", folder)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for i := range sources {
		after = append(after, read(t, path(i)))
	}
	return after, string(out)
}

func ruffFormat(t *testing.T, settings string, sources ...string) []string {
	t.Helper()
	formatted, _ := ruff(t, settings, sources, "format")
	return formatted
}

// longLines returns how often ruff reports E501 in each source.
func longLines(t *testing.T, settings string, sources ...string) (counts []int) {
	t.Helper()
	_, printed := ruff(t, settings, sources, "check", "--select=E501", "--exit-zero", "--output-format=concise")
	for i := range sources {
		counts = append(counts, strings.Count(printed, fmt.Sprintf("m%d.py:", i)))
	}
	return counts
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
		source := ruffFormat(t, c.settings+"\nformat.skip-magic-trailing-comma = true", layouts(t))[0]
		file := parse(t, source)
		var results []string
		for _, kind := range kinds {
			for _, edits := range sample(random, kind.all(file), 15) {
				laidOut, _ := MannerOf(file, c.style).Keep(edits)
				results = append(results, apply(source, laidOut))
			}
		}
		for i, want := range ruffFormat(t, c.settings, results...) {
			if results[i] != want {
				t.Errorf("with %s\n%s", c.settings, firstDifference(results[i], want))
			}
		}
	}
}

func sample[T any](random *rand.Rand, all []T, n int) []T {
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(n, len(all))]
}

func TestLongLinesAreThoseThatRuffReports(t *testing.T) {
	const long = "name = call(argument, other)"
	lines := []string{
		"name = call(argument, b)", long, long + "  # noqa", long + "  # noqa: E501", long + "  # noqa: F401", long + "  # type: ignore",
		"a = 1  # type: ignore[assignment]", "a = 1  # some words  # pylint: disable=all", "one_name_that_is_longer_than_a_line",
		"# see https://example.org/a/long/path", "# https://example.org/a/long/path says", "a = '日本語日本語日本語日'", "a = 'éééééééééééééééééé'",
	}
	m := MannerOf(parse(t, ""), linted)
	for i, want := range longLines(t, "line-length = 24", lines...) {
		if got := m.overlong(lines[i]); got != want {
			t.Errorf("%s: got %d, want %d", lines[i], got, want)
		}
	}
}

func BenchmarkKeepInALargeFile(b *testing.B) {
	file := parse(b, strings.Repeat(layouts(b), 25))
	edits := wraps(file)
	for b.Loop() {
		MannerOf(file, Style{}).Keep(edits[len(edits)/2])
	}
}
