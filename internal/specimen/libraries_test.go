package specimen_test

import (
	"strings"
	"testing"

	"unleak/internal/specimen"
)

// The cases in testdata/libraries are short cases for the rows of the models: each hold and each release has one.
// Most of their libraries are too large to install for every run, so bench/libraries.py does that.

func TestLibraryFindings(t *testing.T) {
	for _, c := range casesIn(t, "libraries") {
		t.Run(c.name, func(t *testing.T) {
			if len(c.uses) == 0 {
				t.Error("nothing runs it")
			}
			c.expectLabels(t)
		})
	}
}

func TestLibraryOutcomes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, c := range casesIn(t, "libraries") {
		t.Run(c.name, func(t *testing.T) {
			for _, u := range c.uses {
				seen := python.Observe(t, c.saveUse(t, u).Files...)
				if _, missing, found := strings.Cut(seen.Error, "ModuleNotFoundError: "); found {
					t.Skip(missing)
				}
				if seen.Outcome != u.outcome {
					t.Errorf("%s: the outcome is %s%s, want %s", u.statements, seen.Outcome, seen.Error, u.outcome)
				}
			}
		})
	}
}
