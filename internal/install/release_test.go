package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRelease(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs the wheel for Linux on x86-64")
	}
	s := newShell(t).with("PYTHONDONTWRITEBYTECODE=1")
	pip := environment(s)
	script := filepath.Join(checkout(t), "packaging/release.py")
	contains(t, s.run(2, script, "--tag", "v0"), "the tag is v0, but")
	s.write("old.vsix", extension(t, `{"version": "0.0.1"}`))
	contains(t, s.run(2, script, "--extension", "old.vsix"), "the extension has the version 0.0.1, but")
	contains(t, s.run(2, script, "--extension", script), "is no VS Code extension")
	s.write("unleak.vsix", extension(t, read(t, filepath.Join(checkout(t), "editors/vscode/package.json"))))
	s.run(0, script, "--extension", "unleak.vsix", "--platform", "linux-amd64", "--platform", "darwin-arm64", "--platform", "windows-amd64")
	contains(t, s.run(2, script), "is not an empty folder")
	dist := s
	dist.dir = s.path("dist")
	if checked := dist.run(0, "sha256sum", "--check", "SHA256SUMS"); strings.Count(checked, ": OK") != 6 {
		t.Errorf("want the sums of three wheels, the source, the extension and the hook:\n%s", checked)
	}
	if read(t, dist.only("unleak-*.vsix")) != read(t, s.path("unleak.vsix")) {
		t.Error("the release has another extension")
	}
	linux := dist.only("unleak-*-py3-none-manylinux_2_17_x86_64.musllinux_1_1_x86_64.whl")

	t.Run("each wheel has the program that its tag names", func(t *testing.T) {
		program, err := elf.NewFile(programIn(t, linux, "unleak"))
		must(t, err)
		if slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
			t.Error("the program needs a dynamic loader, so the wheel's tag is false")
		}
		mac, err := macho.NewFile(programIn(t, dist.only("unleak-*-py3-none-macosx_1?_0_arm64.whl"), "unleak"))
		must(t, err)
		windows, err := pe.NewFile(programIn(t, dist.only("unleak-*-py3-none-win_amd64.whl"), "unleak.exe"))
		must(t, err)
		if mac.Cpu != macho.CpuArm64 || windows.Machine != pe.IMAGE_FILE_MACHINE_AMD64 {
			t.Errorf("the processors are %v and %#x", mac.Cpu, windows.Machine)
		}
	})

	t.Run("pip takes the right one, and needs no other program", func(t *testing.T) {
		bare := s.in(t).with("PATH=" + t.TempDir())
		pip(bare, 0, "install", "--find-links", "dist", "--only-binary", "unleak", "unleak")
		tryProgram(bare, s.path("venv/bin/unleak"))
	})

	t.Run("the source archive gives the same wheel", func(t *testing.T) {
		pip(s.in(t), 0, "wheel", "--config-settings", "static=true", "--wheel-dir", "again", dist.only("unleak-*.tar.gz"))
		if read(t, s.only("again/*.whl")) != read(t, linux) {
			t.Error("the wheels differ")
		}
	})

	t.Run("the hook installs the wheel", func(t *testing.T) {
		preCommit := need(t, "pre-commit")
		// pre-commit also installs an empty package of its own. With no index, that takes the environment's setuptools.
		user := newShell(t).with("PIP_NO_BUILD_ISOLATION=0", "VIRTUALENV_SETUPTOOLS=bundle")
		user.write(".pre-commit-config.yaml", read(t, dist.path("pre-commit-config.yaml")))
		user.write("probe.py", leak(t))
		user.run(0, "git", "init", "--quiet")
		user.run(0, "git", "add", ".")
		contains(t, user.run(1, preCommit, "run"), "ULK001")
	})
}

// extension returns a .vsix that has only a manifest.
func extension(t *testing.T, manifest string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	must(t, archive.AddFS(fstest.MapFS{"extension/package.json": {Data: []byte(manifest)}}))
	must(t, archive.Close())
	return packed.String()
}

// programIn returns a wheel's program. It checks the wheel's hashes, which pip does not, and its licences.
func programIn(t *testing.T, wheel, program string) *bytes.Reader {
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
	contains(t, string(record), "/licenses/LICENSE,", "/licenses/github.com/spf13/cobra/LICENSE.txt,")
	data, err := fs.ReadFile(archive, stem+".data/scripts/"+program)
	must(t, err)
	return bytes.NewReader(data)
}
