package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// owns reports whether the walk follows v from statement to statement. At module
// level it leaves imports and functions to the resolver.
func (w *heap) owns(v *ir.Var) bool {
	if !w.Func.IsBody() || v.Scope.Func != nil {
		return v.Scope.Func == w.Func
	}
	return v.Scope.Module == w.Func.Module() && v.Scope.Kind != ir.ClassScope && !slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool {
		return b.Kind == ir.Imported || b.Kind == ir.Defined && b.Value().Is(ir.Closure)
	})
}

// sees reports whether the function can refer to v.
func (w *heap) sees(v *ir.Var) bool {
	return v.Scope.Func == w.Func || slices.Contains(w.Func.Free, v)
}

// read returns the value of a variable at this point.
func (w *flow) read(v *ir.Var, n ir.Op) values {
	switch {
	case w.owns(v):
		return w.env[v.Slot]
	case v.Scope.Func == nil:
		return w.static(w.Var(v), n)
	case w.running.slot(v) != nil:
		return *w.running.slot(v)
	}
	w.Spend(len(w.outside))
	for _, o := range w.outside {
		if o.Origin == graph.Captured && o.Var == v {
			return w.one(o)
		}
	}
	value := w.Var(v)
	if value.Kind == resolve.Plain || value.Var != nil || value.Fixed() {
		return w.static(value, n)
	}
	// A decorator may have made it something else, which only the enclosing call knows.
	if value.Kind == resolve.Function && len(value.Func.Decorators()) > 0 && value.Func != w.Func {
		value = resolve.Anything
	}
	o := w.input(graph.Captured, v, value, n)
	w.outside = w.valueSlab.Push(w.outside, o)
	return w.one(o)
}

type write struct {
	to        *ir.Var
	values    values
	statement ir.Op
}

// write assigns to a variable, which is nil for a nonlocal name that nothing binds.
func (w *flow) write(v *ir.Var, vs values) {
	if slot := w.running.slot(v); slot != nil {
		*slot = vs
		return
	}
	if v == nil || !w.owns(v) {
		// A global or nonlocal variable is out of sight from here on.
		mark(vs, graph.Escaped)
		if v != nil && len(vs) == 0 && w.sees(v) {
			for _, o := range w.read(v, w.statement) {
				w.record(o, graph.Cell, graph.Removes)
			}
		}
		if v != nil && v.Scope.Func == nil && w.Var(v).Var == v {
			mark(vs, graph.Pinned)
			site := w.site(w.statement)
			if w.statement.Is(ir.Assign) {
				site.Op, site.Value = w.statement.Arg(0), w.statement.Last()
			} else {
				vs = nil // a loop's variable or a handler's, which does not keep its value
			}
			w.rebind(w.root(v, v.Name, w.Var(v), w.statement), vs, site)
		}
		return
	}
	for _, o := range vs {
		if o.Origin == graph.Made && !o.Has(graph.Named) && o.Shape != graph.BoundMethod {
			o.Name = v.Name
		} else if o.Origin == graph.Loaded && !o.Has(graph.Named) {
			o.Alias = v.Name
		}
		o.Facts |= graph.Named
	}
	if w.frame != nil && len(vs) > 0 && w.statement.Is(ir.Assign) {
		w.writes = append(w.writes, write{v, vs, w.statement})
	}
	old := w.env[v.Slot]
	w.env[v.Slot] = vs
	w.letGo(old)
}

// rebind gives a module or class variable a new value, and so lets go of all that it had.
func (w *flow) rebind(root *graph.Object, vs values, site graph.Site) {
	v := root.Var
	// Giving a class its first container lets go of nothing.
	w.ReadsVar(v)
	if setsUp := v != nil && v.Scope.Class != nil && v.Bindings[0].Value().Is(ir.None) && len(vs) == 1 && vs[0].Value.Is(model.Container); !setsUp {
		w.release(root, graph.Items, graph.Clears)
	}
	for _, o := range vs {
		if !o.Rooted() {
			w.link(root, o, graph.Variable, "", site)
		}
	}
}

// letGo marks what a variable held, unless another variable still holds it.
func (w *flow) letGo(old values) {
	for _, o := range old {
		if o.Origin != graph.Made || o.Has(graph.Dropped) || w.failing != nil {
			continue
		}
		w.Spend(len(w.env))
		if slices.ContainsFunc(w.env, func(vs values) bool { return slices.Contains(vs, o) }) {
			continue
		}
		o.Facts |= graph.Dropped
		for _, e := range o.Scan() {
			if e.Role == graph.Item || e.Role == graph.Attribute {
				w.letGo(w.one(e.To))
			}
		}
	}
}

// unsettled is a closure over this function's own cells. What those hold is
// known only when the function ends.
type unsettled struct {
	object *graph.Object
	branch *graph.Branch
	// order is the number of edges made before it.
	order int
}

// captureFree makes o hold the free variables of f.
func (w *flow) captureFree(o *graph.Object, f *ir.Func) {
	own, c := false, unsettled{o, w.branch, len(w.Edges)}
	for _, v := range f.Free {
		if v.Scope.Func == w.Func {
			own = true
		} else if w.sees(v) || w.running.slot(v) != nil {
			w.capture(c, v, w.read(v, o.Site.Op))
		}
	}
	if own {
		w.closures = append(w.closures, c)
	}
}

func (w *heap) capture(c unsettled, v *ir.Var, vs values) {
	o := c.object
	for _, held := range vs {
		if !slices.ContainsFunc(o.Scan(), func(e *graph.Edge) bool { return e.To == held && e.Label == v.Name }) {
			e := w.link(o, held, graph.Capture, v.Name, o.Site)
			e.Initial, e.Branch, e.Order = true, c.branch, c.order
		}
	}
}

// settleExits links closures and the frame to what the variables hold when the
// function ends.
func (w *flow) settleExits() {
	for _, taken := range w.exits {
		for _, c := range w.closures[:taken.closures] {
			w.Spend(1 + taken.branch.Depth() + len(c.object.Func.Free))
			if !c.branch.Reaches(taken.branch, taken.order) {
				continue
			}
			for _, v := range c.object.Func.Free {
				if v.Scope.Func == w.Func {
					w.capture(c, v, taken.env[v.Slot])
				}
			}
		}
		// What is in a module's variables lasts, whether or not its frame does.
		if w.frame != nil && !w.Func.IsBody() {
			w.settleFrame(taken)
		}
	}
}

// captured returns what a free variable of the closure holds.
func (w *flow) captured(v *ir.Var, closure *graph.Object, n ir.Op) values {
	if closure != nil && closure.Origin != graph.Made && closure.Origin != graph.Fixed && !closure.Rooted() {
		// It came from the caller, who knows what it has captured.
		return w.one(w.part(closure, graph.Capture, cellPrefix+v.Name, resolve.Anything, n))
	}
	if w.sees(v) && (closure == nil || closure.Site.Inner == nil) {
		return w.read(v, n)
	}
	return w.cell(closure, v.Name)
}

func (w *heap) cell(closure *graph.Object, name string) (held values) {
	if closure != nil {
		for _, e := range closure.Scan() {
			if e.Role == graph.Capture && e.Label == name {
				held = w.union(held, w.one(e.To))
			}
		}
	}
	return held
}

// capturedAs is captured for a variable that a summary names by a step of an access path.
func (w *flow) capturedAs(step string, closure *graph.Object, n ir.Op) values {
	for _, v := range closure.Func.Free {
		if v.Name == step[len(cellPrefix):] {
			return w.captured(v, closure, n)
		}
	}
	return nil
}
