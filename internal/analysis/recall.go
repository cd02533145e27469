package analysis

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/summary"
	"unleak/parser"
)

// verified returns the file's stored report if that stands. Whatever goes wrong on the way, the file's own check meets again.
func (a *Analyzer) verified(engine *summary.Engine, path string) (report *query.Report) {
	if a.store == nil {
		return nil
	}
	defer func() { _ = recover() }()
	return a.store.Verify(path, engine.Recompute)
}

// readLocations has a check rest on its file, and on each whose lines it shows.
func readLocations(engine *summary.Engine, path string, findings []finding.Finding) {
	engine.ReadsFile(path)
	for i := range findings {
		for at := range locations(&findings[i]) {
			engine.ReadsFile(at.Path)
		}
	}
}

// Restore returns a copy of a stored report, with the file's text in its findings if that is asked for.
func Restore(view *overlay.View, path string, stored *query.Report, withSource bool) query.Report {
	report := *stored
	report.Findings = slices.Clone(stored.Findings)
	if !withSource || !stored.Sourced {
		return report
	}
	data, _, err := view.Read(path)
	if err == nil {
		data, err = new(notebooks).python(path, data)
	}
	if err != nil {
		return query.Report{Findings: []finding.Finding{unreadable(path, err)}}
	}
	text, _ := parser.Decode(data) // These bytes have been checked before.
	for i := range report.Findings {
		report.Findings[i].Source = text.Source
	}
	return report
}
