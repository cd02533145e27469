package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"golang.org/x/text/width"

	"unleak/internal/finding"
)

// maxExcerptLines is how much of a long span is shown.
const maxExcerptLines = 4

var severityColours = [...]color.Attribute{
	finding.Note:    color.FgCyan,
	finding.Warning: color.FgYellow,
	finding.Error:   color.FgRed,
}

func renderConcise(r *Report, out *bytes.Buffer) error {
	for _, f := range r.Findings {
		fmt.Fprintln(out, r.Headline(f))
	}
	return nil
}

func renderFull(r *Report, out *bytes.Buffer) error {
	for _, f := range r.Findings {
		r.full(f, out)
	}
	return nil
}

func (r *Report) full(f finding.Finding, out *bytes.Buffer) {
	fmt.Fprintln(out, r.Headline(f))
	lastLine := f.Location.InCell(f.Location.Start).Line + min(len(f.Location.Lines), maxExcerptLines) - 1
	b := block{Report: r, out: out, gutter: max(2, len(strconv.Itoa(lastLine)))}
	b.excerpt(f)
	b.tell(f)
	fmt.Fprintln(out)
}

// tell writes all that is known of a finding but for its headline and its lines. A hover has the same.
func (b block) tell(f finding.Finding) {
	b.chain(f)
	b.repetition(f.Repeats)
	b.field("holds", f.Costly)
	b.field("until", f.Until)
	b.field("doubt", f.Doubt)
	b.suggestions(f.Suggestions)
}

// Headline is a finding on one line.
func (r *Report) Headline(f finding.Finding) string {
	path, line := r.place(f.Location)
	return fmt.Sprintf("%s:%s:%d: %s %s",
		r.paint(path, color.Bold), line, f.Location.Start.Column,
		r.paint(fmt.Sprintf("%s[%s %s]", f.Severity, f.Code, f.Rule), color.Bold, severityColours[f.Severity]),
		Printable(f.Message+impactAside(f)))
}

// paint makes text printable, and colours it where colour is allowed.
func (r *Report) paint(text string, attributes ...color.Attribute) string {
	if !r.Colour {
		return Printable(text)
	}
	style := color.New(attributes...)
	style.EnableColor()
	return style.Sprint(Printable(text))
}

// block writes the lines under one headline.
type block struct {
	*Report
	out *bytes.Buffer
	// gutter is the width of the line numbers.
	gutter int
	hover  Hover
}

// row writes text, which is already printable, after a margin such as "14 |".
func (b block) row(number, mark, text string) {
	margin := b.paint(fmt.Sprintf("%*s %s", b.gutter, number, mark), color.FgBlue)
	fmt.Fprintln(b.out, strings.TrimRight(margin+" "+text, " "))
}

func (b block) excerpt(f finding.Finding) {
	at := f.Location
	if len(at.Lines) == 0 {
		return
	}
	b.row("", "|", "")
	shown := at.Lines[:min(len(at.Lines), maxExcerptLines)]
	for i, line := range shown {
		b.row(strconv.Itoa(at.InCell(at.Start).Line+i), "|", Printable(line))
		from := cells(line) - cells(strings.TrimLeft(line, " \t"))
		if i == 0 {
			from = cells(before(line, at.Start.Column))
		}
		to := cells(line)
		if at.Start.Line+i == at.End.Line {
			to = cells(before(line, at.End.Column))
		}
		marks := strings.Repeat("^", max(1, to-from))
		if i == len(shown)-1 {
			if len(shown) < len(at.Lines) {
				marks += " ..."
			}
			marks = strings.TrimSpace(marks + " " + f.Label)
		}
		b.row("", "|", strings.Repeat(" ", from)+b.paint(marks, severityColours[f.Severity]))
	}
	b.row("", "|", "")
}

func (b block) field(name, text string) {
	switch {
	case text == "":
	case b.hover.Markdown:
		fmt.Fprintf(b.out, "\n**%s:** %s\n", name, inline(text))
	default:
		b.row("", "=", b.paint(fmt.Sprintf("%-6s", name+":"), color.Bold)+" "+Printable(text))
	}
}

func (b block) chain(f finding.Finding) {
	if len(f.Chain) == 0 {
		return
	}
	if b.field("chain", chain(f)); b.hover.Joined {
		return
	}
	for _, link := range f.Chain {
		b.step("  ", link.Location, explain(link))
		for _, place := range link.Through {
			b.step("    ", place, passage(place))
		}
	}
}

func (b block) repetition(repeats finding.Repetition) {
	if repeats.Reason != "" {
		path, line := b.place(repeats.Location)
		b.field("again", fmt.Sprintf("%s:%s: %s", path, line, repeats.Reason))
	}
	b.field("adds", repeats.Adds)
}

func (b block) step(indent string, at finding.Location, text string) {
	if at.Path != "" {
		path, line := b.place(at)
		text = fmt.Sprintf("%s:%s: %s", path, line, text)
	}
	if b.hover.Markdown {
		fmt.Fprintf(b.out, "%s- %s\n", strings.TrimPrefix(indent, "  "), inline(text))
		return
	}
	b.row("", " ", indent+Printable(text))
}

func (b block) suggestions(suggestions []finding.Suggestion) {
	name := "fix"
	for _, suggestion := range suggestions {
		if suggestion.Shared != nil {
			suggestion = *suggestion.Shared // what --fix does
		}
		b.field(name, levelled(suggestion, suggestion.Title))
		name = "or"
		b.change(suggestion)
		b.field("risk", suggestion.Caveat)
	}
}

func (b block) change(s finding.Suggestion) {
	if b.hover.Markdown {
		b.out.WriteString(fencedDiff(s))
		return
	}
	for _, line := range s.Before {
		b.row("", " ", b.paint("-"+line, color.FgRed))
	}
	for _, line := range s.After {
		b.row("", " ", b.paint("+"+line, color.FgGreen))
	}
}

// before returns the part of a line that precedes a column.
func before(line string, column int) string {
	runes := []rune(line)
	return string(runes[:max(0, min(column-1, len(runes)))])
}

// cells is how wide a terminal shows the text once it is printable.
func cells(text string) int {
	total := 0
	for _, r := range Printable(text) {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
