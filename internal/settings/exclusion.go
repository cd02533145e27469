package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An exclusion is a pattern of exclude or extend-exclude.
type exclusion struct {
	pattern
	// glob is as it was written.
	glob string
	// start is the folder that the pattern starts at, unless that is the folder of the settings.
	start string
}

// defaultExcludes are ruff's, but for the folders that are never entered.
var defaultExcludes, _ = flagExclusions([]string{"__pypackages__", "_build", "buck-out", "dist", "site-packages", "venv"})

// flagExclusions reads the values of a flag. As in ruff, commas part the patterns, and
// a path is absolute or starts at the working folder.
func flagExclusions(values []string) (all []exclusion, err error) {
	for _, value := range values {
		for _, glob := range splitGlobs(value) {
			e := exclusion{glob: glob}
			if glob = filepath.ToSlash(glob); strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
				if e.start, glob, err = anchor(glob); err != nil {
					return nil, err
				}
			}
			if e.pattern, err = newPattern(glob); err != nil {
				return nil, invalidPattern(e.glob)
			}
			all = append(all, e)
		}
	}
	return all, nil
}

// anchor returns the folder that a glob starts at, and the glob from there down.
// The working folder's name is not made a part of it, since that may have brackets.
func anchor(glob string) (start, below string, err error) {
	if below = filepath.Clean(glob); filepath.IsAbs(below) {
		start = filepath.VolumeName(below) + string(filepath.Separator)
		return start, "./" + filepath.ToSlash(strings.TrimPrefix(below, start)), nil
	}
	start, err = os.Getwd()
	for below = filepath.ToSlash(below); strings.HasPrefix(below, "../"); {
		start, below = filepath.Dir(start), below[len("../"):]
	}
	return start, "./" + below, err
}

// splitGlobs cuts at the commas outside braces, and leaves out what is empty.
func splitGlobs(list string) []string {
	var globs []string
	for part := range strings.SplitSeq(list, ",") {
		if last := len(globs) - 1; last >= 0 && strings.Count(globs[last], "{") > strings.Count(globs[last], "}") {
			globs[last] += "," + part
		} else if part != "" {
			globs = append(globs, part)
		}
	}
	return globs
}

func invalidPattern(glob string) error { return fmt.Errorf("%q is not a valid pattern", glob) }

// Excludes reports whether a pattern names this very file or folder.
func (s *Settings) Excludes(path string) bool {
	inner := s.inner(path)
	for _, list := range [][]exclusion{s.excluded, s.alsoExcluded} {
		for _, e := range list {
			if e.start == "" && e.matches(inner) || e.start != "" && e.matchesFromStart(path) {
				return true
			}
		}
	}
	return false
}

func (e exclusion) matchesFromStart(path string) bool {
	inner, err := filepath.Rel(e.start, path)
	return err == nil && filepath.IsLocal(inner) && e.matches(filepath.ToSlash(inner))
}
