package server

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"unleak/internal/driver"
	"unleak/internal/finding"
)

// recursive has a safe fix, and so has its inner function once that is made.
const recursive = `def flatten(tree):
    leaves = []

    def visit(node):
        for child in node:
            visit(child)
        leaves.append(node)

    def count(node):
        return len(leaves) + sum([count(child) for child in node])

    visit(tree)
    return count(tree)
`

const (
	clearCell = "Clear the function in a `finally`"
	allSafe   = "Fix all that is safe in this file"
)

// fixedByCheck returns what `unleak check --fix` makes of a text.
func fixedByCheck(e *editor, text string, least finding.Level) string {
	e.t.Helper()
	e.write("twin.py", text)
	path := filepath.Join(e.root, "twin.py")
	_, err := driver.Run(driver.Options{Paths: []string{path}, Jobs: 1, Mode: driver.Write, Least: least})
	e.must(err)
	fixed, err := os.ReadFile(path)
	e.must(err)
	return string(fixed)
}

func TestAnUnsafeFixIsMarkedAndMakesWhatCheckMakes(t *testing.T) {
	t.Parallel()
	for _, client := range []object{modern, {}} {
		e := startWith(t, nil, newSession(t), client)
		e.open("m.py", cached)
		same(t, titles(e.actions("m.py", "return")))
		actions := e.actions("m.py", "    @functools")
		same(t, titles(actions), "*Unsafe: Cache the results on the instance", "Ignore ULK007 here")
		if versioned := actions[0].Edit.Changes == nil; versioned != (len(client) > 0) || actions[0].Diagnostics[0].Code != "ULK007" {
			t.Errorf("got %+v", actions[0])
		}
		e.apply(actions[0])
		e.expect("m.py")
		same(t, []string{e.texts["m.py"]}, fixedByCheck(e, cached, finding.Unsafe))
	}
}

func TestASafeFixIsPreferredToAnEarlierOne(t *testing.T) {
	t.Parallel()
	doc := &document{path: "m.py", cells: []cell{{text: newText("a = 1\n")}}}
	suggest := func(action string, level finding.Level) finding.Suggestion {
		return finding.Suggestion{Action: action, Level: level, Edits: []finding.Edit{{To: 1, Text: action}}}
	}
	found := finding.Finding{Code: "ULK017", Source: "a = 1\n", Suggestions: []finding.Suggestion{
		{Title: "advice"}, suggest("First", finding.Unsafe), suggest("Second", finding.Safe), suggest("Third", finding.Safe),
	}}
	w := worker{server: &server{}}
	same(t, titles(w.quickFixes(newFile(doc, nil), mark{Finding: found})), "*Second", "Third", "Unsafe: First")
}

func TestAFixInAPackageAddsNoFile(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"pkg/__init__.py": "", "base.py": base})
	e.open("pkg/child.py", child)
	e.apply(e.actions("pkg/child.py", "self.run")[0])
	e.expect("pkg/child.py")
	if !strings.Contains(e.texts["pkg/child.py"], "class _WeakCallback") {
		t.Errorf("the fix is not complete:\n%s", e.texts["pkg/child.py"])
	}
}

func TestAnIgnoreCommentEndsAFinding(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("m.py", cached)
	e.apply(e.actions("m.py", "@functools")[1])
	e.expect("m.py")
	same(t, []string{e.texts["m.py"]}, strings.Replace(cached, "    @", "    # unleak: ignore[ULK007]\n    @", 1))
}

func TestFixAllMakesTheSafeFixesAlone(t *testing.T) {
	t.Parallel()
	const text = cached + "\n\n" + recursive
	for _, client := range []object{modern, {}} {
		e := startWith(t, nil, newSession(t), client)
		e.open("m.py", text)
		e.expect("m.py", cachedFinding, "ULK005 13 visit", "ULK005 18 count")
		same(t, titles(e.actions("m.py", "def visit", "quickfix")), "*"+clearCell, "Ignore ULK005 here", allSafe)
		same(t, titles(e.actions("m.py", "def visit", "refactor", "source.fix")))
		same(t, titles(e.actions("m.py", "import", "quickfix")))
		actions := e.actions("m.py", "def visit", "source.fixAll")
		same(t, titles(actions), allSafe)
		if lazy := actions[0].Edit == nil; lazy != (len(client) > 0) || actions[0].Kind != fixAll {
			t.Errorf("got %+v", actions[0])
		}
		e.apply(actions[0])
		e.expect("m.py", cachedFinding)
		same(t, []string{e.texts["m.py"]}, fixedByCheck(e, text, finding.Safe))
		same(t, titles(e.actions("m.py", "import", "source.fixAll.unleak")))
	}
}

func TestFixAllLeavesWhatTheSettingsHide(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"pyproject.toml": strict + "ignore = ['ULK005']\n"})
	e.open("m.py", recursive)
	same(t, titles(e.actions("m.py", "def visit")))
}

func TestAnActionForOlderTextIsRefused(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("m.py", recursive)
	action := e.actions("m.py", "def visit", "source")[0]
	e.replace("m.py", "def flatten", "\ndef flatten")
	var refusal *jsonrpc2.Error
	if err := e.conn.Call(t.Context(), "codeAction/resolve", action, nil); !errors.As(err, &refusal) || refusal.Code != codeContentModified {
		t.Errorf("got %v", err)
	}
}

func TestAFixLeavesAHalfTypedLineAsItIs(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("m.py", recursive)
	e.expect("m.py", "ULK005 4 visit", "ULK005 9 count")
	e.replace("m.py", "def flatten", "print(\n\n\ndef flatten")
	actions := e.actions("m.py", "def count")
	same(t, titles(actions), "*"+clearCell, "Ignore ULK005 here")
	e.apply(actions[0])
	e.expect("m.py", "ULK000 1", "ULK005 7 visit")

	e.open("inside.py", recursive)
	e.expect("inside.py", "ULK005 4 visit", "ULK005 9 count")
	e.replace("inside.py", "return count(tree)", "return count(tree) +")
	same(t, titles(e.actions("inside.py", "def count")), "Ignore ULK005 here")
}
