package summary

import (
	"slices"

	"unleak/internal/graph"
)

// maxConditions is the number of callees, one within the next, whose conditions a proven store can depend on.
const maxConditions = 2

// lasting selects the edges that a caller can observe and that lead to
// something it can know. A leak that is complete here is left out, so that it
// is reported once.
func (w summariser) lasting() []*graph.Edge {
	var stores []*graph.Edge
	for _, e := range w.Edges {
		// A caller that goes on has not seen the function raise.
		if raised := e.Role == graph.Traceback && !e.Initial; !e.Dead && !e.Loaded && e.To != w.nothing && !raised {
			stores = w.outSlab.Push(stores, e)
		}
	}
	if len(stores) == 0 {
		return nil
	}
	const observable, meaningful = 1, 2
	state, component := w.numberSlab.Take(len(w.Objects)), w.Components(w.numberSlab.Take)
	for _, e := range stores {
		// A caller can undo a registration only if it sees where the handle is kept.
		if e.Handle != nil && component[e.From.ID] != component[e.To.ID] {
			state[e.Handle.ID] |= meaningful
		}
		// Another method can name a field.
		if w.specialisation != nil && w.whole && e.From.Has(graph.Receiver) && e.To.Value.Class != nil {
			state[e.To.ID] |= meaningful
		}
	}
	for _, o := range w.Objects {
		base := o.Base()
		if base.Origin != graph.Made {
			state[o.ID] |= observable
		}
		if base.Origin == graph.Param || base.Origin == graph.Captured || o.Shape == graph.Frame || o.Shape == graph.Variables || o.Has(graph.HasGraph) {
			state[o.ID] |= meaningful
		}
	}
	for _, o := range w.Returns {
		state[o.ID] |= observable | meaningful
	}
	for changed := true; changed; {
		changed = false
		w.Spend(len(w.Edges))
		spread := func(from, to *graph.Object, bit int32) {
			if state[from.ID]&bit != 0 && state[to.ID]&bit == 0 {
				state[to.ID], changed = state[to.ID]|bit, true
			}
		}
		for _, e := range w.Edges {
			if !e.Dead {
				spread(e.From, e.To, observable)
				if !e.From.Rooted() {
					spread(e.To, e.From, meaningful)
				}
			}
		}
	}
	stores = slices.DeleteFunc(stores, func(e *graph.Edge) bool {
		// A callable keeps all its parts, so that the caller can call it.
		part := e.Role == graph.Capture || e.Role == graph.Wrapped || e.Role == graph.Self || e.Role == graph.InstanceOf ||
			e.From.Origin == graph.Made && e.To.Origin == graph.Made && w.ownMethod(e.From, "__call__") != nil
		return state[e.From.ID]&observable == 0 || state[e.To.ID]&meaningful == 0 && !part
	})
	stores = slices.DeleteFunc(stores, func(e *graph.Edge) bool {
		closes := component[e.From.ID] == component[e.To.ID] && e.Holds()
		// These two are part of what the object is, wherever it goes.
		inherent := e.Role == graph.Self || e.Role == graph.Traceback
		if w.specialisation != nil && w.whole || (!closes || inherent) && !w.settled(e) {
			return false
		}
		// What only this caller shows is reported there.
		if w.specialisation != nil && w.seeds[0].variable != nil {
			return slices.Contains(w.general.reported, storeOf(e))
		}
		w.out.reported = append(w.out.reported, storeOf(e))
		return true
	})
	for _, e := range stores {
		// A registrar that holds weakly where it can is not shown to hold strongly.
		if e.Strength == graph.Strong && e.To.Origin == graph.Param && e.To.Has(graph.Weakened) && !e.To.Has(graph.Receiver) {
			e.Strength = graph.Unknown
		}
		// The summary cannot say for which classes of argument the store happens.
		if e.Branch.IsGuarded() || e.From.Origin == graph.Made && e.From.Has(graph.Guarded) {
			e.Strength = max(e.Strength, graph.Unknown)
		}
		// Each call on the way makes the store on only some of its paths, and no run is shown to take them all.
		if e.Branch.IsOptional() && (!e.Initial || e.From.Origin != graph.Made) {
			e.Conditions = min(e.Conditions, maxConditions) + 1
		}
		// A weak reference is not shown to kill a bound method if it has another way to keep it.
		if e.Role == graph.Referent && (e.Branch != nil || e.To.Has(graph.Escaped|graph.Unbound) || w.HeldStrongly(e.To)) {
			e.Role = graph.WeakMethod
		}
	}
	return stores
}

// settled reports whether e starts a chain that this function reports itself.
func (w summariser) settled(e *graph.Edge) bool {
	if e.While != nil {
		return graph.Path(e, func(o *graph.Object) bool { return o == e.While }) != nil
	}
	if base := e.From.Base(); !e.Holds() || !e.From.Rooted() && (base.Origin != graph.Param || !hasSharedDefault(base.Var)) {
		return false
	}
	path := e.SubjectPath()
	if path == nil {
		e.Settled = e.Role == graph.CacheKey && graph.Path(e, (*graph.Object).IsDeclaredCallback) != nil
		return false
	}
	// Only a caller can show that a class is made at run time.
	subject := path[len(path)-1].To
	e.Settled = subject.Has(graph.IsClass) && (!subject.Has(graph.NewClass) || w.Func.Name == subclassHook)
	if !e.Settled && e.Grows() && !e.IsGuessed() {
		subject.Facts |= graph.Pinned
		// And only a caller can show that there are more instances than their own module makes.
		e.Settled = subject.Has(graph.Receiver) && subject.Value.Class != nil && w.MadeAtImport(subject.Value.Class)
	}
	return !e.Settled
}
