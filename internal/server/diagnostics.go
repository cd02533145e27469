package server

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"unleak/internal/driver"
	"unleak/internal/finding"
	"unleak/internal/report"
	"unleak/rules"
)

// mark is a finding as the editor shows it.
type mark struct {
	finding.Finding
	cell       int
	diagnostic diagnostic
}

// severities are the protocol's Information, Warning and Error.
var severities = [...]int{finding.Note: 3, finding.Warning: 2, finding.Error: 1}

func (w *worker) marksOf(f *file, outcome driver.Outcome) (marks []mark) {
	add := func(found finding.Finding, cell int, at span) {
		marks = append(marks, mark{found, cell, diagnostic{
			Range: at, Severity: severities[found.Severity], Code: found.Code, Description: w.pages.linkTo(found.Rule),
			Source: "unleak", Message: report.Printable(found.Message), Related: w.related(found),
		}})
	}
	if outcome.Err != nil {
		add(rules.NotChecked(finding.Location{}, report.Notice(outcome.Err)), 0, span{})
	}
	for i, d := range f.drafts {
		if d.Fault != nil && outcome.Rules[rules.Unchecked.Code] {
			at := f.cells[i].find(finding.Position{Line: d.Fault.Line, Column: d.Fault.Column})
			add(rules.NotChecked(finding.Location{}, d.Fault.Message+"; only what does not parse is left out"), i, f.cells[i].span(at, at))
		}
	}
	for _, found := range outcome.Findings {
		if at, kept := f.place(found.Location); kept {
			add(found, cellOf(found.Location), at.Range)
		}
	}
	return marks
}

func (w *worker) related(found finding.Finding) (related []relatedInfo) {
	for _, step := range report.Steps(found) {
		at := step.Location
		if at.Path == "" {
			at = found.Location
		}
		related = append(related, relatedInfo{w.locate(at), report.Printable(step.Text)})
	}
	return related
}

// locate is for a place in any file, open or not.
func (w *worker) locate(at finding.Location) location {
	if f := w.files[at.Path]; f != nil {
		where, _ := f.place(at)
		return where
	}
	convert := func(p finding.Position) position { return position{p.Line - 1, report.UTF16Column(at, p) - 1} }
	return location{report.FileURI(at.Path), span{convert(at.Start), convert(at.End)}}
}

func (w *worker) hover(_ context.Context, f *file, cell int, p hoverParams) (any, error) {
	words := report.Report{WorkDir: w.server.root, Line: func(at finding.Location) int { return w.locate(at).Range.Start.Line + 1 }}
	how := report.Hover{Markdown: slices.Contains(w.server.client.TextDocument.Hover.ContentFormat, "markdown"), Joined: w.server.joinedHover}
	kind, between := "plaintext", "\n"
	if how.Markdown {
		kind, between = "markdown", "\n---\n\n"
	}
	var told []string
	var at span
	for _, m := range f.marks {
		if m.cell != cell || !m.diagnostic.Range.meets(span{p.Position, p.Position}) {
			continue
		}
		if account := words.Hover(m.Finding, how); account != "" {
			told, at = append(told, account), m.diagnostic.Range
		}
	}
	if told == nil {
		return nil, nil
	}
	return hover{markup{kind, strings.Join(told, between)}, at}, nil
}

func (p position) before(q position) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Character < q.Character
}

func (s span) meets(other span) bool { return !s.End.before(other.Start) && !other.End.before(s.Start) }

// pages gives each rule's page an address. They are in the program, so it writes them out.
type pages struct {
	folder string
	// links is nil until they are wanted, and lacks a page that could not be written.
	links map[string]*link
}

func (p *pages) linkTo(name string) *link {
	if p.links == nil && p.folder != "" && os.MkdirAll(p.folder, 0o777) == nil {
		p.links = map[string]*link{}
		for _, rule := range rules.All() {
			path, page := filepath.Join(p.folder, rule.Name+".md"), []byte(rule.Page())
			if old, _ := os.ReadFile(path); bytes.Equal(old, page) || atomic.WriteFile(path, bytes.NewReader(page)) == nil {
				p.links[rule.Name] = &link{report.FileURI(path)}
			}
		}
	}
	return p.links[name]
}
