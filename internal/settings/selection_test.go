package settings

import (
	"slices"
	"strings"
	"testing"
)

func TestSelect(t *testing.T) {
	tests := []struct{ selected, ignored, want string }{
		{"", "", "ULK000 ULK001 ULK002"},
		{"ULK001", "", "ULK000 ULK001"},
		{"class-key-cache", "", "ULK000 ULK002"},
		{"ULK00", "bound-method-hook", "ULK000 ULK002"},
		{"ulk00", "ulk002", "ULK000 ULK001"},
		{"ULK001", "ULK", "ULK000 ULK001"},
		{"ULK001 ULK002", "ULK001", "ULK000 ULK002"},
		{"ULK", "ALL", "ULK000 ULK001 ULK002"},
		{"", "ULK0", "ULK000"},
		{"", "unchecked-file", "ULK001 ULK002"},
	}
	for _, test := range tests {
		selection, err := Select(strings.Fields(test.selected), strings.Fields(test.ignored))
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc([]string{"ULK000", "ULK001", "ULK002"}, func(code string) bool { return !selection[code] })
		if strings.Join(got, " ") != test.want {
			t.Errorf("select %q, ignore %q: got %v, want %s", test.selected, test.ignored, got, test.want)
		}
	}
}

func TestSelectRefusesWhatMatchesNothing(t *testing.T) {
	for _, selector := range []string{"ULK9", "ULK0011", "bound", "B019", ""} {
		if _, err := Select([]string{selector}, nil); err == nil {
			t.Errorf("%q can be selected", selector)
		}
		if _, err := Select(nil, []string{selector}); err == nil {
			t.Errorf("%q can be ignored", selector)
		}
	}
}
