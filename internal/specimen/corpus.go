package specimen

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// smallCorpus is a part of the standard library that has most of Python's syntax, and takes seconds.
var smallCorpus = []string{
	"asyncio/base_events.py", "asyncio/taskgroups.py", "asyncio/tasks.py", "collections", "contextlib.py", "dataclasses.py",
	"enum.py", "functools.py", "json", "re", "statistics.py", "tomllib", "traceback.py", "typing.py",
}

// Corpus returns the files of real code to compare with CPython: those in the folder
// $UNLEAK_PARSER_CORPUS, or else a fixed part of the test Python's standard library.
func Corpus(t testing.TB) []string {
	t.Helper()
	if folder := os.Getenv("UNLEAK_PARSER_CORPUS"); folder != "" {
		return Files(t, folder)
	}
	out, err := exec.CommandContext(t.Context(), Interpreter(), "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").Output()
	if err != nil {
		t.Fatalf("cannot run Python (UNLEAK_TEST_PYTHON chooses one): %v", err)
	}
	var paths []string
	for _, name := range smallCorpus {
		paths = append(paths, Files(t, filepath.Join(strings.TrimSpace(string(out)), name))...)
	}
	return paths
}

// Files lists the Python files at a path and below it, of which there must be one.
func Files(t testing.TB, root string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err == nil && !entry.IsDir() && (ext == ".py" || ext == ".pyi") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d Python files in %s: %v", len(paths), root, err)
	}
	return paths
}
