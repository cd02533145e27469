// Package mend makes text that is being typed fit to analyse, by leaving out the edits that do not parse yet.
package mend

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"unleak/parser"
)

// Check returns why a text does not parse, or nil.
type Check func(text string) *parser.Error

// Draft is a text, with the nearest one that parses.
type Draft struct {
	Text string
	// Sound is Text if that parses, or if nothing near it does.
	Sound string
	// Fault is the error in Text that Sound avoids, or nil.
	Fault *parser.Error
	// gaps lead from Sound to Text.
	gaps []udiff.Edit
	// parses is about Sound.
	parses bool
}

// maxTries bounds each loop that parses.
const maxTries = 8

// New returns the Draft of a text. Where that is broken, it has the lines of an earlier Draft, so that a half-typed
// line does not stand for a missing one. Failing that, or if it keeps more, it lacks the statements that are broken.
func New(text string, earlier *Draft, check Check) *Draft {
	fault := check(text)
	best := &Draft{Text: text, Sound: text, parses: fault == nil}
	consider := func(sound string) {
		d := &Draft{Text: text, Sound: sound, Fault: fault, gaps: Diff(sound, text), parses: true}
		if !best.parses || d.lost() < best.lost() {
			best = d
		}
	}
	if fault != nil && earlier != nil && earlier.parses {
		consider(advance(earlier.Sound, text, check))
	}
	if !best.parses || best.lost() > 1 {
		if sound, ok := cut(text, fault, check); ok {
			consider(sound)
		}
	}
	return best
}

// lost counts the lines of Text that are not in Sound.
func (d *Draft) lost() (lines int) {
	for _, gap := range d.gaps {
		lines += len(linesOf(gap.New))
	}
	return lines
}

// advance returns a sound text with as many of the changes to a broken one as leave it sound.
func advance(sound, broken string, check Check) string {
	changes := Diff(sound, broken)
	if len(changes) == 1 {
		return sound
	}
	with := func(changes []udiff.Edit) string {
		text, _ := udiff.Apply(sound, changes) // They are from one diff.
		return text
	}
	// Some changes parse only together, as a try and its finally do.
	tried := changes[:min(len(changes), maxTries)]
	for i := range tried {
		if text := with(slices.Concat(changes[:i], changes[i+1:])); check(text) == nil {
			return text
		}
	}
	var taken []udiff.Edit
	for _, change := range tried {
		if check(with(append(taken, change))) == nil {
			taken = append(taken, change)
		}
	}
	return with(taken)
}

// Span returns where a span of Sound is in Text. It is exact if no part of it has changed.
func (d *Draft) Span(from, to int) (start, end int, exact bool) {
	start, end, exact = from, to, true
	shift := 0
	for _, gap := range d.gaps {
		if gap.End > from && gap.Start >= to && from < to || gap.Start > to {
			break
		}
		here, grown := gap.Start+shift, len(gap.New)-(gap.End-gap.Start)
		shift += grown
		if gap.End <= from {
			start, end = from+shift, to+shift
			continue
		}
		if exact = false; gap.Start <= from {
			start = here
		}
		end = max(to, gap.End) + shift
	}
	return start, end, exact
}

// Keeps reports whether Text still has the line of an offset in Sound.
func (d *Draft) Keeps(offset int) bool {
	return !slices.ContainsFunc(d.gaps, func(gap udiff.Edit) bool { return gap.Start <= offset && offset < gap.End })
}

// Edits returns the edits of Text that make of it what changed is to Sound. It
// returns none if they would touch a line that is not in both.
func (d *Draft) Edits(changed string) []udiff.Edit {
	edits := Diff(d.Sound, changed)
	for i, e := range edits {
		start, end, exact := d.Span(e.Start, e.End)
		if !exact {
			return nil
		}
		edits[i] = narrow(d.Text, udiff.Edit{Start: start, End: end, New: e.New})
	}
	return edits
}
