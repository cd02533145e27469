package reflow

import (
	"strings"
	"sync"
)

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

// A step is a doc that is yet to be printed.
type step struct {
	*doc
	depth  int
	inFlat bool
	reach  reach
}

// steps is a stack: the last is printed first.
type steps []step

// reach says how much of a doc has to fit.
type reach uint8

const (
	firstLine reach = iota
	everyLine
	noLine
)

func (todo steps) pop() (steps, step) { return todo[:len(todo)-1], todo[len(todo)-1] }

// push adds the steps that print the docs in the place of s.
func (todo steps) push(s step, flat bool, docs ...*doc) steps {
	for i := len(docs) - 1; i >= 0; i-- {
		todo = append(todo, step{docs[i], s.depth, flat, s.reach})
	}
	return todo
}

// open adds the steps inside a doc that leaves the printer no choice.
func (todo steps) open(s step) steps {
	switch {
	case s.kind == indented && !s.inFlat:
		s.depth++
	case s.kind == ifBroken && (s.parens == nil && s.inFlat || s.parens != nil && s.parens.flat):
		return todo.push(s, s.inFlat, s.kids[1])
	case s.kind == ifBroken:
		return todo.push(s, s.inFlat, s.kids[0])
	}
	return todo.push(s, s.inFlat, s.kids...)
}

// stacks are those that one printer leaves to the next: for what it prints, and for what it only measures.
type stacks struct{ todo, trial steps }

var spareStacks = sync.Pool{New: func() any { return new(stacks) }}

// breakable reports whether s is a group that is free to break.
func (s step) breakable() bool { return s.kind == grouped && (s.parens == nil || !s.parens.flat) }

// A printer writes one logical line.
type printer struct {
	*Manner
	*stacks
	margin string
	column int
}

// print returns d as it stands after the margin.
func (m *Manner) print(d *doc, margin string) string {
	p := printer{m, spareStacks.Get().(*stacks), margin, m.columns(margin)}
	defer spareStacks.Put(p.stacks)
	var out strings.Builder
	var comments, indent string
	fresh := false
	for p.todo = append(p.todo[:0], step{doc: d}); len(p.todo) > 0; {
		rest, s := p.todo.pop()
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
			out.WriteString(indent)
			out.WriteString(s.text)
			indent, fresh, p.column = "", false, p.advance(s.text)
		}
		p.todo = p.choose(rest, s)
	}
	return out.String() + comments
}

func (p printer) indent(s step) string { return p.margin + strings.Repeat(p.step, s.depth) }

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

// choose adds the steps inside s, in the layout that suits the current column.
func (p printer) choose(todo steps, s step) steps {
	switch {
	case s.breakable():
		s.flat = true
		s.flat = !s.forced && p.fits(todo, s, true, s.kids...)
		return todo.push(s, s.flat, s.kids...)
	case s.kind == lastAid:
		if s.flat = true; !p.fits(todo, s, true, s.kids[0]) {
			trial := s
			trial.reach, s.flat = everyLine, false
			if p.fits(todo, trial, false, s.kids[1]) {
				return todo.push(s, false, s.kids[1])
			}
		}
		s.flat = true
		return todo.push(s, true, s.kids[0])
	case s.kind == firstFit:
		last := len(s.kids) - 1
		for _, kid := range s.kids[:last] {
			if p.fits(todo, s, true, kid) {
				return todo.push(s, true, kid)
			}
		}
		return todo.push(s, false, s.kids[last])
	}
	return todo.open(s)
}

// fits reports whether the docs in the place of s, and then the rest, stay within
// the width up to the first line break that is out of their reach.
func (p printer) fits(rest steps, s step, flat bool, docs ...*doc) bool {
	todo := p.trial.push(s, flat, docs...)
	defer func() { p.trial = todo[:0] }()
	for len(todo)+len(rest) > 0 {
		if len(todo) > 0 {
			todo, s = todo.pop()
		} else {
			rest, s = rest.pop()
		}
		switch {
		case s.kind == hardBreak || s.kind == softBreak && !s.inFlat:
			if s.reach == firstLine || s.inFlat {
				return true
			}
			p.column = p.columns(p.indent(s))
		case s.kind == lineEnd:
			if p.column += p.reserved(s.text); s.reach != noLine && p.exceeds(p.column) {
				return false
			}
		case s.text != "":
			first, _, more := strings.Cut(s.text, "\n")
			if s.reach != noLine && p.exceeds(p.advance(first)) {
				return false
			}
			if p.column = p.advance(s.text); more && s.reach == firstLine {
				return true
			}
		case s.breakable():
			s.flat = s.inFlat && !s.forced
			todo = todo.push(s, s.flat, s.kids...)
		case s.kind == hugged && s.inFlat && (s.parens == nil || s.parens.flat):
			s.reach = noLine
			todo = todo.push(s, false, s.kids...)
		case s.kind == hugged && s.inFlat && s.kids[0].forced:
			return false
		case s.kind == firstFit && !s.inFlat:
			todo = todo.push(s, false, s.kids[len(s.kids)-1])
		case s.kind == firstFit || s.kind == lastAid:
			s.flat = s.inFlat
			todo = todo.push(s, s.inFlat, s.kids[0])
		default:
			todo = todo.open(s)
		}
	}
	return true
}
