package suppress_test

import (
	"fmt"
	"strings"
	"testing"

	"unleak/internal/finding"
	"unleak/internal/suppress"
	"unleak/parser"
)

// pretend gives each line with one of these words a finding, and returns what Apply leaves.
func pretend(t *testing.T, source string) []finding.Finding {
	t.Helper()
	file, err := parser.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	var findings []finding.Finding
	for line := 1; int(file.LineStart(line)) < len(file.Source); line++ {
		for _, pair := range [][2]string{{"HOOK", "ULK001"}, {"CACHE", "ULK007"}, {"PANIC", "ULK000"}} {
			if strings.Contains(file.Line(line), pair[0]) {
				findings = append(findings, finding.Finding{Code: pair[1], Source: file.Source, Location: finding.Location{Start: finding.Position{Line: line}}})
			}
		}
	}
	return suppress.Apply("m.py", file, findings)
}

// left returns what pretend does, as line:code.
func left(t *testing.T, source string) (codes, messages string) {
	t.Helper()
	for _, f := range pretend(t, source) {
		codes += fmt.Sprintf(" %d:%s", f.Location.Start.Line, f.Code)
		messages += f.Message
	}
	return strings.TrimSpace(codes), messages
}

func TestReach(t *testing.T) {
	const ignore, pylint = "# unleak: ignore[ULK001]", "# pylint: disable=method-cache-max-size-none"
	for _, c := range []struct{ name, source, want string }{
		{"same line", "HOOK  " + ignore + " -- why\nHOOK", "2:ULK001"},
		{"no final line end", "HOOK  " + ignore, ""},
		{"names", "HOOK, CACHE  #unleak:ignore[ bound-method-hook,ulk007, ]", ""},
		{"after another tool", "HOOK  # type: ignore  " + ignore, ""},
		{"other rule", "CACHE  " + ignore, "1:ULK007 1:ULK017"},
		{"above", ignore + "\nf(\nHOOK)\nHOOK", "4:ULK001"},
		{"reason runs on", ignore + " -- a\n# b\nHOOK", ""},
		{"blank line", ignore + "\n\nHOOK", "3:ULK001 1:ULK017"},
		{"end of file", "HOOK\n" + ignore, "1:ULK001 2:ULK017"},
		{"only a comment", ignore, "1:ULK017"},
		{"closing bracket", "f(\nHOOK,\n)  " + ignore, ""},
		{"between strings", "f(HOOK, 'a'  " + ignore + "\n'b')", ""},
		{"backslash", "HOOK = \\\n1  " + ignore, ""},
		{"not the body", "def f():  " + ignore + "\n  HOOK", "2:ULK001 1:ULK017"},
		{"decorator", "@a  " + ignore + "\n@b\ndef HOOK(): pass", ""},
		{"above decorators", ignore + "\n@a\n@HOOK\ndef f(): pass", ""},
		{"header", "@HOOK\ndef f():  " + ignore + "\n  pass", ""},
		{"string", "HOOK('" + ignore + "')", "1:ULK001"},
		{"long string", "f'''{x}\n" + ignore + "\n''', HOOK", "3:ULK001"},
		{"file", "HOOK\nCACHE\n# unleak: ignore-file[ULK001]", "2:ULK007"},
		{"file, all", "# unleak: ignore-file[ALL]\nHOOK, CACHE, PANIC", "2:ULK000"},
		{"noqa", "HOOK  # NOQA:E501, ULK001 why", ""},
		{"noqa above", "# noqa: ULK001\nHOOK", "2:ULK001 1:ULK017"},
		{"bare noqa", "HOOK  # noqa", "1:ULK001"},
		{"ruff file", "# ruff: noqa: B019\nCACHE\nHOOK", "3:ULK001"},
		{"B019", "CACHE, HOOK  # noqa: B019\nx  # noqa: B019", "1:ULK001"},
		{"pylint", "@CACHE  " + pylint + "\ndef f(): pass\nCACHE", "3:ULK007"},
		{"pylint block", "class A:\n  " + pylint + "\n  x\n  CACHE\nCACHE", "5:ULK007"},
		{"pylint header", "class A:  " + pylint + "\n  CACHE\nCACHE", "3:ULK007"},
		{"pylint end of block", "class A:\n  x\n  " + pylint + "\nCACHE", "4:ULK007"},
		{"pylint enable", pylint + "\nCACHE\n# pylint: enable=W1518\nCACHE", "4:ULK007"},
		{"pylint next", "# pylint: disable-next=a, W1518\nCACHE\nCACHE", "3:ULK007"},
		{"unchecked part", "PANIC\nx  " + ignore, "1:ULK000"},
		{"excused", "x  # unleak: ignore[ULK001, ULK017]", ""},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			if got, _ := left(t, "\uFEFF"+strings.ReplaceAll(c.source, "\n", end)); got != c.want {
				t.Errorf("%s, line end %q: got %q, want %q", c.name, end, got, c.want)
			}
		}
	}
}

func TestMessages(t *testing.T) {
	for comment, want := range map[string]string{
		"# unleak: ignore":               "not of the form",
		"# unleak: ignore[]":             "not of the form",
		"# unleak: ignore[ULK001":        "not of the form",
		"# unleak: ignore[ULK000]":       "`ULK000` cannot be suppressed",
		"# unleak: ignore[hook, ULK002]": "`hook` is not a rule; `ULK002` is suppressed, but is not found here",
		"# unleak: ignore-file[ULK002]":  "not found in this file",
		"# noqa: ULK099":                 "`ULK099` is not a rule",
	} {
		if codes, got := left(t, "HOOK  "+comment); codes != "1:ULK001 1:ULK017" || !strings.Contains(got, want) {
			t.Errorf("%s: got %s %q, want %q", comment, codes, got, want)
		}
	}
}
