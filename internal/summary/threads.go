package summary

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// start runs a thread. One that ends lets go of its target.
func (w library) start(thread *graph.Object, n ir.Op) {
	var parts []*graph.Edge
	for _, e := range thread.Scan() {
		if e.Role == graph.Target && w.visible(e) {
			parts = append(parts, e)
		}
	}
	var running *graph.Edge
	for _, e := range parts {
		if own := w.runs(e.To, n); own != nil {
			running, own.Site = own, e.Site
		} else if running != nil && !e.To.IsCallback() {
			// The frame that never returns has the arguments too.
			w.link(running.From, e.To, graph.Running, running.Label, e.Site).Strength = running.Strength
		}
	}
	for _, e := range parts {
		e.Dead = running != nil || slices.ContainsFunc(parts, func(part *graph.Edge) bool { return part.Branch.Within(w.branch) })
	}
	// A thread is meant to last while it runs, unless it counts on being freed in order to stop.
	if run := w.ownMethod(thread, "run"); run != nil && w.ownMethod(thread, "__del__") != nil {
		w.runs(w.bound(thread, "run", run.Func, nil, n)[0], n)
	}
	if w.branch == nil {
		w.record(thread, "", graph.Clears)
	}
}

// run roots each target that never ends.
func (w library) run(targets values, n ir.Op) {
	for _, target := range targets {
		w.runs(target, n)
	}
}

// runs roots the target and returns that edge, unless it is seen to end.
func (w library) runs(target *graph.Object, n ir.Op) *graph.Edge {
	f := cmp.Or(target.Func, target.Value.Func)
	if f == nil || target.Shape == graph.Frame {
		return nil
	}
	w.ReadsBody(f)
	flag, loops := loopsForever(f)
	if inner := w.delegate(f); !loops && inner != nil {
		w.ReadsBody(inner)
		flag, loops = loopsForever(inner)
	}
	if !loops && !w.waitsForDel(target) {
		return nil
	}
	site := w.site(n)
	site.Value = target.Site.Op
	e := w.link(w.root(nil, "running threads and tasks", resolve.Anything, n), target, graph.Running, flag, site)
	if !loops {
		e.Strength = graph.Unknown
	}
	return e
}

// delegate returns the function that f does nothing but call, or nil.
func (w library) delegate(f *ir.Func) *ir.Func {
	call := f.Code()
	if call.Is(ir.Block) && call.Len() == 1 {
		call = call.Arg(0)
	}
	if call.Is(ir.Call) {
		if inner := w.Expr(call.Arg(0)).Func; inner != nil && !inner.Suspends() {
			return inner
		}
	}
	return nil
}

// waitsForDel reports whether the target is a method with a loop that has a way out, and its object has a __del__, which is probably meant to take that.
//
//	def _work(self):
//	    while (job := self.jobs.get()) is not None: job()
//	def __del__(self): self.jobs.put(None)
func (w library) waitsForDel(target *graph.Object) bool {
	return target.Shape == graph.BoundMethod && w.ownMethod(target.Target(graph.Self), "__del__") != nil &&
		target.Func != nil && target.Func.Code().Contains(func(n ir.Op) bool { return n.Is(ir.While) })
}

// loopsForever finds a loop that only another method can end, and returns the
// attribute through which that would happen, if any.
func loopsForever(f *ir.Func) (flag string, loops bool) {
	f.Code().Walk(func(n ir.Op) bool {
		if !loops && n.Is(ir.While) {
			flag, loops = endless(n)
		}
		// An except clause is waiting for the loop to end by an exception.
		if n.Is(ir.Try) && n.Arg(1).Len() > 0 {
			return false
		}
		return n.Code() >= ir.Block
	})
	return flag, loops
}

// endless accepts `while True`, `while self.running` and `while not self.stop.is_set()`, with no way out.
func endless(loop ir.Op) (flag string, loops bool) {
	test := loop.Arg(0)
	if test.Is(ir.Not) {
		test = test.Arg(0)
	}
	if test.Is(ir.Call) && test.Arg(0).Is(ir.Attr) {
		test = test.Arg(0).Arg(0)
	}
	if !test.Is(ir.True) && !test.Is(ir.Attr) || loop.Arg(1).Contains(func(n ir.Op) bool {
		return n.Is(ir.Break) || n.Is(ir.Return) || n.Is(ir.Raise) || n.Is(ir.Attr) && n.Name() == test.Name()
	}) {
		return "", false
	}
	return test.Key(), true
}

// awaitsStart reports whether a thread's own constructor makes its method the target, which leaves the start to its maker.
// One with its own run() may never hand over to the one that drops the target.
func (w library) awaitsStart(thread, target *graph.Object) bool {
	return thread.Has(graph.Receiver) && target.Target(graph.Self) == thread && w.ownMethod(thread, "run") == nil
}
