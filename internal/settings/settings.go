// Package settings reads [tool.unleak] and unleak.toml, and finds the settings
// that govern a folder.
//
// They follow from the folders above a file alone, never from the working
// directory or from other files being checked.
package settings

import (
	"path/filepath"

	"unleak/internal/finding"
	"unleak/internal/model"
)

// Settings are the checked contents of one file. Paths are absolute.
type Settings struct {
	// File is where they were read, or empty.
	File   string
	Rules  Selection
	Strict bool
	// FailOn is the least severity that fails a run.
	FailOn finding.Severity
	// Baseline is the baseline file, or empty.
	Baseline string
	// Sources are folders that imports are looked up in.
	Sources []string
	// Versions maps a distribution's name to a version specifier.
	Versions     map[string]string
	LongLived    []string
	Models       []*model.File
	HelperModule string

	// folder is what patterns are relative to.
	folder                 string
	excluded, alsoExcluded []exclusion
	perFile                []fileIgnore
	modelFiles             []string
	written                table
}

type fileIgnore struct {
	files pattern
	// others turns the pattern round.
	others bool
	rules  Selection
}

func defaults(folder string) *Settings {
	all, _ := Select(nil, nil) // Only a selector can be wrong.
	return &Settings{Rules: all, FailOn: finding.Note, folder: folder, excluded: defaultExcludes}
}

// Ignores reports whether per-file-ignores turns the rule off for the file.
func (s *Settings) Ignores(path, code string) bool {
	for _, ignore := range s.perFile {
		if ignore.rules[code] && ignore.files.covers(s.inner(path)) != ignore.others {
			return true
		}
	}
	return false
}

// inner returns the path as patterns see it. Outside the folder that is its name alone.
func (s *Settings) inner(path string) string {
	if inner, err := filepath.Rel(s.folder, path); err == nil && filepath.IsLocal(inner) {
		return filepath.ToSlash(inner)
	}
	return filepath.Base(path)
}
