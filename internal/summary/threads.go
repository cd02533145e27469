package summary

import (
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// start runs a thread. One that ends lets go of its target.
func (w library) start(thread *graph.Object, n ir.Op) {
	for _, e := range thread.Scan() {
		if e.Role == graph.Target && w.visible(e) && (w.run(w.one(e.To), n) || e.Branch.Within(w.branch)) {
			for _, other := range thread.Scan() {
				other.Dead = other.Dead || other.Role == graph.Target
			}
			if last := w.Edges[len(w.Edges)-1]; last.Role == graph.Running {
				last.Site = e.Site
			}
		}
	}
	// A thread is meant to last while it runs, unless it counts on being freed in order to stop.
	if run := w.ownMethod(thread, "run"); run != nil && w.ownMethod(thread, "__del__") != nil {
		w.run(w.bound(thread, "run", run.Func, nil, n), n)
	}
	if w.branch == nil {
		w.record(thread, "", graph.Clears)
	}
}

// run roots each target that never ends, and reports whether there was one.
func (w library) run(targets values, n ir.Op) (endless bool) {
	for _, target := range targets {
		if target.Func == nil || target.Shape == graph.Frame {
			continue
		}
		w.ReadsBody(target.Func)
		if flag, loops := loopsForever(target.Func); loops {
			endless = true
			site := w.site(n)
			site.Value = target.Site.Op
			w.link(w.root(nil, "running threads and tasks", resolve.Anything, n), target, graph.Running, flag, site)
		}
	}
	return endless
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
