package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/sourcegraph/conc"

	"unleak/internal/cache"
)

func TestCacheSurvivesHardUse(t *testing.T) {
	root := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(root, os.DirFS("../../testdata/specimens")))
	must(os.WriteFile(filepath.Join(root, "pyproject.toml"), nil, 0o666))
	folder := filepath.Join(root, cache.FolderName)
	command := func(flags ...string) *exec.Cmd {
		cmd := exec.Command("unleak", append([]string{"check", "--strict", "--exit-zero", "--output-format", "sarif"}, flags...)...)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "UNLEAK_CACHE_DIR=")
		return cmd
	}
	began := time.Now()
	want, err := command("--no-cache").CombinedOutput()
	took := time.Since(began)
	if err != nil || !bytes.Contains(want, []byte(`"ruleId": "ULK001"`)) {
		t.Fatalf("%v: %s", err, want)
	}
	same := func(when string) {
		if got, err := command().CombinedOutput(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: the output differs; error: %v", when, err)
		}
	}

	for quarter := range time.Duration(4) {
		must(os.RemoveAll(folder))
		killed := command()
		must(killed.Start())
		time.Sleep(took * (quarter + 1) / 4)
		_ = killed.Process.Kill() // It may have ended.
		_ = killed.Wait()
		same("after a killed run")
	}

	must(os.RemoveAll(folder))
	var runs conc.WaitGroup
	for range 2 {
		runs.Go(func() { same("beside another run") })
	}
	runs.Wait()
	same("after two runs at once")

	must(os.RemoveAll(folder))
	must(os.Chmod(root, 0o555))
	defer func() { must(os.Chmod(root, 0o755)) }()
	same("in a read-only tree")
}
