package main

import (
	"slices"
	"testing"
)

const source = `package p
const both = true && false
func f() bool {
	if a {
	}
	switch {
	case b, !(c || d):
	}
	switch n {
	case 1:
	}
	return e && any(func() bool { return g || h })
}`

func TestInstrument(t *testing.T) {
	const want = `package p
const both = true && false
func f() bool {
	if (mutant != 0 && (a)) {
	}
	switch {
	case (mutant != 1 && (b)), !((mutant != 2 && (c)) || (mutant != 3 && (d))):
	}
	switch n {
	case 1:
	}
	return (mutant == 4 || (e)) && (mutant == 5 || (any(func() bool { return (mutant != 6 && (g)) || (mutant != 7 && (h)) })))
}`
	all, err := conditions("p.go", source)
	if err != nil {
		t.Fatal(err)
	}
	if got := instrument("p.go", source, all); got != want {
		t.Errorf("got:\n%s", got)
	}
	if got := instrument("other.go", source, all); got != source {
		t.Errorf("another file is changed:\n%s", got)
	}
}

func TestDrawDependsOnTheSeedAlone(t *testing.T) {
	all, err := conditions("p.go", source)
	if err != nil {
		t.Fatal(err)
	}
	first := draw(all, 4, 1)
	slices.Reverse(all)
	if len(first) != 4 || !slices.Equal(first, draw(all, 4, 1)) || slices.Equal(first, draw(all, 4, 2)) {
		t.Errorf("got %v, then %v, and %v for another seed", first, draw(all, 4, 1), draw(all, 4, 2))
	}
}
