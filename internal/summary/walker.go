package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// values are the objects that an expression can stand for. None and plain data
// have no object. A values slice is never changed in place.
type values = []*graph.Object

// maxValues caps the alternatives that one variable is followed for.
const maxValues = 6

// makeCost is the work of adding an object or an edge.
const makeCost = 100

// walker builds the graph of one function.
type walker struct {
	*Engine
	*graph.Graph
	*arena
	conventions *model.Conventions

	depth, height int
	truncated     bool
	given         flags
	// tested has a bit for each parameter whose truth chose a branch.
	tested uint64

	scope     *lower.Scope
	statement *parser.Node
	flow
	// outside are the Captured, Root and Fixed objects, each made once.
	outside  []*graph.Object
	closures []unsettled
	frame    *graph.Object
	tidyings []Tidying
	// writes are the assignments to variables since the frame became an object.
	writes []write
	// nothing is the target of a store of None or plain data.
	nothing *graph.Object
	// handling is the exception of the enclosing except clause.
	handling *graph.Object
	// noGrad counts the enclosing blocks that turn autograd off, and nesting
	// the calls that the walker is making on its own account.
	noGrad, nesting int
}

func (e *Engine) newWalker(f *lower.Func, depth int, given flags) *walker {
	a := e.arenas.Get().(*arena)
	return &walker{
		Engine: e, arena: a, conventions: &e.Models.Conventions, depth: depth, given: given,
		Graph: &graph.Graph{Func: f, Objects: a.objectList, Edges: a.edgeList},
		scope: f.Scope, statement: f.Node,
	}
}

func (w *walker) walk() {
	f := w.Func
	w.env = w.envSlab.take(f.Slots)
	w.nothing = w.made(resolve.PlainData, f.Node)
	w.enter()
	w.decorate()
	w.enterAutograd()
	switch f.Node.Kind {
	case parser.FunctionDef:
		w.block(f.Node.Kids[3])
	case parser.Block:
		w.moduleBody()
	case parser.Lambda:
		w.give(w.eval(f.Node.Kids[3]), f.Node.Kids[3])
	default:
		w.clauses(f.Node, nil)
		w.eval(f.Node.Kids[0])
	}
	w.leave()
	w.settleExits()
	w.inferPatchedMethods()
}

func (w *walker) close() {
	w.reset(w.Graph)
	w.arenas.Put(w.arena)
}

// enter gives each parameter its object.
func (w *walker) enter() {
	w.Params = w.valueSlab.take(len(w.Func.Params))
	for i, v := range w.Func.Params {
		value := w.Parameter(v)
		if value.Kind == resolve.Plain {
			continue
		}
		if value.Var != nil || value.Fixed() {
			w.env[v.Slot] = w.static(value, w.Func.ParamNodes()[i])
			continue
		}
		w.Params[i] = w.input(graph.Param, v, value, w.Func.ParamNodes()[i])
		w.env[v.Slot] = w.one(w.Params[i])
	}
	w.enterDescriptor()
}

// inspecting reports whether the graph is for the function's own findings, not for a caller.
func (w *walker) inspecting() bool { return w.depth == callDepth }

// enterDescriptor roots the receiver of __get__ or __set__: a descriptor lives
// in its class, and so outlives every instance that it serves.
func (w *walker) enterDescriptor() {
	name := w.Func.Name
	if !w.inspecting() || w.Func.Class == nil || name != "__get__" && name != "__set__" || len(w.Params) < 2 || slices.Contains(w.Params, nil) {
		return
	}
	w.Params[0].Origin = graph.Root
	w.Params[1].Facts |= graph.Served
	if name == "__get__" && len(w.Params) > 2 {
		w.Params[2].Facts = w.Params[2].Facts&^graph.Guessed | graph.IsClass
	}
}

// input makes the object that a parameter or a captured variable holds.
func (w *walker) input(origin graph.Origin, v *lower.Var, value *resolve.Value, n *parser.Node) *graph.Object {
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
	case value.Kind != resolve.Unknown || v.Bindings[0].Kind != lower.Parameter:
	case w.conventions.Classes.Match(v.Name):
		o.Facts |= graph.IsClass | graph.Guessed
	case w.conventions.Callbacks.Match(v.Name):
		o.Facts |= graph.Callable | graph.Guessed
	}
	return o
}

func (w *walker) site(n *parser.Node) graph.Site {
	return graph.Site{Func: w.Func, Statement: w.statement, Node: n}
}

// made adds an object that the expression n creates.
func (w *walker) made(value *resolve.Value, n *parser.Node) *graph.Object {
	o := &w.objectSlab.take(1)[0]
	w.Spend(makeCost)
	o.Value, o.Site, o.ID, o.Work = value, w.site(n), len(w.Objects), &w.Work
	switch {
	case value.Kind == resolve.SomeClass, value.Item != nil && value.Item.Kind == resolve.SomeClass && value.Is(model.Sequence):
		o.Facts = graph.IsClass
	case value.Is(model.Tensor):
		o.Facts = graph.IsTensor
	}
	if w.branch.IsGuarded() {
		o.Facts |= graph.Guarded
	}
	if w.branch.Repeats() {
		o.Facts |= graph.Dropped
	}
	w.Objects = append(w.Objects, o)
	return o
}

func (w *walker) one(o *graph.Object) values {
	vs := w.valueSlab.take(1)
	vs[0] = o
	return vs
}

// unknown stands for a value of which nothing is known.
func (w *walker) unknown(n *parser.Node) values { return w.one(w.made(resolve.Anything, n)) }

// static returns the object for a value that the resolver gave.
func (w *walker) static(value *resolve.Value, n *parser.Node) values {
	switch {
	case value.Kind == resolve.Plain || value.Kind == resolve.None:
		return nil
	case value.Var != nil:
		return w.one(w.root(value.Var, value.Var.Name, value, n))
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
func (w *walker) root(v *lower.Var, name string, value *resolve.Value, n *parser.Node) *graph.Object {
	w.Spend(len(w.outside))
	for _, o := range w.outside {
		if o.Origin == graph.Root && o.Var == v && o.Name == name {
			return o
		}
	}
	o := w.made(value, n)
	o.Origin, o.Var, o.Name = graph.Root, v, name
	w.outside = append(w.outside, o)
	return o
}

func (w *walker) union(a, b values) values {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 || &a[0] == &b[0] && len(a) == len(b) {
		return a
	}
	merged := w.valueSlab.take(len(a) + len(b))[:len(a)]
	copy(merged, a)
	for _, o := range b {
		if !slices.Contains(merged, o) && (len(merged) < maxValues || len(o.Out) > 0 && len(merged) < 4*maxValues) {
			merged = append(merged, o)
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
func (w *walker) link(from, to *graph.Object, role graph.Role, label string, site graph.Site) *graph.Edge {
	w.Spend(makeCost)
	e := &w.edgeSlab.take(1)[0]
	*e = graph.Edge{From: from, To: to, Role: role, Label: label, Site: site, Branch: w.branch, Order: len(w.Edges)}
	if len(from.Out) == cap(from.Out) {
		from.Out = append(w.outSlab.take(max(2, 2*len(from.Out)))[:0], from.Out...)
	}
	from.Out = append(from.Out, e)
	w.Edges = append(w.Edges, e)
	return e
}

// contain adds the edges that holder is made with.
func (w *walker) contain(holder *graph.Object, held values, role graph.Role, label string, n *parser.Node) {
	site := w.site(holder.Site.Node)
	site.Value = n
	for _, o := range held {
		w.link(holder, o, role, label, site).Initial = true
	}
}

// visible reports whether the code being walked can see the effect of e.
func (w *walker) visible(e *graph.Edge) bool {
	w.Spend(w.branch.Depth() + e.Branch.Depth())
	return !e.Dead && e.Branch.Reaches(w.branch, len(w.Edges))
}

// read returns the value of a variable at this point.
func (w *walker) read(v *lower.Var, n *parser.Node) values {
	switch {
	case w.owns(v):
		return w.env[v.Slot]
	case v.Scope.Func == nil:
		return w.static(w.Var(v), n)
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
	o := w.input(graph.Captured, v, value, n)
	w.outside = append(w.outside, o)
	return w.one(o)
}

func (w *walker) write(name string, vs values) {
	v := w.scope.Lookup(name)
	if v == nil || !w.owns(v) {
		// A global or nonlocal variable is out of sight from here on.
		mark(vs, graph.Escaped)
		if v != nil && v.Scope.Func != nil && len(vs) == 0 && w.sees(v) {
			for _, o := range w.read(v, w.statement) {
				w.record(o, graph.Cell, graph.Removes)
			}
		}
		if v != nil && v.Scope.Func == nil && w.Var(v).Var == v {
			mark(vs, graph.Pinned)
			w.release(w.root(v, v.Name, w.Var(v), w.statement), graph.Items, graph.Clears)
		}
		return
	}
	for _, o := range vs {
		if o.Origin == graph.Made && !o.Has(graph.Named) && o.Shape != graph.BoundMethod {
			o.Name = name
		} else if o.Origin == graph.Loaded && !o.Has(graph.Named) {
			o.Alias = name
		}
		o.Facts |= graph.Named
	}
	if w.frame != nil && len(vs) > 0 && w.statement.Kind == parser.Assign {
		w.writes = append(w.writes, write{v, vs, w.statement})
	}
	old := w.env[v.Slot]
	w.env[v.Slot] = vs
	w.letGo(old)
}

// letGo marks what a variable held, unless another variable still holds it.
func (w *walker) letGo(old values) {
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
