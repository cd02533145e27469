package parser

import (
	"slices"
	"testing"
)

func TestScan(t *testing.T) {
	const source = "        f(a,  # one\n  f\"{b['c']}\")\n\n    else: 'd' '#'\n# two\n"
	fragment, ok := Scan(source)
	var got []string
	for _, s := range slices.Concat(fragment.Lines, fragment.Comments, fragment.Literals) {
		got = append(got, source[s.Start:s.End])
	}
	want := []string{"f(a,  # one\n  f\"{b['c']}\")", "else: 'd' '#'", "# one", "# two", `f"{b['c']}"`, "'d'", "'#'"}
	if !ok || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, ok, want)
	}
	for _, broken := range []string{"f(a\n", "a)\n", "'a\n"} {
		if _, ok := Scan(broken); ok {
			t.Errorf("%q is accepted", broken)
		}
	}
}
