// Package reflow lays out the code that a fix writes or touches as `ruff format`
// would, so that a file that was formatted stays so. It prints one logical line at
// a time, and trusts itself with a line only if it can reproduce what was there.
package reflow

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"unleak/parser"
)

// Keep returns edits with the same meaning, laid out so that each statement that
// they touch or add is as `ruff format` writes it, where it was so before. Edits
// that leave their statement well formatted stay as they are. A docstring is
// indented along with its definition, unless the file reads it by name.
//
// fits is false if long lines are linted and the edits still add one.
func (m *Manner) Keep(edits []Edit) (laidOut []Edit, fits bool) {
	fits = true
	for len(edits) > 0 {
		span, n := m.around(edits[0]), 1
		for ; n < len(edits) && m.around(edits[n]).Start < span.End; n++ {
			span.End = m.around(edits[n]).End
		}
		text := cut(m.file.Source, span)
		local := m.revise(text, span.Start, moved(edits[:n], -span.Start))
		fits = fits && m.overlong(apply(text, local)) <= m.overlong(text)
		laidOut, edits = append(laidOut, moved(local, span.Start)...), edits[n:]
	}
	return laidOut, fits
}

var levels = regexp.MustCompile(`(?m)^(?:    )+`)

// Like lays out new top-level code in the manner of the file. The code has LF,
// four spaces and double quotes, and no string of several lines but docstrings.
func (m *Manner) Like(code string) string {
	code = levels.ReplaceAllStringFunc(code, func(margin string) string { return strings.Repeat(m.step, len(margin)/4) })
	code = strings.ReplaceAll(code, "\n", m.newline)
	body := strings.TrimLeft(code, m.newline)
	return strings.TrimSuffix(code, body) + apply("", m.revise("", 0, []Edit{{Text: body}}))
}

// around returns the lines of the edit with two statements on each side, which
// is enough to tell what blank lines it needs.
func (m *Manner) around(e Edit) parser.Span {
	lineStart := func(i int) int32 {
		if i <= 0 {
			return 0
		}
		if i >= len(m.statements) {
			return int32(len(m.file.Source))
		}
		margin, _ := marginAt(m.file.Source, m.statements[i].Start)
		return m.statements[i].Start - int32(len(margin))
	}
	return parser.Span{Start: lineStart(m.startedBy(e.Start) - 3), End: lineStart(m.startedBy(e.End) + 1)}
}

// startedBy counts the statements that start at the offset or before it.
func (m *Manner) startedBy(offset int32) int {
	return sort.Search(len(m.statements), func(i int) bool { return m.statements[i].Start > offset })
}

// revise lays out the edits to a text that stands at the offset in the file.
func (m *Manner) revise(text string, offset int32, edits []Edit) []Edit {
	last := int(offset)+len(text) == len(m.file.Source)
	old, wasValid := scan(text, offset == 0, last)
	edited, valid := scan(apply(text, edits), offset == 0, last)
	if !wasValid || !valid || m.newline == "\r" {
		return edits
	}
	edits = m.requote(edited, edits, inverse(text, edits))
	edited.text = apply(text, edits)
	undo := inverse(text, edits)
	var mends []Edit
	for i, span := range edited.Lines {
		kept := retained(span, undo)
		var origins []int
		for j, was := range old.Lines {
			if max(was.Start, kept.Start) < min(was.End, kept.End) {
				origins = append(origins, j)
			}
		}
		untouched := len(origins) == 1 && old.line(origins[0]) == edited.line(i) && old.margin(origins[0]) == edited.margin(i)
		if untouched || m.switchedOff(offset+kept.Start) {
			continue
		}
		if line := m.layOut(edited, i, old, origins); line != edited.line(i) {
			mends = append(mends, change(span.Start, edited.line(i), line))
		}
	}
	if open := m.openDefinitions(offset); len(m.blankLines(old, open)) == 0 && !m.switchedOff(offset+edits[0].Start) {
		mends = append(mends, m.blankLines(edited, open)...)
	}
	return compose(text, edits, mends)
}

// retained returns the part of the old text that a span of the edited text has
// kept. It is empty or inverted for one that is all new.
func retained(span parser.Span, undo []Edit) parser.Span {
	kept := span
	for _, e := range undo {
		if e.Start <= span.Start {
			kept.Start += e.growth() + max(0, e.End-span.Start)
		}
		if e.End < span.End {
			kept.End += e.growth()
		} else if e.Start < span.End {
			kept.End -= span.End - e.Start
		}
	}
	return kept
}

// requote gives the file's quotes to the literals that the edits write.
func (m *Manner) requote(edited *passage, edits, undo []Edit) []Edit {
	if !slices.ContainsFunc(edits, func(e Edit) bool { return strings.Contains(e.Text, `"`) }) || !m.prefersSingle() {
		return edits
	}
	for _, s := range edited.Literals {
		i := slices.IndexFunc(undo, func(e Edit) bool { return e.Start <= s.Start && s.End <= e.End })
		if literal := cut(edited.text, s); i >= 0 && freeQuote(literal) == '"' && !slices.Contains(edited.Lines, s) {
			edits[i].Text = apply(edits[i].Text, moved([]Edit{{s.Start, s.End, strings.ReplaceAll(literal, `"`, `'`)}}, -undo[i].Start))
		}
	}
	return edits
}

var (
	skipped     = regexp.MustCompile(`#.*\bfmt:\s*skip\b`)
	definedName = regexp.MustCompile(`([^\s(\[:]*)\s*[(\[:]`)
)

// layOut returns line i of the edited passage as it should be. origins are the old lines that it has text of.
func (m *Manner) layOut(edited *passage, i int, old *passage, origins []int) string {
	text, margin := edited.line(i), edited.margin(i)
	if edited.isDocstring(i) && len(origins) == 1 && text == old.line(origins[0]) {
		// Before Python 3.13, __doc__ has the margin in it.
		if i == 0 || strings.Contains(m.file.Source, definedName.FindStringSubmatch(edited.line(i - 1))[1]+".__doc__") {
			return text
		}
		return reindent(text, old.margin(origins[0]), margin)
	}
	printed, ok := m.format(text, margin)
	if !ok || printed == text || skipped.MatchString(text) {
		return text
	}
	formatted, overlong := true, 0
	for _, j := range origins {
		was, _ := m.format(old.line(j), old.margin(j))
		formatted, overlong = formatted && was == old.line(j), overlong+m.overlong(old.margin(j)+old.line(j))
	}
	// Another layout is the user's choice, and gives way only to the linter.
	if formatted || m.overlong(margin+text) > max(overlong, m.overlong(margin+printed)) {
		return printed
	}
	return text
}

// reindent moves the later lines of a docstring from one margin to another, if that changes nothing else.
func reindent(docstring, from, to string) string {
	lines := strings.SplitAfter(docstring, "\n")
	for i := 1; i < len(lines); i++ {
		rest, ok := strings.CutPrefix(lines[i], from)
		switch {
		case strings.HasSuffix(strings.TrimRight(lines[i-1], "\r\n"), `\`):
			return docstring
		case strings.TrimSpace(lines[i]) == "":
		case !ok:
			return docstring
		default:
			lines[i] = to + rest
		}
	}
	return strings.Join(lines, "")
}

var formatSwitch = regexp.MustCompile(`#\s*(?:fmt:\s*(off|on)|yapf:\s*(disable|enable))\s*?\n`)

// switchedOff reports whether a `# fmt: off` holds at the offset. It lasts until a `# fmt: on` or the end of its block.
func (m *Manner) switchedOff(offset int32) (off bool) {
	source := m.file.Source
	for _, at := range m.switches {
		if at[1] > int(offset) {
			break
		}
		margin, ownLine := marginAt(source, int32(at[0]))
		ended := slices.ContainsFunc(m.statements, func(n *parser.Node) bool {
			own, _ := marginAt(source, n.Start)
			return int(n.Start) > at[0] && n.Start <= offset && len(own) < len(margin)
		})
		if comment := source[at[0]:at[1]]; ownLine && !ended {
			off = strings.Contains(comment, "off") || strings.Contains(comment, "disable")
		}
	}
	return off
}
