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
	"unleak/internal/project"
	"unleak/internal/settings"
	"unleak/rules"
)

// discovery collects the files under the named paths.
type discovery struct {
	settings *settings.Finder
	git      gitIgnores
	files    []string
	// unlisted has a finding for each folder that could not be read.
	unlisted []finding.Finding
	visited  map[string]bool
}

// discover finds the named files, whatever they are called, and the Python
// files under the named folders: absolute, sorted and each once.
func discover(options Options) (*discovery, error) {
	options.Flags.Paths = options.Paths
	finder, err := settings.NewFinder(options.Flags)
	if err != nil {
		return nil, err
	}
	d := &discovery{settings: finder, visited: map[string]bool{}}
	for _, named := range options.Paths {
		path, err := filepath.Abs(named)
		if err != nil {
			return nil, err
		}
		if _, err := os.Lstat(named); errors.Is(err, fs.ErrNotExist) && options.Stdin == nil {
			return nil, fmt.Errorf("%q: no such file or folder", named)
		}
		info, err := os.Stat(path)
		isFolder := err == nil && info.IsDir() && options.Stdin == nil
		if options.ForceExclude {
			unreached, err := d.unreached(path, isFolder)
			if err != nil {
				return nil, err
			}
			if unreached {
				continue
			}
		}
		if !isFolder {
			d.files = append(d.files, path)
		} else if err := d.walk(path, d.git.around(path)); err != nil {
			return nil, err
		}
	}
	slices.Sort(d.files)
	d.files = slices.Compact(d.files)
	return d, nil
}

// walk does not follow links to folders, which may form loops.
func (d *discovery) walk(folder string, ignored map[string]bool) error {
	if d.visited[folder] {
		return nil
	}
	d.visited[folder] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		d.unlisted = append(d.unlisted, unlistedFolder(folder, err))
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		ignored = d.git.around(folder)
	}
	for _, entry := range entries {
		if !entry.IsDir() && !isSource(entry) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		skipped, err := d.skips(path, entry.IsDir(), ignored)
		switch {
		case err != nil || skipped:
		case entry.IsDir():
			err = d.walk(path, ignored)
		default:
			d.files = append(d.files, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skips reports whether a walk passes over an entry. That of a folder is decided
// without reading the settings inside it. Hidden files include the ._m.py that
// macOS puts in archives and the .#m.py that Emacs locks with.
func (d *discovery) skips(path string, isFolder bool, ignored map[string]bool) (bool, error) {
	if ignored[path] || strings.HasPrefix(filepath.Base(path), ".") || isFolder && installed(path) {
		return true, nil
	}
	s, err := d.settings.Of(path)
	return err == nil && s.Excludes(path), err
}

// unreached reports whether a walk from the top would pass over the path. It
// takes the same steps in the same order, so that a hook agrees with a full run.
func (d *discovery) unreached(path string, isFolder bool) (bool, error) {
	var steps []string
	for step, top := path, project.Top(path); step != top; step = filepath.Dir(step) {
		steps = append(steps, step)
	}
	for _, step := range slices.Backward(steps) {
		if skipped, err := d.skips(step, isFolder || step != path, d.git.around(filepath.Dir(step))); skipped || err != nil {
			return skipped, err
		}
	}
	return false, nil
}

func isSource(entry fs.DirEntry) bool {
	extension, kind := filepath.Ext(entry.Name()), entry.Type()
	return (extension == ".py" || extension == ".ipynb") && (kind.IsRegular() || kind == fs.ModeSymlink)
}

// installed reports whether a folder holds installed packages.
func installed(folder string) bool {
	return filepath.Base(folder) == "node_modules" || slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(folder, marker))
		return err == nil
	})
}

func unlistedFolder(folder string, err error) finding.Finding {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = pathError.Err
	}
	start := finding.Position{Line: 1, Column: 1}
	return finding.Finding{
		Code:     rules.Unchecked.Code,
		Rule:     rules.Unchecked.Name,
		Severity: finding.Error,
		Message:  "the folder cannot be read: " + err.Error(),
		Location: finding.Location{Path: folder, Start: start, End: start},
	}
}
