// Package install tests each way to install and run unleak from outside the checkout: pip, pre-commit,
// go install and the CI recipes. The tests use the real programs and no network.
package install

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

// A shell runs programs in one folder, with variables on top of the test's own.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell starts in an empty folder, cut off from package indexes and the user's settings.
func newShell(t *testing.T) shell {
	t.Helper()
	s := shell{t: t, dir: t.TempDir()}
	// pre-commit moves GOPATH, and the modules with it. Under -trimpath, builds in
	// different folders share their entries in the build cache, and without cgo they share the wheels' too.
	modules := strings.TrimSpace(s.run(0, "go", "env", "GOMODCACHE"))
	return s.with("GOMODCACHE="+modules, "GOPROXY=off", "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false",
		"PIP_NO_INDEX=1", "PIP_NO_CACHE_DIR=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_CONFIG_FILE="+os.DevNull,
		"PRE_COMMIT_HOME="+t.TempDir(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid")
}

func (s shell) with(variables ...string) shell {
	s.env = append(append([]string{}, s.env...), variables...)
	return s
}

// in returns the shell for a subtest.
func (s shell) in(t *testing.T) shell {
	s.t = t
	return s
}

func (s shell) onPath(folder string) shell {
	return s.with("PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH"))
}

func (s shell) path(name string) string { return filepath.Join(s.dir, name) }

// run returns the program's output and errors, and fails the test on any other exit code.
func (s shell) run(code int, program string, arguments ...string) string {
	s.t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = s.dir
	command.Env = append(command.Environ(), s.env...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s %q: want exit %d, got %v\n%s", program, arguments, code, err, output)
	}
	return string(output)
}

func (s shell) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

// only returns the one file that matches the pattern.
func (s shell) only(pattern string) string {
	s.t.Helper()
	names, err := fs.Glob(os.DirFS(s.dir), pattern)
	if err != nil || len(names) != 1 {
		s.t.Fatalf("want one %s, got %v (%v)", pattern, names, err)
	}
	return s.path(names[0])
}

// snapshot commits the work tree, uncommitted changes included, to a new repository.
func snapshot(t *testing.T) (dir, revision string) {
	t.Helper()
	s := newShell(t)
	for name := range strings.SplitSeq(s.run(0, "git", "-C", checkout(t), "-c", "safe.directory=*",
		"ls-files", "-coz", "--exclude-standard", "--", ".", ":!testdata"), "\x00") {
		data, err := os.ReadFile(filepath.Join(root, name))
		if name == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		must(t, err)
		s.write(name, string(data))
	}
	s.run(0, "git", "init", "--quiet")
	s.run(0, "git", "add", ".")
	s.run(0, "git", "commit", "--quiet", "--message", "Snapshot")
	return s.dir, strings.TrimSpace(s.run(0, "git", "rev-parse", "HEAD"))
}

func checkout(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs(root)
	must(t, err)
	return dir
}

// leak is a module with one finding, ULK001 on line 15.
func leak(t *testing.T) string {
	t.Helper()
	return read(t, filepath.Join(root, "examples/probe.py"))
}

func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
