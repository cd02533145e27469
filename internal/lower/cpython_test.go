package lower

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/specimen"
	"unleak/parser"
)

func names(vars []*ir.Var) string {
	var keys []string
	for _, v := range vars {
		keys = append(keys, v.Key())
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

func describe(s *ir.Scope) (kind, path string) {
	if s.Kind == ir.ModuleScope {
		return "module", ""
	}
	_, path = describe(s.Parent)
	switch s.Kind {
	case ir.ClassScope:
		return "class", path + "/" + s.Class.Name
	case ir.FuncScope:
		return "function", path + "/" + s.Func.Name
	}
	return "comprehension", path + "/comprehension"
}

// dump lists a module's definitions and scopes as dump_scopes.py does.
func dump(path string, file *parser.File) (lines []string) {
	m := Lower(path, "m", file)
	syntax := NewSyntax(m, file)
	add := func(s *ir.Scope) {
		var free []*ir.Var
		if s.Kind == ir.FuncScope {
			free = s.Func.Free
		}
		cells := slices.DeleteFunc(slices.Clone(s.Vars), func(v *ir.Var) bool { return !v.Cell })
		kind, path := describe(s)
		lines = append(lines, fmt.Sprintf("%s %s: local [%s] free [%s] cell [%s]", kind, path, names(s.Vars), names(free), names(cells)))
	}
	add(m.Scope)
	annotationAt := map[parser.Kind]int{parser.Param: 0, parser.AnnAssign: 1, parser.FunctionDef: 2}
	annotations := map[*parser.Node]bool{}
	file.Root.Walk(func(n *parser.Node) bool {
		if annotations[n] {
			return false
		}
		if i, ok := annotationAt[n.Kind]; ok {
			annotations[n.Kids[i]] = true
		}
		if s := syntax.ScopeOf(n); s != nil {
			add(s)
		}
		if n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef {
			line, _ := file.Position(n.Start)
			lines = append(lines, fmt.Sprintf("%s is defined at %d:%d", n.Text, line, n.Start-file.LineStart(line)))
		}
		return true
	})
	return lines
}

// compare checks every file that CPython accepts, and returns the others.
func compare(t *testing.T, paths []string) (refused []string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), specimen.Interpreter(), "dump_scopes.py")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(paths, "\n")), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("dump_scopes.py: %v", err)
	}
	answers, definitions, scopes := strings.Split(string(out), "\n\n"), 0, 0
	for i, path := range paths {
		if answers[i] == "refused" {
			refused = append(refused, path)
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.Parse(data)
		if err != nil {
			t.Errorf("%s:%v, but CPython accepts it", path, err)
			continue
		}
		definitions += strings.Count(answers[i], " is defined at ")
		scopes += strings.Count(answers[i], ": local [")
		surplus := map[string]int{}
		for _, line := range dump(path, file) {
			surplus[line]++
		}
		for line := range strings.SplitSeq(answers[i], "\n") {
			surplus[line]--
		}
		for line, count := range surplus {
			if count > 0 {
				t.Errorf("%s: only we have %s", path, line)
			} else if count < 0 {
				t.Errorf("%s: only CPython has %s", path, line)
			}
		}
	}
	t.Logf("compared %d definitions and %d scopes in %d files; CPython refuses %d more", definitions, scopes, len(paths)-len(refused), len(refused))
	return refused
}

func TestSamplesMatchCPython(t *testing.T) {
	if refused := compare(t, specimen.Files(t, "testdata/scopes")); len(refused) > 0 {
		t.Errorf("CPython refuses %v", refused)
	}
	// Some of these need a newer Python than the one at hand.
	compare(t, specimen.Files(t, "testdata/generics"))
	compare(t, specimen.Files(t, "../../parser/testdata/syntax"))
	compare(t, specimen.Files(t, "../../testdata/specimens"))
}

func TestCorpusMatchesCPython(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	compare(t, specimen.Corpus(t))
}
