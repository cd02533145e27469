package specimen_test

import (
	"strings"
	"testing"

	"unleak/internal/specimen"
)

func TestOutcomes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, folder := range []string{"specimens", "rewrites"} {
		for _, s := range list(t, folder) {
			t.Run(folder+"/"+s.String(), func(t *testing.T) { python.Verify(t, s) })
		}
	}
}

func TestBrokenProgramsHaveNoOutcome(t *testing.T) {
	python := specimen.StartPython(t)
	for source, want := range map[string]string{
		"def scenario():\n    assert False\n": "AssertionError",
		"def scenario():\n    return None\n":  "must return a weakref.ref",
		"import os\nos._exit(3)\n":            "status 3",
		"import sys\nsys.exit()\n":            "SystemExit",
		"import a_module_that_is_not_there\n": "ModuleNotFoundError",
	} {
		if seen := python.Observe(t, write(t, source)); seen.Outcome != "" || !strings.Contains(seen.Error, want) {
			t.Errorf("%q: got %+v, want an error with %q", source, seen, want)
		}
	}
}
