package summary

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// replay applies a summary at a call.
type replay struct {
	*walker
	f       *ir.Func
	summary *Summary
	// closure, if it is not nil, supplies the free variables.
	closure *graph.Object
	call    call

	applied *applied
	// mapped has the caller's objects for each of the summary's.
	mapped []values
}

func (w *walker) replay(s *Summary, closure *graph.Object, c call) replay {
	return replay{walker: w, f: s.f, summary: s, closure: closure, call: c}
}

// whole applies all of the summary, and returns the call's result.
func (w replay) whole() values {
	firstObject := len(w.Objects)
	w.releases()
	var result values
	for _, i := range w.summary.returns {
		result = w.union(result, w.mapped[i])
	}
	result = w.refine(result)
	firstEdge := len(w.Edges)
	w.stores(firstObject, func(*edge) bool { return true })
	// A registrar's result is probably what undoes the registration.
	if len(result) == 1 && result[0].Origin == graph.Made && result[0].ID >= firstObject && !w.dropsResult() {
		for _, e := range w.Edges[firstEdge:] {
			if (e.Role == graph.Item || e.Role == graph.Key) && !e.Initial && e.Handle == nil && e.To != result[0] {
				e.Handle = result[0]
			}
		}
	}
	return result
}

// dropsResult reports whether the statement is the call alone, as it is not in `keep(subscribe(f))`.
func (w *replay) dropsResult() bool {
	statement := w.statement
	if statement.Is(ir.Await) {
		statement = statement.Arg(0)
	}
	return statement == w.call.node || statement.Is(ir.Augment)
}

// result applies only what the function makes and returns. It reports false if that holds nothing.
func (w replay) result() (result values, holds bool) {
	s, firstObject := w.summary, len(w.Objects)
	inMade := func(e *edge) bool { return s.objects[e.from].origin == graph.Made }
	if !slices.ContainsFunc(s.edges, func(e edge) bool { return inMade(&e) }) {
		return nil, false
	}
	w.mapObjects()
	for _, i := range s.returns {
		if s.objects[i].origin == graph.Made {
			result = w.union(result, w.mapped[i])
		}
	}
	w.stores(firstObject, inMade)
	return result, true
}

// onlyReleases applies what the function lets go of, without its stores.
func (w replay) onlyReleases() {
	firstObject := len(w.Objects)
	w.releases()
	w.stores(firstObject, func(*edge) bool { return false })
}

func (w *replay) releases() {
	for i, facts := range w.summary.paramFacts {
		if facts != 0 && !w.f.Params[i].Has(ir.VarArgs|ir.VarKeywords) {
			mark(w.parameter(w.f, i, w.call).values, facts)
		}
	}
	w.mapObjects()
	w.replaying = true
	for _, r := range w.summary.releases {
		for _, base := range w.mapped[r.base] {
			w.releaseAlong(graph.Release{Base: base, Path: r.path, Label: r.label, Kind: r.kind})
		}
	}
	w.replaying = false
	for _, overwrite := range w.summary.overwrites {
		if holders := w.mapped[overwrite.base]; len(holders) == 1 {
			w.strongUpdate(holders[0], overwrite.label)
		}
	}
}

// mapObjects comes before any effect, since what was loaded was there before the call.
func (w *replay) mapObjects() {
	w.mapped = w.envSlab.Take(len(w.summary.objects))
	for i := range w.summary.objects {
		w.mapped[i] = w.counterpart(i)
		mark(w.mapped[i], w.summary.objects[i].facts&graph.Consulted)
	}
}

func (w *replay) stores(firstObject int, wanted func(*edge) bool) {
	for i := range w.summary.edges {
		if wanted(&w.summary.edges[i]) {
			w.store(i)
		}
	}
	for _, o := range w.Objects[firstObject:] {
		if o.Incomplete() {
			o.Shape = graph.Other
		}
	}
}

// inner returns one of the summary's sites.
func (w *replay) inner(site int32) *graph.Inner {
	if w.applied == nil {
		w.applied = &w.appliedSlab.Take(1)[0]
		*w.applied = applied{w.Engine, w.summary}
	}
	inner := &w.innerSlab.Take(1)[0]
	inner.Callee, inner.Index = w.applied, site
	return inner
}

// refine gives the annotated type to a result of which nothing else is known.
func (w *replay) refine(result values) values {
	f, n := w.f, w.call.node
	for _, o := range result {
		if o.Origin == graph.Loaded && o.Value.Kind == resolve.Unknown && f.Result().Present() {
			if value := w.resultType(f); value.Kind == resolve.Instance && value.Class != nil && value.Var == nil {
				o.Value = value
			}
		}
	}
	if len(result) > 1 || !f.Result().Present() || len(result) == 1 && (result[0].Origin != graph.Made || result[0].Shape != graph.Other || result[0].Value.Kind != resolve.Unknown) {
		return result
	}
	switch value := w.resultType(f); {
	case value.Kind == resolve.Plain:
		return nil
	case len(f.Returns) == 0 && value.Kind != resolve.Unknown:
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
func (w *replay) counterpart(i int) values {
	o, n := &w.summary.objects[i], w.call.node
	switch o.origin {
	case graph.Param:
		given := w.parameter(w.f, int(o.variable.Slot), w.call)
		if len(given.values) == 0 && !given.node.Present() && hasSharedDefault(o.variable) {
			return w.one(w.sharedDefault(o.variable, n))
		}
		return given.values
	case graph.Captured:
		return w.captured(o.variable, w.closure, n)
	case graph.Loaded:
		return w.reload(i)
	case graph.Root:
		if o.variable != nil && w.owns(o.variable) && len(w.env[o.variable.Slot]) > 0 {
			return w.env[o.variable.Slot]
		}
		if !o.has(graph.Decorates) {
			root := w.root(o.variable, o.name, o.value, n)
			root.Facts |= o.facts
			return w.one(root)
		}
		w.Spend(len(w.outside))
		if i := slices.IndexFunc(w.outside, func(root *graph.Object) bool { return root.Decorated == o.decorated && root.Ordinal == o.ordinal }); i >= 0 {
			return w.one(w.outside[i])
		}
	}
	if o.value.Kind == resolve.Plain {
		return nil
	}
	const situational = graph.Guarded | graph.Dropped
	fresh := w.made(o.value, n)
	fresh.Origin, fresh.Shape, fresh.Name, fresh.Func, fresh.Method, fresh.Maker = o.origin, o.shape, o.name, o.function, o.method, o.maker
	fresh.Facts = fresh.Facts&situational | o.facts&^(graph.Escaped|graph.Named|graph.Output|situational)
	if w.noGrad > 0 {
		fresh.Facts &^= graph.HasGraph
	}
	if fresh.Site.Inner = w.inner(w.summary.objectSite(i)); o.decorated != nil {
		fresh.Decorated, fresh.Ordinal, w.outside = o.decorated, o.ordinal, w.valueSlab.Push(w.outside, fresh)
	}
	if o.shape == graph.Frame {
		w.link(fresh, w.ownFrame(n), graph.Caller, "", fresh.Site).Initial = true
	}
	return w.one(fresh)
}

// strongUpdate ends what an attribute held before the callee stored something else there. What the callee has read stays,
// since it may have put that back.
func (w *replay) strongUpdate(holder *graph.Object, name string) {
	for _, e := range holder.Scan() {
		if e.Label == name && e.Role == graph.Attribute && !e.Loaded &&
			!slices.ContainsFunc(w.mapped, func(vs values) bool { return slices.Contains(vs, e.To) }) {
			w.replace(e)
		}
	}
	if w.noteOverwrite(holder, name); w.cleanup > 0 || w.isCloser() {
		w.record(holder, name, graph.Replaces)
	}
}

// reload returns what the caller's objects have in the place from which the callee has loaded one.
func (w *replay) reload(i int) (result values) {
	o, n, before := &w.summary.objects[i], w.call.node, len(w.Objects)
	parents := w.mapped[o.parent]
	if pack := &w.summary.objects[o.parent]; pack.origin == graph.Param && o.has(graph.IsItem) && constant(o.name) && pack.variable.Has(ir.VarArgs|ir.VarKeywords) {
		result, parents = w.packed(pack.variable, o.name, w.call), nil
	}
	for _, parent := range parents {
		switch item := o.has(graph.IsItem); {
		case o.name == resultAttribute && (parent == w.bare || parent.Origin == graph.Captured):
			result = w.union(result, w.one(w.unheld(parent, resultAttribute, n)))
		case o.name == resultAttribute:
			result = w.union(result, w.unknown(n))
		case strings.HasPrefix(o.name, cellPrefix) && parent.Func != nil:
			result = w.union(result, w.capturedAs(o.name, parent, n))
		case o.name == anyItem:
			result = w.union(result, w.allItems(w.one(parent), n))
		case item:
			result = w.union(result, w.pick(parent, o.name, n))
		case w.summary.objects[o.parent].has(graph.Receiver) && w.isProperty(parent, o.name):
			result = w.union(result, w.field(parent, o.name, o.value, n))
		default:
			result = w.union(result, w.attribute(parent, o.name, n))
		}
	}
	for _, loaded := range result {
		loaded.Facts |= o.facts & (graph.IsTensor | graph.IsClass)
		if loaded.Origin == graph.Loaded && loaded.Value.Kind == resolve.Unknown {
			loaded.Value = o.value
		}
		if loaded.ID >= before && loaded.Site.Inner == nil {
			loaded.Site.Inner = w.inner(w.summary.objectSite(i))
		}
	}
	return result
}

func (w *replay) isProperty(o *graph.Object, name string) bool {
	return o.Value.Kind == resolve.Instance && o.Value.Class != nil && w.Member(o.Value.Class, name).Kind == resolve.Property
}

// store makes one of the summary's edges between each of the objects that its ends stand for.
func (w *replay) store(i int) {
	s := w.summary
	e := &s.edges[i]
	holders, held, target := w.mapped[e.from], w.mapped[e.to], &s.objects[e.to]
	if len(holders) == 0 || len(held) == 0 {
		return
	}
	site := w.site(w.call.node)
	site.Inner = w.inner(s.edgeSite(i))
	if base := s.base(e.to); base.origin == graph.Param && !base.variable.Has(ir.VarArgs|ir.VarKeywords) {
		site.Value = w.parameter(w.f, int(base.variable.Slot), w.call).node
	}
	guessed := e.role == graph.Hook && e.strength == graph.Unknown && e.library == "" && target.origin == graph.Param && !target.has(graph.Receiver)
	for _, from := range holders {
		from = behind(from)
		if from.Shape == graph.Attributes || from.Has(graph.IsTensor) && e.role == graph.Item {
			continue
		}
		for _, to := range held {
			if to.Shape == graph.BoundMethod && target.has(graph.Unbound) && e.role != graph.Self || e.role == graph.Derived && (w.noGrad > 0 || to.Has(graph.Detached)) {
				continue
			}
			if guessed && !mayBeCallback(to) {
				continue
			}
			replayed := w.hold(from, to, e.role, e.label, site)
			replayed.Strength, replayed.Hidden = max(replayed.Strength, e.strength), replayed.Hidden || e.hidden
			replayed.Initial, replayed.Settled, replayed.Conditions = e.initial || s.objects[e.from].origin == graph.Made, e.settled, e.conditions
			replayed.Ambiguous = e.ambiguous || areSeveral(holders) || areSeveral(held)
			replayed.Side, replayed.OtherSides, replayed.Ending = e.side, e.otherSides, e.ending
			if e.library != "" {
				replayed.Library = e.library
			}
			switch {
			case e.while != absent:
				replayed.While = first(w.mapped[e.while], w.nothing)
			case from.Value.Is(model.WeakKeys|model.WeakValues) && (replayed.Role == graph.Item || replayed.Role == graph.Key):
				replayed.While = w.nothing
			}
			if e.handle != absent {
				replayed.Handle = first(w.mapped[e.handle], nil)
			}
			if target.has(graph.Weakened) && to.Origin == graph.Param {
				to.Facts |= target.facts & (graph.Weakened | graph.Unbound)
			}
		}
	}
}
