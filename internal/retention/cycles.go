package retention

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
)

var (
	heldElsewhere = Doubt{"held-elsewhere", "something long-lived holds it too, so ending the cycle may free nothing"}
	undoneByAlias = Doubt{"undone-by-alias", "a later store may undo it"}
)

// Cycles returns one cycle for each store that closes one, and one for each strongly connected
// component of closures or frames that needs no store. It leaves out those that are part of a class.
func (s *Search) Cycles() []*Chain { return s.cycles.get(s, (*Search).findCycles) }

func (s *Search) findCycles() []*Chain {
	component := s.Components(func(n int) []int32 {
		s.scratch = slices.Grow(s.scratch[:0], n)[:n]
		clear(s.scratch)
		return s.scratch
	})
	var closing []*graph.Edge
	for _, e := range s.Stores {
		if component[e.From.ID] == component[e.To.ID] && !e.From.Rooted() {
			closing = append(closing, e)
		}
	}
	if closing == nil {
		return nil
	}
	c := cycles{Search: s, blamed: map[*graph.Edge]bool{}}
	for _, e := range closing {
		if !e.Initial && e.Role != graph.Traceback && !s.startsDescent(e) {
			if cycle := graph.Cycle(e); cycle != nil && !s.isHeldByVariable(cycle) {
				c.stored(widen(cycle))
			}
		}
	}
	done := map[int32]bool{}
	for _, e := range closing {
		if own := component[e.From.ID]; !done[own] {
			done[own] = c.implicit(e)
		}
	}
	return c.found
}

// cycles is the state of the search for them.
type cycles struct {
	*Search
	// blamed are the edges that a cycle in found accounts for.
	blamed map[*graph.Edge]bool
	found  []*Chain
}

func (s *cycles) add(c *Chain) {
	s.found, s.blamed[c.Store] = append(s.found, c), true
	for _, e := range c.Covers {
		s.blamed[e] = true
	}
}

// startsDescent reports whether e is a store into an argument only because the
// holder was found by a walk down from that argument, which might take no step.
//
//	for name in path: node = node.children[name]
//	node.top = top
func (s *Search) startsDescent(e *graph.Edge) bool {
	if !e.Ambiguous || e.From.Has(graph.Receiver) {
		return false
	}
	s.Spend(len(s.Stores))
	return slices.ContainsFunc(s.Stores, func(other *graph.Edge) bool {
		return other.Site.Op == e.Site.Op && other.From != e.From && other.From.Base() == e.From
	})
}

// isHeldByVariable reports whether the cycle passes through an exception that a callee returns
// into a variable. That variable is blamed: the stores are usually for the callee's other results.
//
//	result, error = attempt(); self.result = result
func (s *Search) isHeldByVariable(cycle []*graph.Edge) bool {
	traceback := CalleeTraceback(cycle)
	return traceback != nil && s.AnyTo(traceback.From, func(e *graph.Edge) bool { return e.From.Func == s.Func })
}

// CalleeTraceback returns the edge from an exception that a callee has caught, or nil.
func CalleeTraceback(edges []*graph.Edge) *graph.Edge {
	for _, e := range edges {
		if e.Role == graph.Traceback && e.Site.Inner != nil {
			return e
		}
	}
	return nil
}

// widen prefers a cycle through the receiver, if the same store closes one: it
// is the object that the reader wants freed.
func widen(cycle []*graph.Edge) []*graph.Edge {
	store := cycle[0]
	base := store.From.Base()
	if !base.Has(graph.Receiver) {
		return cycle
	}
	wider := graph.PathTo(store, base)
	if wider == nil || slices.ContainsFunc(wider, func(e *graph.Edge) bool { return e.To == store.From || e.Strength == graph.Unknown }) {
		return cycle
	}
	return append(wider, reach(store.From)...)
}

// stored adds a cycle that a store closes.
func (s *cycles) stored(cycle []*graph.Edge) {
	store := blame(cycle)
	if s.blamed[store] || onlyClasses(cycle) {
		return
	}
	if len(cycle) == 1 && !isSelfReference(store) {
		return
	}
	c := &Chain{Kind: Cycle, Edges: rotate(cycle, owner(cycle, store)), Store: store}
	c.Subject = c.Origin()
	callable := slices.ContainsFunc(cycle, Binds)
	// One back-reference is one cause, by however many ways its holder is held.
	if back := c.Edges[len(cycle)-1]; !callable && back.Role != graph.Local {
		if s.blamed[back] {
			return
		}
		c.Covers = []*graph.Edge{back}
	}
	if c.Subject.Shape == graph.Closure && len(CapturedData(s.Graph, c.Subject)) == 0 {
		return
	}
	// What a ctx holds is mended in `forward`.
	if i := slices.IndexFunc(cycle, func(e *graph.Edge) bool { return e.From.Value.Is(model.AutogradContext) }); i >= 0 {
		c.Site, c.Inward = &cycle[i].Site, true
	}
	if !callable && slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.Ambiguous }) {
		c.Suspect(MixedUp)
	}
	if slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return s.pinned(e.From) }) {
		c.Suspect(heldElsewhere)
	}
	if s.mayBeOverwritten(store) {
		c.Suspect(undoneByAlias)
	}
	s.add(c)
}

// mayBeOverwritten reports whether the same attribute is assigned later, in an object that may be an alias of the
// holder. That is one which comes out of something the function has made, and which the graph has lost track of.
//
//	leaf.parent = root; index = Index(last=leaf); index.last.parent = spare
func (s *Search) mayBeOverwritten(store *graph.Edge) bool {
	s.Spend(len(s.Stores))
	return slices.ContainsFunc(s.Stores, func(e *graph.Edge) bool {
		untracked := e.From.Origin == graph.Loaded && e.From.Base().Origin == graph.Made
		return untracked && e.Role == graph.Attribute && e.Label == store.Label && e.Order > store.Order && e.Site.Op != store.Site.Op
	})
}

// isSelfReference tells `node.next = node` from a store of two names that only may be one object.
func isSelfReference(store *graph.Edge) bool {
	if store.Library != "" {
		return true
	}
	named := store.From.Has(graph.Receiver) || store.Site.Value.Name() == store.From.Name || store.Site.Value.Source().Name() == store.From.Name
	return named && store.Site.Inner == nil
}

// onlyClasses reports whether the cycle is part of a class, which is cyclic anyway.
func onlyClasses(cycle []*graph.Edge) bool {
	return slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.From.Has(graph.IsClass) }) &&
		!slices.ContainsFunc(cycle, func(e *graph.Edge) bool { return e.From.Has(graph.Receiver) })
}

// blame picks the store that puts a callable in place, or else the last one.
func blame(cycle []*graph.Edge) *graph.Edge {
	var leading, last *graph.Edge
	for i, e := range cycle {
		if e.Loaded || e.Initial {
			continue
		}
		leads := e.Role == graph.Hook
		for j := 1; cycle[(i+j)%len(cycle)].Initial; j++ {
			leads = leads || Binds(cycle[(i+j)%len(cycle)])
		}
		if leads {
			leading = later(leading, e)
		}
		last = later(last, e)
	}
	return cmp.Or(leading, last)
}

func later(best, e *graph.Edge) *graph.Edge {
	if best == nil || e.Order > best.Order {
		return e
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
		if Binds(e) && !isCode(e.To) {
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

// implicit adds the cycle through a variable of a frame or of one of the function's own
// closures, if e is one, and reports whether it has.
func (s *cycles) implicit(e *graph.Edge) bool {
	var build func([]*graph.Edge) *Chain
	switch {
	case e.Role == graph.Capture && e.From.Site.Inner == nil:
		build = s.throughCells
	case e.Role == graph.Local:
		build = throughFrame
	default:
		return false
	}
	cycle := graph.Cycle(e)
	if cycle == nil || slices.ContainsFunc(cycle, func(step *graph.Edge) bool { return s.blamed[step] }) {
		return false
	}
	c := build(cycle)
	if c != nil {
		s.add(c)
	}
	return c != nil
}

// throughFrame is for a frame that one of its own variables leads back to.
func throughFrame(cycle []*graph.Edge) *Chain {
	c := &Chain{Kind: Cycle, Edges: cycle, Store: cycle[0], Subject: cycle[0].From}
	for _, e := range cycle {
		if !e.Initial {
			c.Store = e
		}
	}
	return c
}

// throughCells is for closures that hold each other through their cells.
func (s *cycles) throughCells(cycle []*graph.Edge) *Chain {
	first := cycle[0].From
	c := &Chain{Kind: Cycle, Edges: cycle, Store: cycle[0], Covers: cycle, Subject: first, Site: &first.Site}
	partOfClass := onlyClasses(cycle) && c.Edge(graph.InstanceOf) == nil
	if partOfClass || c.Edge(graph.Local) != nil {
		return nil
	}
	holder := owner(cycle, cycle[0])
	table := holder.Origin == graph.Made && holder.Value.Is(model.Container)
	if !isCode(holder) && !table {
		// holder = Holder(lambda: holder)
		c.Edges, c.Subject = rotate(cycle, holder), holder
	} else if first.Shape != graph.Closure && len(CapturedData(s.Graph, first)) == 0 {
		return nil
	}
	return c
}
