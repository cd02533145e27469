package summary

import (
	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// start runs a thread. One that ends lets go of its target.
func (w *walker) start(thread *graph.Object, n *parser.Node) {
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
	if w.branch == nil {
		w.record(thread, "", graph.Clears)
	}
}

// run roots each target that never ends, and reports whether there was one.
func (w *walker) run(targets values, n *parser.Node) (endless bool) {
	for _, target := range targets {
		if target.Func == nil || target.Shape == graph.Frame {
			continue
		}
		if flag, loops := loopsForever(target.Func); loops {
			endless = true
			site := w.site(n)
			site.Value = target.Site.Node
			w.link(w.root(nil, "running threads and tasks", resolve.Anything, n), target, graph.Running, flag, site)
		}
	}
	return endless
}

// loopsForever finds a loop that only another method can end, and returns the
// attribute through which that would happen, if any.
func loopsForever(f *lower.Func) (flag string, loops bool) {
	for _, loop := range f.Loops {
		test := loop.Kids[0]
		if test.Kind == parser.UnaryOp {
			test = test.Kids[0]
		}
		if test.Kind == parser.Call && test.Kids[0].Kind == parser.Attribute {
			test = test.Kids[0].Kids[0]
		}
		if test.Kind != parser.True && test.Kind != parser.Attribute {
			continue
		}
		ends := caught(f, loop)
		loop.Kids[1].Walk(func(n *parser.Node) bool {
			ends = ends || n.Kind == parser.Break || n.Kind == parser.Return || n.Kind == parser.Raise || n.Kind == parser.Attribute && n.Text == test.Text
			return !ends
		})
		if !ends {
			return test.Text, true
		}
	}
	return "", false
}

// caught reports whether an except clause is waiting for the loop to end by an exception.
func caught(f *lower.Func, loop *parser.Node) (found bool) {
	f.Node.Walk(func(n *parser.Node) bool {
		found = found || n.Kind == parser.Try && len(n.Kids[1].Kids) > 0 && n.Kids[0].Start <= loop.Start && loop.End <= n.Kids[0].End
		return !found
	})
	return found
}
