package analysis

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unleak/internal/apply"
	"unleak/internal/finding"
	"unleak/internal/overlay"
	"unleak/parser"
	"unleak/rules"
)

// addSeeds gives the fuzzer programs that reach every rule and every fix.
func addSeeds(f *testing.F) {
	f.Helper()
	for _, pattern := range []string{"../../testdata/specimens/*/*.py", "../fix/testdata/specimens/*/*.py", "../lower/testdata/*/*.py", "../../parser/testdata/syntax/*.py"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			f.Fatalf("no seeds in %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data, uint64(0))
			f.Add(data, uint64(len(data)))
		}
	}
	for _, c := range spellings {
		f.Add([]byte(method(c.fancy)), uint64(0))
	}
}

// grafts are what may take the place of a node: $ is the node, and % another of its sort.
var grafts = map[bool][]string{
	true: {
		"%", "%", "%", "($)", "(\n$ # é\n)", "(%)($)", "($)()", "($)(*%, **%)", "($)(k=%)", "*$", "($, %)", "[$]", "()", "{%: $}", "{**$}", "($)[%]",
		"(lambda: $)", "(lambda *a, k=$: %)", "(x := $)", "($ if % else %)", "($ or %)", "($ for x in %)", "[*$ for x in %]", "(yield $)", "(await $)", "f'{$}'",
	},
	false: {"%", "$; %", "%; $", "$;", "if x: $", "for x in y: $", "with x: $", "class K: $", "def g(*a): $", "\f$", "pass"},
}

// graft rearranges a program as the seed says, since few changes to its bytes
// leave it valid. The result parses, or is nil.
func graft(data []byte, seed uint64) []byte {
	file, err := parser.Parse(data)
	if err != nil {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for range min(seed, 12) {
		var nodes []*parser.Node
		expression := random.IntN(4) > 0
		file.Root.Walk(func(n *parser.Node) bool {
			if n.Kind == parser.Block && !expression {
				nodes = append(nodes, n.Kids...)
			} else if n.Kind >= parser.Name && expression {
				nodes = append(nodes, n)
			}
			return true
		})
		if len(nodes) == 0 {
			continue
		}
		n, other, forms := nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))], grafts[expression]
		text := strings.NewReplacer("$", file.Source[n.Start:n.End], "%", file.Source[other.Start:other.End]).Replace(forms[random.IntN(len(forms))])
		changed := []byte(file.Source[:n.Start] + text + file.Source[n.End:])
		if parsed, err := parser.Parse(changed); err == nil {
			file, data = parsed, changed
		}
	}
	return data
}

func checkBytes(t *testing.T, path string, data []byte) []finding.Finding {
	t.Helper()
	a, err := NewOver(Project{}, overlay.New(func(asked string) ([]byte, bool) { return data, asked == path }), nil)
	if err != nil {
		t.Fatal(err)
	}
	return a.Check(path)
}

// FuzzCheck holds that what parses is lowered and analysed without an internal error.
func FuzzCheck(f *testing.F) {
	addSeeds(f)
	path := filepath.Join(f.TempDir(), "m.py")
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		if data = graft(data, seed); data == nil {
			return
		}
		for _, found := range checkBytes(t, path, data) {
			if at := found.Location; at.Start.Line < 1 || at.Start.Column < 1 || at.End.Line < at.Start.Line {
				t.Errorf("%s is at %v to %v", found.Code, at.Start, at.End)
			}
			if found.Code == rules.Unchecked.Code && strings.Contains(found.Message, "internal error") {
				t.Errorf("%s, in:\n%s", found.Message, data)
			}
		}
	})
}

// FuzzFix holds that each fix alone, and all of them together, give a file that parses.
func FuzzFix(f *testing.F) {
	if testing.Short() {
		f.Skip("it takes seconds")
	}
	addSeeds(f)
	path := filepath.Join(f.TempDir(), "m.py")
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		if data = graft(data, seed); data == nil {
			return
		}
		findings := checkBytes(t, path, data)
		var trials [][]finding.Finding
		for _, found := range findings {
			for _, suggestion := range found.Suggestions {
				if found.Suggestions = []finding.Suggestion{suggestion}; len(suggestion.Edits) > 0 {
					trials = append(trials, []finding.Finding{found})
				}
			}
		}
		if len(trials) == 0 {
			return
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, trial := range append(trials, findings) {
			// A workspace parses what it edits, and gives up on a file that no longer does.
			var w apply.Workspace
			if w.Pass(trial, finding.Unsafe); len(w.Changes()) != 1 {
				t.Fatalf("fixing %s: %v, in:\n%s", brief(trial), w.Failures(), data)
			}
		}
	})
}
