package driver

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"unleak/internal/finding"
	"unleak/rules"
)

// incomplete reports whether a file may have findings that an unread import hides.
func (r *run) incomplete(file string) bool { return len(r.unread[file]) > 0 }

// doubtsSuppression reports whether f objects to a comment whose finding an unread import may hide.
func (r *run) doubtsSuppression(f finding.Finding) bool {
	return f.Code == rules.UnusedSuppression.Code && r.incomplete(f.Location.Path)
}

// unreadImports returns a warning for each imported file that could not be read or parsed.
func (r *run) unreadImports() []string {
	byPath := map[string]string{}
	for _, importer := range slices.Backward(r.files) {
		for _, unread := range r.unread[importer] {
			byPath[unread.Path] = fmt.Sprintf("%s cannot be read (%s), so findings may be incomplete in the files that import it, such as %s",
				shown(unread.Path), unread.Cause, shown(importer))
		}
	}
	var warnings []string
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		warnings = append(warnings, byPath[path])
	}
	return warnings
}

// shown returns a path from the working folder, if it lies there.
func shown(path string) string {
	workDir, _ := os.Getwd() // Without one, Rel fails.
	if inner, err := filepath.Rel(workDir, path); err == nil && filepath.IsLocal(inner) {
		return inner
	}
	return path
}
