package summary

import (
	"unicode"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (w *walker) conditional(n ir.Op) {
	test := n.Arg(0)
	w.classTested = false
	w.eval(test)
	guarded, negated := w.classTested, test.Is(ir.Not)
	if truth, known := w.truth(test); known && truth {
		w.block(n.Arg(1))
	} else if known {
		w.block(n.Arg(2))
	} else {
		w.choose(2, func(i int) {
			w.branch.Guarded = w.branch.Guarded || guarded && negated == (i == 1)
			w.branch.Test, w.branch.Negated = test, i == 1
			w.narrow(test, i == 0)
			w.block(n.Arg(i + 1))
		})
	}
}

// loop walks a body that may not run, and then the else block. If one turn leaves a new object
// in a variable that the next reads, it walks that turn too:
//
//	for ...: node = Node(); node.before = last; last = node
func (w *walker) loop(enter func(), body, otherwise ir.Op) {
	outer := w.breaks
	w.choose(2, func(i int) {
		if i > 0 {
			return
		}
		w.branch.Loop = true
		firstObject := len(w.Objects)
		if w.turn(enter, body) && !w.again && w.carries(body, firstObject) {
			first := w.snapshot()
			w.again = true
			w.turn(enter, body)
			w.env, w.again = w.merge(w.env, first), false
		}
	})
	w.breaks = outer
	w.block(otherwise)
}

// turn reports whether another can follow.
func (w *walker) turn(enter func(), body ir.Op) (goesOn bool) {
	w.breaks = nil
	enter()
	w.block(body)
	goesOn = !w.gone || w.breaks != nil && body.Contains(func(n ir.Op) bool { return n.Is(ir.Continue) })
	if w.breaks != nil && w.gone {
		w.env, w.gone = w.breaks, false
	} else if w.breaks != nil {
		w.env = w.merge(w.env, w.breaks)
	}
	return goesOn
}

func (w *walker) try(n ir.Op) {
	firstExit, before := len(w.exits), w.snapshot()
	catching := w.catching
	w.catching += n.Arg(1).Len()
	w.block(n.Arg(0))
	w.catching = catching
	if handlers := n.Arg(1); handlers.Len() > 0 {
		interrupted, bodyGone := w.merge(before, w.env), w.gone
		w.choose(handlers.Len()+1, func(i int) {
			if i == 0 {
				w.gone = bodyGone
				w.block(n.Arg(2))
				return
			}
			copy(w.env, interrupted)
			w.handler(handlers.Arg(i - 1))
		})
	}
	if n.Arg(3).Present() {
		w.finally(firstExit, func() { w.block(n.Arg(3)) })
	}
}

func (w *walker) handler(n ir.Op) {
	handling, failing, statement := w.handling, w.failing, w.statement
	w.failing, w.statement, w.handling = w.branch, n, nil
	if name := n.Arg(1); !name.Present() {
		w.block(n.Arg(2))
	} else {
		w.write(name.Var(), w.one(w.caught(name)))
		firstExit := len(w.exits)
		w.block(n.Arg(2))
		// Python unbinds the name however the clause ends.
		if v := name.Var(); v != nil && w.owns(v) {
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

// raise gives a traceback to an exception that something else may still hold.
func (w *walker) raise(n ir.Op) {
	raised := w.eval(n.Arg(0))
	w.eval(n.Arg(1))
	if n.Arg(0).Is(ir.Call) {
		return
	}
	for _, o := range raised {
		if w.isLastingError(o) {
			w.link(o, w.ownFrame(n), graph.Traceback, "__traceback__", w.site(n))
		}
		if o.Rooted() || o.Has(graph.IsClass) || o.Target(graph.Traceback) == w.frame && w.frame != nil {
			continue
		}
		e := w.link(o, w.ownFrame(n), graph.Traceback, "", w.site(n))
		// What came from elsewhere may be an exception class.
		if o.Origin != graph.Made && o.Value.Kind != resolve.Instance {
			e.Strength = graph.Unknown
		}
	}
}

// isLastingError reports whether what is raised is an instance that a module or a class has made at import.
func (w *walker) isLastingError(o *graph.Object) bool {
	if o.Origin != graph.Root || o.Var == nil || o.Var.Scope.Func != nil || w.Func.IsBody() {
		return false
	}
	w.ReadsVar(o.Var)
	made := o.Var.Bindings[0].Value()
	builtIn := made.Is(ir.Call) && made.Arg(0).Is(ir.Global) && unicode.IsUpper([]rune(made.Arg(0).Name())[0])
	return len(o.Var.Bindings) == 1 && made.Is(ir.Call) && (o.Value.Kind == resolve.Instance || builtIn)
}

func (w *walker) while(n ir.Op) {
	w.eval(n.Arg(0))
	w.loop(func() { w.branch.Test = n.Arg(0) }, n.Arg(1), n.Arg(2))
	// A loop that runs until something is None has cleared it.
	if place, isNone := noneTest(n.Arg(0)); !isNone && (place.Is(ir.Load) || place.Is(ir.Attr)) && !n.Arg(1).Contains(func(op ir.Op) bool { return op.Is(ir.Break) }) {
		w.delete(place)
	}
}

func (w *walker) with(n ir.Op) {
	manager, place, body, noGrad := n.Arg(0), n.Arg(1), n.Arg(2), w.noGrad
	var managers, entered values
	outer := len(w.entered)
	if manager.Is(ir.Call) {
		managers = w.call(manager, ir.With)
	} else {
		managers = w.eval(manager)
	}
	for _, o := range managers {
		switch {
		case o.Value.Is(model.NoGrad):
			w.noGrad++
		case o.Shape == graph.Generator:
			entered = w.union(entered, w.unknown(manager))
		case o.Value.Kind != resolve.Instance || o.Value.Class == nil && o.Value.Type.Member("__enter__") == nil:
			entered = w.union(entered, w.one(o))
		case place.Present():
			entered = w.union(entered, w.callMethod(o, "__enter__", w.implicit(manager)))
		}
	}
	w.assign(place, entered, manager)
	if body.Is(ir.With) {
		w.with(body)
	} else {
		w.block(body)
	}
	w.noGrad = noGrad
	// Leaving the block closes the manager, and undoes what made it a handle.
	w.cleanup++
	for _, o := range managers {
		if exit := w.ownMethod(o, "__exit__"); exit != nil {
			if s := w.callee(key{f: exit.Func}); s != nil {
				w.replay(s, nil, w.implicit(manager, argument{values: w.one(o)})).onlyReleases()
			}
		} else if exit := o.Value.Type.Member("__exit__"); exit != nil {
			w.library().callRows(exit.Calls, resolve.Anything, o, w.implicit(manager))
		}
		if o.Origin == graph.Made {
			w.release(o, "", graph.Clears)
		}
	}
	for _, generator := range w.entered[outer:] {
		generator.onlyReleases()
	}
	w.entered = w.entered[:outer]
	w.cleanup--
}
