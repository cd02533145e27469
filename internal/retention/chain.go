// Package retention finds, in a function's graph, the chains of references that
// keep an object alive, and weighs what could release them.
package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/summary"
	"unleak/parser"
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
	// Context starts at the ctx of an autograd function.
	Context
	// Accumulated is a store that adds to what is kept, of a tensor with its graph.
	Accumulated
	// LocalClass starts at a class that each call makes anew.
	LocalClass
	// DeadReference is a weak reference to an object that nothing else holds.
	DeadReference
	// UnreadReference is a weak reference in a place that expects a callable.
	UnreadReference
)

// Chain is a path of references. It is part of a graph, and as short-lived.
type Chain struct {
	Kind  Kind
	Edges []*graph.Edge
	// Store is the edge to blame, and Site the place to report it, in the checked file.
	Store *graph.Edge
	Site  *graph.Site
	// Subject is the object that is kept.
	Subject *graph.Object
	// Doubt says why the chain may not last although its links exist, or is empty.
	Doubt string
	// Costly names the costly thing that is held, if one is known.
	Costly string
	// Lasting is set when the code makes the subject once and is not seen to let go of it.
	Lasting bool

	Graph  *graph.Graph
	Engine *summary.Engine

	// pinned is set when the origin is no root, but is put in one.
	pinned bool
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
		if e := c.Edges[(start+i)%len(c.Edges)]; binds(e) || e.Role == graph.Wrapped && e.From.Shape == graph.Closure {
			return e
		}
	}
	return nil
}

func binds(e *graph.Edge) bool {
	return e.Role == graph.Self || e.Role == graph.Capture || e.Role == graph.Argument
}

// Unproven reports whether a link is a guess.
func (c *Chain) Unproven() bool {
	return slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Strength == graph.Unknown })
}

// Permanent reports whether the cycle collector cannot end the chain.
func (c *Chain) Permanent() bool {
	if c.Kind == Rooted || c.Kind == Conditional {
		return c.Origin().Rooted() || c.pinned
	}
	// The collector follows a tensor to its grad_fn, but no further into the graph.
	return c.Kind == Cycle && slices.ContainsFunc(c.Edges, func(e *graph.Edge) bool { return e.Hidden || e.Role == graph.Derived })
}

// Finder finds the chains of one file. It is not safe for concurrent use.
type Finder struct {
	engine *summary.Engine
	module *lower.Module
	work   int
	// fates is filled when a chain first needs it.
	fates map[*lower.Class]fate
}

// MaxFileWork bounds the work on all the functions of a file, in the units of graph.MaxWork.
const MaxFileWork = 600_000_000

// Exhausted reports whether the file has had its share of work.
func (f *Finder) Exhausted() bool { return f.work > MaxFileWork }

// NewFinder returns a Finder for the functions of module.
func NewFinder(engine *summary.Engine, module *lower.Module) *Finder {
	return &Finder{engine: engine, module: module}
}

// Find passes each chain that f makes to report, which must not keep it.
// It returns graph.ErrWork if it had to stop early in a function.
func (f *Finder) Find(function *lower.Func, report func(*Chain)) error {
	work, err := f.engine.Inspect(function, func(g *graph.Graph) {
		s := &search{Finder: f, Graph: g, report: report}
		s.contexts()
		s.deadReferences()
		s.conditionals()
		s.roots()
		if !function.IsBody() {
			s.accumulations()
		}
		s.cycles()
		s.localClasses()
	})
	f.work += work
	if function.IsBody() {
		return nil // what runs out of work here is a generated table or binding
	}
	return err
}

// search is the state of Find for one graph.
type search struct {
	*Finder
	*graph.Graph
	report func(*Chain)
	// blamed are the stores that already have their chain.
	blamed []*graph.Edge
	// exceptions are the places in callees whose exceptions have their chain.
	exceptions []*parser.Node
}

// found completes a chain and reports it, unless something releases it.
func (s *search) found(c Chain) {
	s.Spend(len(s.Edges) + len(s.Objects))
	if slices.Contains(s.blamed, c.Store) {
		return
	}
	s.blamed = append(s.blamed, c.Store)
	c.Graph, c.Engine = s.Graph, s.engine
	if c.Site == nil {
		c.Site = &c.Store.Site
	}
	if c.Kind != DeadReference && c.Kind != UnreadReference && c.Kind != Context {
		if s.immortal(&c) {
			return
		}
		released, doubt := s.released(&c)
		if released {
			return
		}
		if doubt != "" {
			c.Doubt = doubt
		}
	}
	c.Costly = s.costly(&c)
	s.weighLifetime(&c)
	s.Spend(len(s.module.File.Source)) // a fix looks through the whole file
	s.report(&c)
}

// made reports whether the function leaves e behind.
func made(e *graph.Edge) bool { return !e.Loaded && e.Holds() }

// deepest follows a site into its callees for as long as they are in the checked
// file. It stops at a decorator, which is where its user would mend a cache.
func (s *search) deepest(site *graph.Site) *graph.Site {
	for site.Inner != nil && site.Inner.Func.Module() == s.module && !slices.Contains(site.Func.Wrappers(), site.Node) {
		site = site.Inner
	}
	return site
}
