// Package project finds the project that a Python file belongs to: where its
// imports are looked up, which library versions it declares, and its settings.
//
// The answer follows from the folders above the file alone, never from the
// working directory or from other files being checked.
package project

import (
	"os"
	"path/filepath"
	"slices"

	"unleak/internal/analysis"
)

// Finder maps files to their projects. It is not safe for concurrent use.
type Finder struct {
	byFolder map[string]*analysis.Project
	byRoot   map[string]*analysis.Project
}

// NewFinder returns a Finder that has read nothing yet.
func NewFinder() *Finder {
	return &Finder{byFolder: map[string]*analysis.Project{}, byRoot: map[string]*analysis.Project{}}
}

// Of returns the project of the file at the absolute path. Files of one project
// get the same pointer.
func (f *Finder) Of(path string) (*analysis.Project, error) {
	folder := filepath.Dir(path)
	if p, ok := f.byFolder[folder]; ok {
		return p, nil
	}
	roots := rootsOf(folder)
	p, ok := f.byRoot[roots[0]]
	if !ok {
		var err error
		if p, err = load(roots); err != nil {
			return nil, err
		}
		f.byRoot[roots[0]] = p
	}
	f.byFolder[folder] = p
	return p, nil
}

// Repository returns the top of the git work tree that holds the absolute path.
func Repository(path string) (string, bool) {
	for _, folder := range upwards(path) {
		if has(folder, ".git") {
			return folder, true
		}
	}
	return "", false
}

// rootsOf returns the folders that describe the code in a folder, nearest first.
// A folder with only requirements files, such as examples/, adds to the project
// around it. With no marker at all, the root is where imports of the code start.
func rootsOf(start string) []string {
	var roots []string
	unmarked := start
	for _, folder := range upwards(start) {
		if has(folder, "pyproject.toml") || has(folder, ".git") {
			return append(roots, folder)
		}
		switch {
		case has(folder, "__init__.py"):
			// Here a setup.py is only a module of the package.
			unmarked = filepath.Dir(folder)
		case has(folder, "setup.py") || has(folder, "setup.cfg"):
			return append(roots, folder)
		case len(requirementsFiles(folder)) > 0:
			roots = append(roots, folder)
		}
	}
	if len(roots) == 0 {
		return []string{unmarked}
	}
	return roots
}

func load(roots []string) (*analysis.Project, error) {
	p := &analysis.Project{Requires: map[string]string{}}
	for _, root := range roots {
		p.Roots = append(p.Roots, root)
		if src := filepath.Join(root, "src"); has(root, "src") && !slices.Contains(p.Roots, src) {
			p.Roots = append(p.Roots, src)
		}
		manifest, err := readPyproject(filepath.Join(root, "pyproject.toml"))
		if err != nil {
			return nil, err
		}
		// Only the last root can have a pyproject.toml.
		p.HelperModule = manifest.Tool.Unleak.HelperModule
		if err := declared(p.Requires).readFolder(root, manifest); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// upwards returns the path and every folder above it.
func upwards(path string) []string {
	paths := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		paths = append(paths, parent)
	}
	return paths
}

func has(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}
