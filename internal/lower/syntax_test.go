package lower

import (
	"os"
	"slices"
	"strings"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/specimen"
	"unleak/parser"
)

// roundTrip checks that every operation has a node at the end of a true path, and that the node leads back to it.
func roundTrip(t *testing.T, paths []string) {
	t.Helper()
	count := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.Parse(data)
		if err != nil {
			continue
		}
		module := Lower(path, "m", file)
		syntax := NewSyntax(module, file)
		for op := range module.Body.Op.All() {
			if !op.Present() {
				continue
			}
			count++
			if fault := mismatch(syntax, op); fault != "" {
				start, _ := op.Span()
				line, _ := file.Position(start)
				t.Errorf("%s:%d: %.60s %s", path, line, op, fault)
				break
			}
		}
	}
	if count == 0 {
		t.Error("no operation was looked at")
	}
	t.Logf("%d operations in %d files", count, len(paths))
}

func mismatch(syntax *Syntax, op ir.Op) string {
	path, n := syntax.Path(op), syntax.Node(op)
	if n == nil {
		return "has no node"
	}
	for i, kid := range path[1:] {
		if !slices.Contains(path[i].Kids, kid) {
			return "has a broken path"
		}
	}
	switch back := syntax.Op(n); {
	case op.Is(ir.Block) || op.Is(ir.Define) || op.Is(ir.Unknown) || op.Is(ir.Assign) && n.Kind == parser.Name:
		return "" // These have no node of their own.
	case n.Kind == parser.Name && back.Name() != n.Text && !strings.Contains(n.Text, "__"):
		return "has the node of another name"
	case back != op && (!op.Within(back) || syntax.Node(back) != n):
		return "is not what its node leads to"
	case op.Scope() != nil && syntax.ScopeOf(n) != op.Scope():
		return "has another scope than its node"
	}
	return ""
}

func TestSamplesMapBothWays(t *testing.T) {
	for _, folder := range []string{"testdata", "../../parser/testdata/syntax", "../../testdata/specimens"} {
		roundTrip(t, specimen.Files(t, folder))
	}
}

func TestCorpusMapsBothWays(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	roundTrip(t, specimen.Corpus(t))
}

func TestStatementOfAValue(t *testing.T) {
	file, err := parser.Parse([]byte("(f())\n"))
	if err != nil {
		t.Fatal(err)
	}
	module := Lower("m.py", "m", file)
	syntax, call := NewSyntax(module, file), module.Body.Op.Arg(0)
	if statement, value := syntax.Statement(call), syntax.Node(call); statement.Kind != parser.ExprStmt || value.Kind != parser.Call {
		t.Errorf("the statement is a %v and the node a %v", statement.Kind, value.Kind)
	}
	if other := Lower("n.py", "n", file); syntax.Node(other.Body.Op.Arg(0)) != nil {
		t.Error("an operation of another module has a node")
	}
}
