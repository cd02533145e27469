package summary

import (
	"slices"

	"unleak/internal/graph"
)

// maxEdges caps the references that one function passes on.
const maxEdges = 64

// Summary is the part of a function's graph that matters to its callers. Its
// objects have no Out edges, and a parent comes before what was loaded from it.
type Summary struct {
	Objects  []*graph.Object
	Edges    []*graph.Edge
	Returns  []*graph.Object
	Releases []graph.Release
	Tidyings []Tidying

	// paramFacts is what the function shows about each argument.
	paramFacts []graph.Fact
	tested     uint64
	flags      flags
	// depth is how far calls were allowed to be followed, height how far they
	// went, and truncated whether the first cut the second short.
	depth, height int
	truncated     bool
}

// passedFacts are those that hold for an argument if they hold for the parameter.
const passedFacts = graph.IsTensor | graph.Escaped | graph.Backpropagated | graph.Dirty | graph.Textual | graph.Pinned

func (w *walker) summarise() *Summary {
	s := &Summary{Tidyings: w.tidyings, tested: w.tested, flags: w.given, depth: w.depth, height: w.height, truncated: w.truncated}
	lasting := w.lasting()
	for i, param := range w.Params {
		if param != nil && param.Has(passedFacts) {
			if s.paramFacts == nil {
				s.paramFacts = make([]graph.Fact, len(w.Params))
			}
			s.paramFacts[i] = param.Facts & passedFacts
		}
	}
	copies := w.valueSlab.take(len(w.Objects))
	var keep func(o *graph.Object) *graph.Object
	keep = func(o *graph.Object) *graph.Object {
		if o == nil {
			return nil
		}
		if copies[o.ID] == nil {
			kept := *o
			kept.Out, kept.Home, kept.Work, kept.Parent = nil, nil, nil, keep(o.Parent)
			kept.ID = len(s.Objects)
			copies[o.ID], s.Objects = &kept, append(s.Objects, &kept)
		}
		return copies[o.ID]
	}
	for _, o := range w.Returns {
		s.Returns = append(s.Returns, keep(o))
	}
	for _, e := range lasting {
		kept := *e
		kept.From, kept.To, kept.While, kept.Handle, kept.Branch = keep(e.From), keep(e.To), keep(e.While), keep(e.Handle), nil
		s.Edges = append(s.Edges, &kept)
	}
	for _, release := range w.Releases {
		release.Holder = keep(release.Holder)
		s.Releases = append(s.Releases, release)
	}
	return s
}

// lasting selects the edges that a caller can observe and that lead to
// something it can know. A leak that is complete here is left out, so that it
// is reported once.
func (w *walker) lasting() []*graph.Edge {
	var stores []*graph.Edge
	for _, e := range w.Edges {
		// A caller that goes on has not seen the function raise.
		if raised := e.Role == graph.Traceback && !e.Initial; !e.Dead && !e.Loaded && e.To != w.nothing && !raised {
			stores = append(stores, e)
		}
	}
	if len(stores) == 0 {
		return nil
	}
	const observable, meaningful = 1, 2
	state, component := make([]uint8, len(w.Objects)), w.Components()
	for _, e := range stores {
		// A caller can undo a registration only if it sees where the handle is kept.
		if e.Handle != nil && component[e.From.ID] != component[e.To.ID] {
			state[e.Handle.ID] |= meaningful
		}
	}
	for _, o := range w.Objects {
		base := o.Base()
		if base.Origin != graph.Made {
			state[o.ID] |= observable
		}
		if base.Origin == graph.Param || base.Origin == graph.Captured || o.Shape == graph.Frame || o.Has(graph.HasGraph) {
			state[o.ID] |= meaningful
		}
	}
	for _, o := range w.Returns {
		state[o.ID] |= observable | meaningful
	}
	for changed := true; changed; {
		changed = false
		w.Spend(len(w.Edges))
		spread := func(from, to *graph.Object, bit uint8) {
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
			e.From.Origin == graph.Made && e.To.Origin == graph.Made && e.From.Value.Class != nil && w.ownMethod(e.From, "__call__") != nil
		return state[e.From.ID]&observable == 0 || state[e.To.ID]&meaningful == 0 && !part
	})
	stores = slices.DeleteFunc(stores, func(e *graph.Edge) bool {
		closes := component[e.From.ID] == component[e.To.ID] && e.Holds()
		// These two are part of what the object is, wherever it goes.
		inherent := e.Role == graph.Self || e.Role == graph.Traceback && e.From.Origin == graph.Made
		return closes && !inherent || w.settled(e)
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
		// A weak reference is not shown to kill a bound method if it has another way to keep it.
		if e.Role == graph.Referent && (e.Branch != nil || e.To.Has(graph.Escaped|graph.Unbound) || w.HeldStrongly(e.To)) {
			e.Role = graph.WeakMethod
		}
	}
	return stores[:min(len(stores), maxEdges)]
}

// settled reports whether e starts a chain that this function reports itself.
func (w *walker) settled(e *graph.Edge) bool {
	if e.While != nil {
		return graph.Path(e, func(o *graph.Object) bool { return o == e.While }) != nil
	}
	if !e.From.Rooted() || !e.Holds() {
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
	if !e.Settled && e.Grows() {
		subject.Facts |= graph.Pinned
	}
	return !e.Settled
}
