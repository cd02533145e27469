package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// discovery collects the files under the named paths.
type discovery struct {
	files []string
	// unlisted has a finding for each folder that could not be read.
	unlisted []finding.Finding
	visited  map[string]bool
}

// discover returns the named files, whatever they are called, and the Python
// files under the named folders: absolute, sorted and each once.
func discover(paths []string) ([]string, []finding.Finding, error) {
	d := discovery{visited: map[string]bool{}}
	for _, named := range paths {
		path, err := filepath.Abs(named)
		if err != nil {
			return nil, nil, err
		}
		if _, err := os.Lstat(named); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%q: no such file or folder", named)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			d.walk(path)
		} else {
			d.files = append(d.files, path)
		}
	}
	slices.Sort(d.files)
	return slices.Compact(d.files), d.unlisted, nil
}

// walk does not follow links to folders, which may form loops.
func (d *discovery) walk(folder string) {
	if d.visited[folder] {
		return
	}
	d.visited[folder] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		d.unlisted = append(d.unlisted, unlistedFolder(folder, err))
	}
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case entry.IsDir():
			if !foreign(path) {
				d.walk(path)
			}
		case isSource(entry):
			d.files = append(d.files, path)
		}
	}
}

// isSource leaves out hidden files, such as the ._m.py that macOS puts in
// archives and the .#m.py that Emacs locks with.
func isSource(entry fs.DirEntry) bool {
	name, kind := entry.Name(), entry.Type()
	return filepath.Ext(name) == ".py" && !strings.HasPrefix(name, ".") && (kind.IsRegular() || kind == fs.ModeSymlink)
}

// foreign reports whether a folder belongs to a tool or holds installed packages.
func foreign(folder string) bool {
	if name := filepath.Base(folder); strings.HasPrefix(name, ".") || name == "node_modules" {
		return true
	}
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(folder, marker))
		return err == nil
	})
}

func unlistedFolder(folder string, err error) finding.Finding {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = pathError.Err
	}
	rule, start := uncheckedRule(), finding.Position{Line: 1, Column: 1}
	return finding.Finding{
		Code:     rule.Code,
		Rule:     rule.Name,
		Severity: finding.Error,
		Message:  "the folder cannot be read: " + err.Error(),
		Location: finding.Location{Path: folder, Start: start, End: start},
	}
}
