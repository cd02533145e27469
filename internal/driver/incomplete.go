package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/resolve"
	"unleak/rules"
)

// incomplete reports whether a file may have findings that an unread import hides.
func (r *run) incomplete(file string) bool {
	return slices.ContainsFunc(r.imports, func(g *resolve.ImportGraph) bool { return g.Incomplete(file) })
}

// doubtsSuppression reports whether f objects to a comment whose finding an unread import may hide.
func (r *run) doubtsSuppression(f finding.Finding) bool {
	return f.Code == rules.UnusedSuppression.Code && r.incomplete(f.Location.Path)
}

// unreadImports returns a warning for each imported file that could not be read or parsed.
func (r *run) unreadImports() []string {
	byPath := map[string]resolve.Unread{}
	for _, g := range r.imports {
		for _, unread := range g.Unread() {
			unread.Importers = append(unread.Importers, byPath[unread.Path].Importers...)
			byPath[unread.Path] = unread
		}
	}
	var warnings []string
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		cause := byPath[path].Err
		if located := (*fs.PathError)(nil); errors.As(cause, &located) {
			cause = located.Err
		}
		warnings = append(warnings, fmt.Sprintf("%s cannot be read (%v), so findings may be incomplete in the files that import it, such as %s",
			shown(path), cause, shown(slices.Min(byPath[path].Importers))))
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
