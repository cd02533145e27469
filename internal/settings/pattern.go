package settings

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is a valid glob over relative paths with slashes.
type pattern string

// newPattern takes a glob without a slash for a name at any depth.
func newPattern(glob string) (pattern, error) {
	clean := strings.TrimPrefix(path.Clean(glob), "/")
	if glob == "" || !doublestar.ValidatePattern(clean) {
		return "", invalidPattern(glob)
	}
	if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
		clean = "**/" + clean
	}
	return pattern(clean), nil
}

func (p pattern) matches(name string) bool { return doublestar.MatchUnvalidated(string(p), name) }

// covers reports whether the pattern matches the file or a folder that holds it.
func (p pattern) covers(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.matches(name) {
			return true
		}
	}
	return false
}
