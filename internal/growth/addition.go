package growth

import (
	"cmp"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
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
	// replaces is set for a store into a position of a list, or under a key that must be there.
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

// isUnder reports whether one of the conditions between p and the store is as asked.
func (a *Addition) isUnder(p *Repeat, asked func(*guard) bool) bool {
	for g := a.guard; g != nil && g.clock > p.start; g = g.outer {
		if asked(g) {
			return true
		}
	}
	return false
}

// IsGuarded reports whether a condition keeps the addition from being made again and again while p goes on.
func (a *Addition) IsGuarded(p *Repeat) bool {
	return a.isUnder(p, func(g *guard) bool { return a.run.stops(g, p, a) })
}

// DependsOnOtherFiles reports whether a condition in another file stands between p and the store, other than a cache's miss.
func (a *Addition) DependsOnOtherFiles(p *Repeat) bool {
	return a.isUnder(p, func(g *guard) bool {
		return g.test.Present() && g.test.Module != a.run.module && g.missedKey(a.holder) == nil
	})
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

// IsMadeInLoop reports whether a loop around p, however short, makes the holder anew in each turn.
func (a *Addition) IsMadeInLoop(p *Repeat) bool {
	for outer := p.outer; outer != nil; outer = outer.outer {
		if outer.IsLoop() && !a.outlasts(outer) {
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

// Replaces reports whether the store is into a place that is there already, which makes the container no longer.
func (a *Addition) Replaces() bool { return a.replaces }

// Limit says whether the container is bounded, and by how many entries. The number is 0 if it is not known.
func (a *Addition) Limit() (bounded bool, entries int) {
	if a.holder == nil || a.holder.contents == nil {
		return false, 0
	}
	return a.holder.limit != 0 || a.holder.measured, max(a.holder.limit, 0)
}

// IsJoin reports whether an Entry is made by putting a longer value in the place of the holder.
func (a *Addition) IsJoin() bool { return a.at.holder == a.at.place && !a.at.place.Is(ir.Call) }

// IsInLibraryObject reports whether the holder of an Entry is only taken for a container because it has a method such as append.
func (a *Addition) IsInLibraryObject() bool {
	return a.holder.is(isMade) && a.holder.static.Kind == resolve.Unknown
}

// IsKnownContainer reports whether the run has seen what the holder of an Entry is: a container that holds strongly, or a text or an array that is joined to.
func (a *Addition) IsKnownContainer() bool {
	h := a.holder
	if h.is(isGuess) || h.static.Is(model.WeakKeys|model.WeakValues) {
		return false
	}
	// A subclass may bound it in a way that the run does not see.
	return h.class() == nil && (h.static.Is(model.Container) && h.is(isMade) || a.at.holder == a.at.place)
}
