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
		// Exclusions.
		{"<1.13", ">=1.12,!=1.12.*", false},
		{"<1.13", "!=1.11.*, >=1.11, != 1.12.*", false},
		{"<1.13", ">=1.11,!=1.12.*", true},
		{"<1.13", ">=1.12,!=1.12.0", true},
		{"<1.13", ">1.12.*", false},
		{"<1.13", "<1.14,!=1.13.*", true},
		{"<=1.12.1", ">=1.12.1,!=1.12.1", false},
		{">=1,!=1.12.*", "==1.12.1", false},
		// Alternatives.
		{"<1.13", "^2.0 || ^1.12", true},
		{"<1.13", ">=2 <3 | 1.12.x", true},
		{"<1.13", "^2.0 || ^1.13", false},
		{"==1.13.*", "~1.12 || ^2", false},
		{"<1.13", ">=2 || <1.13", true},
		{"<1.13", ">=2 || *", false},
		// What cannot be met declares nothing.
		{">=3", ">=2,<1", true},
		{"<1.13", "==1.12,==1.11 || ==2", false},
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
		{">=0.0.4", "^0.0.3", false},
		{">=0.24", "^0", true},
		{"<1.13", "=1.12.1", true},
		{">=0.24", "^0.23", false},
		{"<1.13", ">=99999999999999999999", false},
		{"<1.13", "@ https://example.com/library.whl", false},
	} {
		row, err := ParseRange(c.row)
		if err != nil {
			t.Fatal(err)
		}
		if got := row.Overlaps(declaredRange(c.declared)); got != c.want {
			t.Errorf("a row for %q in a project that declares %q: applies = %t, want %t", c.row, c.declared, got, c.want)
		}
	}
}
