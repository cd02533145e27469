package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// guard is a condition that the code in progress runs under.
type guard struct {
	outer *guard
	clock int32
	test  ir.Op
	// cells and values are what the test has read.
	cells  []*cell
	values []*value
	// absent is set on the branch for a value that is None, empty or missing.
	absent bool
	// once is set if the test holds in just a few turns. keys, if it is set too, are the arguments for each of which it does.
	once bool
	keys []*value
	// counted is the outermost loop whose turns the tested counter counts.
	counted *Repeat
}

// test evaluates a condition, and returns the guards for its two branches.
func (r *run) test(n ir.Op) [2]*guard {
	outer := r.testing
	yes := r.guardSlab.With(guard{outer: r.guard, clock: r.tick(), test: n})
	r.testing = yes
	r.eval(n)
	r.testing = outer
	no := r.guardSlab.With(*yes)
	negated := false
	for ; n.Is(ir.Not); n = n.Arg(0) {
		negated = !negated
	}
	switch name := n.Name(); {
	case !n.Is(ir.Compare), name == "is not", name == "in":
		no.absent = true
	case name == "is", name == "not in":
		yes.absent = true
	}
	// step == 0, step in (1, 10), or step < 3
	n.Walk(func(part ir.Op) bool {
		if counted := r.countedBy(part); counted != nil {
			yes.counted, no.counted = counted, counted
			limit, known := countOf(part.Arg(1))
			few := known && limit < many
			listed := part.Name() == "in" && (part.Arg(1).Is(ir.List) || part.Arg(1).Is(ir.Tuple) || part.Arg(1).Is(ir.Set))
			yes.once = yes.once || part.Name() == "==" || listed || few && part.Name()[0] == '<'
			// `step > 0 and verbose` can fail in any turn.
			no.once = part == n && (part.Name() == "!=" || few && part.Name()[0] == '>')
		}
		return part.Is(ir.And)
	})
	if negated {
		return [2]*guard{no, yes}
	}
	return [2]*guard{yes, no}
}

// countedBy returns the outermost loop whose turns the left side of a comparison counts, or nil.
func (r *run) countedBy(test ir.Op) (counted *Repeat) {
	counter := test.Arg(0).Var()
	if !test.Is(ir.Compare) || counter == nil {
		return nil
	}
	v := r.variable(counter).value
	for p := r.repeat; p != nil && v.is(isNumber); p = p.outer {
		if v.variety.isNewIn(p) || slices.Contains(p.members, v) {
			counted = p
		}
	}
	return counted
}

// afterFailure returns the guard of an except clause. One for a failed look-up is the branch for a missing value.
func (r *run) afterFailure(tried, handler ir.Op, outer *guard) *guard {
	caught := handler.Arg(0).Name()
	if first := tried.Arg(0); caught == "KeyError" || caught == "AttributeError" || caught == "NameError" {
		if first.Is(ir.Return) || first.Is(ir.Assign) {
			first = first.Last()
		}
		if first.Is(ir.Item) || first.Is(ir.Attr) || first.Is(ir.Load) {
			r.guard = outer
			return r.test(first)[1]
		}
	}
	return outer
}

// findsEmpty reports whether g is the branch for the cell having no value yet.
//
//	if self.mean is None: self.mean = x
func (g *guard) findsEmpty(c *cell) bool {
	if g == nil {
		return false
	}
	return g.once || g.absent && (slices.Contains(g.cells, c) || slices.ContainsFunc(g.values, func(v *value) bool {
		return v.home == c || c.isItem && v.subject == c.owner
	}))
}

// missedKey returns what g is the branch for the container not having, or nil.
func (g *guard) missedKey(container *value) *value {
	if g == nil || !g.absent {
		return nil
	}
	if i := slices.IndexFunc(g.values, func(v *value) bool { return v.subject == container && v.key != nil }); i >= 0 {
		return g.values[i].key
	}
	return nil
}

// stops reports whether g keeps an addition to the holder from being made in every turn of p.
func (r *run) stops(g *guard, p *Repeat, a *Addition) bool {
	holder := a.holder
	isNew := func(key *value) bool { return r.varietyOf(key).isNewIn(p) }
	if g.once {
		return !slices.ContainsFunc(g.keys, isNew)
	}
	// if not self.ready: ...; self.ready = True
	latches := func(c *cell) bool {
		return c != nil && !c.isItem && c.mayBeOlderThan(p) && c.written > g.clock && !c.under.excludes(g) && c.outlives(p)
	}
	// if self.count < self.size: self.count += 1; ...
	fillsUp := func(c *cell) bool {
		return c.countedUnder.isWithin(g) && !slices.ContainsFunc(c.resets, func(reset release) bool { return p.during(reset.clock) })
	}
	return slices.ContainsFunc(g.cells, latches) || isOrdering(g.test) && slices.ContainsFunc(g.cells, fillsUp) || slices.ContainsFunc(g.values, func(v *value) bool {
		switch {
		case v.key != nil && !g.absent && v.subject != holder && a.key != nil && isNew(v.key):
			// if name not in PAGES: return
			return v.subject.born < p.start && r.varietyOf(v.key) == r.varietyOf(a.key) && !r.isAddedTo(v.subject, 0)
		case v.key != nil:
			return v.subject.born < p.start && !isNew(v.key) && r.isAddedTo(v.subject, g.clock)
		case v.is(isGuess) && holder != nil && v.owner() == holder:
			return true // if not logger.handlers:
		case a.Kind == Registration && a.Table.Holder != model.Process && r.isTakenFrom(v, holder, p):
			return true // if not has_handler(logger):
		case holder != nil && (v == holder || v.subject == holder):
			// if not rows:, or if not len(rows):
			return g.absent && holder.contents != nil && !slices.ContainsFunc(g.values, func(other *value) bool { return other.key != nil })
		}
		return latches(v.home)
	})
}

// isTakenFrom reports whether v is the object, or has been computed from it in this turn of p.
func (r *run) isTakenFrom(v, object *value, p *Repeat) (taken bool) {
	r.search(func(v *value) []*value {
		if taken = taken || v == object || v.is(isGuess) && v.owner() == object; taken || v.born < p.start || v.hasSources() {
			return nil
		}
		return slices.Concat(v.after, v.held())
	}, v)
	return taken
}

func isOrdering(n ir.Op) bool { return n.Is(ir.Compare) && (n.Name()[0] == '<' || n.Name()[0] == '>') }

func (g *guard) isWithin(other *guard) bool {
	for g != nil && g != other {
		g = g.outer
	}
	return g != nil
}

// excludes reports whether g is under the other branch of the test of another guard.
func (g *guard) excludes(other *guard) bool {
	for ; g != nil; g = g.outer {
		if g.clock == other.clock {
			return g != other
		}
	}
	return false
}

// mayBeOlderThan also takes in the attributes of an argument, which may be the same object in every call.
func (c *cell) mayBeOlderThan(p *Repeat) bool {
	return c.born < p.start || c.owner.is(isGuess)
}

// outlives reports whether the cell brings a value from one turn into the next.
func (c *cell) outlives(p *Repeat) bool {
	return c.variable == nil || !slices.ContainsFunc(c.resets[:max(0, len(c.resets)-1)], func(reset release) bool { return p.during(reset.clock) })
}

func (r *run) isAddedTo(container *value, since int32) bool {
	return slices.ContainsFunc(r.additions, func(a *Addition) bool { return a.holder == container && a.clock > since })
}

// truth evaluates a test that has the same result in every turn and every call from this place.
func (r *run) truth(n ir.Op) (truth, known bool) { return n.Truth(r.truthOfPart) }

func (r *run) truthOfPart(n ir.Op) (truth, known bool) {
	switch n.Code() {
	case ir.Compare:
		if v := r.constant(n.Arg(0)); v != nil && n.Arg(1).Is(ir.None) && (n.Name() == "is" || n.Name() == "is not") {
			return v.is(isNone) == (n.Name() == "is"), true
		}
	case ir.Call:
		return r.testsTensor(n)
	}
	v := r.constant(n)
	return v.is(isTrue), v.is(isTrue | isFalse | isNone)
}

// constant returns the value of a literal, or of a variable that has only ever been bound to one.
func (r *run) constant(n ir.Op) *value {
	if n.IsConstant() {
		return r.literal(n)
	}
	if !n.Is(ir.Load) || len(n.Var().Bindings) != 1 {
		return nil
	}
	// Its home is the first variable to have had it, which may be a caller's.
	v := r.variable(n.Var()).value
	if !v.is(isConstant) || !v.home.isLocal() || len(v.home.variable.Bindings) != 1 {
		return nil
	}
	return v
}

// testsTensor evaluates `isinstance(x, Tensor)` and its kin for an x that is known to be a tensor.
func (r *run) testsTensor(n ir.Op) (truth, known bool) {
	if !n.Arg(1).Is(ir.Load) || r.frame == nil {
		return false, false
	}
	if v := r.variable(n.Arg(1).Var()).value; !v.is(isTensor) || !v.hasSources() {
		return false, false
	}
	switch callee := r.Expr(n.Arg(0)); {
	case r.lists.TensorTests.Match(callee.Name):
		return true, true
	case callee.Name == "builtins.isinstance":
		return n.Arg(2).Contains(func(class ir.Op) bool { return r.Expr(class).Names(model.Tensor) }), true
	}
	return false, false
}
