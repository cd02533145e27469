package specimen_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// A pattern in testdata/firsttry is some definitions, the line "# use", and
// statements that leave an object in the variable obj. Each is tried in every
// form, and Python says whether dropping obj frees it there. Where it does, a
// default finding is wrong. Where it does not, the line that ends in a rule's code
// has a finding, and the words after the code say what it is while obj is kept:
//
//	# ULK001                       a note or more; outside any block, a note
//	# ULK001 always                a default finding
//	# ULK001 if dropped            no default finding
//	# ULK001 if dropped or local   a default finding only in a function
//
// Once obj is dropped, it is a default finding. A pattern whose name starts with
// safe_ leaks in no form, and any other in at least one.
var marker = regexp.MustCompile(`  # (ULK\d+) ?(.*)$`)

// A form is a way to write a pattern's statements into a program.
type form struct {
	name string
	// text has USE for the statements, which take its indentation.
	text string
	// dropped is set if the program is seen to let go of obj, and plain if obj is
	// kept by a statement that is in no block.
	dropped, plain bool
	// probe is atModuleLevel if it is empty.
	probe string
}

var forms = []form{
	{name: "kept", text: "USE", plain: true},
	{name: "kept_by_alias", text: "USE\nalias = obj\ndel obj\nobj = alias", plain: true},
	{name: "deleted", text: "USE\ndel obj", dropped: true},
	{name: "cleared", text: "USE\nobj = None", dropped: true},
	{name: "rebound", text: "USE\nobj = object()", dropped: true},
	{name: "probed", text: "import gc, weakref\nUSE\nref = weakref.ref(obj)\ndel obj\ngc.collect()\nprint(ref() is None)", dropped: true},
	{name: "loop", text: "for _ in range(3):\n    USE", dropped: true},
	{name: "main_block", text: "if __name__ == '__main__':\n    USE"},
	{name: "main_block_deleted", text: "if __name__ == '__main__':\n    USE\n    del obj", dropped: true},
	{name: "main", text: "def main():\n    USE\nmain()", probe: inFunction},
	{name: "main_deleted", text: "def main():\n    USE\n    del obj\nif __name__ == '__main__':\n    main()", dropped: true, probe: deletedInAFunction},
	{name: "main_loop", text: "def main():\n    for _ in range(3):\n        USE\nmain()", dropped: true, probe: inFunction},
	{name: "notebook", text: "# %%\nUSE", plain: true},
	{name: "notebook_loop", text: "# %%\nfor _ in range(3):\n    USE", dropped: true},
	{name: "notebook_deleted", text: "# %%\nUSE\n# %%\ndel obj", dropped: true},
}

func fill(text, use string) string {
	before, after, _ := strings.Cut(text, "USE")
	indent := before[strings.LastIndexByte(before, '\n')+1:]
	return before + strings.ReplaceAll(use, "\n", "\n"+indent) + after + "\n"
}

// The probes run a pattern's statements as the forms do, and then drop obj.
// Deleting a variable differs from returning, since it empties a closure's cell.
const (
	watch              = "isclass, ref = isinstance(obj, type), weakref.ref(obj)"
	atModuleLevel      = "USE\n" + watch + "\ndel obj\ndef scenario(): return ref"
	inFunction         = "def scenario():\n    global isclass\n    USE\n    " + watch + "\n    return ref"
	deletedInAFunction = "def scenario():\n    global isclass\n    USE\n    " + watch + "\n    del obj\n    return ref"
)

func leaks(t *testing.T, python *specimen.Python, definitions, use, probe string) bool {
	t.Helper()
	// A class is always on a cycle, so it leaks only if it survives a collection.
	const collect = "def scenario(run=scenario):\n    ref = run()\n    isclass and gc.collect()\n    return ref\n"
	seen := python.Observe(t, write(t, "import gc, weakref\n"+definitions+fill(probe, use)+collect))
	if seen.Error != "" {
		t.Fatal(seen.Error)
	}
	return seen.Outcome != specimen.Freed
}

// save writes a program without its markers, as a notebook if it has cells.
func save(t *testing.T, program string) string {
	t.Helper()
	program = regexp.MustCompile("(?m)"+marker.String()).ReplaceAllString(program, "")
	if !strings.Contains(program, "# %%\n") {
		return write(t, program)
	}
	var cells []any
	for source := range strings.SplitSeq(program, "# %%\n") {
		cells = append(cells, map[string]any{"cell_type": "code", "source": source})
	}
	data, err := json.Marshal(map[string]any{"nbformat": 4, "cells": cells})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "example.ipynb")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// allowed returns the reports that are right for a leak with the marker's words.
func (f form) allowed(words string) []specimen.Report {
	switch {
	case f.dropped || words == "always" || words == "if dropped or local" && f.probe == inFunction:
		return []specimen.Report{byDefault}
	case words == "if dropped" || words == "if dropped or local":
		return []specimen.Report{specimen.AsNote, specimen.Missed}
	case f.plain:
		return []specimen.Report{specimen.AsNote}
	}
	return []specimen.Report{specimen.AsNote, byDefault}
}

func (f form) try(t *testing.T, definitions, use string, leaking bool) {
	t.Helper()
	program := definitions + fill(f.text, use)
	var marked, code string
	allowed := []specimen.Report{specimen.Missed}
	for line := range strings.SplitSeq(program, "\n") {
		if match := marker.FindStringSubmatch(line); match != nil && leaking {
			marked, code, allowed = strings.TrimSuffix(line, match[0]), match[1], f.allowed(match[2])
		}
	}
	report := specimen.Missed
	for _, found := range check(t, save(t, program)) {
		right := found.Code == code && found.Location.Lines[0] == marked
		switch {
		case right && found.Severity > finding.Note:
			report = byDefault
		case right:
			report = specimen.AsNote
		case found.Severity > finding.Note:
			t.Errorf("%s: unwanted: %s", f.name, describe(found))
		}
	}
	if !slices.Contains(allowed, report) {
		t.Errorf("%s: got %s, want one of %s", f.name, report, allowed)
	}
}

func TestFirstTry(t *testing.T) {
	python := specimen.StartPython(t)
	for _, family := range []string{"hooks", "classes", "contexts", "closures"} {
		archive, err := txtar.ParseFile(filepath.Join("..", "..", "testdata", "firsttry", family+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(fmt.Sprintf("%s/%s", family, file.Name), func(t *testing.T) {
				definitions, use, _ := strings.Cut(strings.TrimSpace(string(file.Data)), "# use\n")
				leaking := map[string]bool{}
				for _, probe := range []string{atModuleLevel, inFunction, deletedInAFunction} {
					leaking[probe] = leaks(t, python, definitions, use, probe)
				}
				ever := leaking[atModuleLevel] || leaking[inFunction]
				if ever == strings.HasPrefix(file.Name, "safe_") || ever != strings.Contains(string(file.Data), "  # ULK") {
					t.Fatalf("the name or the marker is wrong: whether it leaks is %v", ever)
				}
				for _, f := range forms {
					f.try(t, definitions, use, leaking[cmp.Or(f.probe, atModuleLevel)])
				}
			})
		}
	}
}
