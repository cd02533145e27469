package fix_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/finding"
)

// The reasons to hold a fix back that no run of the program shows. In each case one change to a program
// takes away the suggestion with the title, or lowers its level.
func TestHeldBack(t *testing.T) {
	const (
		saved = "def work(text):\n    try:\n        int(text)\n    except ValueError as failure:\n        error = failure\n    print(error)\n"
		kept  = "class Job:\n    def run(self, text):\n        try:\n            int(text)\n        except ValueError as failure:\n            self.error = failure\n\n    def check(self):\n        pass\n"
		local = "class Job:\n    def __init__(self, size):\n        self.options = locals()\n"
		walk  = "import pandas\n\ndef work(data):\n    if data:\n        def walk(n):\n            return walk(n - 1) if n else data\n\n        walk(2)\n    print(data)\n"
	)
	for _, c := range []struct{ why, source, title, old, new string }{
		{"a page of indentation", saved, "let go of", "    print", strings.Repeat("    text += 'x'\n", 40) + "    print"},
		{"a list of variables", saved, "let go of", "error = failure", "a = b = c = error = failure"},
		{"raised again", kept, "keep only the message", "pass", "raise self.error"},
		{"looked into", kept, "keep only the message", "pass", "return self.error.args"},
		{"an item is raised", strings.Replace(kept, "self.error = failure", "self.errors.append(failure)", 1), "keep only the message", "pass", "raise self.errors[0]"},
		{"the exception is wrapped", kept, "keep only the message", "= failure", "= lambda saved=failure: saved"},
		{"another variable has the owner", local, "leave `self` out", "self.options", "me = self\n        self.options"},
		{"unknown code may read the frame", walk, "clear `walk`", "print(data)", "pandas.eval('walk')"},
	} {
		t.Run(c.why, func(t *testing.T) {
			// level is -1 without the suggestion.
			level := func(source string) int {
				findings := check(analysis.Project{}, []string{write(t, filepath.Join(t.TempDir(), "main.py"), source)})
				if len(findings) == 0 {
					t.Fatalf("no finding in:\n%s", source)
				}
				for _, f := range findings {
					if i := slices.IndexFunc(f.Suggestions, func(s finding.Suggestion) bool { return strings.HasPrefix(s.Title, c.title) && len(s.After) > 0 }); i >= 0 {
						return int(f.Suggestions[i].Level)
					}
				}
				return -1
			}
			if before, after := level(c.source), level(strings.Replace(c.source, c.old, c.new, 1)); after >= before {
				t.Errorf("the level goes from %d to %d", before, after)
			}
		})
	}
}
