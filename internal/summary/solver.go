package summary

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"unleak/internal/graph"
	"unleak/internal/resolve"
)

// Summaries are made callees first, to any depth. Functions that call each other, which form a strongly
// connected component of the call graph, are found on the way by Tarjan's algorithm. In their first walk
// a call within the component is one of unknown code, whichever of them was reached first. So the component
// and its summaries do not depend on the order in which files are checked.

// rounds is how often a recursive function is walked again with what is known of its component.
const rounds = 2

// solver makes the summaries that one question leads to. It is not safe for concurrent use.
type solver struct {
	arena
	// stack has the nodes whose component is not complete, and open finds them.
	stack []*node
	open  map[key]*node
	// iterated is the place at which the component starts that is being walked again.
	iterated int
	// places is empty between its uses.
	places map[place]*graph.Edge
}

// solvers is no part of a project, since Go keeps a pool, and with it what holds that, for two more collections.
var solvers = sync.Pool{New: func() any { return &solver{open: map[key]*node{}, places: map[place]*graph.Edge{}} }}

// node is a summary in the making.
type node struct {
	key
	summary *Summary
	// engine is that of its walks.
	engine   Engine
	resolver resolve.Resolver
	// place is its index on the stack, and low the lowest that it reaches.
	place, low int
	// callees are those of the first walk. Later ones add none, since a new one could join the component.
	callees []key
	// walks counts those that are complete, and stale is set when a callee has changed since the last.
	walks   int
	stale   bool
	callers []*node
}

// summaryFor returns the summary that the caller is to use, or nil if it must take the call for one of
// unknown code. A nil caller is no part of any component.
func (s *solver) summaryFor(e *Engine, caller *node, k key) *Summary {
	if caller != nil {
		known := slices.Contains(caller.callees, k)
		switch {
		case caller.walks > 0 && !known:
			return nil
		// An open node below the component is one that another goroutine has overtaken, and has published.
		case caller.walks > 0 && s.open[k] != nil && s.open[k].place >= s.iterated:
			return s.open[k].summary
		case !known:
			caller.callees = append(caller.callees, k)
		}
	}
	if summary := e.published(k); summary != nil {
		return summary
	}
	callee := s.open[k]
	if callee == nil {
		if summary := e.recall(k); summary != nil {
			return summary
		}
		if callee = s.visit(e, k); s.open[k] == nil {
			return callee.summary
		}
	}
	if caller.low = min(caller.low, callee.low); !slices.Contains(callee.callers, caller) {
		callee.callers = append(callee.callers, caller)
	}
	return nil
}

func (s *solver) visit(e *Engine, k key) *node {
	n := &node{key: k, place: len(s.stack), low: len(s.stack), resolver: e.Resolver.Fork()}
	n.engine = Engine{Resolver: &n.resolver, project: e.project, ctx: e.ctx}
	n.engine.readsKey(k)
	s.stack, s.open[k] = append(s.stack, n), n
	s.walk(n)
	component := s.stack[n.place:]
	// A caller that another goroutine has overtaken is no longer of the component.
	recursive := len(component) > 1 || slices.Contains(n.callers, n)
	if n.low == n.place && recursive && e.published(k) == nil {
		s.iterate(component)
	}
	// Another goroutine may have been faster, and this walk may have seen half of its component.
	other := e.recall(k)
	var keep func()
	if other == nil && n.low == n.place && e.published(k) == nil {
		keep = e.complete(component, s.open)
	}
	e.publishing.Lock()
	defer e.publishing.Unlock()
	if other = e.published(k); other == nil && n.low < n.place {
		return n
	}
	if other == nil {
		keep()
	}
	for _, member := range component {
		if delete(s.open, member.key); other == nil {
			e.publish(member.summary)
		}
	}
	clear(component)
	s.stack, n.summary = s.stack[:n.place], e.published(k)
	return n
}

func (s *solver) walk(n *node) {
	w := s.newWalker(&n.engine, n.key, n)
	if graph.WithinLimit(func() { w.walk(); n.summary = w.summarise(n.summary) }) != nil && n.walks == 0 {
		n.summary = unknownCode(n.key)
		n.summary.callees = n.callees
	}
	w.close()
	n.walks, n.stale = n.walks+1, false
}

// iterate walks the members of a component again, in a fixed order, while their callees have more to tell.
func (s *solver) iterate(component []*node) {
	s.iterated = component[0].place
	names := make(map[*node]string, len(component))
	for _, n := range component {
		names[n] = n.name()
	}
	members := slices.SortedFunc(slices.Values(component), func(a, b *node) int {
		return cmp.Or(strings.Compare(names[a], names[b]), cmp.Compare(a.f.Index, b.f.Index))
	})
	tell := func(n *node) {
		for _, caller := range n.callers {
			caller.stale = true
		}
	}
	for _, n := range members {
		if n.summary.size() > 0 {
			tell(n)
		}
	}
	for range rounds {
		for _, n := range members {
			if before := n.summary.size(); n.stale {
				if s.walk(n); n.summary.size() != before {
					tell(n)
				}
			}
		}
	}
	for _, n := range members {
		n.summary.recursive, n.summary.quiet = true, false
	}
}
