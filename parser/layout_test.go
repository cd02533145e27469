package parser_test

import (
	"slices"
	"strings"
	"testing"

	"unleak/parser"
)

func TestStatements(t *testing.T) {
	file, err := parser.Parse([]byte("@d\ndef f(a: int): b; c = {1: ';'};\nx: int = f'{y:>{z}}(' f\"{[1][0]}\"\nif x[1:]: g(\n  1)\n"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range file.Statements() {
		got = append(got, strings.TrimSpace(file.Source[s.Start:s.End]))
	}
	want := []string{"@d", "def f(a: int)", "b", "c = {1: ';'}", `x: int = f'{y:>{z}}(' f"{[1][0]}"`, "if x[1:]", "g(\n  1)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
