package suppress_test

import (
	"slices"
	"strings"
	"testing"

	"unleak/internal/reflow"
	"unleak/internal/suppress"
)

// ignored returns the source with a comment for each finding that it leaves.
func ignored(t *testing.T, source, reason string, style reflow.Style) string {
	t.Helper()
	for _, e := range slices.Backward(suppress.Ignore(pretend(t, source), reason, style)) {
		source = source[:e.From] + e.Text + source[e.To:]
	}
	return source
}

func TestIgnore(t *testing.T) {
	const hook, cache = "# unleak: ignore[ULK001]", "# unleak: ignore[ULK007]"
	const both, next = "# unleak: ignore[ULK001, ULK007]", "# pylint: disable-next=a\n"
	long := "HOOK, CACHE, '" + strings.Repeat("é", 44) + "'"
	for _, c := range []struct{ name, reason, source, want string }{
		{"one line", "", "HOOK\nx\nCACHE", "HOOK  " + hook + "\nx\nCACHE  " + cache},
		{"reason", "why not", "HOOK \n", "HOOK  " + hook + " -- why not \n"},
		{"two rules", "", "CACHE; HOOK\n", "CACHE; HOOK  " + both + "\n"},
		{"another comment", "", "HOOK  # type: ignore\n", "HOOK  # type: ignore  " + hook + "\n"},
		{"no room", "", "if a:\n\t" + long + "\n", "if a:\n\t" + both + "\n\t" + long + "\n"},
		{"several lines", "", "x\nf(HOOK,\n  HOOK)\n", "x\n" + hook + "\nf(HOOK,\n  HOOK)\n"},
		{"long string", "", "f('''\n''', HOOK, '''\n''')\n", hook + "\nf('''\n''', HOOK, '''\n''')\n"},
		{"backslash", "", "HOOK = \\\n1\n", hook + "\nHOOK = \\\n1\n"},
		{"decorators", "", "@a\n@CACHE\ndef HOOK():\n  pass\n", both + "\n@a\n@CACHE\ndef HOOK():\n  pass\n"},
		{"header", "", "def HOOK():\n  CACHE\n", "def HOOK():  " + hook + "\n  CACHE  " + cache + "\n"},
		{"pylint's next line", "", next + "f(\nHOOK)\n", next + "f(\nHOOK)  " + hook + "\n"},
		{"joins a list", "", "HOOK, CACHE  " + hook + "\n", "HOOK, CACHE  " + both + "\n"},
		{"joins a list above", "a", hook + " -- a\n" + long + "\n", both + " -- a\n" + long + "\n"},
		{"last comma", "", "HOOK, CACHE  # unleak: ignore[ULK001,]\n", "HOOK, CACHE  # unleak: ignore[ULK001, ULK007,]\n"},
		{"full list", "", long + "  " + hook + "\n", cache + "\n" + long + "  " + hook + "\n"},
		{"keeps a reason its own", "", "HOOK, CACHE  " + hook + " -- a\n", "HOOK, CACHE  " + hook + " -- a  " + cache + "\n"},
		{"list of the line above", "", "HOOK  " + hook + "\nCACHE\n", "HOOK  " + hook + "\nCACHE  " + cache + "\n"},
		{"list of the file", "", "HOOK, CACHE  # unleak: ignore-file[ULK001]\n", "HOOK, CACHE  # unleak: ignore-file[ULK001]  " + cache + "\n"},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			got := ignored(t, strings.ReplaceAll(c.source, "\n", end), c.reason, reflow.Style{})
			if want := strings.ReplaceAll(c.want, "\n", end); got != want {
				t.Errorf("%s: got %q, want %q", c.name, got, want)
			}
			if codes, _ := left(t, got); codes != "" {
				t.Errorf("%s: %q leaves %s", c.name, got, codes)
			}
		}
	}
}

func TestIgnoreKeepsToTheNarrowerWidth(t *testing.T) {
	for style, above := range map[reflow.Style]bool{{Width: 30}: false, {Width: 29}: true, {Width: 30, LintWidth: 29}: true} {
		if got := ignored(t, "HOOK\n", "", style); strings.HasPrefix(got, "#") != above {
			t.Errorf("%+v: got %q", style, got)
		}
	}
}

func TestIgnoreLeavesWhatNoCommentShouldHide(t *testing.T) {
	for _, source := range []string{"PANIC\n", "x  # unleak: ignore[ULK001]\n"} {
		if got := ignored(t, source, "", reflow.Style{}); got != source || len(pretend(t, source)) != 1 {
			t.Errorf("got %q for the findings %v", got, pretend(t, source))
		}
	}
}
