package specimen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/specimen"
)

func list(t *testing.T, folder string) []specimen.Specimen {
	t.Helper()
	specimens, err := specimen.List(filepath.Join("..", "..", "testdata", folder))
	if err != nil {
		t.Fatal(err)
	}
	return specimens
}

func write(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "example.py")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNamesSayWhatIsSafe(t *testing.T) {
	for _, s := range list(t, "specimens") {
		if s.Leaks() == strings.HasPrefix(s.Name, "safe_") {
			t.Errorf("%s: a specimen has either a marked line or a name that starts with safe_", s)
		}
	}
	for _, s := range list(t, "rewrites") {
		if s.Leaks() {
			t.Errorf("%s: a rewrite has a marked line", s)
		}
	}
}

func TestLoadReadsComments(t *testing.T) {
	path := write(t, "# outcome: forever\r\n# expect: miss -- eval\r\nkeep(x)  # leak\r\nkeep(y)  # note ULK013\r\n")
	s, err := specimen.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if s.Outcome != specimen.Forever || s.Expect != specimen.Missed || s.Reason != "eval" ||
		!slices.Equal(s.Marks, []specimen.Line{{Path: path, Number: 3}}) || s.Others[specimen.Line{Path: path, Number: 4}] != "note ULK013" {
		t.Errorf("got %#v", s)
	}
}

func TestLoadRejects(t *testing.T) {
	for source, want := range map[string]string{
		"import os\n":                                  `want "# outcome:"`,
		"# outcome: freed\nx  # leak\n":                "is freed",
		"# outcome: freed\nx  # warning ULK001\n":      "notes, and no more",
		"# outcome: forever\n":                         "lives forever",
		"# outcome: freed\n# expect: note\n":           `there is an "# expect:"`,
		"# outcome: forever\n# expect: miss\n# leak\n": "miss -- reason",
	} {
		if _, err := specimen.Load(write(t, source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", source, err, want)
		}
	}
}
