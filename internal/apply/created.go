package apply

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// This file has the modules that fixes add to a package.

// placed is resolved for a file that need not exist.
func placed(path string) string {
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// choose returns the fix that shares a new module, where there is room for that, and else the one that is complete by itself.
func (w *Workspace) choose(fix finding.Suggestion) finding.Suggestion {
	if fix.Shared == nil {
		return fix
	}
	path := placed(fix.Shared.Creates.Path)
	folder, err := os.Stat(filepath.Dir(path))
	if _, taken := os.Lstat(path); err != nil || !folder.IsDir() || !errors.Is(taken, fs.ErrNotExist) {
		return fix
	}
	if w.created[path] == nil {
		w.created[path] = []byte(fix.Shared.Creates.Source)
	}
	return *fix.Shared
}

// importers returns the edited files that name the new module.
func (w *Workspace) importers(module string) []string {
	name := []byte(strings.TrimSuffix(filepath.Base(module), ".py"))
	return slices.DeleteFunc(slices.Collect(maps.Keys(w.changes)), func(path string) bool { return !bytes.Contains(w.changes[path].After, name) })
}

// additions returns the new modules that an edited file needs.
func (w *Workspace) additions() (added []Change) {
	for path, source := range w.created {
		if len(w.importers(path)) > 0 {
			added = append(added, Change{Path: path, After: source, New: true})
		}
	}
	return added
}

// create writes the new modules. Where that fails, their importers are left as they were.
func (w *Workspace) create() (written []string) {
	for _, module := range w.additions() {
		file, err := os.OpenFile(module.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // source code, as readable as the umask allows
		if err == nil {
			written = append(written, module.Path)
			_, err = file.Write(module.After)
			err = errors.Join(err, file.Close())
		}
		if err == nil {
			continue
		}
		for _, path := range w.importers(module.Path) {
			w.abandon(path, fmt.Errorf("cannot create %s: %s", filepath.Base(module.Path), unnamed(err).Error()))
		}
	}
	return written
}
