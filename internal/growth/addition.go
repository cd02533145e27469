package growth

import (
	"cmp"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Kind says what an addition is made to.
type Kind uint8

// The kinds of addition.
const (
	// Entry is an item that a container gains.
	Entry Kind = iota
	// Registration is something that a library is given to keep.
	Registration
	// Carry is a value that takes the place of one that it was computed from, as in `total = total + loss`.
	Carry
)

// Addition is a store whose holder outlasts at least one of the repeats around it.
type Addition struct {
	Kind Kind
	// Table is set for a Registration, with the Library that vouches for it.
	Table   *Table
	Library string
	// Repeats are the loops and calls that the holder outlasts, innermost first. None is Fixed.
	Repeats []*Repeat

	run   *run
	start *start
	frame *frame
	guard *guard
	clock int32
	// at is the store, within statement.
	at        store
	statement ir.Op
	// holder is nil for a Carry, which is into cell, in place of old.
	holder *value
	cell   *cell
	// key is nil if each addition is one more. stored is the value of at.value, and handle what can undo a Registration.
	key, value, stored, old, handle *value
	// replaces is set for a store into a position of a list.
	replaces bool
	// memoizer is the decorator whose cache the holder is.
	memoizer ir.Op
}

// record keeps an addition if its holder outlasts one of the repeats in progress.
func (r *run) record(a *Addition, at store) {
	if r.frame == nil {
		return // It has run before the run did.
	}
	for p := r.repeat; p != nil; p = p.outer {
		if p.pace != Fixed && a.outlasts(p) {
			a.Repeats = append(a.Repeats, p)
		}
	}
	if len(a.Repeats) == 0 {
		return
	}
	a.run, a.start, a.frame, a.guard, a.clock, a.at, a.statement = r, r.start, r.frame, r.guard, r.tick(), at, r.frame.statement
	if a.stored = cmp.Or(at.whole, a.value); a.Kind == Carry && a.statement.Is(ir.Augment) && len(a.value.from) == 2 {
		a.stored = a.value.from[1]
	}
	r.additions = append(r.additions, a)
}

func (a *Addition) outlasts(p *Repeat) bool {
	switch {
	case a.Kind != Carry:
		return p.outlasts(a.holder)
	case a.cell.owner != nil:
		return p.outlasts(a.cell.owner)
	}
	return a.cell.born < p.start
}

// IsGuarded reports whether a condition keeps the addition from being made again and again while p goes on.
func (a *Addition) IsGuarded(p *Repeat) bool {
	for g := a.guard; g != nil && g.clock > p.start; g = g.outer {
		if a.run.stops(g, p, a) {
			return true
		}
	}
	return false
}

// IsRenewed reports whether the holder is one of many, since a loop around p, of at least that pace, makes it anew or resets it.
//
//	for episode in episodes: steps = []; while not done: ...
func (a *Addition) IsRenewed(p *Repeat, least Pace) bool {
	for outer := p.outer; outer != nil; outer = outer.outer {
		if outer.IsLoop() && outer.pace >= least && (!slices.Contains(a.Repeats, outer) || a.Released(outer)) {
			return true
		}
	}
	return false
}

// MayHappenOnce reports whether p is the calls of a slot, and its signal is not known to be one that comes again.
func (a *Addition) MayHappenOnce(p *Repeat) bool {
	if p.Entry == nil || len(p.Entry.Recurring) == 0 {
		return false
	}
	// button.clicked.connect(self.save), or def on_button_clicked
	callee := p.Op.Callee()
	return !p.Entry.Recurring.Match(p.Func.Name) && (!callee.Is(ir.Attr) || !p.Entry.Recurring.Match(callee.Arg(0).Name()))
}

// HasVagueKey reports whether the key is a part of a request that may well have few values.
func (a *Addition) HasVagueKey() bool {
	return a.key != nil && a.run.varietyOf(a.key) != nil && a.run.varietyOf(a.key).vague
}

// Key says whether the addition has a key, and what makes that a new one in each turn of p. The second is "" if nothing does.
func (a *Addition) Key(p *Repeat) (keyed bool, variety string) {
	if a.key == nil {
		return false, ""
	}
	if v := a.run.varietyOf(a.key); v.isNewIn(p) {
		return true, v.what
	}
	return true, ""
}

// Replaces reports whether the store is into a position of a list, which makes that no longer.
func (a *Addition) Replaces() bool { return a.replaces }

// Limit says whether the container is bounded, and by how many entries. The number is 0 if it is not known.
func (a *Addition) Limit() (bounded bool, entries int) {
	if a.holder == nil || a.holder.contents == nil {
		return false, 0
	}
	return a.holder.limit != 0 || a.holder.measured, max(a.holder.limit, 0)
}

// IsKnownContainer reports whether the run has seen what the holder of an Entry is: a container that holds strongly, or a text or an array that is joined to.
func (a *Addition) IsKnownContainer() bool {
	h := a.holder
	if h.is(isGuess) || h.static.Is(model.WeakKeys|model.WeakValues) {
		return false
	}
	joined := a.at.holder == a.at.place
	// A subclass may bound it in a way that the run does not see.
	return h.class() == nil && (h.static.Is(model.Container) && h.is(isMade) || joined)
}
