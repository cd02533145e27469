package growth

import (
	"fmt"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Repeat is a loop, or the calls of a function.
type Repeat struct {
	// Op is the evidence: the loop's iterable or test, or what makes the function an entry point.
	Op ir.Op
	// Entry is set for an entry point, and Func for that and any other function whose callers are not seen.
	Entry *model.Entry
	Func  *ir.Func

	turns
	outer *Repeat
	// frame is the call that has the loop.
	frame *frame
	// start and end are the times of the one turn that is run.
	start, end int32
	// members are the objects that differ from turn to turn, although they are older.
	members []*value
	// inNetwork is set for a loop inside a forward pass.
	inNetwork bool
}

// Pace says how often the code inside runs.
func (p *Repeat) Pace() Pace { return p.pace }

// Count returns the number of turns, or 0 if that is not known.
func (p *Repeat) Count() int { return p.count }

// CountsToUnknown reports whether p is a loop over a range of which nothing shows the length. One with a step goes over batches.
func (a *Addition) CountsToUnknown(p *Repeat) bool {
	return p.pace == Unknown && a.run.isRange(p.Op) && p.Op.Len() < 4
}

// IsOverBatches reports whether the loop is a pass over a data set.
func (p *Repeat) IsOverBatches() bool { return p.batches }

// IsInNetwork reports whether the loop is inside a forward pass, where it goes over layers or time steps.
func (p *Repeat) IsInNetwork() bool { return p.inNetwork }

// AnswersClients reports whether p is the requests of a service.
func (p *Repeat) AnswersClients() bool { return p.Entry != nil && p.Entry.Inputs == model.FromClients }

// IsLoop reports whether p is a loop, and not the calls of a function.
func (p *Repeat) IsLoop() bool { return p.Func == nil }

// Each completes "it happens for each ...".
func (p *Repeat) Each() string {
	switch {
	case p.Entry != nil:
		return p.Entry.Each
	case p.Func != nil:
		return "call"
	case p.batches:
		return "batch"
	}
	return "turn"
}

// Reason says in a sentence what makes the code repeat.
func (p *Repeat) Reason() string {
	switch {
	case p.Entry != nil:
		return fmt.Sprintf("`%s` runs for each %s", p.Func.Name, p.Entry.Each)
	case p.pace == Endless:
		return "this loop has no end"
	case p.batches:
		return "this loop goes over the batches of a data set"
	case p.count > 0:
		return fmt.Sprintf("this loop has %d turns", p.count)
	case p.pace == Long:
		return "this loop has a turn for each step or item of the work"
	}
	return "this loop may have many turns"
}

// during is for once the turn has ended.
func (p *Repeat) during(clock int32) bool { return p.start < clock && clock < p.end }

// outlasts reports whether the same holder is there in every turn.
func (p *Repeat) outlasts(holder *value) bool {
	return holder.born < p.start && !slices.ContainsFunc(holder.lineage(), func(v *value) bool { return slices.Contains(p.members, v) })
}

// within runs one turn.
func (r *run) within(p *Repeat, turn func()) {
	guard := r.guard
	p.outer, p.frame, p.start, p.inNetwork, r.repeat = r.repeat, r.frame, r.tick(), r.inNetwork, p
	turn()
	if p.pace == Endless {
		r.start.endless++
	}
	p.end, r.repeat, r.guard, r.gone = r.tick(), p.outer, guard, ir.Absent
}

// leaveLoops is for the end of a branch. Its additions are not repeated by the loops that it leaves.
func (r *run) leaveLoops(additions []*Addition) {
	for p := r.repeat; p != nil && p.IsLoop() && p.frame == r.frame; p = p.outer {
		if r.gone != ir.Return && (r.gone != ir.Break || p != r.repeat) {
			return
		}
		for _, a := range additions {
			a.Repeats = slices.DeleteFunc(a.Repeats, func(other *Repeat) bool { return other == p })
		}
	}
}

// noteRepeat keeps the first long repeat that a function of the file is called in, unless a condition may make it a single call.
func (r *run) noteRepeat(f *ir.Func) {
	for p := r.repeat; p != nil && f.Module() == r.module && r.repeated[f] == nil; p = p.outer {
		if p.pace >= Long && (r.guard == nil || r.guard.clock < p.start) {
			r.repeated[f] = p
		}
	}
}

// fastest returns the highest pace of the repeats that are open.
func (r *run) fastest() (pace Pace) {
	for p := r.repeat; p != nil; p = p.outer {
		pace = max(pace, p.pace)
	}
	return pace
}

func (r *run) forLoop(loop, place, source ir.Op, body func()) {
	iterable := r.eval(source)
	p := &Repeat{Op: source, turns: r.turnsOf(iterable, place, source)}
	leaves := loop.Is(ir.For) && (p.pace == Endless || iterable.contents != nil) && r.leaves(loop.Arg(2))
	if loop.Is(ir.For) && p.pace == Endless && (leaves || !r.waits(loop.Arg(2))) {
		p.pace = Long
	}
	if loop.Is(ir.For) && stopsEarly(loop) {
		p.turns = turns{pace: Fixed}
	}
	var reads []int32
	if iterable.contents != nil {
		if reads = iterable.reads; leaves {
			iterable.searches = append(iterable.searches, r.tick())
		}
	}
	r.within(p, func() {
		element := r.element(iterable, place)
		// Cancelling tasks is no use of their results.
		if iterable.contents != nil && loop.Is(ir.For) && loop.Arg(2).Contains(func(n ir.Op) bool { return n.Is(ir.Attr) && n.Name() == cancel }) {
			iterable.reads = reads
		}
		r.enrol(element, iterable.is(isNumber))
		r.assign(place, element, ir.Op{})
		earlier := len(r.releases[byObject])
		body()
		r.releaseAlike(iterable, element, r.releases[byObject][earlier:])
	})
}

func (r *run) whileLoop(n ir.Op) {
	test := n.Arg(0)
	r.within(&Repeat{Op: test, turns: turns{pace: r.paceOfWhile(n)}}, func() {
		r.eval(test)
		r.block(n.Arg(1))
	})
}

// enrol makes v the element of the innermost loop.
func (r *run) enrol(v *value, counts bool) {
	p := r.repeat
	p.members = append(p.members, v)
	if v.static.Is(model.Sequence) && !v.is(isMade) {
		for _, part := range v.parts {
			r.enrol(part.value, part.value.is(isNumber) && part.value.is(isGuess))
		}
	}
	// What a generator has made for each of its turns is new in each of these.
	if made := v.variety; made != nil && made.repeat != nil && made.repeat.end != 0 {
		v.variety = &variety{what: made.what, repeat: p, inParts: made.inParts}
	}
	if p.pace >= Long && v.variety == nil && !v.is(isConstant) && v.contents == nil {
		v.variety = &variety{what: "each item of the loop", repeat: p, inParts: true}
		if counts {
			v.variety.what, v.variety.inParts, v.facts = "the loop's counter", false, v.facts|isNumber
		}
	}
}

// noteMember makes an item that was picked by a varying key a member of the repeats that vary it.
func (r *run) noteMember(item, key *value) {
	for p := r.repeat; p != nil; p = p.outer {
		if key.variety.isNewIn(p) || slices.Contains(p.members, key) && p.pace < Long {
			p.members = append(p.members, item)
		}
	}
}
