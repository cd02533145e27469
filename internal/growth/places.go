package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// cell is a variable, an attribute or an item.
type cell struct {
	value *value
	born  int32
	// place is its index among the cells that two branches have written, while those are gathered.
	place int32
	// variable is set for a variable, with the frame that has it unless it is outside any. owner is set for the others.
	variable *ir.Var
	frame    *frame
	owner    *value
	name     string
	isItem   bool
	// written is the time of the last write but a counter's. resets are those of the writes that owe nothing to the old value.
	written int32
	// under is the guard of that write.
	under *guard
	// countedUnder is the guard under which it was last counted up or down.
	countedUnder *guard
	resets       []release
}

func (c *cell) isLocal() bool { return c.frame != nil }

// change is a write that a branch has made.
type change struct {
	cell *cell
	old  *value
}

// variable returns the cell of v in the call that has it.
func (r *run) variable(v *ir.Var) *cell {
	for f := r.frame; f != nil && v.Scope.Func != nil; f = f.outer {
		if f.function == v.Scope.Func {
			if f.cells[v.Slot] == nil {
				f.cells[v.Slot] = r.cellSlab.With(cell{variable: v, frame: f, name: v.Name, born: f.born})
			}
			return f.cells[v.Slot]
		}
	}
	c := r.outside[v]
	if c == nil {
		c = r.cellSlab.With(cell{variable: v, name: v.Name})
		r.outside[v] = c
	}
	return c
}

// load returns what a variable holds. One that no statement of the run has set is looked up.
func (r *run) load(v *ir.Var, n ir.Op) *value {
	c := r.variable(v)
	switch {
	case c.value != nil:
	case c.isLocal() && v.Bindings[0].Kind != ir.Imported:
		r.put(c, r.unknown(n).with(isGuess))
		c.value.born = c.born
	default:
		r.lookUp(c, n)
	}
	return r.read(c)
}

func (r *run) read(c *cell) *value {
	if r.testing != nil {
		r.testing.cells = r.cellLists.Push(r.testing.cells, c)
	}
	return c.value
}

func (r *run) lookUp(c *cell, n ir.Op) {
	v := c.variable
	switch static := r.Var(v); {
	case static.Var != nil && static.Var != v:
		c.value = r.unknown(n) // for two files that import it from each other
		c.value = r.load(static.Var, n)
	case static.Kind == resolve.Function && v.Bindings[0].Kind != ir.Assigned, static.Fixed() && static.Kind != resolve.Function, static.Kind == resolve.Definition:
		c.value = r.static(static, n)
	default:
		r.recall(c, v, static, n)
	}
}

// maxRecalling bounds the definitions that are looked up for one another.
const maxRecalling = 6

// recall fills a cell from the assignments to v, as they have run before the run did.
func (r *run) recall(c *cell, v *ir.Var, static *resolve.Value, n ir.Op) {
	saved, testing := r.position, r.testing
	r.position, r.testing = position{recalling: r.recalling + 1, born: c.born}, nil
	guess := r.make(static, n).with(isGuess)
	var found *value
	if c.value = guess; r.recalling <= maxRecalling {
		r.ReadsVar(v)
		for _, b := range v.Bindings {
			if b.Kind == ir.Assigned && (found == nil || found.is(isNone) || isSetUp(b.Scope.Func)) {
				found = r.either(found, r.eval(b.Value()))
			}
		}
	}
	if found == nil || found.is(isNone) || found.static.Kind == resolve.Unknown && !found.isObject() && static.Kind == resolve.Instance {
		found = guess
	}
	r.position, r.testing = saved, testing
	r.put(c, found)
}

// isSetUp reports whether f, which is nil at module level, runs before its object or module is in use.
func isSetUp(f *ir.Func) bool {
	return f == nil || f.SetsUp || f.Name == "__init__" || f.Name == "__post_init__" || f.Name == "__new__" || f.Name == "__setstate__"
}

// static returns the value for what the resolver knows.
func (r *run) static(static *resolve.Value, n ir.Op) *value {
	switch {
	case static.Var != nil:
		return r.load(static.Var, n)
	case static.Kind == resolve.Function:
		return r.function(static.Func)
	case static.Kind == resolve.Instance && static.Type != nil && static.Type.Instances != nil:
		return r.kept(static, call{op: n})
	}
	v := r.make(static, n)
	if static.Fixed() {
		v.born = 0
	}
	if static.Kind == resolve.External {
		v.path = static.Name
	}
	return v
}

// put sets a cell, and makes that the home of v unless it has a better one.
func (r *run) put(c *cell, v *value) {
	c.value = v
	if !c.isLocal() && !c.isItem && v.contents != nil && !slices.Contains(v.names, c.name) {
		v.names = append(v.names, c.name)
	}
	if v.home == nil || v.home.isLocal() && !c.isLocal() && (c.born <= v.born || v.home.variable.Bindings[0].Kind == ir.Parameter) {
		v.home = c
	}
}

// set is put for what a branch has done, and another may not.
func (r *run) set(c *cell, v *value) {
	if r.branches > 0 {
		r.journal = append(r.journal, change{c, c.value})
	}
	r.put(c, v)
}

// write is an assignment of the program.
func (r *run) write(c *cell, v *value, at store) {
	old := c.value
	if r.recalling > 0 || old == v {
		r.put(c, v)
		return
	}
	if v.is(isJoin) && v.from[0] == old && r.repeat != nil && c.born < r.repeat.start {
		r.extend(c, v, at)
		return
	}
	counts := old.is(isNumber) && v.is(isNumber) && slices.Contains(v.after, old)
	if counts {
		c.countedUnder = r.guard
	}
	switch {
	case counts && v.variety == nil && r.repeat != nil:
		v.variety = r.counter(c)
	case counts:
	case old != nil && r.repeat != nil && v.hasSources() && r.keepsGraphOf(v, old):
		r.record(&Addition{Kind: Carry, cell: c, value: v, old: old}, at)
	case r.guard.findsEmpty(c):
		// What is made on first use lasts as its place does.
		if c.written, c.under = r.tick(), r.guard; v.isObject() && v.born > r.guard.clock && !c.isLocal() {
			v.born = c.born
		}
		// To the loops further out, `if t == 0: steps = step` is a reset before the one that counts t.
		if inner := r.guard.counted; inner != nil {
			c.resets = append(c.resets, release{start: r.start, clock: inner.start})
		}
	default:
		c.written, c.under = r.tick(), r.guard
		c.resets = append(c.resets, r.now(release{}))
		if !c.isLocal() && !c.isItem && !isSetUp(r.frame.source()) {
			r.noteRelease(c.name, release{holder: c.owner, replaces: true})
		}
		if old != nil && (old.home == c || !c.isLocal()) {
			r.release(old, nil)
		}
	}
	r.set(c, v)
}

// extend takes `rows = rows + [row]` for an addition to what the cell has.
func (r *run) extend(c *cell, joined *value, at store) {
	holder := c.value
	if holder.born < c.born && holder.home != c {
		// It is another place's value too, and there it stays as it is.
		holder = r.make(holder.static, holder.op).with(holder.facts & (isMade | isText | isTensor))
		holder.born = c.born
		r.set(c, holder)
	}
	at.holder = at.place
	r.add(holder, nil, r.packed(joined.op, joined.from[1:]), at)
}
