package growth

import (
	"slices"

	"unleak/internal/ir"
)

// Graph is an autograd graph that each turn makes, and that an addition keeps.
type Graph struct {
	// Source is the operation that shows it to be one: the call of a network, or what a backward pass starts at.
	Source ir.Op
	// Proven is set when a backward pass starts at it. MayBeOff is set when autograd may be off, and MayBeFrozen when the network may be.
	Proven, MayBeOff, MayBeFrozen bool
	// Assumed is set when it is only that of an argument which usually has one.
	Assumed bool
	// Recurrent is set when it is a variable with a network's state, which goes into that network again.
	Recurrent bool
	// Spent is set when a backward pass in the same turn frees its saved tensors.
	Spent bool
	// Needed is set when a backward pass goes through what was kept, and HandedOut when code out of sight could start one.
	Needed, HandedOut bool
}

// IsNeededElsewhere reports whether a backward pass goes through what the same store keeps in another run of the loop.
func (a *Addition) IsNeededElsewhere(p *Repeat) bool {
	return slices.ContainsFunc(a.run.additions, func(other *Addition) bool {
		return other.at.place == a.at.place && slices.ContainsFunc(other.Repeats, func(q *Repeat) bool {
			if q.Op != p.Op {
				return false
			}
			graph := other.Graph(q)
			return graph != nil && graph.Needed
		})
	})
}

// Graph returns the graph that the addition keeps in each turn of p, or nil.
func (a *Addition) Graph(p *Repeat) *Graph {
	if a.Kind == Registration {
		return nil
	}
	path := a.run.graphPath(a.value, p, map[*value]bool{a.old: true})
	if path == nil {
		return nil
	}
	source := path[len(path)-1]
	g := &Graph{Source: source.op, Proven: slices.ContainsFunc(path, func(v *value) bool { return v.is(isDifferentiated) })}
	if !g.Proven {
		g.Assumed = source.is(isGuess)
		g.MayBeOff, g.MayBeFrozen = source.is(mayBeSource), source.network != nil && a.run.mayBeFrozen(source.network)
	}
	if extra := slices.IndexFunc(path, func(v *value) bool { return v.is(isExtra) }); extra >= 0 {
		g.MayBeOff = !slices.ContainsFunc(path[:extra+1], func(v *value) bool { return v.is(isDifferentiated) })
	}
	g.Recurrent = a.Kind == Carry && a.cell.variable != nil && a.run.isFedBack(a.value, a.old, p)
	for _, b := range a.run.backwards {
		inTurn := p.during(b.clock)
		if a.reaches(b, path) && (!inTurn || !b.retains) {
			g.Needed = true
		} else if inTurn && !b.retains && slices.ContainsFunc(path, func(v *value) bool { return b.reached[v] }) {
			g.Spent = true
		}
	}
	if g.HandedOut = a.old.is(isHandedOut); a.holder != nil {
		g.HandedOut = a.holder.is(isHandedOut)
	}
	return g
}

// isFedBack reports whether old has gone into a network on the way to v.
func (r *run) isFedBack(v, old *value, p *Repeat) (fed bool) {
	var results []*value
	sources := func(v *value) []*value {
		if fed = fed || v == old; v.born < p.start {
			return nil
		}
		if v.network != nil {
			results = append(results, v)
		}
		return slices.Concat(v.from, v.held())
	}
	r.search(sources, v)
	fed = false
	r.search(sources, results...)
	return fed
}

// reaches reports whether the backward pass goes through what an earlier turn has left.
func (a *Addition) reaches(b backward, path []*value) bool {
	if a.Kind == Carry {
		return b.reached[a.old]
	}
	// An item that is taken out again is the very value that went in.
	takenOut := a.holder.contents != nil && anyBetween(slices.Concat(a.holder.reads, a.holder.lookUps), a.clock, b.clock)
	return b.reached[a.holder] || takenOut && slices.ContainsFunc(append(a.value.held(), path...), func(v *value) bool { return b.reached[v] })
}

// graphPath returns the values from v to one that starts a graph in the turn, or nil. met has those that need no look.
func (r *run) graphPath(v *value, p *Repeat, met map[*value]bool) []*value {
	if v == nil || met[v] || v.born < p.start || v.born > p.end || v.is(isConstant|isNumber|isText) || r.isNetwork(v, "") || v.callable != nil {
		return nil
	}
	met[v] = true
	if v.is(isDifferentiated) || v.is(isSource) && !isFrozenNetwork(v.network) {
		return []*value{v}
	}
	var found []*value
	for _, part := range slices.Concat(v.from, v.held()) {
		if part.is(isGuess) && part.owner() == v && !part.is(isDifferentiated) {
			continue
		}
		inner := r.graphPath(part, p, met)
		// value = value.item() on one branch
		if inner == nil && v.is(isEither) && slices.Contains(v.from, part) && part.born > p.start && !part.is(isConstant) && !part.hasSources() {
			return nil
		}
		if found == nil {
			found = inner
		}
	}
	switch {
	case found != nil:
		return append([]*value{v}, found...)
	case v.is(mayBeSource) && !isFrozenNetwork(v.network):
		return []*value{v}
	}
	return nil
}

// Carriers returns the expressions in the checked file that give the addition its graph, if each is known to be one tensor.
func (a *Addition) Carriers(p *Repeat) []ir.Op {
	// A backward pass that retains the history needs it, for all that is known here.
	if slices.ContainsFunc(a.run.backwards, func(b backward) bool { return a.Kind == Carry && b.reached[a.value] }) {
		return nil
	}
	carriers, _ := a.carriers(argument{value: a.stored, op: a.at.value}, a.frame, p)
	return carriers
}

func (a *Addition) carriers(given argument, in *frame, p *Repeat) (carriers []ir.Op, ok bool) {
	path := a.run.graphPath(given.value, p, map[*value]bool{a.old: true})
	if path == nil {
		return nil, true
	}
	// Other callers may pass a number, so what comes from an argument is mended in the call.
	for _, arg := range in.args {
		if in.caller != nil && arg.op.Present() && slices.Contains(path, arg.value) {
			return a.carriers(arg, in.caller, p)
		}
	}
	if given.op.Module != a.run.module {
		return nil, false
	}
	if given.value.is(isTensor) {
		return []ir.Op{given.op}, true
	}
	if given.value.contents == nil || given.value.op != given.op {
		return nil, false
	}
	for _, part := range given.value.parts {
		more, ok := a.carriers(part, in, p)
		if carriers = append(carriers, more...); !ok {
			return nil, false
		}
	}
	return carriers, true
}
