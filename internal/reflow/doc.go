package reflow

import "strings"

// A doc is text with the places where it may be broken into lines, as in
// Wadler's "A prettier printer".
type doc struct {
	kind docKind
	text string
	kids []*doc
	// parens are the optional parentheses that the doc depends on, or nil.
	parens *doc
	// forced is set if the doc holds a line break that cannot be avoided.
	forced bool
	// flat is the printer's latest choice for a group.
	flat bool
}

type docKind uint8

const (
	verbatim  docKind = iota
	sequence          // its kids
	softBreak         // its text if the group around it is flat, else a line break
	hardBreak
	lineEnd  // a comment, held back until the line ends
	indented // its kids, a level deeper if the group around it is broken
	grouped  // its kids, flat if they fit; inside parens that are left out, always flat
	ifBroken // its first kid if parens, or else the group around it, is broken, else its second
	hugged   // a bracket's contents, which may break so that parens can be left out
	lastAid  // its first kid, or its second if only that makes every line fit
	firstFit // the first of its kids whose first line fits, or else the last
)

var (
	soft   = &doc{kind: softBreak}
	space  = &doc{kind: softBreak, text: " "}
	hard   = &doc{kind: hardBreak, forced: true}
	expand = &doc{forced: true}
)

// fill adds parts to d. A part is a string or a *doc, which may be nil.
func (d *doc) fill(parts ...any) *doc {
	for _, part := range parts {
		kid, _ := part.(*doc)
		if text, ok := part.(string); ok {
			kid = &doc{text: text, forced: strings.Contains(text, "\n")}
		}
		if kid != nil {
			d.kids = append(d.kids, kid)
			d.forced = d.forced || kid.forced && d.kind < hugged
		}
	}
	return d
}

func newDoc(kind docKind, parts ...any) *doc { return (&doc{kind: kind}).fill(parts...) }

func cat(parts ...any) *doc    { return newDoc(sequence, parts...) }
func group(parts ...any) *doc  { return newDoc(grouped, parts...) }
func whenBroken(s string) *doc { return newDoc(ifBroken, s, "") }

// block puts the parts on lines of their own if the group around it breaks.
func block(parts ...any) *doc { return cat(newDoc(indented, soft, cat(parts...)), soft) }

// A step is a doc that is yet to be printed, with all that follows it.
type step struct {
	*doc
	depth  int
	inFlat bool
	reach  reach
	next   *step
}

// reach says how much of a doc has to fit.
type reach uint8

const (
	firstLine reach = iota
	everyLine
	noLine
)

// into returns the steps that print the docs in the place of s.
func (s step) into(flat bool, docs ...*doc) *step {
	next := s.next
	for i := len(docs) - 1; i >= 0; i-- {
		next = &step{docs[i], s.depth, flat, s.reach, next}
	}
	return next
}

// open returns the steps inside a doc that leaves the printer no choice.
func (s step) open() *step {
	switch {
	case s.kind == indented && !s.inFlat:
		s.depth++
	case s.kind == ifBroken && (s.parens == nil && s.inFlat || s.parens != nil && s.parens.flat):
		return s.into(s.inFlat, s.kids[1])
	case s.kind == ifBroken:
		return s.into(s.inFlat, s.kids[0])
	}
	return s.into(s.inFlat, s.kids...)
}

// breakable reports whether s is a group that is free to break.
func (s step) breakable() bool { return s.kind == grouped && (s.parens == nil || !s.parens.flat) }

// A printer writes one logical line.
type printer struct {
	*manner
	margin string
	column int
}

// print returns d as it stands after the margin.
func (m *manner) print(d *doc, margin string) string {
	p := printer{m, margin, m.columns(margin)}
	var out strings.Builder
	var comments, indent string
	fresh := false
	for s := (&step{doc: d}); s != nil; {
		switch {
		case s.kind == hardBreak || s.kind == softBreak && !s.inFlat:
			if !fresh {
				out.WriteString(comments + m.newline)
			}
			comments, indent, fresh = "", p.indent(s), true
			p.column = m.columns(indent)
		case s.kind == lineEnd:
			comments += s.text
			p.column += p.reserved(s.text)
		case s.text != "":
			out.WriteString(indent + s.text)
			indent, fresh, p.column = "", false, p.advance(s.text)
		}
		s = p.choose(*s)
	}
	return out.String() + comments
}

func (p printer) indent(s *step) string { return p.margin + strings.Repeat(p.step, s.depth) }

// advance returns the column after the text.
func (p printer) advance(text string) int {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		return p.columns(text[i+1:])
	}
	return p.column + p.columns(text)
}

// reserved returns the room that a comment takes from the code before it.
func (p printer) reserved(comment string) int {
	if pragma.MatchString(comment) {
		return 0
	}
	return p.columns(comment)
}

// choose returns the steps inside s, in the layout that suits the current column.
func (p printer) choose(s step) *step {
	switch {
	case s.breakable():
		s.flat = true
		s.flat = !s.forced && p.fits(s.into(true, s.kids...))
		return s.into(s.flat, s.kids...)
	case s.kind == lastAid:
		if s.flat = true; !p.fits(s.into(true, s.kids[0])) {
			trial := s
			trial.reach, s.flat = everyLine, false
			if p.fits(trial.into(false, s.kids[1])) {
				return s.into(false, s.kids[1])
			}
		}
		s.flat = true
		return s.into(true, s.kids[0])
	case s.kind == firstFit:
		last := len(s.kids) - 1
		for _, kid := range s.kids[:last] {
			if flat := s.into(true, kid); p.fits(flat) {
				return flat
			}
		}
		return s.into(false, s.kids[last])
	}
	return s.open()
}

// fits reports whether the steps stay within the width up to the first line
// break that is out of their reach.
func (p printer) fits(next *step) bool {
	for next != nil {
		s := *next
		switch next = s.next; {
		case s.kind == hardBreak || s.kind == softBreak && !s.inFlat:
			if s.reach == firstLine || s.inFlat {
				return true
			}
			p.column = p.columns(p.indent(&s))
		case s.kind == lineEnd:
			if p.column += p.reserved(s.text); p.column > p.Width && s.reach != noLine {
				return false
			}
		case s.text != "":
			first, _, more := strings.Cut(s.text, "\n")
			if p.advance(first) > p.Width && s.reach != noLine {
				return false
			}
			if p.column = p.advance(s.text); more && s.reach == firstLine {
				return true
			}
		case s.breakable():
			s.flat = s.inFlat && !s.forced
			next = s.into(s.flat, s.kids...)
		case s.kind == hugged && s.inFlat && (s.parens == nil || s.parens.flat):
			s.reach = noLine
			next = s.into(false, s.kids...)
		case s.kind == hugged && s.inFlat && s.kids[0].forced:
			return false
		case s.kind == firstFit && !s.inFlat:
			next = s.into(false, s.kids[len(s.kids)-1])
		case s.kind == firstFit || s.kind == lastAid:
			s.flat = s.inFlat
			next = s.into(s.inFlat, s.kids[0])
		default:
			next = s.open()
		}
	}
	return true
}
