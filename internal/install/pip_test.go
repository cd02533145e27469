package install

import (
	"archive/zip"
	"crypto/sha256"
	"debug/elf"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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

func TestPipInstallsFromGit(t *testing.T) {
	s := newShell(t)
	pip := environment(s)
	repository, revision := snapshot(t)
	output := pip(s, 0, "install", "git+file://"+repository+"@"+revision)

	unleak := s.path("venv/bin/unleak")
	version := strings.Fields(s.run(0, unleak, "version"))[1]
	contains(t, output, "Successfully installed unleak-"+version+"\n")
	s.write("probe.py", leak(t))
	contains(t, s.run(1, unleak, "check", "probe.py"), "ULK001")

	pip(s, 0, "uninstall", "--yes", "unleak")
	if _, err := os.Stat(unleak); err == nil {
		t.Error("uninstalling left the binary")
	}
}

func TestStaticWheelFromSdistNeedsNoCompiler(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("static wheels are for Linux")
	}
	s := newShell(t)
	pip := environment(s)
	source := s.with("PYTHONPATH=packaging", "PYTHONDONTWRITEBYTECODE=1")
	source.dir = checkout(t)
	source.run(0, "python3", "-c", "import sys, unleak_build; unleak_build.build_sdist(sys.argv[1])", s.path("dist"))
	pip(s, 0, "wheel", "--config-settings", "static=true", "--wheel-dir", "dist", s.only("dist/unleak-*.tar.gz"))
	wheel := s.only("dist/unleak-*-py3-none-manylinux_2_17_*.musllinux_1_1_*.whl")
	checkRecord(t, wheel)

	bare := s.with("PATH=" + t.TempDir())
	pip(bare, 0, "install", wheel)
	s.write("probe.py", leak(t))
	contains(t, bare.run(1, s.path("venv/bin/unleak"), "check", "probe.py"), "ULK001")

	binary, err := elf.Open(s.path("venv/bin/unleak"))
	must(t, err)
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			t.Error("the binary needs a dynamic loader, so the wheel's tag is false")
		}
	}
}

// checkRecord checks the wheel's hashes, which pip does not.
func checkRecord(t *testing.T, wheel string) {
	t.Helper()
	archive, err := zip.OpenReader(wheel)
	must(t, err)
	defer archive.Close()
	stem, _, _ := strings.Cut(filepath.Base(wheel), "-py3-")
	name := stem + ".dist-info/RECORD"
	record, err := fs.ReadFile(archive, name)
	must(t, err)
	for _, file := range archive.File {
		if file.Name != name {
			data, err := fs.ReadFile(archive, file.Name)
			must(t, err)
			sum := sha256.Sum256(data)
			digest := base64.RawURLEncoding.EncodeToString(sum[:])
			contains(t, string(record), fmt.Sprintf("%s,sha256=%s,%d\n", file.Name, digest, len(data)))
		}
	}
}

func TestBuildNamesWhatIsWrong(t *testing.T) {
	s := newShell(t)
	pip := environment(s)
	repository, _ := snapshot(t)
	contains(t, pip(s.with("PATH="+t.TempDir()), 1, "install", repository), "unleak: building needs Go")
	contains(t, pip(s.with("CC=absent-cc"), 1, "install", repository), "needs a C compiler, and `absent-cc`")
	contains(t, pip(s.with("GOOS=plan9"), 1, "install", repository), "unset GOOS and GOARCH")
	contains(t, pip(s, 1, "install", "--config-settings", "static=yes", repository), "unknown build setting static=yes")
}
