// Package report writes findings in each output format.
//
// File names, source lines and the names in messages come from the code under
// check. Every format keeps them as text: none can end a line, drive a terminal,
// command a CI runner or form a link.
package report

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"unleak/internal/finding"
)

// Report is what a format is made from.
type Report struct {
	// Findings are written in the order given.
	Findings []finding.Finding
	// Rules describes every rule that a finding may name.
	Rules []Rule
	// Version is unleak's own.
	Version string
	// WorkDir is the absolute folder that paths are shown relative to.
	WorkDir string
	// Repository takes the place of WorkDir in formats that a code host reads.
	Repository string
	// Colour allows terminal colours in the text formats.
	Colour bool
	// Terminal says that a person reads the output, so a diff need not be exact.
	Terminal bool
	// Line, if it is set, returns the line that an editor now has a location on, from the top of its cell.
	Line func(finding.Location) int
}

// Rule is a rule's documentation. Page is Markdown: a heading, a paragraph that sums
// the rule up, and the rest.
type Rule struct {
	Code, Name, Summary, Page string
}

// Format renders a report.
type Format func(*Report, *bytes.Buffer) error

var formats = []struct {
	name   string
	render Format
}{
	{"full", renderFull},
	{"concise", renderConcise},
	{"json", renderJSON},
	{"sarif", renderSARIF},
	{"github", renderGitHub},
	{"gitlab", renderGitLab},
}

// FormatNames lists the output formats, the default first.
func FormatNames() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name)
	}
	return names
}

// FormatNamed returns the output format with that name.
func FormatNamed(name string) (Format, error) {
	for _, format := range formats {
		if format.name == name {
			return format.render, nil
		}
	}
	return nil, fmt.Errorf("unknown output format %q; use one of %s", name, strings.Join(FormatNames(), ", "))
}

// relative returns the path from base, with slashes, and whether it lies inside
// base. A path outside stays absolute.
func relative(base, path string) (string, bool) {
	if inner, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(inner) {
		return filepath.ToSlash(inner), true
	}
	return filepath.ToSlash(path), false
}

func (r *Report) path(location finding.Location) string {
	path, _ := relative(r.WorkDir, location.Path)
	return path
}

// place is a location's path, cell and line, as in "a.ipynb:cell 2:7".
func (r *Report) place(at finding.Location) (path, line string) {
	line = strconv.Itoa(at.InCell(at.Start).Line)
	if r.Line != nil {
		line = strconv.Itoa(r.Line(at))
	}
	if at.Cell.Number > 0 {
		line = fmt.Sprintf("cell %d:%s", at.Cell.Number, line)
	}
	return r.path(at), line
}

// inCell opens a message with the cell and line, for formats whose own positions
// are those of a notebook's JSON.
func inCell(at finding.Location, message string) string {
	if at.Cell.Number == 0 {
		return message
	}
	return strings.TrimSuffix(fmt.Sprintf("cell %d, line %d: %s", at.Cell.Number, at.InCell(at.Start).Line, message), ": ")
}

// inFile is a span in the file as it is stored.
func inFile(at finding.Location) (start, end finding.Position) {
	if at.Cell.Number > 0 {
		return at.Cell.Start, at.Cell.End
	}
	return at.Start, at.End
}

// levelled opens words about a suggestion with its level, which viewers have no field for.
func levelled(s finding.Suggestion, words string) string {
	return "[" + s.Level.String() + "] " + words
}

// fixes returns the suggestions that have edits.
func fixes(f finding.Finding) []finding.Suggestion {
	return slices.DeleteFunc(slices.Clone(f.Suggestions), func(s finding.Suggestion) bool { return len(s.Edits) == 0 })
}

// chain is a finding's chain on one line.
func chain(f finding.Finding) string {
	var steps []string
	if f.Origin != "" {
		steps = append(steps, f.Origin)
	}
	for _, link := range f.Chain {
		steps = append(steps, link.Name)
	}
	return strings.Join(steps, " -> ")
}

// impact is a finding's impact with its reasons, or "" if it has none.
func impact(f finding.Finding) string {
	if len(f.Reasons) == 0 {
		return ""
	}
	return f.Impact.String() + ": " + strings.Join(f.Reasons, "; ")
}

// impactAside is impact for the end of a line.
func impactAside(f finding.Finding) string {
	if len(f.Reasons) == 0 {
		return ""
	}
	return " (impact " + impact(f) + ")"
}

// explain says who holds what in a link, and on whose word.
func explain(link finding.Link) string {
	text := link.Message
	if link.Library != "" {
		text += " (" + link.Library + ")"
	}
	if link.Unproven {
		text += " (unproven)"
	}
	return text
}

// passage describes a place inside a callee by its first line of source.
func passage(location finding.Location) string {
	if len(location.Lines) == 0 {
		return "through a call"
	}
	return "through `" + strings.TrimSpace(location.Lines[0]) + "`"
}
