package confirm_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"unleak/internal/confirm"
	"unleak/internal/driver"
	"unleak/internal/report"
)

var python = cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3")

// run runs a program of testdata, whose folder is the project.
func run(t *testing.T, program string, arguments ...string) confirm.Outcome {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("growth is watched only on Linux")
	}
	path, err := filepath.Abs(filepath.Join("testdata", program))
	if err != nil {
		t.Fatal(err)
	}
	locator := driver.Locator{Root: filepath.Dir(path)}
	outcome, err := confirm.Run(append([]string{python, "-B", path}, arguments...), confirm.Options{Root: locator.Root, Locate: locator.Locate})
	if err != nil || len(outcome.Program.ProbeErrors) > 0 {
		t.Fatal(err, outcome.Program)
	}
	return outcome
}

// marked returns the lines of some files that end in `# holder: PATH`, by that path.
func marked(t *testing.T, files []string) map[string]line {
	t.Helper()
	marks := map[string]line{}
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join("testdata/holders", file))
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range strings.Split(string(source), "\n") {
			if _, path, found := strings.Cut(text, "# holder: "); found {
				marks[path] = line{file, i + 1}
			}
		}
	}
	return marks
}

type line struct {
	file   string
	number int
}

func linesOf(h report.Holder) (lines []line) {
	for _, at := range h.Locations {
		lines = append(lines, line{filepath.Base(at.Path), at.Start.Line})
	}
	return lines
}

// Each program has exactly the holders that it marks, and the marked line is the first of each.
func TestHolders(t *testing.T) {
	for _, files := range [][]string{{"containers.py", "shelf.py"}, {"indirect.py"}, {"registrations.py"}, {"unfinished.py"}, {"threads.py"}, {"tensors.py"}} {
		t.Run(files[0], func(t *testing.T) {
			t.Parallel()
			if files[0] == "tensors.py" && exec.Command(python, "-c", "import numpy, torch").Run() != nil && os.Getenv("CI") != "true" {
				t.Skip("set UNLEAK_TEST_PYTHON to a Python that has torch and numpy")
			}
			want := marked(t, files)
			outcome := run(t, "holders/"+files[0])
			for _, h := range outcome.Holders {
				// Before Python 3.11 a function does not know its class.
				name := strings.TrimPrefix(strings.Replace(h.Name(), ":flush", ":Report.flush", 1), "Watch.")
				if mark, wanted := want[name]; !wanted {
					t.Errorf("%s %s", name, h.Growth())
				} else if h.GrowthBytes < 3<<20 || h.GrowthBytes > 10<<20 {
					t.Errorf("%s %s, want 3 to 10 MiB", name, h.Growth())
				} else if got := linesOf(h); len(got) == 0 || got[0] != mark {
					t.Errorf("%s is added to at %v, want %v first. %s", name, got, mark, h.Unlocated)
				} else {
					t.Log(name, got)
				}
				delete(want, name)
			}
			if len(want) > 0 || outcome.Program.Failure != "" {
				t.Errorf("missing %v in %+v, %+v", want, outcome.Program, outcome.Memory[0].Skipped)
			}
		})
	}
}

func TestCUDABytesSetOffSnapshots(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("CUDA_LOG", log)
	m := run(t, "cuda/fake/main.py").Memory[0]
	grown := slices.DeleteFunc(slices.Clone(m.Snapshots), func(s report.Snapshot) bool { return s.Reason != "growth" })
	if len(grown) < 2 || m.CUDAGrowth < 100<<20 || m.ResidentGrowth >= 24<<20 {
		t.Errorf("got %+v", m)
	}
	if calls, err := os.ReadFile(log); err != nil || strings.Contains(string(calls), "False") {
		t.Errorf("CUDA was called before the program had initialised it, or in a copy: %v", err)
	}
}

func TestOnAGPU(t *testing.T) {
	if exec.Command(python, "-c", "import torch; assert torch.cuda.is_available()").Run() != nil {
		t.Skip("set UNLEAK_TEST_PYTHON to a Python whose torch has a CUDA device")
	}
	for name, arguments := range map[string][]string{"growth": nil, "out of memory": {"fill"}} {
		t.Run(name, func(t *testing.T) {
			outcome := run(t, "cuda/train.py", arguments...)
			m := outcome.Memory[0]
			t.Logf("%+v\n%+v\n%+v", outcome.Holders, m.Snapshots, m.Skipped)
			if len(outcome.Holders) == 0 || (outcome.Program.Failure == "") != (arguments == nil) {
				t.Fatalf("got %+v", outcome.Program)
			}
			h := outcome.Holders[0]
			if h.Name() != "evaluate():outputs" || h.Devices["cuda:0"] < 300<<20 || h.Devices["cpu"] > 10<<20 {
				t.Errorf("got %s with %v", h.Name(), h.Devices)
			}
			if m.CUDAExplained > m.CUDAGrowth || 2*m.CUDAExplained < m.CUDAGrowth {
				t.Errorf("the holders explain %d of %d bytes", m.CUDAExplained, m.CUDAGrowth)
			}
			if !slices.ContainsFunc(m.Snapshots, func(s report.Snapshot) bool { return s.Reason == name }) {
				t.Errorf("no snapshot for %s", name)
			}
		})
	}
}
