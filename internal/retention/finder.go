package retention

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/shape"
	"unleak/internal/summary"
)

// Finder inspects the functions of one file, and has all that is remembered between
// their chains. It is not safe for concurrent use.
type Finder struct {
	engine *summary.Engine
	module *ir.Module
	shapes *shape.Shapes
	// fates is filled when a chain first needs it.
	fates    map[*ir.Class]fate
	startUps map[*ir.Module]*startUpCode
	// lacks has the members that each method is still to be inspected with.
	lacks map[*ir.Func][]string
	// work is that on all functions, and heavyWork that on those which took more than lightWork.
	work, heavyWork int
}

// maxFileWork bounds the work on all the functions of a file, in the units of graph.MaxWork. Light
// ones do not count, since whether they are inspected at all depends on what was checked before.
const maxFileWork, lightWork = 600_000_000, 1_000_000

// NewFinder returns a Finder for the functions of module.
func NewFinder(engine *summary.Engine, module *ir.Module) *Finder {
	engine.ReadsCode(module)
	return &Finder{engine: engine, module: module, shapes: shape.New(engine), startUps: map[*ir.Module]*startUpCode{}}
}

// Exhausted reports whether the file has had its share of work.
func (f *Finder) Exhausted() bool { return f.heavyWork > maxFileWork }

// Work returns all the work that has been counted, but for that on summaries.
func (f *Finder) Work() int { return f.work + f.shapes.Work }

// Inspect passes the graph of a function to use, unless it is known to have nothing for a rule.
// It returns graph.ErrWork if it had to stop early.
func (f *Finder) Inspect(function *ir.Func, use func(*Search)) error {
	if f.engine.Quiet(function) {
		return nil
	}
	err := f.count(f.engine.Inspect(function, func(g *graph.Graph) { search(f.engine.Resolver, g, use) }))
	if function.IsBody() {
		return nil // what runs out of work here is a generated table or binding
	}
	return err
}

// InspectInherited is Inspect for the constructor and the methods that a class inherits.
func (f *Finder) InspectInherited(class *ir.Class, use func(*Search)) error {
	each := func(g *graph.Graph) { search(f.engine.Resolver, g, use) }
	return cmp.Or(f.count(f.engine.InspectInherited(class, each)), f.inspectMixedIn(class, each))
}

func (f *Finder) count(work int, err error) error {
	if f.work += work; work > lightWork {
		f.heavyWork += work
	}
	return err
}

// Adopt completes a chain that was found in g, so that it can be weighed and worded.
func (f *Finder) Adopt(g *graph.Graph, c *Chain) {
	c.Graph, c.Engine, c.finder = g, f.engine, f
	if c.Site == nil {
		c.Site = &c.Store.Site
	}
	if c.Inward {
		c.Site = f.inward(c.Site)
	}
	c.Costly = costWithin(f.engine.Resolver, c.Subject)
}

// inward follows a site into its callees for as long as they are in the checked
// file. It stops at a decorator, which is where its user would mend a cache.
func (f *Finder) inward(site *graph.Site) *graph.Site {
	for site.Inner != nil && site.Inner.Site().Func.Module() == f.module && !slices.Contains(site.Func.Wrappers, site.Op) {
		site = site.Inner.Site()
	}
	return site
}

// File returns the shape of the checked file.
func (c *Chain) File() *shape.Shape { return c.finder.shapes.Module(c.finder.module) }

// Stays is how most rules weigh a chain. It reports whether the subject could be freed but
// for the chain, and ordinary use does not end that. It adds the doubts and the lifetime that it learns of.
func (c *Chain) Stays() bool {
	if c.immortal() || c.Released() {
		return false
	}
	if c.hasOtherHolder() {
		c.Suspect(MixedUp)
	}
	if c.registeredForGood && c.isForExit() {
		c.Suspect(untilExit)
	}
	c.WeighLifetime()
	return true
}
