package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// heap adds objects and edges to the graph.
type heap struct {
	*Engine
	*solver
	*graph.Graph
	*specialisation
	conventions *model.Conventions

	// statement and branch are where the walk is.
	statement ir.Op
	branch    *graph.Branch
	// outside are the Captured and Root objects, each made once.
	outside []*graph.Object
	// nothing is the target of a store of None or plain data.
	nothing *graph.Object
}

// values are the objects that an expression can stand for. None and plain data
// have no object. A values slice is never changed in place.
type values = []*graph.Object

// maxValues caps the alternatives that one variable is followed for.
const maxValues = 6

// makeCost is the work of adding an object or an edge.
const makeCost = 100

func (w *heap) site(n ir.Op) graph.Site {
	return graph.Site{Func: w.Func, Statement: w.statement, Op: n}
}

// made adds an object that the expression n creates.
func (w *heap) made(value *resolve.Value, n ir.Op) *graph.Object {
	o := &w.objectSlab.Take(1)[0]
	w.Spend(makeCost)
	o.Value, o.Site, o.ID, o.Work = value, w.site(n), len(w.Objects), &w.Work
	switch {
	case value.Kind == resolve.SomeClass, value.Item != nil && value.Item.Kind == resolve.SomeClass && value.Is(model.Sequence):
		o.Facts = graph.IsClass
	case value.Is(model.Tensor):
		o.Facts = graph.IsTensor
	}
	if n.Has(ir.Bulk) {
		o.Facts |= graph.Bulk
	}
	if w.branch.IsGuarded() {
		o.Facts |= graph.Guarded
	}
	if w.branch.Repeats() {
		o.Facts |= graph.Dropped
	}
	w.Objects = w.valueSlab.Push(w.Objects, o)
	return o
}

func (w *heap) one(o *graph.Object) values {
	vs := w.valueSlab.Take(1)
	vs[0] = o
	return vs
}

// unknown stands for a value of which nothing is known.
func (w *heap) unknown(n ir.Op) values { return w.one(w.made(resolve.Anything, n)) }

// static returns the object for a value that the resolver gave.
func (w *heap) static(value *resolve.Value, n ir.Op) values {
	switch {
	case value.Kind == resolve.Plain || value.Kind == resolve.None:
		return nil
	case value.Var != nil:
		return w.one(w.root(value.Var, value.Var.Name, value, n))
	case value.Kind == resolve.Instance && value.Type != nil && value.Type.Instances != nil:
		return w.one(w.root(nil, value.Type.Names[0], value, n))
	}
	o := w.made(value, n)
	if value.Fixed() {
		o.Origin = graph.Fixed
		if value.Kind == resolve.Definition {
			o.Name = value.Class.Def.Name
		}
	}
	return w.one(o)
}

// root returns the object in a long-lived variable or, if v is nil, the
// process-wide table of that name.
func (w *heap) root(v *ir.Var, name string, value *resolve.Value, n ir.Op) *graph.Object {
	w.Spend(len(w.outside))
	for _, o := range w.outside {
		if o.Origin == graph.Root && o.Var == v && o.Name == name && o.Decorated == nil {
			return o
		}
	}
	o := w.made(value, n)
	o.Origin, o.Var, o.Name = graph.Root, v, name
	w.outside = w.valueSlab.Push(w.outside, o)
	return o
}

func (w *heap) union(a, b values) values {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 || &a[0] == &b[0] && len(a) == len(b) {
		return a
	}
	merged := w.valueSlab.Take(len(a) + len(b))[:len(a)]
	copy(merged, a)
	for _, o := range b {
		switch {
		case slices.Contains(merged, o):
		case len(merged) < maxValues || len(o.Out) > 0 && len(merged) < 4*maxValues:
			merged = append(merged, o)
		case o.IsCallback() || o.Origin == graph.Param:
			// One object stands for the rest, and may be any of them.
			if !merged[len(merged)-1].Has(graph.Overflow) {
				merged = append(merged, w.made(resolve.Anything, o.Site.Op))
				merged[len(merged)-1].Facts |= graph.Overflow
			}
			rest := merged[len(merged)-1]
			if !slices.ContainsFunc(rest.Scan(), func(e *graph.Edge) bool { return e.To == o }) {
				e := w.link(rest, o, graph.Part, "", o.Site)
				e.Strength, e.Initial = graph.Unknown, true
			}
		}
	}
	return merged
}

func mark(vs values, facts graph.Fact) {
	for _, o := range vs {
		o.Facts |= facts
	}
}

// link adds a strong edge.
func (w *heap) link(from, to *graph.Object, role graph.Role, label string, site graph.Site) *graph.Edge {
	w.Spend(makeCost)
	e := &w.edgeSlab.Take(1)[0]
	*e = graph.Edge{From: from, To: to, Role: role, Label: label, Site: site, Branch: w.branch, Order: len(w.Edges)}
	from.Out, w.Edges = w.outSlab.Push(from.Out, e), w.outSlab.Push(w.Edges, e)
	return e
}

// contain adds the edges that holder is made with.
func (w *heap) contain(holder *graph.Object, held values, role graph.Role, label string, n ir.Op) {
	site := w.site(holder.Site.Op)
	site.Value = n
	for _, o := range held {
		w.link(holder, o, role, label, site).Initial = true
	}
}

// visible reports whether the code being walked can see the effect of e.
func (w *heap) visible(e *graph.Edge) bool {
	w.Spend(w.branch.Depth() + e.Branch.Depth())
	return !e.Dead && e.Branch.Reaches(w.branch, len(w.Edges))
}

// hold adds the edge for a store, as strong and as visible as the holder's type makes it.
func (w *heap) hold(holder, held *graph.Object, role graph.Role, label string, site graph.Site) *graph.Edge {
	e := w.link(holder, held, role, label, site)
	switch value := holder.Value; {
	case role == graph.Attribute && value.Is(model.HidesAttributes), role == graph.Item && value.Is(model.HidesItems):
		e.Hidden = true
		if value.Type != nil {
			e.Library = value.Type.Source
		}
	case role == graph.Attribute && label == "" && held.Origin == graph.Made && held.Value.Is(model.Container) && len(held.Out) == 0:
		// What is taken out of a table under a computed name cannot be matched with what was put in.
		e.Strength = graph.Unknown
	case role == graph.Key && value.Is(model.WeakKeys), role == graph.Item && value.Is(model.WeakValues):
		e.Role, e.Strength = graph.Referent, graph.Weak
	case role == graph.Hook && holder.Has(graph.HasGraph) && !value.Is(model.Trainable):
		e.Hidden = true
	}
	return e
}

// storeInEach makes a store into one of the holders, whichever it is.
func (w *heap) storeInEach(holders values, store func(*graph.Object)) {
	firstEdge := len(w.Edges)
	for _, o := range holders {
		store(o)
	}
	if len(holders) > 1 {
		for _, e := range w.Edges[firstEdge:] {
			e.Ambiguous = !e.Loaded
		}
	}
}

// input is a parameter or a captured variable, or one of its attributes.
type input struct {
	variable  *ir.Var
	attribute string
}

// input makes the object that a parameter or a captured variable holds.
func (w *heap) input(origin graph.Origin, v *ir.Var, value *resolve.Value, n ir.Op) *graph.Object {
	o := w.made(value, n)
	o.Origin, o.Var, o.Name = origin, v, v.Name
	owner := v.Scope.Func
	if owner.Class != nil && owner.First() == v && w.Access(owner).Kind != resolve.StaticMethod {
		switch {
		case value.Kind == resolve.Instance && value.Class != nil:
			o.Facts |= graph.Receiver
		case owner.Name == subclassHook, owner.Name == "__init__" && value.Meta != nil:
			o.Facts |= graph.NewClass
		}
	}
	switch {
	case value.Is(model.Callback):
		o.Facts |= graph.Callable
	case value.Kind != resolve.Unknown || v.Bindings[0].Kind != ir.Parameter:
	case w.conventions.Classes.Match(v.Name):
		o.Facts |= graph.IsClass
	case w.conventions.Callbacks.Match(v.Name):
		o.Facts |= graph.Callable
	}
	w.sow(o)
	return o
}
