package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// environment makes a virtual environment, and returns a function that runs pip for it.
func environment(s shell) func(s shell, code int, arguments ...string) string {
	need(s.t, "pip")
	// The interpreter itself, since a version manager's shim needs a shell on PATH, which some tests empty.
	host := strings.TrimSpace(s.run(0, need(s.t, "python3"), "-c", "import sys; print(sys.executable)"))
	s.run(0, host, "-m", "venv", "--without-pip", "venv")
	python := s.path("venv/bin/python")
	return func(s shell, code int, arguments ...string) string {
		s.t.Helper()
		return s.run(code, host, append([]string{"-m", "pip", "--python", python}, arguments...)...)
	}
}

// tryProgram runs each command of an installed unleak on a project outside the checkout.
func tryProgram(s shell, unleak string) {
	s.t.Helper()
	output := s.run(0, s.path("venv/bin/python"), filepath.Join(checkout(s.t), "packaging/try_program.py"), unleak)
	contains(s.t, output, "check: ok", "confirm: ok", "server: ok")
}

func TestPipInstallsFromGit(t *testing.T) {
	s := newShell(t)
	pip := environment(s)
	repository, revision := snapshot(t)
	output := pip(s.with("CC=absent-cc", "CGO_ENABLED=1"), 0, "install", "git+file://"+repository+"@"+revision)

	unleak := s.path("venv/bin/unleak")
	version := strings.Fields(s.run(0, unleak, "version"))[1]
	contains(t, output, "Successfully installed unleak-"+version+"\n")
	tryProgram(s, unleak)

	pip(s, 0, "uninstall", "--yes", "unleak")
	if _, err := os.Stat(unleak); err == nil {
		t.Error("uninstalling left the binary")
	}
}

func TestBuildNamesWhatIsWrong(t *testing.T) {
	s := newShell(t)
	pip := environment(s)
	repository, _ := snapshot(t)
	contains(t, pip(s.with("PATH="+t.TempDir()), 1, "install", repository), "unleak: building needs Go")
	contains(t, pip(s, 1, "install", "--config-settings", "static=yes", repository), "unknown build setting static=yes")
}
