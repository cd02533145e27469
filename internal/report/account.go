package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// account is a finding in words. It opens with a sentence that stands alone, since
// viewers cut there. Code is indented, so that Markdown shows it as it is.
func account(f finding.Finding) string {
	paragraphs := []string{unlinked(sentence(f))}
	add := func(lines ...string) {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(each(lines, unlinked), "\n"))
		}
	}
	if len(f.Chain) > 0 {
		add("Chain: " + chain(f))
	}
	if repeats := f.Repeats; repeats.Reason != "" {
		add(fmt.Sprintf("Again: %s (%s:%d)", inCell(repeats.Location, repeats.Reason), filepath.Base(repeats.Location.Path), repeats.Location.InCell(repeats.Location.Start).Line))
	}
	for _, line := range consequences(f) {
		add(line)
	}
	for i, s := range f.Suggestions {
		add(proposal(i, s))
		add(preview(s)...)
		add(labelled("Risk", s.Caveat)...)
	}
	return strings.Join(paragraphs, "\n\n")
}

func sentence(f finding.Finding) string { return inCell(f.Location, f.Message) + "." }

// consequences says what a chain holds, how surely and for how long, a line for each that is known.
func consequences(f finding.Finding) []string {
	return slices.Concat(labelled("Adds", f.Repeats.Adds), labelled("Holds", f.Costly), labelled("Doubt", f.Doubt), labelled("Until", f.Until), labelled("Impact", impact(f)))
}

// labelled returns one line, or none if there is no text.
func labelled(label, text string) []string {
	if text == "" {
		return nil
	}
	return []string{label + ": " + text}
}

// proposal introduces a finding's suggestion with that index.
func proposal(index int, s finding.Suggestion) string {
	if index == 0 {
		return "Fix: " + levelled(s, s.Title)
	}
	return "Or: " + levelled(s, s.Title)
}

// preview is the lines that a suggestion changes, as in a diff.
func preview(s finding.Suggestion) []string {
	return append(
		each(s.Before, func(line string) string { return "    -" + line }),
		each(s.After, func(line string) string { return "    +" + line })...)
}
