package specimen

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
)

//go:embed observe.py
var observer string

// Python is a running interpreter that forks once for each specimen. It is safe
// for concurrent use, and runs one specimen at a time.
type Python struct {
	mutex    sync.Mutex
	requests *json.Encoder
	answers  *json.Decoder
}

// Observation is the result of one run. Exactly one field is set.
type Observation struct {
	Outcome Outcome `json:"outcome"`
	// Growing are those of the lines that were asked about at which memory grows.
	Growing []int `json:"growing"`
	// Missing names a library that the specimen needs and Python lacks.
	Missing string `json:"missing"`
	// Error is a traceback, or says how the process ended.
	Error string `json:"error"`
}

// Interpreter returns the Python that tests run: $UNLEAK_TEST_PYTHON, or else python3.
func Interpreter() string { return cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3") }

// StartPython starts the Interpreter until the test ends.
// Under -short it skips the test.
func StartPython(t testing.TB) *Python {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs Python")
	}
	program := Interpreter()
	// The test's own context ends before its cleanups, which would kill Python.
	// -I keeps PYTHONOPTIMIZE from removing the specimens' assertions.
	command := exec.CommandContext(context.WithoutCancel(t.Context()), program, "-I", "-B", "-c", observer)
	command.Stderr = os.Stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatalf("cannot start Python (UNLEAK_TEST_PYTHON chooses one): %v", err)
	}
	t.Cleanup(func() {
		if err := cmp.Or(stdin.Close(), command.Wait()); err != nil {
			t.Errorf("%s: %v", program, err)
		}
	})
	return &Python{requests: json.NewEncoder(stdin), answers: json.NewDecoder(stdout)}
}

// Observe runs the program made of the files, the entry file first. Where a
// library is missing it skips the test, or fails it under CI=true.
func (p *Python) Observe(t testing.TB, files ...string) Observation {
	t.Helper()
	seen := p.ask(t, files, nil)
	if seen.Missing != "" {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("needs %s: set UNLEAK_TEST_PYTHON to a Python that has it", seen.Missing)
	}
	return seen
}

// Sample runs the first of the files as a script, and looks at its memory each time that one of the lines runs.
// Where a library is missing it skips the test, since the frameworks are too many to install for each run.
func (p *Python) Sample(t testing.TB, files []string, lines []int) Observation {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("it asks glibc how much memory is in use")
	}
	seen := p.ask(t, files, append([]int{}, lines...))
	if seen.Missing != "" {
		t.Skipf("%s: set UNLEAK_TEST_PYTHON to a Python that has it", seen.Missing)
	}
	return seen
}

func (p *Python) ask(t testing.TB, files []string, lines []int) (seen Observation) {
	t.Helper()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err := p.requests.Encode(map[string]any{"files": files, "lines": lines}); err != nil {
		t.Fatalf("Python has stopped: %v", err)
	}
	if err := p.answers.Decode(&seen); err != nil {
		t.Fatalf("Python gave no answer: %v", err)
	}
	return seen
}

// Verify fails the test unless the specimen runs and shows its outcome.
func (p *Python) Verify(t testing.TB, s Specimen) {
	t.Helper()
	switch seen := p.Observe(t, s.Files...); {
	case seen.Error != "":
		t.Errorf("%s: %s", s.Files[0], seen.Error)
	case seen.Outcome != s.Outcome:
		t.Errorf("%s: the outcome is %s, want %s", s.Files[0], seen.Outcome, s.Outcome)
	}
}
