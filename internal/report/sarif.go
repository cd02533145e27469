package report

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"unleak/internal/finding"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	sourceRoot  = "%SRCROOT%"
	// GitHub computes primaryLocationLineHash itself, and warns if ours differs.
	fingerprintKey = "unleak/v1"
)

func renderSARIF(r *Report, out *bytes.Buffer) error {
	fingerprint := r.fingerprinter()
	results := each(r.Findings, func(f finding.Finding) sarifResult {
		return sarifResult{
			RuleID:       f.Code,
			RuleIndex:    slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.Code == f.Code }),
			Level:        f.Severity.String(),
			Message:      sarifText{Text: account(f)},
			Locations:    []sarifLocation{r.sarifLocation(f.Location, f.Label)},
			CodeFlows:    r.codeFlows(f),
			Fixes:        each(fixes(f), func(s finding.Suggestion) sarifFix { return r.sarifFix(f, s) }),
			Fingerprints: map[string]string{fingerprintKey: fingerprint(f)},
		}
	})
	return writeJSON(out, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{{
		Tool:       sarifTool{Driver: sarifDriver{Name: "unleak", Version: r.Version, Rules: each(r.Rules, describeRule)}},
		BaseURIs:   map[string]sarifArtifact{sourceRoot: {URI: strings.TrimSuffix(fileURI(r.Repository), "/") + "/"}},
		ColumnKind: "utf16CodeUnits",
		Results:    results,
	}}})
}

func describeRule(rule Rule) sarifRule {
	return sarifRule{
		ID:               rule.Code,
		Name:             rule.Name,
		ShortDescription: sarifText{Text: rule.Summary},
		FullDescription:  sarifText{Text: rule.Name + ": " + rule.Summary},
		Help:             sarifText{Text: rule.Page, Markdown: rule.Page},
	}
}

func (r *Report) sarifFix(f finding.Finding, s finding.Suggestion) sarifFix {
	description := offer(s)
	if s.Caveat != "" {
		description += ". Risk: " + s.Caveat
	}
	column := func(offset int32) int {
		above := f.Source[:offset]
		return 1 + len(utf16.Encode([]rune(above[strings.LastIndexAny(above, "\r\n")+1:])))
	}
	replacements := each(s.Edits, func(e finding.Edit) sarifReplacement {
		return sarifReplacement{
			Deleted:  sarifRegion{StartLine: e.Start.Line, StartColumn: column(e.From), EndLine: e.End.Line, EndColumn: column(e.To)},
			Inserted: sarifText{Text: e.Text},
		}
	})
	return sarifFix{
		Description: sarifText{Text: unlinked(description)},
		Changes:     []sarifChange{{Artifact: r.artifact(f.Location.Path), Replacements: replacements}},
	}
}

func (r *Report) codeFlows(f finding.Finding) []sarifCodeFlow {
	if len(f.Chain) == 0 {
		return nil
	}
	var steps []sarifStep
	for _, link := range f.Chain {
		steps = append(steps, sarifStep{Location: r.sarifLocation(link.Location, explain(link))})
		for depth, place := range link.Through {
			steps = append(steps, sarifStep{Location: r.sarifLocation(place, passage(place)), NestingLevel: depth + 1})
		}
	}
	return []sarifCodeFlow{{Message: sarifText{Text: unlinked(chain(f))}, ThreadFlows: []sarifThreadFlow{{Steps: steps}}}}
}

func (r *Report) sarifLocation(at finding.Location, message string) sarifLocation {
	location := sarifLocation{Message: sarifText{Text: unlinked(inCell(at, message))}}
	if at.Path == "" {
		return location
	}
	start, end := inFile(at)
	if at.Cell.Number == 0 {
		start.Column, end.Column = utf16Column(at, start), utf16Column(at, end)
	}
	location.Physical = sarifPhysical{Artifact: r.artifact(at.Path), Region: sarifRegion{
		StartLine: start.Line, StartColumn: start.Column, EndLine: end.Line, EndColumn: end.Column,
	}}
	return location
}

func (r *Report) artifact(path string) sarifArtifact {
	inner, inside := relative(r.Repository, path)
	if !inside {
		return sarifArtifact{URI: fileURI(path)}
	}
	// A bare colon would make the first folder read as a scheme.
	return sarifArtifact{URI: strings.ReplaceAll((&url.URL{Path: inner}).EscapedPath(), ":", "%3A"), Base: sourceRoot}
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// utf16Column converts a column in code points to one in UTF-16 code units.
func utf16Column(at finding.Location, position finding.Position) int {
	column := position.Column
	if i := position.Line - at.Start.Line; i >= 0 && i < len(at.Lines) {
		for _, r := range before(at.Lines[i], position.Column) {
			column += utf16.RuneLen(r) - 1
		}
	}
	return column
}
