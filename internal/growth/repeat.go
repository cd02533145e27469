package growth

import (
	"fmt"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Pace says how often the code inside a Repeat runs.
type Pace uint8

// The paces.
const (
	// Fixed is a few times, or once for each member of a fixed collection.
	Fixed Pace = iota
	// Unknown is the pace of a loop or a function of which nothing shows how often it runs.
	Unknown
	// Long is many times, with an end.
	Long
	// Endless is for as long as the program is in use.
	Endless
)

// many is the number of turns from which a counted loop is Long. pyplot warns of as many figures.
const many = 20

// turns is what an iterable, or a loop's header, says about the number of turns.
type turns struct {
	pace Pace
	// count is 0 if it is not known.
	count int
	// batches is set for a pass over a data set.
	batches bool
}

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
	// inNetwork is set for a loop inside a forward pass, and counts for one over a range.
	inNetwork, counts bool
}

// Pace says how often the code inside runs.
func (p *Repeat) Pace() Pace { return p.pace }

// Count returns the number of turns, or 0 if that is not known.
func (p *Repeat) Count() int { return p.count }

// CountsToUnknown reports whether the loop is over a range of which nothing shows the length. One with a step goes over batches.
func (p *Repeat) CountsToUnknown() bool { return p.pace == Unknown && p.counts && p.Op.Len() < 4 }

// IsOverBatches reports whether the loop is a pass over a data set.
func (p *Repeat) IsOverBatches() bool { return p.batches }

// IsInNetwork reports whether the loop is inside a forward pass, where it goes over layers or time steps.
func (p *Repeat) IsInNetwork() bool { return p.inNetwork }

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
	p := &Repeat{Op: source, turns: r.turnsOf(iterable, place, source), counts: r.isRange(source)}
	if loop.Is(ir.For) && p.pace == Endless && (r.leaves(loop.Arg(2)) || !r.waits(loop.Arg(2))) {
		p.pace = Long
	}
	if loop.Is(ir.For) && stopsEarly(loop) {
		p.turns = turns{pace: Fixed}
	}
	var reads []int32
	if iterable.contents != nil {
		if reads = iterable.reads; loop.Is(ir.For) && r.leaves(loop.Arg(2)) {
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

// stopsEarly reports whether a loop is left after a few turns.
//
//	for i, batch in enumerate(loader): ...; if i == 3: break
func stopsEarly(loop ir.Op) bool {
	counter := loop.Arg(0)
	if counter.Is(ir.Tuple) {
		counter = counter.Arg(0)
	}
	return loop.Arg(2).Any(func(statement ir.Op) bool {
		if !statement.Is(ir.If) || !statement.Arg(0).Is(ir.Compare) {
			return statement.Is(ir.Break)
		}
		test := statement.Arg(0)
		limit, known := countOf(test.Arg(1))
		reached := test.Arg(0).Var() == counter.Var() && (test.Name() == "==" || test.Name()[0] == '>') && known && limit < many
		return reached && statement.Arg(1).Any(func(n ir.Op) bool { return n.Is(ir.Break) })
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

// turnsOf prefers what the iterable is to what the loop's header calls things.
func (r *run) turnsOf(iterable *value, place, source ir.Op) turns {
	named := r.turnsByName(place, source)
	switch {
	case r.isNetwork(iterable, ""):
		return turns{pace: Fixed}
	case iterable.turns == nil || iterable.turns.pace == Unknown:
		return named
	case named.batches && source.Is(ir.Load) && source.Var().Bindings[0].Kind == ir.Parameter:
		// Other callers may have more of them.
		return named
	}
	known := *iterable.turns
	known.batches = known.batches || named.batches && known.pace == Long
	return known
}

func (r *run) turnsByName(place, source ir.Op) turns {
	t := turns{pace: Unknown}
	if place.Is(ir.Tuple) {
		place = place.Last()
	}
	look := func(n ir.Op, counted bool) {
		switch name := n.Name(); {
		case !n.Is(ir.Load) && !n.Is(ir.Attr):
		case r.conventions.Loaders.Match(name) && (n == place || name != "batch"):
			t.pace, t.batches = Long, true
		case counted && r.conventions.Counts.Match(name), !counted && n != place && r.conventions.Streams.Match(name):
			t.pace = Long
		}
	}
	counted := source.Contains(r.isRange)
	look(place, counted)
	source.Walk(func(n ir.Op) bool {
		look(n, counted)
		// Of `args.data.loader` only the last name says what it is.
		return !n.Is(ir.Attr) && !n.Is(ir.Keyword) && !n.Is(ir.Closure)
	})
	return t
}

func (r *run) isRange(n ir.Op) bool {
	return n.Is(ir.Call) && r.lists.Ranges.HasLastName(n.Arg(0).Name())
}

// counted returns what range gives.
func (r *run) counted(c call) *value {
	v := r.plain(c.op, isNumber)
	if len(c.args) == 0 {
		return v
	}
	first, last := c.args[0].value, c.args[min(1, len(c.args)-1)].value
	switch count := last.count; {
	case last.is(isSize):
		v.turns = last.subject.turns
	case last.is(hasCount) && len(c.args) < 3:
		if len(c.args) == 2 {
			count -= first.count
		}
		if v.turns = (&turns{pace: Long, count: count}); count < many {
			v.turns.pace = Fixed
		}
	}
	return v
}

func (r *run) whileLoop(n ir.Op) {
	test := n.Arg(0)
	r.within(&Repeat{Op: test, turns: turns{pace: r.paceOfWhile(n)}}, func() {
		r.eval(test)
		r.block(n.Arg(1))
	})
}

func (r *run) paceOfWhile(n ir.Op) Pace {
	test, body := n.Arg(0), n.Arg(1)
	has := func(within ir.Op, names model.Patterns) bool {
		return within.Contains(func(n ir.Op) bool { return (n.Is(ir.Load) || n.Is(ir.Attr)) && names.Match(n.Name()) })
	}
	if !test.Is(ir.True) && !test.Is(ir.Number) && !has(test, r.conventions.RunFlags) {
		if has(test, r.conventions.Counts) {
			return Long
		}
		return Unknown
	}
	switch waits := r.waits(n); {
	case waits && !r.leaves(body) && !test.Contains(isOrdering):
		return Endless
	case waits:
		return Long
	}
	return Unknown
}

// waits reports whether the body of a loop waits for work, as that of a service does. A helper that raises may be its way out.
func (r *run) waits(body ir.Op) bool {
	return r.waitsItself(body) || body.Contains(func(n ir.Op) bool {
		if !n.Is(ir.Call) {
			return false
		}
		helper := r.helper(n.Arg(0))
		return helper != nil && !helper.Suspends() && r.waitsItself(helper.Code()) && !helper.Code().Contains(func(n ir.Op) bool { return n.Is(ir.Raise) })
	})
}

func (r *run) waitsItself(body ir.Op) bool {
	return body.Contains(func(n ir.Op) bool {
		// `get()` waits, and `get(key)` does not.
		return n.Is(ir.Await) || n.Is(ir.Call) && r.conventions.Waits.Match(n.Arg(0).Source().ImportedName()) && (n.Arg(0).Name() != "get" || n.Len() == 1 || n.Arg(1).Is(ir.Keyword))
	})
}

// leaves reports whether the body of a loop has a way out but for a failure.
func (r *run) leaves(body ir.Op) (found bool) {
	var inner ir.Op
	body.Walk(func(n ir.Op) bool {
		if (n.Is(ir.For) || n.Is(ir.While)) && !n.Within(inner) {
			inner = n
		}
		found = found || n.Is(ir.Return) || n.Is(ir.Yield) || n.Is(ir.Break) && !n.Within(inner)
		// except Empty: break
		return !n.Is(ir.Closure) && (!n.Is(ir.Handler) || r.conventions.Exhaustions.Match(n.Arg(0).Name()))
	})
	return found
}
