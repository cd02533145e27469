package driver

import (
	"unleak/internal/apply"
	"unleak/internal/finding"
)

// Mode says what becomes of the fixes.
type Mode uint8

// The modes. Under Preview the fixes are made in memory alone.
const (
	Show Mode = iota
	Preview
	Write
)

// fix edits in memory until no shown finding has a fix that is allowed, and
// returns the findings that are left.
func fix(files []string, found []finding.Finding, options Options, workspace *apply.Workspace) ([]finding.Finding, error) {
	var err error
	for partial := false; ; {
		shown, _ := options.show(found)
		stale := workspace.Pass(shown, options.Least)
		switch {
		case len(stale) > 0:
			partial = true
		case partial:
			// A fix can change the findings of a file that imports the fixed one.
			stale, partial = files, false
		case options.Mode == Write && !workspace.Save():
			return check(files, options.Jobs, workspace)
		default:
			return found, nil
		}
		if found, err = check(stale, options.Jobs, workspace); err != nil {
			return nil, err
		}
	}
}
