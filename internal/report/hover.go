package report

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// Hover says how an editor shows what is under the pointer.
type Hover struct {
	Markdown bool
	// Joined says that it shows the finding's message and Steps just above.
	Joined bool
}

// Hover returns what the full format says of a finding, but for its lines.
func (r *Report) Hover(f finding.Finding, how Hover) string {
	var out bytes.Buffer
	b := block{Report: r, out: &out, hover: how}
	if !how.Joined {
		b.field(f.Code, f.Message)
	}
	b.field("impact", impact(f))
	b.tell(f)
	return strings.TrimPrefix(out.String(), "\n")
}

// Notice returns an error on one line, for an editor that makes links of a message's brackets.
func Notice(err error) string { return unlinked(strings.ReplaceAll(err.Error(), "\n", "; ")) }

// Step is a place on a finding's chain. Its Location has no path where only a model vouches for it.
type Step struct {
	Location finding.Location
	Text     string
	// Depth counts the calls that lead to it.
	Depth int
}

// Steps returns what repeats the store, and then each link of the chain with the places that it goes through.
func Steps(f finding.Finding) (steps []Step) {
	if f.Repeats.Reason != "" {
		steps = append(steps, Step{f.Repeats.Location, f.Repeats.Reason, 0})
	}
	for _, link := range f.Chain {
		steps = append(steps, Step{link.Location, explain(link), 0})
		for depth, place := range link.Through {
			steps = append(steps, Step{place, passage(place), depth + 1})
		}
	}
	return steps
}

var (
	// codeOrMarkup matches a name in backticks, or else what could open or close markup. A word's inner underscores cannot.
	codeOrMarkup = regexp.MustCompile("`[^`]+`|[\\\\`*\\[<&~$]|\\b_+|_+\\b")
	backticks    = regexp.MustCompile("`+")
)

// inline returns Markdown that shows one line of text as it is, with its names in backticks as code.
func inline(text string) string {
	// Two spans that touch would be read as a longer fence, and what follows as markup.
	touch := strings.Contains(text, "``")
	var escape func(string) string
	escape = func(match string) string {
		switch {
		case match[0] != '`' || len(match) == 1:
			return `\` + strings.Join(strings.Split(match, ""), `\`)
		case touch:
			return "\\`" + codeOrMarkup.ReplaceAllStringFunc(strings.Trim(match, "`"), escape) + "\\`"
		}
		return match
	}
	return codeOrMarkup.ReplaceAllStringFunc(Printable(text), escape)
}

// fencedDiff returns the lines that a suggestion changes, in a fence that none of them can close.
func fencedDiff(s finding.Suggestion) string {
	marked := func(mark string, lines []string) []string {
		return each(lines, func(line string) string { return mark + Printable(line) + "\n" })
	}
	lines, fence := strings.Join(slices.Concat(marked("-", s.Before), marked("+", s.After)), ""), "```"
	if lines == "" {
		return ""
	}
	for _, run := range backticks.FindAllString(lines, -1) {
		fence = max(fence, run+"`")
	}
	return fence + "diff\n" + lines + fence + "\n"
}
