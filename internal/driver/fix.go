package driver

import "unleak/internal/finding"

// Mode says what becomes of the fixes.
type Mode uint8

// The modes. Under Preview the fixes are made in memory alone, and
// AddIgnores writes comments that silence the findings in their place.
const (
	Show Mode = iota
	Preview
	Write
	AddIgnores
)

// fix edits in memory until no shown finding has a fix that is allowed, and
// returns the findings that are left.
func (r *run) fix(found []finding.Finding) ([]finding.Finding, error) {
	var err error
	for partial := false; ; {
		stale := r.workspace.Pass(r.show(found).Findings, r.Least)
		switch {
		case len(stale) > 0:
			partial = true
		case partial:
			// A fix can change the findings of a file that imports the fixed one.
			stale, partial = r.files, false
		case r.Mode == Write && !r.workspace.Save():
			return r.check(r.files, false)
		default:
			return found, nil
		}
		if found, err = r.check(stale, false); err != nil {
			return nil, err
		}
	}
}
