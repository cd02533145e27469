package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// flow is the state that depends on the path taken through the function.
type flow struct {
	releaser
	// env holds the variables by slot.
	env     []values
	running *running
	// gone is set after a return, raise, break or continue.
	gone    bool
	choices int
	// exits are the ways out of the function so far, and breaks the variables
	// at the ways out of the innermost loop.
	exits  []exit
	breaks []values
	// classTested is set when the current condition has asked for the class of an argument.
	classTested bool
	// tested has a bit for each parameter whose truth chose a branch.
	tested   uint64
	closures []unsettled

	// frame is nil until something refers to it. writes are the assignments to variables since then.
	frame  *graph.Object
	writes []write
	// handling is the exception of the enclosing except clause.
	handling *graph.Object
}

type exit struct {
	env    []values
	branch *graph.Branch
	// closures counts those made before the exit, objects the objects, and order the edges.
	closures, objects, order int
}

// copyCost is the work of copying a variable. It is high so as to bound memory too.
const copyCost = 32

func (w *flow) snapshot() []values { return w.merge(nil, w.env) }

// merge adds the variables of from to into, which may be nil.
func (w *flow) merge(into, from []values) []values {
	w.Spend(copyCost * len(from))
	if into == nil {
		return append(w.envSlab.Take(len(from))[:0], from...)
	}
	for slot := range into {
		into[slot] = w.union(into[slot], from[slot])
	}
	return into
}

// leave records a way out of the function.
func (w *flow) leave() {
	if !w.gone && (w.frame != nil || len(w.closures) > 0) {
		w.exits = append(w.exits, exit{w.snapshot(), w.branch, len(w.closures), len(w.Objects), len(w.Edges)})
	}
	w.gone = true
}

// choose walks each of n alternatives from the same state, and joins them.
func (w *flow) choose(n int, arm func(i int)) {
	w.choices++
	choice, outer, before := w.choices, w.branch, w.env
	var after []values
	arms, firstPartly := w.branchSlab.Take(n), len(w.partly)
	for i := range n {
		w.branch = &arms[i]
		*w.branch = outer.Arm(choice)
		w.env, w.gone = before, false
		if i < n-1 {
			w.env = w.snapshot()
		}
		arm(i)
		switch {
		case w.gone:
			w.branch.Leaves = len(w.Edges) + 1
			w.link(w.nothing, w.nothing, graph.Part, "", graph.Site{}).Dead = true // so that later edges count as later
		case after == nil:
			after = w.env
		default:
			after = w.merge(after, w.env)
		}
	}
	w.branch, w.gone = outer, after == nil
	w.joinOverwrites(arms, firstPartly)
	if after != nil {
		w.env = after
	}
}

// noneTest takes apart `place is None` and `place is not None`.
func noneTest(test ir.Op) (place ir.Op, isNone bool) {
	if test.Name() != "is" && test.Name() != "is not" || !test.Arg(1).Is(ir.None) || test.Len() != 2 {
		return ir.Op{}, false
	}
	return test.Arg(0), test.Name() == "is"
}

// narrow drops the objects of a variable that a test has shown it not to be.
func (w *flow) narrow(test ir.Op, holds bool) {
	// A function or a method is no instance of a class that has source.
	if holds && test.Is(ir.Call) && test.Arg(0).Name() == "isinstance" {
		isCode := func(o *graph.Object) bool { return o.Shape == graph.Closure || o.Shape == graph.BoundMethod }
		if v := test.Arg(1).Var(); v != nil && w.owns(v) && slices.ContainsFunc(w.env[v.Slot], isCode) && w.Expr(test.Arg(2)).Kind == resolve.Definition {
			w.env[v.Slot] = slices.DeleteFunc(slices.Clone(w.env[v.Slot]), isCode)
		}
	}
	if test.Is(ir.Compare) && (test.Name() == "is not" && holds || test.Name() == "is" && !holds) {
		if a, b := test.Arg(0).Var(), test.Arg(1).Var(); a != nil && b != nil && w.owns(a) && w.owns(b) {
			if len(w.env[b.Slot]) > 1 {
				a, b = b, a
			}
			if other := w.env[b.Slot]; len(other) == 1 && len(w.env[a.Slot]) > 1 {
				w.env[a.Slot] = slices.DeleteFunc(slices.Clone(w.env[a.Slot]), func(o *graph.Object) bool { return o == other[0] })
			}
		}
	}
	if place, isNone := noneTest(test); place.Is(ir.Load) && w.owns(place.Var()) && isNone == holds {
		w.env[place.Var().Slot] = nil
	}
}

// truth evaluates a test of constants, and of parameters that the caller gave one for.
func (w *flow) truth(n ir.Op) (truth, known bool) { return n.Truth(w.truthOfPart) }

func (w *flow) truthOfPart(n ir.Op) (truth, known bool) {
	if source := n.Source(); source != n {
		return w.truth(source)
	}
	switch n.Code() {
	case ir.True:
		return true, true
	case ir.False, ir.None:
		return false, true
	case ir.Load:
		if v := n.Var(); v.Scope == w.Func.Scope && int(v.Slot) < min(len(w.Params), 64) {
			bit := uint64(1) << v.Slot
			w.tested |= bit
			if w.specialisation == nil {
				return false, false
			}
			truth, same := w.set&bit != 0, ir.False
			if truth {
				same = ir.True
			}
			return truth, w.known&bit != 0 && !slices.ContainsFunc(v.Bindings[1:], func(b ir.Binding) bool { return !b.Value().Is(same) })
		}
	}
	return false, false
}

// carries reports whether the body reads a variable before it assigns an instance to it that the turn has made.
func (w *flow) carries(body ir.Op, firstObject int) bool {
	isNew := func(o *graph.Object) bool {
		return o.ID >= firstObject && o.Origin == graph.Made && (o.Value.Kind == resolve.Instance && o.Value.Class != nil || o.IsCallback())
	}
	if !slices.ContainsFunc(w.env, func(vs values) bool { return slices.ContainsFunc(vs, isNew) }) {
		return false
	}
	var assigned, read []*ir.Var
	carried := false
	body.Walk(func(n ir.Op) bool {
		w.Spend(1 + len(read) + len(assigned))
		v := n.Var()
		switch {
		case n.Is(ir.Assign) && n.Arg(0).Is(ir.Load):
			v = n.Arg(0).Var()
			early := slices.Contains(read, v) || !slices.Contains(assigned, v) && n.Last().Contains(func(value ir.Op) bool { return value.Var() == v })
			carried = carried || early && w.owns(v) && slices.ContainsFunc(w.env[v.Slot], isNew)
			assigned = append(assigned, v)
		case n.Is(ir.Define):
			assigned = append(assigned, v)
		case v != nil && !slices.Contains(assigned, v) && !slices.Contains(read, v):
			read = append(read, v)
		}
		return !carried && !n.Is(ir.Closure)
	})
	return carried
}

// finally walks code that runs however its block is left, and applies what it
// assigns to the exits that were taken inside that block.
func (w *flow) finally(firstExit int, run func()) {
	gone, inside := w.gone, len(w.exits)
	for _, taken := range w.exits[firstExit:] {
		w.env = w.merge(w.env, taken.env)
	}
	before := w.snapshot()
	w.gone = false
	w.cleanup++
	run()
	w.cleanup--
	for slot, after := range w.env {
		if !slices.Equal(after, before[slot]) {
			for _, taken := range w.exits[firstExit:inside] {
				taken.env[slot] = after
			}
		}
	}
	w.gone = w.gone || gone
}
