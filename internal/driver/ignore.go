package driver

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/suppress"
)

// addIgnores writes a comment for each shown finding that can have one, and returns the findings that are left.
func (r *run) addIgnores(found []finding.Finding) ([]finding.Finding, error) {
	byFile := map[string][]finding.Finding{}
	for _, f := range slices.DeleteFunc(r.show(found).Findings, func(f finding.Finding) bool { return !suppress.CanIgnore(f) }) {
		byFile[f.Location.Path] = append(byFile[f.Location.Path], f)
	}
	if len(byFile) == 0 {
		return found, nil
	}
	for _, file := range r.files {
		if findings := byFile[file]; findings != nil {
			p, err := r.projects.Of(file)
			if err != nil {
				return nil, err
			}
			r.workspace.Insert(file, findings[0].Source, suppress.Ignore(findings, r.Reason, p.Style))
		}
	}
	r.workspace.Save()
	return r.check(r.files, false)
}
