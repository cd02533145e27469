package model

import (
	"slices"
	"strings"
	"testing"
)

func TestBracesHoldChoices(t *testing.T) {
	file, err := Decode([]byte("format = 1\n[[call]]\nnames = [\"\"\"{a, b.c}.on_{x,\n y}\"\"\", \"d\"]\n[[entry]]\neach = \"m\"\ndecorators = [\"a.{x, y}\"]"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := file.Calls[0].Names, []string{"a.on_x", "a.on_y", "b.c.on_x", "b.c.on_y", "d"}; !slices.Equal(got, want) {
		t.Errorf("the names are %q, want %q", got, want)
	}
	if got := file.Entries[0].Decorators; !slices.Equal(got, Names{"a.x", "a.y"}) {
		t.Errorf("the decorators are %q", got)
	}
}

func TestStrayBracesAreRefused(t *testing.T) {
	for _, row := range []string{"[[type]]\nnames = [\"a.{b\"]", "[[call]]\nnames = [\"a.{b, {c, d}}\"]", "[[entry]]\neach = \"m\"\nregistrars = [\"a}\"]"} {
		if _, err := Decode([]byte("format = 1\n" + row)); err == nil || !strings.Contains(err.Error(), "has a brace") {
			t.Errorf("%s: the error is %v", row, err)
		}
	}
}
