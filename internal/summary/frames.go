package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// ownFrame returns the frame of this call.
func (w *flow) ownFrame(n ir.Op) *graph.Object {
	if w.frame == nil {
		w.frame = w.made(w.Named("types.FrameType"), n)
		w.frame.Shape, w.frame.Func, w.frame.Name = graph.Frame, w.Func, w.Func.Name
	}
	return w.frame
}

// caught returns the exception being handled, whose traceback holds the frame.
func (w *flow) caught(n ir.Op) *graph.Object {
	if w.handling == nil {
		w.handling = w.made(resolve.Anything, n)
		w.handling.Shape = graph.Exception
		w.link(w.handling, w.ownFrame(n), graph.Traceback, "", w.site(n)).Initial = true
	}
	return w.handling
}

// settleFrame links the frame to its variables at one exit. A value that some other exit lacks is held on this path only.
func (w *flow) settleFrame(taken exit) {
	link := func(name string, held *graph.Object, everywhere bool) {
		i := slices.IndexFunc(w.frame.Scan(), func(e *graph.Edge) bool { return e.To == held && e.Label == name })
		switch {
		case held.Rooted():
		case i >= 0 && everywhere:
			w.frame.Out[i].Branch = nil
		default:
			e := w.link(w.frame, held, graph.Local, name, w.boundAt(name, held))
			e.Initial, e.Branch, e.Order = true, taken.branch, taken.order
		}
	}
	for _, v := range w.Func.Scope.Vars {
		for _, held := range taken.env[v.Slot] {
			w.Spend(len(w.exits))
			// Exits from before the object was made are no sign that it is let go of.
			link(v.Name, held, !slices.ContainsFunc(w.exits, func(other exit) bool {
				return other.objects > held.ID && !slices.Contains(other.env[v.Slot], held)
			}))
		}
	}
	for _, o := range w.outside {
		if o.Origin == graph.Captured {
			link(o.Name, o, true)
		}
	}
}

// variablesOf returns the f_locals of another call's frame.
func (w *heap) variablesOf(n ir.Op) values {
	all, table := w.made(resolve.Anything, n), w.made(w.Literal(ir.Dict), n)
	all.Shape, all.Name = graph.Variables, "every variable"
	w.contain(table, w.one(all), graph.Item, "", n)
	return w.one(table)
}

// boundAt returns the place where the variable got the object.
func (w *flow) boundAt(name string, held *graph.Object) graph.Site {
	for _, written := range w.writes {
		if n := written.statement; written.to.Name == name && slices.Contains(written.values, held) {
			return graph.Site{Func: w.Func, Statement: n, Op: n.Arg(0), Value: n.Last()}
		}
	}
	return held.Site
}

// locals returns the dict that locals() gives.
func (w *flow) locals(n ir.Op) values {
	o := w.made(w.Literal(ir.Dict), n)
	o.Shape = graph.Locals
	for _, v := range w.Func.Scope.Vars {
		w.contain(o, w.env[v.Slot], graph.Local, v.Name, n)
	}
	return w.one(o)
}

func (w *contents) localsOf(o *graph.Object) values {
	var all values
	for _, e := range o.Scan() {
		if e.Role == graph.Local && !e.Dead {
			all = w.union(all, w.one(e.To))
		}
	}
	return all
}
