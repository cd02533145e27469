package graph

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"testing"

	"unleak/internal/resolve"
)

func TestEveryConstantHasAName(t *testing.T) {
	constants := map[string]int{}
	for _, path := range []string{"graph.go", "release.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST {
				if kind, ok := block.Specs[0].(*ast.ValueSpec).Type.(*ast.Ident); ok {
					constants[kind.Name] += len(block.Specs)
				}
			}
		}
	}
	for kind, names := range map[string]int{
		"Origin": len(originNames), "Shape": len(shapeNames), "Role": len(roleNames), "Fact": len(factNames), "ReleaseKind": len(releaseNames),
	} {
		if constants[kind] != names {
			t.Errorf("%s has %d constants and %d names", kind, constants[kind], names)
		}
	}
}

func TestString(t *testing.T) {
	o := &Object{ID: 3, Origin: Param, Name: "self", Facts: Receiver | Escaped}
	got := Release{Base: o, Path: "hooks.", Label: Items, Kind: Clears}.String()
	if want := `clears "[]" of "hooks." from (#3 param object "self" +receiver +escaped)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// siteOf returns the site of the first function in the source.
func siteOf(t *testing.T, source string) Site {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.py")
	must(0, os.WriteFile(path, []byte(source), 0o600))
	f := must(resolve.NewLoader(nil).Load(path)).Funcs[0]
	return Site{Func: f, Op: f.Op}
}

func TestEdgeNamesItsFlags(t *testing.T) {
	e := build(2).link(0, 1, Edge{Label: "next", Strength: Weak, Dead: true, Site: siteOf(t, "def f(): pass\n")})
	if got, want := e.String(), `line 1: (#0 made object "") attribute "next" (#1 made object "") weak dead`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
