package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// cycles reports one cycle for each store that closes one, and one for each
// knot of closures or frames that no store is needed for.
func (s *search) cycles() {
	if !slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool { return made(e) && e.Role != graph.Self && e.Role != graph.Derived }) {
		return
	}
	component := s.Components()
	inside := func(e *graph.Edge) bool {
		return made(e) && component[e.From.ID] == component[e.To.ID] && !e.From.Rooted()
	}
	for _, e := range s.Edges {
		if inside(e) && !e.Initial && e.Role != graph.Traceback && !slices.Contains(s.blamed, e) && !s.startsDescent(e) {
			if cycle := graph.Cycle(e); cycle != nil && !s.repeats(cycle, true) {
				s.storedCycle(s.widen(cycle, component))
			}
		}
	}
	var knots []int
	for _, e := range s.Edges {
		knot := e.Role == graph.Capture && e.From.Site.Inner == nil || e.Role == graph.Local && e.From.Func == s.Func
		if !knot || !inside(e) || slices.Contains(knots, component[e.From.ID]) {
			continue
		}
		cycle := graph.Cycle(e)
		if cycle == nil || slices.ContainsFunc(cycle, func(step *graph.Edge) bool { return slices.Contains(s.blamed, step) }) {
			continue
		}
		switch {
		case e.Role == graph.Local && !s.repeats(cycle, false):
			s.frameCycle(cycle)
		case e.Role == graph.Capture && s.closureKnot(cycle):
		default:
			continue
		}
		knots = append(knots, component[e.From.ID])
	}
}

// startsDescent reports whether e is a store into an argument only because the
// holder was found by a walk down from that argument, which might take no step.
func (s *search) startsDescent(e *graph.Edge) bool {
	return e.Ambiguous && e.From.Origin == graph.Param && !e.From.Has(graph.Receiver) && slices.ContainsFunc(s.Edges, func(other *graph.Edge) bool {
		return other.Site.Node == e.Site.Node && other.Role == e.Role && !other.Loaded && other.From != e.From && other.From.Base() == e.From
	})
}

// widen prefers a cycle through the receiver, if the same store closes one: it
// is the object that the reader wants freed.
func (s *search) widen(cycle []*graph.Edge, component []int) []*graph.Edge {
	store := cycle[0]
	base := store.From.Base()
	if !base.Has(graph.Receiver) || component[base.ID] != component[store.From.ID] || owner(cycle, store) == base {
		return cycle
	}
	wider := graph.Path(store, func(o *graph.Object) bool { return o == base })
	if wider == nil || slices.ContainsFunc(wider, func(e *graph.Edge) bool { return e.To == store.From || e.Strength == graph.Unknown }) {
		return cycle
	}
	return append(wider, reach(store.From)...)
}

func (s *search) storedCycle(cycle []*graph.Edge) {
	s.Spend(len(cycle) * len(s.Edges))
	store := blame(cycle)
	if onlyClasses(cycle) {
		s.ancestorRegistry(rotate(cycle, store.To), store)
		return
	}
	named := store.From.Has(graph.Receiver) || store.Site.Value.Is(parser.Name) && store.Site.Value.Text == store.From.Name
	if len(cycle) == 1 && store.Library == "" && (!named || store.Site.Inner != nil) {
		return // two names that only may be one object
	}
	chain := Chain{Kind: Cycle, Edges: rotate(cycle, owner(cycle, store)), Store: store}
	chain.Doubt = s.doubtCycle(cycle, store)
	chain.Subject = chain.Origin()
	// One back-reference is one cause, by however many ways its holder is held.
	if back := chain.Edges[len(cycle)-1]; back != store && !slices.ContainsFunc(cycle, binds) && back.Role != graph.Local && !back.Loaded {
		if slices.Contains(s.blamed, back) {
			return
		}
		s.blamed = append(s.blamed, back)
	}
	if chain.Subject.Origin == graph.Made && chain.Subject.Shape == graph.Closure && !s.capturesData(chain.Subject) {
		return
	}
	if i := slices.IndexFunc(cycle, func(e *graph.Edge) bool { return e.From.Value.Is(model.AutogradContext) }); i >= 0 {
		if cycle[i].From.Origin == graph.Param {
			return // forward reports what its own ctx holds
		}
		chain.Site = s.deepest(&cycle[i].Site)
	}
	s.found(chain)
}

const mixedUp = "a store may be into another object"

// doubtCycle looks for signs that the graph has mixed up two objects: a store
// has several possible holders, or one that seems unrelated is set back.
func (s *search) doubtCycle(cycle []*graph.Edge, store *graph.Edge) string {
	if !slices.ContainsFunc(cycle, binds) && slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.Ambiguous }) {
		return mixedUp
	}
	// Each link that a callee makes exists on some of its paths, and the more
	// there are, the less likely it is that one run takes them all.
	const maxCalleeLinks = 5
	if len(slices.DeleteFunc(slices.Clone(cycle), func(e *graph.Edge) bool { return e.Site.Inner == nil || e.Loaded })) > maxCalleeLinks {
		return "its links are made in many calls, which one run may not all reach"
	}
	if slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return s.pinned(e.From) }) {
		return "something long-lived holds it too, so ending the cycle may free nothing"
	}
	if store.Role == graph.Attribute && store.Label != "" && slices.ContainsFunc(s.Edges[store.Order:], func(e *graph.Edge) bool {
		return !e.Loaded && e.Role == graph.Attribute && e.Label == store.Label && e.From != store.From && e.Site.Node != store.Site.Node &&
			e.Site.Inner == nil && e.From.Origin == graph.Loaded && e.To.Origin != graph.Made && e.From.Base().Origin == graph.Made
	}) {
		return "a later store may undo it"
	}
	return ""
}

// repeats reports whether the exception on the cycle has its finding already. One
// that a callee returns is blamed on the variable that receives it: the stores
// after that are usually for the callee's other results.
func (s *search) repeats(cycle []*graph.Edge, stored bool) bool {
	i := slices.IndexFunc(cycle, func(e *graph.Edge) bool { return e.Role == graph.Traceback && e.Site.Inner != nil })
	if i < 0 {
		return false
	}
	if stored && slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		return e.Role == graph.Local && e.To == cycle[i].From && e.From.Func == s.Func
	}) {
		return true
	}
	origin := cycle[i].Site.Innermost().Node
	repeated := slices.Contains(s.exceptions, origin)
	s.exceptions = append(s.exceptions, origin)
	return repeated
}

// onlyClasses reports whether the cycle is part of a class, which is cyclic anyway.
func onlyClasses(cycle []*graph.Edge) bool {
	return slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.From.Has(graph.IsClass) }) &&
		!slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.From.Has(graph.Receiver) })
}

// blame picks the store that puts a callable in place, or else the last one.
func blame(cycle []*graph.Edge) *graph.Edge {
	var best *graph.Edge
	bestBinds := false
	for i, e := range cycle {
		if e.Loaded || e.Initial {
			continue
		}
		leads := e.Role == graph.Hook
		for j := 1; j < len(cycle) && cycle[(i+j)%len(cycle)].Initial; j++ {
			leads = leads || binds(cycle[(i+j)%len(cycle)])
		}
		if best == nil || leads && !bestBinds || leads == bestBinds && e.Order > best.Order {
			best, bestBinds = e, leads
		}
	}
	return best
}

// owner picks the object that a reader would call the cycle's own.
func owner(cycle []*graph.Edge, store *graph.Edge) *graph.Object {
	for _, e := range cycle {
		if e.From.Has(graph.Receiver) {
			return e.From
		}
	}
	for _, e := range cycle {
		if binds(e) && !isCode(e.To) {
			return e.To
		}
	}
	for _, e := range cycle {
		if e.From == store.From.Base() {
			return e.From
		}
	}
	return store.From
}

func rotate(cycle []*graph.Edge, start *graph.Object) []*graph.Edge {
	i := slices.IndexFunc(cycle, func(e *graph.Edge) bool { return e.From == start })
	return slices.Concat(cycle[i:], cycle[:i])
}

// frameCycle reports a frame that one of its own variables leads back to.
func (s *search) frameCycle(cycle []*graph.Edge) {
	chain := Chain{Kind: Cycle, Edges: cycle, Store: cycle[0], Subject: cycle[0].From}
	for _, e := range cycle {
		if !e.Loaded && !e.Initial {
			chain.Store = e
		}
	}
	s.found(chain)
}

// closureKnot reports closures that hold each other through their cells.
func (s *search) closureKnot(cycle []*graph.Edge) bool {
	first := cycle[0].From
	chain := Chain{Kind: Cycle, Edges: cycle, Store: cycle[0], Subject: first, Site: &first.Site}
	if chain.Edge(graph.Local) != nil || onlyClasses(cycle) && chain.Edge(graph.InstanceOf) == nil {
		return false
	}
	if holder := owner(cycle, cycle[0]); !isCode(holder) && (holder.Origin != graph.Made || !holder.Value.Is(model.Container)) {
		// holder = Holder(lambda: holder)
		chain.Edges, chain.Subject = rotate(cycle, holder), holder
	} else if !s.capturesData(first) && !s.weighBareClosure(&chain) {
		return false
	}
	s.found(chain)
	s.blamed = append(s.blamed, cycle...)
	return true
}

func isCode(o *graph.Object) bool { return o.IsCallback() || o.Shape == graph.Generator }

// isDispatchTable reports whether o was made with functions in it, and no data.
func isDispatchTable(o *graph.Object) bool {
	holdsData := func(e *graph.Edge) bool { return !isCode(e.To) && !e.To.Rooted() && !e.Loaded }
	return o.Origin == graph.Made && len(o.Out) > 0 && !slices.ContainsFunc(o.Scan(), holdsData) && o.Out[0].Initial
}

func (s *search) capturesData(closure *graph.Object) bool {
	return len(CapturedData(s.Graph, closure)) > 0
}

// CapturedData returns the edges by which a closure or a class, or the functions
// that it holds, keep anything but code.
func CapturedData(g *graph.Graph, start *graph.Object) (data []*graph.Edge) {
	// A decorator's wrapper is meant to keep the function that it was given.
	returned := slices.Contains(g.Returns, start)
	for queue, i := []*graph.Object{start}, 0; i < len(queue); i++ {
		for _, e := range queue[i].Scan() {
			switch held := e.To; {
			case !made(e) || held.Rooted() || slices.Contains(queue, held) || held.Has(graph.Textual|graph.IsClass):
			case isCode(held), held.Origin == graph.Made && held.Site.Node.Kind == parser.Tuple, isDispatchTable(held):
				queue = append(queue, held)
			case held.Value.Kind == resolve.Function || e.Role == graph.Wrapped:
			case returned && held.Has(graph.Callable):
			default:
				data = append(data, e)
			}
		}
	}
	return data
}
