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

// sarifRanks are on the standard's scale, from 0 to 100.
var sarifRanks = map[finding.Impact]int{finding.Low: 10, finding.Medium: 50, finding.High: 90}

func renderSARIF(r *Report, out *bytes.Buffer) error {
	fingerprint := r.fingerprinter()
	results := each(r.Findings, func(f finding.Finding) sarifResult {
		return sarifResult{
			RuleID:       f.Code,
			RuleIndex:    slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.Code == f.Code }),
			Level:        f.Severity.String(),
			Rank:         sarifRanks[f.Impact],
			Message:      sarifMessage(sentence(f)),
			Locations:    []sarifLocation{r.sarifLocation(f.Location, f.Label)},
			CodeFlows:    r.codeFlows(f),
			Fixes:        each(fixes(f), func(s finding.Suggestion) sarifFix { return r.sarifFix(f, s) }),
			Fingerprints: map[string]string{fingerprintKey: fingerprint(f)},
			Properties:   sarifProperties{Impact: f.Impact.String(), Details: details(f)},
		}
	})
	return writeJSON(out, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{{
		Tool:       sarifTool{Driver: sarifDriver{Name: "unleak", Version: r.Version, Rules: each(r.Rules, describeRule)}},
		BaseURIs:   map[string]sarifArtifact{sourceRoot: {URI: strings.TrimSuffix(FileURI(r.Repository), "/") + "/"}},
		ColumnKind: "utf16CodeUnits",
		Newlines:   []string{"\r\n", "\n", "\r"},
		Results:    results,
	}}})
}

// A single brace in any message would open a placeholder, such as {0}.
var doubleBraces = strings.NewReplacer("{", "{{", "}", "}}")

// sarifMessage makes a message that says the text and no more. It has no Markdown
// form, in which the user's code could be taken for markup.
func sarifMessage(text string) sarifText {
	return sarifText{Text: doubleBraces.Replace(unlinked(text))}
}

func describeRule(rule Rule) sarifRule {
	_, body, _ := strings.Cut(rule.Page, "\n\n")
	opening, _, _ := strings.Cut(body, "\n\n")
	page := doubleBraces.Replace(rule.Page)
	return sarifRule{
		ID:               rule.Code,
		Name:             rule.Name,
		ShortDescription: sarifMessage(rule.Summary),
		FullDescription:  sarifMessage(strings.Join(strings.Fields(opening), " ")),
		Help:             sarifText{Text: page, Markdown: page},
	}
}

// codeFlows has a step for each link of the chain. Then, at the finding itself, come
// its consequences and every suggestion, for which SARIF has no place of their own.
func (r *Report) codeFlows(f finding.Finding) []sarifCodeFlow {
	var steps []sarifStep
	for _, step := range Steps(f) {
		steps = append(steps, sarifStep{Location: r.sarifLocation(step.Location, step.Text), NestingLevel: step.Depth})
	}
	remarks := consequences(f)
	for i, s := range f.Suggestions {
		remarks = append(remarks, strings.Join(append([]string{proposal(i, s)}, labelled("Risk", s.Caveat)...), ". "))
	}
	for _, remark := range remarks {
		steps = append(steps, sarifStep{Location: r.sarifLocation(f.Location, remark)})
	}
	if len(steps) == 0 {
		return nil
	}
	return []sarifCodeFlow{{Message: sarifMessage(chain(f)), ThreadFlows: []sarifThreadFlow{{Steps: steps}}}}
}

// details repeats the end of the code flow for the VS Code viewer, which cuts a step
// at the panel's edge but shows a property whole. It adds the code that no fix carries.
func details(f finding.Finding) []string {
	lines := consequences(f)
	for i, s := range f.Suggestions {
		lines = append(lines, proposal(i, s))
		if len(s.Edits) == 0 {
			lines = append(lines, preview(s)...)
		}
		lines = append(lines, labelled("Risk", s.Caveat)...)
	}
	return each(lines, unlinked)
}

func (r *Report) sarifLocation(at finding.Location, message string) sarifLocation {
	location := sarifLocation{Message: sarifMessage(inCell(at, message))}
	if at.Path == "" {
		return location
	}
	start, end := inFile(at)
	if at.Cell.Number == 0 {
		start.Column, end.Column = UTF16Column(at, start), UTF16Column(at, end)
	}
	location.Physical = sarifPhysical{Artifact: r.artifact(at.Path), Region: sarifRegion{
		StartLine: start.Line, StartColumn: start.Column, EndLine: end.Line, EndColumn: end.Column,
	}}
	return location
}

func (r *Report) artifact(path string) sarifArtifact {
	inner, inside := relative(r.Repository, path)
	if !inside {
		return sarifArtifact{URI: FileURI(path)}
	}
	// A bare colon would make the first folder read as a scheme.
	return sarifArtifact{URI: strings.ReplaceAll((&url.URL{Path: inner}).EscapedPath(), ":", "%3A"), Base: sourceRoot}
}

// FileURI returns the address of an absolute path.
func FileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// UTF16Column converts a column in code points to one in UTF-16 code units.
func UTF16Column(at finding.Location, position finding.Position) int {
	column := position.Column
	if i := position.Line - at.Start.Line; i >= 0 && i < len(at.Lines) {
		for _, r := range before(at.Lines[i], position.Column) {
			column += utf16.RuneLen(r) - 1
		}
	}
	return column
}
