// Package project finds the project that a Python file belongs to: where its
// imports are looked up, which library versions it declares, and its settings.
//
// The answer follows from the folders above the file alone, never from the
// working directory or from other files being checked.
package project

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"deps.dev/util/pypi"

	"unleak/internal/analysis"
	"unleak/internal/reflow"
	"unleak/internal/settings"
)

// Finder maps files to their projects. It is not safe for concurrent use.
type Finder struct {
	byFolder map[string]*analysis.Project
	byRoot   map[governedRoot]*analysis.Project
	markers  map[string]marker
	settings *settings.Finder
	styles   styles
	// inputs and warnings are sets.
	inputs, warnings map[string]bool
}

// governedRoot tells projects apart: a folder below a root can have its own settings or style.
type governedRoot struct {
	root     string
	settings *settings.Settings
	style    reflow.Style
}

// NewFinder returns a Finder that has read nothing yet.
func NewFinder(s *settings.Finder) *Finder {
	return &Finder{
		byFolder: map[string]*analysis.Project{}, byRoot: map[governedRoot]*analysis.Project{},
		markers: map[string]marker{}, settings: s, styles: styles{}, inputs: map[string]bool{}, warnings: map[string]bool{},
	}
}

// Of returns the project of the file at the absolute path. Files of one project
// get the same pointer.
func (f *Finder) Of(path string) (*analysis.Project, error) {
	folder := filepath.Dir(path)
	if p, ok := f.byFolder[folder]; ok {
		return p, nil
	}
	s, err := f.settings.In(folder)
	if err != nil {
		return nil, err
	}
	roots := f.rootsOf(folder)
	key := governedRoot{roots[0], s, f.styles.in(folder)}
	p, ok := f.byRoot[key]
	if !ok {
		if p, err = f.load(roots, s); err != nil {
			return nil, err
		}
		p.Style, f.byRoot[key] = key.style, p
	}
	f.byFolder[folder] = p
	return p, nil
}

// Inputs returns the requirements files and formatter settings that were looked for, missing ones included.
func (f *Finder) Inputs() []string {
	return append(slices.Sorted(maps.Keys(f.inputs)), slices.Sorted(maps.Keys(f.styles))...)
}

// Warnings name the requirements files that could not be read.
func (f *Finder) Warnings() []string { return slices.Sorted(maps.Keys(f.warnings)) }

// Repository returns the top of the git work tree that holds the absolute path.
func Repository(path string) (string, bool) {
	for _, folder := range upwards(path) {
		if has(folder, ".git") {
			return folder, true
		}
	}
	return "", false
}

// Top returns the folder from which a full run reaches the absolute path, or the
// path itself. That is its repository, or the one that this is a submodule of. With
// none, it is the outermost folder that may have settings, or else the working folder.
func Top(path string) string {
	if top, ok := Repository(path); ok {
		for {
			outer, ok := Repository(filepath.Dir(top))
			if !ok || outer == top || !has(outer, ".gitmodules") {
				return top
			}
			top = outer
		}
	}
	folders := upwards(path)
	for _, folder := range slices.Backward(folders) {
		if has(folder, settings.OwnFile) || has(folder, settings.SharedFile) {
			return folder
		}
	}
	if workDir, err := os.Getwd(); err == nil && slices.Contains(folders, workDir) {
		return workDir
	}
	return filepath.Dir(path)
}

// rootsOf returns the folders that describe the code in a folder, nearest first.
// A folder with only requirements files, such as examples/, adds to the project
// around it. With no marker at all, the root is where imports of the code start.
func (f *Finder) rootsOf(start string) []string {
	var roots []string
	unmarked := start
	for _, folder := range upwards(start) {
		m, ok := f.markers[folder]
		if !ok {
			m = markerOf(folder)
			f.markers[folder] = m
		}
		switch m {
		case outerRoot:
			return append(roots, folder)
		case pythonPackage:
			unmarked = filepath.Dir(folder)
		case innerRoot:
			roots = append(roots, folder)
		}
	}
	if len(roots) == 0 {
		return []string{unmarked}
	}
	return roots
}

// marker is what a folder's files make of it.
type marker uint8

const (
	plainFolder marker = iota
	pythonPackage
	innerRoot
	outerRoot
)

func markerOf(folder string) marker {
	switch {
	case has(folder, "pyproject.toml") || has(folder, ".git"):
		return outerRoot
	case has(folder, "__init__.py"):
		// Here a setup.py is only a module of the package.
		return pythonPackage
	case has(folder, "setup.py") || has(folder, "setup.cfg"):
		return outerRoot
	case has(folder, settings.OwnFile) || len(requirementsFiles(folder)) > 0:
		return innerRoot
	}
	return plainFolder
}

func (f *Finder) load(roots []string, s *settings.Settings) (*analysis.Project, error) {
	p := &analysis.Project{
		Roots: slices.Clone(s.Sources), Requires: map[string]string{},
		HelperModule: s.HelperModule, Models: s.Models, LongLived: s.LongLived,
	}
	for _, name := range slices.Sorted(maps.Keys(s.Versions)) {
		p.Requires[pypi.CanonPackageName(name)] = s.Versions[name]
	}
	for _, root := range roots {
		p.Roots = append(p.Roots, root)
		if src := filepath.Join(root, "src"); has(root, "src") && !slices.Contains(p.Roots, src) {
			p.Roots = append(p.Roots, src)
		}
		path := filepath.Join(root, settings.SharedFile)
		manifest, err := readPyproject(path)
		if err != nil && !f.settings.PassOver(path, err) {
			return nil, err
		}
		// What a project needs to run comes before what it may also use.
		for _, source := range slices.Concat(manifest.required(), f.requirementsIn(root), manifest.optional()) {
			source.declare(p.Requires)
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
