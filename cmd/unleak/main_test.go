package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

var (
	update     = flag.Bool("update", false, "rewrite the golden files")
	schemaPath = os.Getenv("UNLEAK_SARIF_SCHEMA")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"unleak": main})
}

func testPython() string { return cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3") }

// TestScripts runs testdata/script/*.txtar. In a script, $CLONE is the top of this
// repository and $PYTHON is a Python. [torch] and [flask] say what that has, and
// [schema] whether UNLEAK_SARIF_SCHEMA names a copy of the SARIF schema.
func TestScripts(t *testing.T) {
	clone, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	python := testPython()
	found, err := exec.Command(python, "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Fatalf("%s does not run: %v", python, err)
	}
	conditions := map[string]bool{"schema": schemaPath != ""}
	for _, library := range []string{"torch", "flask"} {
		conditions[library] = exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('"+library+"')").Run() == nil
		if !conditions[library] && os.Getenv("CI") == "true" {
			t.Errorf("%s has no %s, which CI=true requires", python, library)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(clone, "testdata", "script"),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "quoted": quoted, "sarif": validSARIF,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("CLONE", clone)
			// Some scripts check files of the clone, which must stay clean.
			env.Setenv("UNLEAK_CACHE_DIR", t.TempDir())
			env.Setenv("PYTHON", string(found))
			// The race detector otherwise waits a second in every run that exits with 0.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) {
			holds, known := conditions[name]
			if !known {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return holds, nil
		},
	})
}

// exits is `exits CODE COMMAND...`, since `! exec` cannot tell 1 from 2.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE COMMAND...")
	}
	code := exitClean
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		var exit *exec.ExitError
		if !errors.As(err, &exit) {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// quoted is `quoted PAGE`: the page's first text block is what the last command
// printed. With -update it is made so.
func quoted(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: quoted PAGE")
	}
	const opening, closing = "```text\n", "\n```\n"
	above, rest, _ := strings.Cut(ts.ReadFile(args[0]), opening)
	block, below, found := strings.Cut(rest, closing)
	switch printed := strings.TrimSpace(ts.ReadFile("stdout")); {
	case !found:
		ts.Fatalf("%s has no text block", args[0])
	case *update:
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(above+opening+printed+closing+below), 0o666))
	case block != printed:
		ts.Fatalf("%s quotes other output; run go test ./cmd/unleak -update", args[0])
	}
}

// validSARIF is `sarif FILE`: the file is valid by the OASIS schema.
func validSARIF(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: sarif FILE")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaPath)
	ts.Check(err)
	log, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	if err := schema.Validate(log); !negated {
		ts.Check(err)
	} else if err == nil {
		ts.Fatalf("%s is valid", args[0])
	}
}
