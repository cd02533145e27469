package parser

import (
	"os/exec"
	"strings"
	"testing"
)

// The parser relies on what no release of the binding promises, and what no compiler checks.
func TestBindingIsPinned(t *testing.T) {
	const module, version = "github.com/smacker/go-tree-sitter", "v0.0.0-20240827094217-dd81d9e9be82"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-m", module).CombinedOutput()
	if err != nil {
		t.Fatalf("go list: %v: %s", err, out)
	}
	if got := strings.TrimSpace(string(out)); got != module+" "+version {
		t.Errorf(`the binding is %s, but the parser was checked against %s. Before changing this test, check that:
  - sitter.c declares TSNode, TSTreeCursor, TSLogger and the functions as the new headers do;
  - the debug log still has the line by which sitter.c finds an error;
  - replacing tree-sitter's allocator for the whole process is still sound;
  - the grammar still has the fault for which skeleton.go swaps & and ^;
  - TestCorpusMatchesCPython passes on a large UNLEAK_PARSER_CORPUS.`, got, version)
	}
}
