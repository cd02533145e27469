package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// flow is the state that depends on the path taken through the function. A
// loop's body is walked once: an object made in it stands for one iteration.
type flow struct {
	// env holds the variables by slot.
	env []values
	// gone is set after a return, raise, break or continue.
	gone    bool
	branch  *graph.Branch
	choices int
	// exits are the ways out of the function so far, and breaks the variables
	// at the ways out of the innermost loop.
	exits  []exit
	breaks []values
	// cleanup counts enclosing finally blocks; failing is the enclosing except clause.
	cleanup int
	failing *graph.Branch
	// classTested is set when the current condition has asked for the class of an argument.
	classTested bool
}

type exit struct {
	env    []values
	branch *graph.Branch
	// closures counts those made before the exit, and order the edges.
	closures, order int
}

// copyCost is the work of copying a variable. It is high so as to bound memory too.
const copyCost = 32

func (w *walker) snapshot() []values { return w.merge(nil, w.env) }

// merge adds the variables of from to into, which may be nil.
func (w *walker) merge(into, from []values) []values {
	w.Spend(copyCost * len(from))
	if into == nil {
		return append(w.envSlab.take(len(from))[:0], from...)
	}
	for slot := range into {
		into[slot] = w.union(into[slot], from[slot])
	}
	return into
}

// leave records a way out of the function.
func (w *walker) leave() {
	if !w.gone && (w.frame != nil || len(w.closures) > 0) {
		w.exits = append(w.exits, exit{w.snapshot(), w.branch, len(w.closures), len(w.Edges)})
	}
	w.gone = true
}

// choose walks each of n alternatives from the same state, and joins them.
func (w *walker) choose(n int, arm func(i int)) {
	w.choices++
	choice, outer, before := w.choices, w.branch, w.env
	var after []values
	for i := range n {
		w.branch = &w.branchSlab.take(1)[0]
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
	if after != nil {
		w.env = after
	}
}

func (w *walker) conditional(n *parser.Node) {
	w.classTested = false
	w.eval(n.Kids[0])
	guarded, negated := w.classTested, n.Kids[0].Kind == parser.UnaryOp
	if truth, known := w.truth(n.Kids[0]); known && truth {
		w.block(n.Kids[1])
	} else if known {
		w.block(n.Kids[2])
	} else {
		w.choose(2, func(i int) {
			w.branch.Guarded = w.branch.Guarded || guarded && negated == (i == 1)
			w.narrow(n.Kids[0], i == 0)
			w.block(n.Kids[i+1])
		})
	}
}

// narrow drops the objects of a variable that a test has shown to be None.
func (w *walker) narrow(test *parser.Node, holds bool) {
	if test.Kind != parser.Compare || len(test.Kids) != 2 || test.Kids[0].Kind != parser.Name || test.Kids[1].Kind != parser.None {
		return
	}
	if v := w.scope.Lookup(test.Kids[0].Text); v != nil && w.owns(v) && (test.Text == "is") == holds && test.Text[0] == 'i' {
		w.env[v.Slot] = nil
	}
}

// truth evaluates a constant, or a parameter that the caller gave one for.
func (w *walker) truth(n *parser.Node) (truth, known bool) {
	switch n.Kind {
	case parser.True:
		return true, true
	case parser.False, parser.None:
		return false, true
	case parser.UnaryOp:
		truth, known = w.truth(n.Kids[0])
		return !truth, known && n.Text == "not"
	case parser.BoolOp:
		left, leftKnown := w.truth(n.Kids[0])
		right, rightKnown := w.truth(n.Kids[1])
		decisive := n.Text == "or"
		if leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return !decisive, leftKnown && rightKnown
	case parser.Name:
		if v := w.scope.Lookup(n.Text); v != nil && v.Scope == w.Func.Scope && v.Slot < min(len(w.Params), 64) {
			bit := uint64(1) << v.Slot
			w.tested |= bit
			truth, same := w.given.set&bit != 0, parser.False
			if truth {
				same = parser.True
			}
			return truth, w.given.known&bit != 0 && !slices.ContainsFunc(v.Bindings[1:], func(b lower.Binding) bool { return !b.Value.Is(same) })
		}
	}
	return false, false
}

// loop walks a body that may not run, and then the else block.
func (w *walker) loop(enter func(), body, otherwise *parser.Node) {
	outer := w.breaks
	w.breaks = nil
	w.choose(2, func(i int) {
		if i == 0 {
			w.branch.Loop = true
			enter()
			w.block(body)
			if w.breaks != nil && w.gone {
				w.env, w.gone = w.breaks, false
			} else if w.breaks != nil {
				w.env = w.merge(w.env, w.breaks)
			}
		}
	})
	w.breaks = outer
	w.block(otherwise)
}

func (w *walker) try(n *parser.Node) {
	firstExit, before := len(w.exits), w.snapshot()
	w.block(n.Kids[0])
	if handlers := n.Kids[1].Kids; len(handlers) > 0 {
		interrupted, bodyGone := w.merge(before, w.env), w.gone
		w.choose(len(handlers)+1, func(i int) {
			if i == 0 {
				w.gone = bodyGone
				w.block(n.Kids[2])
				return
			}
			copy(w.env, interrupted)
			w.handler(handlers[i-1])
		})
	}
	if n.Kids[3] != nil {
		w.finally(firstExit, func() { w.block(n.Kids[3]) })
	}
}

// finally walks code that runs however its block is left, and applies what it
// assigns to the exits that were taken inside that block.
func (w *walker) finally(firstExit int, run func()) {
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

func (w *walker) handler(n *parser.Node) {
	handling, failing, statement := w.handling, w.failing, w.statement
	w.failing, w.statement, w.handling = w.branch, n, nil
	if name := n.Kids[1]; name == nil {
		w.block(n.Kids[2])
	} else {
		w.write(name.Text, w.one(w.caught(name)))
		firstExit := len(w.exits)
		w.block(n.Kids[2])
		// Python unbinds the name however the clause ends.
		if v := w.scope.Lookup(name.Text); v != nil && w.owns(v) {
			w.env[v.Slot] = nil
			for _, taken := range w.exits[firstExit:] {
				taken.env[v.Slot] = nil
			}
			if w.breaks != nil {
				w.breaks[v.Slot] = nil
			}
		}
	}
	w.handling, w.failing, w.statement = handling, failing, statement
}
