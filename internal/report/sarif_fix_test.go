package report

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/bmatcuk/doublestar/v4"

	"unleak/internal/analysis"
	"unleak/internal/finding"
)

var lineWithEnd = regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n|$)`)

// replace applies a SARIF fix as the specification says, or as the VS Code viewer does: that moves
// each start past the line's indentation, and swaps the ends of a region if they are then reversed.
func replace(source string, fix sarifFix, viewer bool) string {
	units := func(text string) []uint16 { return utf16.Encode([]rune(text)) }
	lines := append(lineWithEnd.FindAllString(source, -1), "")
	offset := func(line, column int) int { return len(units(strings.Join(lines[:line-1], ""))) + column - 1 }
	text := units(source)
	for _, r := range slices.Backward(fix.Changes[0].Replacements) {
		at := r.Deleted
		if line := lines[at.StartLine-1]; viewer {
			at.StartColumn = max(at.StartColumn, 1+len(line)-len(strings.TrimLeft(line, " \t\f")))
		}
		from, to := offset(at.StartLine, at.StartColumn), offset(at.EndLine, at.EndColumn)
		if viewer && from > to {
			from, to = to, from
		}
		text = slices.Replace(text, from, to, units(r.Inserted.Text)...)
	}
	return string(utf16.Decode(text))
}

// applyBothWays checks that each SARIF fix of a finding does what its edits do, and returns the fixes.
func applyBothWays(t *testing.T, f finding.Finding) []sarifFix {
	t.Helper()
	written := results(t, newReport(f))[0].Fixes
	for i, s := range fixes(f) {
		want := f.Source
		for _, e := range slices.Backward(s.Edits) {
			want = want[:e.From] + e.Text + want[e.To:]
		}
		for _, viewer := range []bool{false, true} {
			if got := replace(f.Source, written[i], viewer); got != want {
				t.Fatalf("%s, viewer %t: %+v\ngives %q\nwant  %q", f.Location.Path, viewer, s.Edits, got, want)
			}
		}
		replacements := written[i].Changes[0].Replacements
		for j, r := range replacements[1:] {
			if last := replacements[j].Deleted; last.EndLine == r.Deleted.StartLine && last.EndColumn >= r.Deleted.StartColumn {
				t.Fatalf("%s: replacements touch: %+v", f.Location.Path, replacements)
			}
		}
	}
	return written
}

func TestSARIFEditsAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, end := range []string{"\n", "\r\n", "\r"} {
		pieces := []string{end, end, " ", "    ", "\t", "x", "'😀é'", "{0}"}
		piece := func() string { return pieces[random.IntN(len(pieces))] }
		for range 200 {
			f := hook()
			f.Source = "x"
			places := []int32{0, 1}
			for range 12 {
				f.Source += piece()
				places = append(places, int32(len(f.Source)))
			}
			cuts := each(make([]int, 6), func(int) int32 { return places[random.IntN(len(places))] })
			slices.Sort(cuts)
			position := func(offset int32) finding.Position {
				return finding.Position{Line: 1 + strings.Count(f.Source[:offset], end)}
			}
			var edits []finding.Edit
			for cut := range slices.Chunk(cuts, 2) {
				edits = append(edits, finding.Edit{From: cut[0], To: cut[1], Start: position(cut[0]), End: position(cut[1]), Text: piece()})
			}
			f.Suggestions[0].Edits = edits
			applyBothWays(t, f)
		}
	}
}

func TestSARIFFixesOfSpecimens(t *testing.T) {
	const longestTitle = 60
	folder, err := filepath.Abs("../../testdata/specimens")
	if err != nil {
		t.Fatal(err)
	}
	paths, err := doublestar.Glob(os.DirFS(folder), "**/*.py")
	if err != nil {
		t.Fatal(err)
	}
	analyzer, err := analysis.New(analysis.Project{})
	if err != nil {
		t.Fatal(err)
	}
	title, applied := regexp.MustCompile(`^\[(un)?safe\] \S`), 0
	for _, path := range paths {
		for _, f := range analyzer.Check(filepath.Join(folder, path)) {
			for _, fix := range applyBothWays(t, f) {
				applied++
				if text := fix.Description.Text; !title.MatchString(text) || len(text) > longestTitle {
					t.Errorf("%s: a fix is titled %q", path, text)
				}
			}
		}
	}
	if applied == 0 {
		t.Error("no specimen has a fix")
	}
	t.Logf("%d fixes", applied)
}
