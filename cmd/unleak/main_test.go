package main

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"unleak": main})
}

// TestScripts runs testdata/*.txtar. In a script, $CLONE is the top of this
// repository, $PYTHON is a Python, and [torch] says whether it has PyTorch.
func TestScripts(t *testing.T) {
	clone, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	python := cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3")
	found, err := exec.Command(python, "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Fatalf("%s does not run: %v", python, err)
	}
	hasTorch := exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('torch')").Run() == nil
	if !hasTorch && os.Getenv("CI") == "true" {
		t.Errorf("%s has no PyTorch, which CI=true requires", python)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("CLONE", clone)
			env.Setenv("PYTHON", string(found))
			// The race detector otherwise waits a second in every run that exits with 0.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "torch" && hasTorch, nil },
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
