package server

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Every fifth specimen is fixed as a file, and as a notebook with a cell for each of its paragraphs.
func TestSpecimensGetTheSameFixInCellsAsInAFile(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../../testdata/specimens/*/*.py") // The pattern is well formed.
	e, fixed := start(t, nil), 0
	blanks := regexp.MustCompile(`\n+`)
	for i := 0; i < len(paths); i += 5 {
		data, err := os.ReadFile(paths[i])
		e.must(err)
		clear(e.texts)
		var pairs, names []string
		for n, text := range strings.Split(string(data), "\n\n\n") {
			pairs, names = append(pairs, fmt.Sprint(n), text), append(names, fmt.Sprint(book, "#", n))
		}
		e.open("m.py", string(data))
		e.openNotebook(pairs...)
		fix := func(names ...string) (whole string, done bool) {
			for _, name := range names {
				var actions []codeAction
				e.call("textDocument/codeAction", object{"textDocument": e.id(name), "range": span{End: position{Line: len(data)}}}, &actions)
				if j := slices.IndexFunc(actions, func(a codeAction) bool { return a.Preferred }); j >= 0 && !done {
					e.apply(actions[j])
					done = true
				}
			}
			for _, name := range names {
				whole += e.texts[name] + "\n"
			}
			return blanks.ReplaceAllString(whole, "\n"), done
		}
		inFile, done := fix("m.py")
		if inCells, _ := fix(names...); inCells != inFile {
			t.Errorf("%s in cells:\n%s\nand in a file:\n%s", paths[i], inCells, inFile)
		}
		if done {
			fixed++
		}
	}
	if fixed < 10 {
		t.Errorf("only %d were fixed", fixed)
	}
}
