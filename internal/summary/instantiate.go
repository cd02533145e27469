package summary

import (
	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// instantiate replays the summary of f at a call.
func (w *walker) instantiate(s *Summary, f *lower.Func, closure *graph.Object, c call) values {
	for i, facts := range s.paramFacts {
		if facts != 0 && !f.ParamNodes()[i].Has(parser.VarArgs|parser.VarKeywords) {
			mark(w.parameter(f, i, c).values, facts)
		}
	}
	// What was loaded was there before the call, so all of it is mapped first.
	mapped, firstObject := w.envSlab.take(len(s.Objects)), len(w.Objects)
	for _, o := range s.Objects {
		mapped[o.ID] = w.counterpart(o, mapped, f, closure, c)
		mark(mapped[o.ID], o.Facts&graph.Consulted)
	}
	for _, release := range s.Releases {
		for _, holder := range mapped[release.Holder.ID] {
			w.release(holder, release.Label, release.Kind)
		}
	}
	var result values
	for _, o := range s.Returns {
		result = w.union(result, mapped[o.ID])
	}
	result = w.refine(result, f, c.node)
	firstEdge := len(w.Edges)
	for _, e := range s.Edges {
		w.replay(e, mapped, f, c)
	}
	for _, o := range w.Objects[firstObject:] {
		if o.Incomplete() {
			o.Shape = graph.Other
		}
	}
	// A registrar's result is probably what undoes the registration.
	if len(result) == 1 && result[0].Origin == graph.Made && w.statement.Kind != parser.ExprStmt && w.statement.Kind != parser.AugAssign {
		for _, e := range w.Edges[firstEdge:] {
			if (e.Role == graph.Item || e.Role == graph.Key) && !e.Initial && e.Handle == nil && e.To != result[0] {
				e.Handle = result[0]
			}
		}
	}
	return result
}

// refine gives the annotated type to a result of which nothing else is known.
func (w *walker) refine(result values, f *lower.Func, n *parser.Node) values {
	if len(result) > 1 || f.Node.Kids[2] == nil || len(result) == 1 && (result[0].Origin != graph.Made || result[0].Shape != graph.Other || result[0].Value.Kind != resolve.Unknown) {
		return result
	}
	switch value := w.resultType(f); {
	case value.Kind == resolve.Plain:
		return nil
	case len(result) == 0 && len(f.Returns) == 0 && value.Kind != resolve.Unknown:
		return w.static(value, n) // an abstract method
	case len(result) == 1 && value.Kind == resolve.Instance && value.Var == nil:
		result[0].Value = value
		if value.Is(model.Tensor) {
			result[0].Facts |= graph.IsTensor
		}
	}
	return result
}

// counterpart returns the caller's objects for one of the callee's.
func (w *walker) counterpart(o *graph.Object, mapped []values, f *lower.Func, closure *graph.Object, c call) values {
	switch o.Origin {
	case graph.Param:
		return w.parameter(f, o.Var.Slot, c).values
	case graph.Captured:
		return w.captured(o, closure, c.node)
	case graph.Loaded:
		return w.reload(o, mapped[o.Parent.ID], c.node)
	case graph.Root:
		if o.Var != nil && w.owns(o.Var) && len(w.env[o.Var.Slot]) > 0 {
			return w.env[o.Var.Slot]
		}
		if !o.Has(graph.Decorates) {
			root := w.root(o.Var, o.Name, o.Value, c.node)
			root.Facts |= o.Facts
			return w.one(root)
		}
	}
	if o.Value.Kind == resolve.Plain {
		return nil
	}
	const situational = graph.Guarded | graph.Dropped
	fresh := w.made(o.Value, c.node)
	fresh.Origin, fresh.Shape, fresh.Name, fresh.Func, fresh.Method = o.Origin, o.Shape, o.Name, o.Func, o.Method
	fresh.Facts = fresh.Facts&situational | o.Facts&^(graph.Escaped|graph.Named|graph.Output|situational)
	if w.noGrad > 0 {
		fresh.Facts &^= graph.HasGraph
	}
	fresh.Site.Inner = &o.Site
	if o.Shape == graph.Frame && o.Func != nil {
		w.link(fresh, w.ownFrame(c.node), graph.Caller, "", fresh.Site).Initial = true
	}
	return w.one(fresh)
}

func (w *walker) captured(o, closure *graph.Object, n *parser.Node) values {
	if w.sees(o.Var) && (closure == nil || closure.Site.Inner == nil) {
		return w.read(o.Var, n)
	}
	var held values
	if closure != nil {
		for _, e := range closure.Scan() {
			if e.Role == graph.Capture && e.Label == o.Var.Name {
				held = w.union(held, w.one(e.To))
			}
		}
	}
	return held
}

func (w *walker) reload(o *graph.Object, parents values, n *parser.Node) values {
	var result values
	before := len(w.Objects)
	for _, parent := range parents {
		switch {
		case o.Item && o.Name == anyItem:
			result = w.union(result, w.allItems(w.one(parent), n))
		case o.Item:
			result = w.union(result, w.pick(parent, o.Name, n))
		case w.isProperty(parent, o.Name) && o.Parent.Has(graph.Receiver):
			result = w.union(result, w.field(parent, o.Name, o.Value, n))
		default:
			result = w.union(result, w.attribute(parent, o.Name, n))
		}
	}
	for _, loaded := range result {
		loaded.Facts |= o.Facts & (graph.IsTensor | graph.IsClass | graph.Guessed)
		if loaded.Origin == graph.Loaded && loaded.Value.Kind == resolve.Unknown {
			loaded.Value = o.Value
		}
		if loaded.ID >= before && loaded.Site.Inner == nil {
			loaded.Site.Inner = &o.Site
		}
	}
	return result
}

func (w *walker) isProperty(o *graph.Object, name string) bool {
	return o.Value.Kind == resolve.Instance && o.Value.Class != nil && w.Member(o.Value.Class, name).Kind == resolve.Property
}

func (w *walker) replay(e *graph.Edge, mapped []values, f *lower.Func, c call) {
	site := w.site(c.node)
	site.Inner = &e.Site
	if base := e.To.Base(); base.Origin == graph.Param && len(mapped[e.To.ID]) > 0 && !f.ParamNodes()[base.Var.Slot].Has(parser.VarArgs|parser.VarKeywords) {
		site.Value = w.parameter(f, base.Var.Slot, c).node
	}
	for _, from := range mapped[e.From.ID] {
		from = behind(from)
		if from.Shape == graph.Attributes || from.Has(graph.IsTensor) && e.Role == graph.Item {
			continue
		}
		for _, to := range mapped[e.To.ID] {
			if to.Shape == graph.BoundMethod && e.To.Has(graph.Unbound) && e.Role != graph.Self || e.Role == graph.Derived && (w.noGrad > 0 || to.Has(graph.Detached)) {
				continue
			}
			replayed := w.hold(from, to, e.Role, e.Label, site)
			replayed.Strength, replayed.Hidden = max(replayed.Strength, e.Strength), replayed.Hidden || e.Hidden
			replayed.Initial, replayed.Settled = e.Initial || e.From.Origin == graph.Made, e.Settled
			replayed.Ambiguous = e.Ambiguous || len(mapped[e.From.ID]) > 1 || len(mapped[e.To.ID]) > 1
			if e.Library != "" {
				replayed.Library = e.Library
			}
			switch {
			case e.While != nil:
				replayed.While = first(mapped[e.While.ID], w.nothing)
			case from.Value.Is(model.WeakKeys|model.WeakValues) && (replayed.Role == graph.Item || replayed.Role == graph.Key):
				replayed.While = w.nothing
			}
			if e.Handle != nil {
				replayed.Handle = first(mapped[e.Handle.ID], nil)
			}
			if e.To.Has(graph.Weakened) && to.Origin == graph.Param {
				to.Facts |= e.To.Facts & (graph.Weakened | graph.Unbound)
			}
		}
	}
}
