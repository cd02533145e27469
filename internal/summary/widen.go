package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// A summary takes in those of its callees, so it would grow with each call between. This file keeps it small.

// maxEdges bounds the references that a summary spells out, and maxPath the steps from an argument to either end of one.
const maxEdges, maxPath = 128, 4

// elsewhere names what a summary has no room to name.
const elsewhere = "…"

// maker identifies the operation that made an object. It rests on no position, so that it outlasts most edits.
func maker(o *graph.Object) uint32 {
	if o.Site.Inner != nil || o.Origin != graph.Made {
		return o.Maker
	}
	n := o.Site.Op
	hash := uint32(n.Code()) + uint32(n.Module.Code[n.Index].Size)<<8
	if n.Is(ir.Closure) || n.Is(ir.Body) {
		hash = 0 // their Func or Value tells them apart
	}
	for _, name := range [...]string{o.Site.Func.Name, n.Callee().Name()} {
		for i := range len(name) {
			hash = hash*31 + uint32(name[i])
		}
	}
	return hash
}

// place is where a graph has something.
type place struct {
	holder, held *graph.Object
	label        string
	// maker stands for held where it is any object that one operation has made.
	maker uint32
	role  graph.Role
}

// merged lets one object stand for all that one operation has made for the same place, as when a function
// calls another twice, and drops the edges that then say the same.
func (w summariser) merged(edges []*graph.Edge) []*graph.Edge {
	const few = 8
	if len(edges) <= few {
		return edges
	}
	same := w.valueSlab.Take(len(w.Objects))
	standsFor := func(o *graph.Object) *graph.Object {
		for same[o.ID] != nil {
			o = same[o.ID]
		}
		return o
	}
	first := w.places
	if len(edges) > 4*maxEdges {
		first = map[place]*graph.Edge{} // Clearing a large one would be slow from then on.
	}
	defer clear(first)
	// An object gets its parts before it is stored, so holders are met first from the end.
	for _, e := range slices.Backward(edges) {
		if to := standsFor(e.To); to.Origin == graph.Made && !slices.Contains(w.Returns, to) {
			at := place{holder: standsFor(e.From), role: e.Role, label: e.Label, maker: maker(to)}
			if other := first[at]; other == nil {
				first[at] = e
			} else if kept := standsFor(other.To); kept != to && kept.Shape == to.Shape && kept.Func == to.Func && kept.Value.Equal(to.Value) {
				same[to.ID] = kept
			}
		}
	}
	return slices.DeleteFunc(edges, func(e *graph.Edge) bool {
		at := place{holder: standsFor(e.From), role: e.Role, label: e.Label, held: standsFor(e.To)}
		if other := first[at]; other != nil && other.Strength <= e.Strength && other.While == e.While && (other.Handle == nil) == (e.Handle == nil) {
			return true
		}
		e.From, e.To, first[at] = at.holder, at.held, e
		return false
	})
}

// bounded keeps the edges that there is room for. Each of the others becomes an unknown reference from what
// its holder is reached from, so that it is neither taken for certain nor for absent.
func (w summariser) bounded(edges []*graph.Edge) []*graph.Edge {
	deep := func(e *graph.Edge) bool {
		return e.From.Depth() > maxPath || e.To.Depth() > maxPath || e.Conditions > maxConditions
	}
	if len(edges) <= maxEdges && !slices.ContainsFunc(edges, deep) {
		return edges
	}
	// An argument, or a callback, is what a chain is most likely to go through.
	rank := func(e *graph.Edge) int {
		return slices.Index([]bool{e.From.IsCallback() || e.To.IsCallback(), e.To.Origin == graph.Param || e.To.Origin == graph.Captured, true}, true)
	}
	ranked := slices.DeleteFunc(slices.Clone(edges), deep)
	slices.SortStableFunc(ranked, func(a, b *graph.Edge) int { return rank(a) - rank(b) })
	// known is 1 for the objects at the ends of those that are spelled out.
	spelled, known := make(map[*graph.Edge]bool, maxEdges), w.numberSlab.Take(len(w.Objects))
	for _, e := range ranked[:min(len(ranked), maxEdges)] {
		spelled[e], known[e.From.ID], known[e.To.ID] = true, 1, 1
	}
	rest := w.made(resolve.Anything, w.Func.Op)
	rest.Name, rest.Facts = elsewhere, graph.Overflow
	var kept []*graph.Edge
	for _, e := range edges {
		from, to, asItIs := e.From.Base(), e.To, spelled[e]
		if from.Origin == graph.Made && known[from.ID] == 0 && !slices.Contains(w.Returns, from) {
			from = rest
		}
		switch base := to.Base(); {
		case asItIs:
		case base.Origin == graph.Made && (to != base || known[to.ID] == 0):
			to = rest
		case to != base:
			to = w.loaded(base, elsewhere, false, resolve.Anything, w.Func.Op)
		}
		if len(kept) > 2*maxEdges && !asItIs && from.Rooted() {
			from = w.root(nil, "other tables", resolve.Anything, w.Func.Op)
		}
		w.Spend(len(kept))
		switch {
		case asItIs:
			kept = append(kept, e)
		case e.Holds() && from != to && !slices.ContainsFunc(kept, func(other *graph.Edge) bool { return other.From == from && other.To == to }):
			kept = append(kept, &graph.Edge{From: from, To: to, Role: graph.Part, Strength: graph.Unknown, Site: e.Site, Initial: true})
		}
	}
	return kept
}
