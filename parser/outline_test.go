package parser

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// expectSameShape reports whether text could be assembled from its parts.
func expectSameShape(t *testing.T, text string) bool {
	t.Helper()
	got := assemble(nil, []byte(text), setting{})
	if got == nil {
		return false
	}
	if want, _ := parseShape([]byte(text)); !slices.Equal(got, want) {
		t.Errorf("%s: assembled %v, but tree-sitter gives %v", text, got, want)
	}
	// Room that runs out half way gives the same shape, and what it holds stays.
	room := make(shape, 1, len(got)/2+1)
	if again := assemble(room, []byte(text), setting{}); !slices.Equal(again, got) || room[0] != (flatNode{}) {
		t.Errorf("%s: assembled %v after %v, want %v", text, again, room, got)
	}
	return true
}

func TestOutlines(t *testing.T) {
	for text, want := range map[string]string{
		"x=x(x+x,x[x:])[x,x]":           "x=x(x)[x]",
		"x=(x+x)*(x,x,x)":               "x=(x)*(x,)",
		"x={x:x,x:x}|{x,x}|{}":          "x={x:x}|{x}|{}",
		"{lambda x,x:x}":                "{x}",
		"(lambda x,x:x)":                "(x)",
		"[x(x,x)for x,x in x(x,x)]":     "[x(x)for x,x in x(x)]",
		"(yield x,x(x,x))":              "(yield x,x(x))",
		"[x,x],(x,x.x)=x":               "[x],(x,)=x",
		"def x(x,/,x:lambda:x=x,):pass": "def x(x):pass",
		"from x import(x as x,x)":       "from x import(x,)",
		"[[[[[[[[[[x,x]]]]]]]]]]":       "[[[x]]]",
	} {
		if got := outlineOf([]byte(text), setting{}).text; string(got) != want {
			t.Errorf("%s: the outline is %s, want %s", text, got, want)
		}
		if !expectSameShape(t, text) {
			t.Errorf("%s was not assembled", text)
		}
	}
}

func TestAssembledShapesAreTreeSitters(t *testing.T) {
	forms := strings.Split("E(L) E[L] (L) [L] {L} {E:E,L} E.x E+E -E E|E (lambda:E) [E,for_L,in_E] (E,for_x_in_E)", " ")
	items := strings.Split("E E E E E E E E:E E,E E, ,E * lambda_x,x:E (E)as_x yield(L) x=E x.lambda", " ")
	statements := strings.Split("E L=L E+=L return(L) del_L for_L_in_L:pass def_x(L):pass class_x[L](L):pass from_x_import(L)", " ")
	spell := strings.NewReplacer(",for", " for", ",in", " in", "_", " ")
	random := rand.New(rand.NewPCG(3, 4))
	assembled := 0
	for range 3000 {
		text := statements[random.IntN(len(statements))]
		for range random.IntN(6) {
			text = strings.Replace(text, "E", forms[random.IntN(len(forms))], 1)
			text = strings.Replace(text, "L", items[random.IntN(len(items))], 1)
		}
		if expectSameShape(t, spell.Replace(strings.NewReplacer("E", "x", "L", "x,x").Replace(text))) {
			assembled++
		}
	}
	if assembled < 1000 {
		t.Errorf("only %d statements were assembled", assembled)
	}
}
