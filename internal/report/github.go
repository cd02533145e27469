package report

import (
	"bytes"
	"fmt"
	"strings"

	"unleak/internal/finding"
)

var (
	githubLevels   = [...]string{finding.Note: "notice", finding.Warning: "warning", finding.Error: "error"}
	githubMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// renderGitHub writes one workflow command for each finding, which GitHub Actions
// shows as an annotation.
func renderGitHub(r *Report, out *bytes.Buffer) error {
	for _, f := range r.Findings {
		at := f.Location
		path, _ := relative(r.Repository, at.Path)
		start, end := inFile(at)
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d", githubLevels[f.Severity], githubProperty.Replace(Printable(path)), start.Line, end.Line)
		// GitHub takes columns only within one line.
		if start.Line == end.Line {
			fmt.Fprintf(out, ",col=%d,endColumn=%d", start.Column, end.Column)
		}
		// The job's log shows the message alone, so that names the file too.
		where := unlinked(path) + ": "
		if at.Cell.Number == 0 {
			where = fmt.Sprintf("%s:%d:%d: ", unlinked(path), start.Line, start.Column)
		}
		fmt.Fprintf(out, ",title=unleak (%s %s)::%s\n", f.Code, f.Rule, githubMessage.Replace(where+account(f)))
	}
	return nil
}
