package report

import (
	"bytes"

	"unleak/internal/finding"
)

// jsonVersion changes when a field is removed or changes its meaning.
const jsonVersion = 1

// These types are a public interface, described in docs/usage.md. Every field is
// always written, and no list is null.
type (
	jsonReport struct {
		Version  int           `json:"version"`
		Findings []jsonFinding `json:"findings"`
	}
	jsonFinding struct {
		Code        string           `json:"code"`
		Rule        string           `json:"rule"`
		Severity    string           `json:"severity"`
		Impact      string           `json:"impact"`
		Reasons     []string         `json:"impact_reasons"`
		Message     string           `json:"message"`
		Location    *jsonLocation    `json:"location"`
		Label       string           `json:"label"`
		Scope       string           `json:"scope"`
		Origin      string           `json:"origin"`
		Chain       []jsonLink       `json:"chain"`
		Repeats     *jsonRepeats     `json:"repeats"`
		Adds        string           `json:"adds"`
		Holds       string           `json:"holds"`
		Until       string           `json:"until"`
		Doubt       string           `json:"doubt"`
		Suggestions []jsonSuggestion `json:"suggestions"`
		Fixes       []jsonFix        `json:"fixes"`
	}
	jsonLink struct {
		Name     string          `json:"name"`
		Message  string          `json:"message"`
		Library  string          `json:"library"`
		Proven   bool            `json:"proven"`
		Location *jsonLocation   `json:"location"`
		Through  []*jsonLocation `json:"through"`
	}
	jsonRepeats struct {
		Reason   string        `json:"reason"`
		Location *jsonLocation `json:"location"`
	}
	jsonSuggestion struct {
		Title  string   `json:"title"`
		Level  string   `json:"level"`
		Caveat string   `json:"caveat"`
		Before []string `json:"before"`
		After  []string `json:"after"`
	}
	jsonFix struct {
		Title  string     `json:"title"`
		Level  string     `json:"level"`
		Caveat string     `json:"caveat"`
		Edits  []jsonEdit `json:"edits"`
	}
	jsonEdit struct {
		Start jsonPosition `json:"start"`
		End   jsonPosition `json:"end"`
		Text  string       `json:"text"`
	}
	jsonLocation struct {
		Path  string       `json:"path"`
		Cell  *int         `json:"cell"`
		Start jsonPosition `json:"start"`
		End   jsonPosition `json:"end"`
	}
	jsonPosition struct {
		Line   int `json:"line"`
		Column int `json:"column"`
	}
)

func renderJSON(r *Report, out *bytes.Buffer) error {
	return writeJSON(out, jsonReport{Version: jsonVersion, Findings: each(r.Findings, r.jsonFinding)})
}

func (r *Report) jsonFinding(f finding.Finding) jsonFinding {
	return jsonFinding{
		Code:     f.Code,
		Rule:     f.Rule,
		Severity: f.Severity.String(),
		Impact:   f.Impact.String(),
		Reasons:  append([]string{}, f.Reasons...),
		Message:  f.Message,
		Location: r.jsonLocation(f.Location),
		Label:    f.Label,
		Scope:    f.Scope,
		Origin:   f.Origin,
		Chain:    each(f.Chain, r.jsonLink),
		Repeats:  r.jsonRepeats(f.Repeats),
		Adds:     f.Repeats.Adds,
		Holds:    f.Costly,
		Until:    f.Until,
		Doubt:    f.Doubt,
		Suggestions: each(f.Suggestions, func(s finding.Suggestion) jsonSuggestion {
			return jsonSuggestion{
				Title: s.Title, Level: s.Level.String(), Caveat: s.Caveat,
				Before: append([]string{}, s.Before...), After: append([]string{}, s.After...),
			}
		}),
		Fixes: each(fixes(f), func(s finding.Suggestion) jsonFix {
			return jsonFix{Title: s.Title, Level: s.Level.String(), Caveat: s.Caveat, Edits: each(s.Edits, func(e finding.Edit) jsonEdit {
				return jsonEdit{Start: jsonPosition(e.Start), End: jsonPosition(e.End), Text: e.Text}
			})}
		}),
	}
}

func (r *Report) jsonRepeats(repeats finding.Repetition) *jsonRepeats {
	if repeats.Reason == "" {
		return nil
	}
	return &jsonRepeats{Reason: repeats.Reason, Location: r.jsonLocation(repeats.Location)}
}

func (r *Report) jsonLink(link finding.Link) jsonLink {
	return jsonLink{
		Name:     link.Name,
		Message:  link.Message,
		Library:  link.Library,
		Proven:   !link.Unproven,
		Location: r.jsonLocation(link.Location),
		Through:  each(link.Through, r.jsonLocation),
	}
}

func (r *Report) jsonLocation(at finding.Location) *jsonLocation {
	if at.Path == "" {
		return nil
	}
	location := &jsonLocation{Path: r.path(at), Start: jsonPosition(at.InCell(at.Start)), End: jsonPosition(at.InCell(at.End))}
	if at.Cell.Number > 0 {
		location.Cell = &at.Cell.Number
	}
	return location
}

// each converts a list. The result is never nil, which would be written as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
