package reflow

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"unleak/parser"
)

const (
	corpusFiles = 600
	maxFileSize = 40_000
)

// corpus returns a sample of the valid files in a folder.
func corpus(t *testing.T, random *rand.Rand, folder string) (sources []string) {
	var paths []string
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".py" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range sample(random, paths, len(paths)) {
		if file, err := parser.Parse([]byte(read(t, path))); err == nil && len(file.Source) <= maxFileSize {
			if sources = append(sources, file.Source); len(sources) == corpusFiles {
				break
			}
		}
	}
	return sources
}

// tally counts edits, and those after which ruff changes nothing: as they were given,
// laid out, and laid out with no settings. missed counts long lines that Keep did not own up to.
type tally struct{ edits, plain, kept, guessed, missed int }

func (c *tally) add(t *testing.T, width int, files []*parser.File, edits [][]Edit) {
	var before, plain, kept, guessed []string
	var fits []bool
	for i, file := range files {
		laidOut, fit := MannerOf(file, Style{Width: width, LintWidth: width}).Keep(edits[i])
		guess, _ := MannerOf(file, Style{}).Keep(edits[i])
		before, plain, fits = append(before, file.Source), append(plain, apply(file.Source, edits[i])), append(fits, fit)
		kept, guessed = append(kept, apply(file.Source, laidOut)), append(guessed, apply(file.Source, guess))
	}
	settings := fmt.Sprint("line-length = ", width)
	unchanged := func(sources []string, log bool) (n int) {
		for i, want := range ruffFormat(t, settings, sources...) {
			if sources[i] == want {
				n++
			} else if log {
				t.Logf("at width %d, after %+v\n%s", width, edits[i][0], firstDifference(sources[i], want))
			}
		}
		return n
	}
	c.edits += len(files)
	c.plain += unchanged(plain, false)
	c.kept += unchanged(kept, true)
	c.guessed += unchanged(guessed, false)
	was := longLines(t, settings, before...)
	for i, n := range longLines(t, settings, kept...) {
		if fits[i] && n > was[i] {
			c.missed++
			t.Logf("at width %d, a line is too long\n%s", width, firstDifference(kept[i], before[i]))
		}
	}
}

func TestCorpusStaysFormatted(t *testing.T) {
	folder := os.Getenv("UNLEAK_FORMAT_CORPUS")
	if folder == "" {
		t.Skip("UNLEAK_FORMAT_CORPUS names no folder")
	}
	random := rand.New(rand.NewPCG(7, 8))
	tallies := make([]tally, len(kinds))
	for _, width := range []int{79, 88, 120} {
		settings := fmt.Sprint("line-length = ", width)
		var formatted []*parser.File
		// A second run may change what the first wrote.
		for _, source := range ruffFormat(t, settings, ruffFormat(t, settings, corpus(t, random, folder)...)...) {
			formatted = append(formatted, parse(t, source))
		}
		for i, kind := range kinds {
			var files []*parser.File
			var edits [][]Edit
			for _, file := range formatted {
				for _, e := range sample(random, kind.all(file), 1) {
					files, edits = append(files, file), append(edits, e)
				}
			}
			tallies[i].add(t, width, files, edits)
		}
	}
	for i, c := range tallies {
		t.Logf("%s: %+v", kinds[i].name, c)
		if 100*c.kept < 99*c.edits || c.missed > 0 {
			t.Errorf("%s: ruff objects to too many", kinds[i].name)
		}
	}
}
