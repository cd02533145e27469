package report

import (
	"bytes"

	"unleak/internal/finding"
)

// The part of GitLab's Code Quality report that unleak writes.
type (
	gitlabIssue struct {
		Description string         `json:"description"`
		Check       string         `json:"check_name"`
		Fingerprint string         `json:"fingerprint"`
		Severity    string         `json:"severity"`
		Location    gitlabLocation `json:"location"`
	}
	gitlabLocation struct {
		Path  string      `json:"path"`
		Lines gitlabLines `json:"lines"`
	}
	gitlabLines struct {
		Begin int `json:"begin"`
		End   int `json:"end"`
	}
)

var gitlabSeverities = [...]string{finding.Note: "info", finding.Warning: "minor", finding.Error: "major"}

func renderGitLab(r *Report, out *bytes.Buffer) error {
	fingerprint := r.fingerprinter()
	return writeJSON(out, each(r.Findings, func(f finding.Finding) gitlabIssue {
		path, _ := relative(r.Repository, f.Location.Path)
		start, end := inFile(f.Location)
		return gitlabIssue{
			Description: unlinked(f.Code + " " + f.Rule + ": " + inCell(f.Location, f.Message) + impactAside(f)),
			Check:       f.Code,
			Fingerprint: fingerprint(f),
			Severity:    gitlabSeverities[f.Severity],
			Location:    gitlabLocation{Path: path, Lines: gitlabLines{Begin: start.Line, End: end.Line}},
		}
	}))
}
