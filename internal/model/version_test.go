package model

import "testing"

func TestRowAppliesToDeclaredVersions(t *testing.T) {
	for _, c := range []struct {
		row, declared string
		want          bool
	}{
		{"", "", true},
		{"", "==1.0", true},
		// Without a lower bound, the newest version allowed is assumed.
		{"<1.13", "", false},
		{"<1.13", "*", false},
		{">=2", "", true},
		{"<1.13", "<2", false},
		{"<1.13", "<1.13", true},
		{"<1.13", "<=1.13", false},
		{"<1.13", "!=1.12", false},
		// Bounds.
		{"<1.13", ">=1.12.1", true},
		{"<1.13", ">=1.13", false},
		{"<=1.13", ">=1.13.0", true},
		{"<=1.13", ">1.13", false},
		{"<1.13", ">=1.9", true},
		{">=2", ">=1.8,<2", false},
		{">=2", " >= 1.8 , <= 2 ", true},
		{">=1.10,<1.13", "==1.9", false},
		{">=1.10,<1.13", "==1.10", true},
		// Loose forms, and those of other tools.
		{"<1.13", ">=1.8.*", true},
		{"<=1.12.5", ">1.12.*", false},
		{">=1.12.5", "==1.12.*", true},
		{">=1.13", "==1.12.*", false},
		{">=1.13", ">=1,<=1.12.*", false},
		{"<1.13", "1.12.1", true},
		{"<1.13", "===v1.12.1", true},
		{"<1.13", "==1.12.1+cu116", true},
		{"<1.13", ">=1.12.0rc1", true},
		{"<1.13", "==1.12.1.4", true},
		{">=1.13", "~=1.12", true},
		{">=1.13", "~=1.12.0", false},
		{">=1.13", "~1.12", false},
		{">=1.13", "^1.12", true},
		{">=2", "^1.12", false},
		{">=0.24", "^0.23", false},
		{"<1.13", ">=99999999999999999999", false},
		{"<1.13", "@ https://example.com/library.whl", false},
	} {
		row, err := parseSpan(c.row)
		if err != nil {
			t.Fatal(err)
		}
		if got := row.overlaps(declaredSpan(c.declared)); got != c.want {
			t.Errorf("a row for %q in a project that declares %q: applies = %t, want %t", c.row, c.declared, got, c.want)
		}
	}
}
