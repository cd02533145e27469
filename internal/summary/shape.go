package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// A method's graph starts with what its object holds. The class's shape says what that is: the
// references that its other methods leave among the fields.
//
//	def __init__(self): self.handler = Handler(self)
//	def start(self): HANDLERS.append(self.handler)   # and with it self

// graft adds the shape of the receiver's class to the graph, as references from before the call. It
// is for a function's own findings only, since shapes are made of summaries.
func (w *walker) graft() {
	g := grafting{walker: w, moved: w.movedFields()}
	if len(g.moved) == 0 {
		return
	}
	g.self = w.Params[0]
	class := g.self.Value.Class
	if constructor := w.Member(class, "__init__").Func; constructor != nil {
		g.constructor(w.summary(w.keyOf(constructor, specialisation{whole: true})))
	}
	for _, method := range class.Def.Methods {
		if method != w.Func && method.Name != "__init__" && w.Access(method).Kind == resolve.Method {
			g.method(w.Summary(method))
		}
	}
}

// movedFields returns the fields of the receiver that the method puts somewhere. Only those can close a chain.
func (w *walker) movedFields() (moved []*graph.Object) {
	if len(w.Params) == 0 || w.Params[0] == nil || !w.Params[0].Has(graph.Receiver) || w.Func.Name == "__init__" {
		return nil
	}
	for _, e := range w.Edges {
		if !e.Loaded && !e.Dead && e.Strength != graph.Weak && e.To.Parent == w.Params[0] && !e.To.Item && e.To.Value.Class != nil &&
			(e.From.Base().Origin != graph.Made || w.HeldStrongly(e.From)) && !slices.Contains(moved, e.To) {
			moved = append(moved, e.To)
		}
	}
	return moved
}

type grafting struct {
	*walker
	self  *graph.Object
	moved []*graph.Object
}

// constructor adds what the constructor has put into the moved fields. That is certain for a field that nothing else assigns.
func (w grafting) constructor(s *Summary) {
	mapped, from := w.valueSlab.Take(len(s.objects)), &applied{w.Engine, s}
	var reached []index
	for _, e := range s.edges {
		if !s.objects[e.from].isReceiver() || e.role != graph.Attribute || e.strength != graph.Strong || s.objects[e.to].origin == graph.Loaded {
			continue
		}
		member := w.Member(w.self.Value.Class, e.label)
		if _, replaced := w.stored(w.self, e.label); replaced || member.Kind != resolve.Field || member.Var == nil || len(member.Var.Bindings) != 1 || e.to == e.from {
			continue
		}
		mapped[e.from] = w.self
		if fields := w.field(w.self, e.label, member.Value, w.Func.Op); len(fields) == 1 && fields[0].Parent == w.self {
			if mapped[e.to] = fields[0]; slices.Contains(w.moved, fields[0]) {
				reached = append(reached, e.to)
			}
		}
	}
	for i := 0; i < len(reached); i++ {
		w.Spend(len(s.edges))
		holder := mapped[reached[i]]
		for j, e := range s.edges {
			to := &s.objects[e.to]
			if e.from != reached[i] || !e.holds() || to.origin != graph.Made && mapped[e.to] == nil || w.changes(holder, e) {
				continue
			}
			if mapped[e.to] == nil {
				part := w.made(to.value, w.Func.Op)
				part.Origin, part.Parent, part.Shape, part.Func, part.Name = graph.Loaded, holder, to.shape, to.function, e.label
				part.Site = *from.Site(s.objectSite(int(e.to)))
				mapped[e.to], reached = part, append(reached, e.to)
			}
			w.inherit(holder, mapped[e.to], e, from.Site(s.edgeSite(j)))
		}
	}
}

// method adds the links that another method makes from one field to another, if it is called.
func (w grafting) method(s *Summary) {
	w.Spend(len(s.edges))
	for j, e := range s.edges {
		if e.role != graph.Attribute || !e.holds() || !s.isField(e.from) || !s.isField(e.to) {
			continue
		}
		i := slices.IndexFunc(w.moved, func(o *graph.Object) bool { return o.Name == s.objects[e.from].name })
		if to := &s.objects[e.to]; i >= 0 && !w.changes(w.moved[i], e) {
			e.strength = graph.Unknown
			w.inherit(w.moved[i], w.loaded(w.self, to.name, false, to.value, w.Func.Op), e, (&applied{w.Engine, s}).Site(s.edgeSite(j)))
		}
	}
}

// changes reports whether the function assigns or releases the place of an edge that another has made in o.
func (w grafting) changes(o *graph.Object, e edge) bool {
	return slices.ContainsFunc(o.Scan(), func(own *graph.Edge) bool { return !own.Loaded && own.Role == e.role && own.Label == e.label }) ||
		slices.ContainsFunc(w.Releases, func(r graph.Release) bool {
			return r.Base == w.self && r.Path == o.AccessPath() && r.Kind != graph.Calls
		})
}

// inherit adds an edge of the shape.
func (w grafting) inherit(from, to *graph.Object, e edge, site *graph.Site) {
	added := w.link(from, to, e.role, e.label, *site)
	added.Loaded, added.Branch, added.Strength, added.Hidden, added.Library = true, nil, e.strength, e.hidden, e.library
}

// InspectInherited is Inspect for the constructor that a class inherits. It calls use only if the class makes that
// do something else than it does for its own.
//
//	class Base:
//	    def __init__(self): self.step = self.make_step()
//	class Fast(Base):
//	    def make_step(self): return self.fast
func (e *Engine) InspectInherited(def *ir.Class, use func(*graph.Graph)) (work int, err error) {
	class := e.Class(def)
	if len(class.MRO) == 1 || def.Scope.Own("__init__") != nil || class.Instance.Kind != resolve.Instance {
		return 0, nil
	}
	constructor := e.Member(class, "__init__").Func
	if constructor == nil || e.Immortal(class) {
		return 0, nil
	}
	general := e.Summary(constructor)
	// A subclass that overrides none of it has been seen with its base.
	if !slices.ContainsFunc(general.needs, func(n need) bool {
		return n.variable == constructor.First() && (def.Scope.Own(n.method) != nil || n.after != nil && def.Bases().Len() > 1)
	}) {
		return 0, nil
	}
	return e.inspect(&ir.Func{Name: constructor.Name, Op: def.Op, Scope: def.Scope, Class: def, Kind: ir.Inherited}, func(w *walker) {
		w.nothing = w.made(resolve.PlainData, def.Op)
		self := w.made(class.Instance, def.Op)
		self.Origin, self.Var, self.Name, self.Facts = graph.Param, constructor.First(), constructor.First().Name, graph.Receiver
		w.Params = w.one(self)
		w.callSource(constructor, nil, self, w.implicit(def.Op))
		use(w.Graph)
	})
}
