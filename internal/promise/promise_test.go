// Package promise tests that what was written against a release still works. Each release has a folder
// in testdata: scripts that its own binary passes, and in recorded/ what that binary printed. Nothing in
// it is changed to make a later build pass. See docs/compatibility.md.
package promise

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
	"github.com/rogpeppe/go-internal/txtar"
)

var (
	binary    = flag.String("unleak", "", "the absolute path of a binary to test in place of this tree's")
	recording = flag.Bool("record", false, "write the recordings of the release that -unleak is")
)

// TestReleases runs testdata/*/scripts, each with the files of its release's project.txtar in $WORK/project.
// $RECORDED is the release's recordings and $PYTHON is a Python. [torch] says whether that has PyTorch,
// and [record] whether -record was given.
func TestReleases(t *testing.T) {
	programs := install(t)
	python, err := exec.Command(cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3"), "-c", "import sys; print(sys.executable, end='')").Output()
	must(t, err)
	conditions := map[string]bool{
		"torch":  exec.Command(string(python), "-c", "import importlib.util as u; assert u.find_spec('torch')").Run() == nil,
		"record": *recording,
	}
	releases, err := os.ReadDir("testdata")
	must(t, err)
	for _, release := range releases {
		if *recording && !isRelease(t, release.Name()) {
			continue
		}
		t.Run(release.Name(), func(t *testing.T) {
			folder, err := filepath.Abs(filepath.Join("testdata", release.Name()))
			must(t, err)
			project, err := txtar.ParseFile(filepath.Join(folder, "project.txtar"))
			must(t, err)
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join(folder, "scripts"),
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": command(exits), "record": command(record), "reports": command(reports), "hides": command(hides),
					"fields": command(fields), "values": command(values), "rows": command(rows), "lines": command(lines),
				},
				Setup: func(env *testscript.Env) error {
					env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
					env.Setenv("RECORDED", filepath.Join(folder, "recorded"))
					env.Setenv("PYTHON", string(python))
					env.Setenv("UNLEAK_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
					return txtar.Write(project, filepath.Join(env.WorkDir, "project"))
				},
				Condition: func(name string) (bool, error) {
					holds, known := conditions[name]
					if !known {
						return false, fmt.Errorf("unknown condition %q", name)
					}
					return holds, nil
				},
			})
		})
	}
}

// isRelease reports whether -unleak names the binary of that release, so that no other build records for it.
func isRelease(t *testing.T, version string) bool {
	t.Helper()
	if *binary == "" {
		t.Fatal("-record needs -unleak")
	}
	output, err := exec.Command(*binary, "version").Output()
	must(t, err)
	return string(output) == "unleak "+version+"\n"
}

// install returns a folder that holds the binary under test as unleak.
func install(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	if *binary != "" {
		must(t, os.Symlink(*binary, filepath.Join(folder, "unleak")))
	} else if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", folder, "unleak/cmd/unleak").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return folder
}

// command makes a script's command, which cannot be negated.
func command(run func(ts *testscript.TestScript, args []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		ts.Check(run(ts, args))
	}
}

// exits is `exits CODE ARGUMENT...`: unleak ends with that code.
func exits(ts *testscript.TestScript, args []string) error {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec("unleak", args[1:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else if err != nil {
		return err
	}
	if strconv.Itoa(code) != args[0] {
		return fmt.Errorf("exit code %d, want %s", code, args[0])
	}
	return nil
}

// record is `record NAME [FILE]`. With -record, it keeps the file, or else standard output, as that recording.
func record(ts *testscript.TestScript, args []string) error {
	if !*recording {
		return nil
	}
	text := ts.ReadFile(append(args, "stdout")[1])
	text = strings.ReplaceAll(text, filepath.ToSlash(ts.Getenv("WORK")), "/checkout")
	return os.WriteFile(filepath.Join(ts.Getenv("RECORDED"), args[0]), []byte(text), 0o666)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
