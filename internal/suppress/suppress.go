// Package suppress drops the findings that a file's comments silence, reports
// the comments that silence nothing, and writes new ones.
package suppress

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
	"unleak/rules"
)

// A suppression silences one rule, or all, on some lines.
type suppression struct {
	directive
	comment parser.Span
	lines   lineRange
	name    string // as written
	code    string // empty if no rule has that name
	used    bool
}

const everyRule = "ALL"

// Apply returns the findings that the comments of the file at path leave, with a
// ULK017 note for each comment that has no effect. It must be given the findings
// of every rule and severity, so that no option makes a suppression look stale.
func Apply(path string, file *parser.File, findings []finding.Finding) []finding.Finding {
	if !Addressed(file.Source) && (len(findings) == 0 || !mayDirect(file.Source)) {
		return findings
	}
	all := read(file)
	silenced := func(f finding.Finding) bool { return silence(all, f) }
	findings = slices.DeleteFunc(findings, silenced)
	// Where a part of the file was not analysed, its findings are unknown.
	complete := !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Code == rules.Unchecked.Code })

	var notes []finding.Finding
	for _, s := range all {
		fault := s.fault(complete)
		if fault == "" {
			continue
		}
		note := noteAt(path, file, s.comment, fault)
		switch last := len(notes) - 1; {
		case last >= 0 && notes[last].Location.Start == note.Location.Start:
			notes[last].Message += "; " + fault
		case !excused(all, s):
			notes = append(notes, note)
		}
	}
	return append(findings, notes...)
}

// Addressed reports whether the text may have a comment that is meant for unleak alone. That spares most files a second pass of the lexer.
func Addressed(source string) bool {
	return anyComment(source, func(comment string) bool {
		return strings.Contains(comment, "unleak") || strings.Contains(comment, "ULK0")
	})
}

func read(file *parser.File) (all []*suppression) {
	l := layoutOf(file)
	for c, comment := range l.comments {
		for _, d := range directives(file.Source[comment.Start:comment.End]) {
			switch {
			case d.malformed:
				all = append(all, &suppression{directive: d, comment: comment})
			case d.resumes:
				for _, s := range all {
					if s.reach == block {
						s.lines.last = min(s.lines.last, l.lineOf(comment.Start)-1)
					}
				}
			default:
				lines := l.covered(c, d.reach)
				for _, name := range d.names {
					all = append(all, &suppression{directive: d, comment: comment, lines: lines, name: name, code: codeOf(name)})
				}
			}
		}
	}
	return all
}

func codeOf(name string) string {
	if rule, ok := rules.Lookup(name); ok {
		return rule.Code
	} else if name == everyRule {
		return everyRule
	}
	return ""
}

// silence marks every suppression that covers f as used.
func silence(all []*suppression, f finding.Finding) (silenced bool) {
	for _, s := range all {
		if (s.code == f.Code || s.code == everyRule) && f.Code != rules.Unchecked.Code && s.lines.holds(f.Location.Start.Line) {
			s.used, silenced = true, true
		}
	}
	return silenced
}

// excused reports whether ULK017 itself is silenced in s's comment or file.
func excused(all []*suppression, s *suppression) bool {
	return slices.ContainsFunc(all, func(other *suppression) bool {
		return other.code == rules.UnusedSuppression.Code && (other.comment == s.comment || other.reach == wholeFile)
	})
}

// fault says what is wrong with s, if anything.
func (s *suppression) fault(complete bool) string {
	switch {
	case s.malformed:
		return "the comment is not of the form `# unleak: ignore[RULE]` or `# unleak: ignore-file[RULE]`"
	case s.code == "":
		return fmt.Sprintf("`%s` is not a rule", s.name)
	case s.code == rules.Unchecked.Code:
		return fmt.Sprintf("`%s` cannot be suppressed by a comment", s.name)
	case s.used || s.borrowed || !complete:
		return ""
	case s.reach == wholeFile:
		return fmt.Sprintf("`%s` is suppressed, but is not found in this file", s.name)
	}
	return fmt.Sprintf("`%s` is suppressed, but is not found here", s.name)
}

func noteAt(path string, file *parser.File, comment parser.Span, message string) finding.Finding {
	at := finding.Location{Path: path}
	at.Start.Line, at.Start.Column = file.Position(comment.Start)
	at.End.Line, at.End.Column = file.Position(comment.End)
	at.Lines = []string{file.Line(at.Start.Line)}
	return finding.Finding{
		Code: rules.UnusedSuppression.Code, Rule: rules.UnusedSuppression.Name, Severity: finding.Note,
		Message: message, Location: at, Label: "correct or remove this",
	}
}
