// Package retention has the queries that rules share. A Search finds, in one function's graph,
// the chains of references that keep an object alive. A Finder then weighs a chain against the
// rest of the code: what releases it, how long its subject lasts, and what that costs.
package retention

import (
	"fmt"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/summary"
)

// Kind says where a chain starts and ends.
type Kind uint8

// The kinds of chain.
const (
	// Cycle starts and ends at the subject.
	Cycle Kind = iota
	// Rooted starts at something that lives as long as the process.
	Rooted
	// Conditional is an entry that lasts while the subject lives, and holds it.
	Conditional
	// Held starts at any other holder, and lasts as long as that does.
	Held
)

// Chain is a path of references. It is part of a graph, and as short-lived.
type Chain struct {
	Kind  Kind
	Edges []*graph.Edge
	// Store is the edge to blame. Covers are other edges that need no finding once this chain has one.
	Store  *graph.Edge
	Covers []*graph.Edge
	// Site is the place to report, in the checked file. A search may leave it out for that of the
	// store, and sets Inward to have it followed into the callees that are in the file.
	Site   *graph.Site
	Inward bool
	// Subject is the object that is kept.
	Subject *graph.Object
	// Doubts say why the chain may not last although its links exist, in the order in which they arose.
	Doubts []Doubt
	// Lasting is set when the code makes the subject once and is not seen to let go of it.
	Lasting bool

	// Finder.Adopt sets the rest. Costly names the costly thing that is held, if one is known.
	Costly string
	Graph  *graph.Graph
	Engine *summary.Engine
	finder *Finder

	// pinned is set when the origin is no root, but is put in one.
	pinned bool
	// registeredForGood is set when the function makes the subject and registers it, and is not seen to let go of it.
	registeredForGood bool
}

// Doubt is one reason to think that a chain is no leak.
type Doubt struct {
	// ID names the reason, and stays as it is when the sentence is reworded.
	ID       string
	Sentence string
}

// Suspect adds a doubt, unless the chain has it. The names go into its sentence.
func (c *Chain) Suspect(doubt Doubt, names ...any) {
	if !slices.ContainsFunc(c.Doubts, func(known Doubt) bool { return known.ID == doubt.ID }) {
		c.Doubts = append(c.Doubts, doubt.About(names...))
	}
}

// About returns the doubt with the names in its sentence.
func (d Doubt) About(names ...any) Doubt { return Doubt{d.ID, fmt.Sprintf(d.Sentence, names...)} }

// MixedUp is the doubt about an edge that is graph.Edge.Ambiguous.
var MixedUp = Doubt{"mixed-up", "a store may be into another object"}

// Along returns the chain that leads to the holder of a path's first edge, and on along the path. That edge is its store.
func Along(kind Kind, path []*graph.Edge) *Chain {
	return &Chain{Kind: kind, Edges: append(reach(path[0].From), path...), Store: path[0], Subject: path[len(path)-1].To}
}

// reach returns the edges through which o was loaded from its base.
func reach(o *graph.Object) (path []*graph.Edge) {
	for ; o.Origin == graph.Loaded; o = o.Parent {
		for _, e := range o.Parent.Scan() {
			if e.To == o {
				path = append(path, e)
				break
			}
		}
	}
	slices.Reverse(path)
	return path
}

// Origin returns the object at which the chain starts.
func (c *Chain) Origin() *graph.Object { return c.Edges[0].From }

// Edge returns the first edge that has one of the roles, or nil.
func (c *Chain) Edge(roles ...graph.Role) *graph.Edge {
	for _, e := range c.Edges {
		if slices.Contains(roles, e.Role) {
			return e
		}
	}
	return nil
}

// Object returns the first object on the chain that has one of the shapes, or nil.
func (c *Chain) Object(shapes ...graph.Shape) *graph.Object {
	for _, e := range c.Edges {
		if slices.Contains(shapes, e.To.Shape) {
			return e.To
		}
	}
	return nil
}

// Binding returns the first edge from the store on by which a callable holds something, or nil.
func (c *Chain) Binding() *graph.Edge {
	start := max(slices.Index(c.Edges, c.Store), 0)
	for i := range c.Edges {
		if e := c.Edges[(start+i)%len(c.Edges)]; Binds(e) || wrapsInClosure(e) {
			return e
		}
	}
	return nil
}

// Binds reports whether e is how a callable holds something.
func Binds(e *graph.Edge) bool {
	return e.Role == graph.Self || e.Role == graph.Capture || e.Role == graph.Argument
}

func wrapsInClosure(e *graph.Edge) bool {
	return e.Role == graph.Wrapped && e.From.Shape == graph.Closure
}

// Key returns the edge by which a cache, dict or set is keyed by the subject, or nil.
func (c *Chain) Key() *graph.Edge { return c.Edge(graph.Key, graph.CacheKey) }

// IsCache tells a table that is read back by its key from a set that only collects.
func (c *Chain) IsCache() bool {
	switch key := c.Key(); {
	case key == nil:
		return false
	case key.Role == graph.CacheKey, key.From.Value.Is(model.Mapping):
		return true
	case !key.From.Has(graph.Consulted):
		return false
	default:
		// if type(x) not in _WARNED: _WARNED.add(type(x))
		return c.Subject.Has(graph.IsClass) || !key.From.Value.Is(model.Unordered)
	}
}

// Unproven reports whether a link is a guess.
func (c *Chain) Unproven() bool {
	return slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Strength == graph.Unknown })
}

// Permanent reports whether the cycle collector cannot end the chain.
func (c *Chain) Permanent() bool {
	switch c.Kind {
	case Rooted, Conditional:
		return c.Origin().Rooted() || c.pinned
	case Cycle:
		// The collector follows a tensor to its grad_fn, but no further into the graph.
		return slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Hidden || e.Role == graph.Derived })
	}
	return false
}
