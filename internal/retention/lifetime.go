package retention

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// immortal reports whether nothing could free the subject anyway.
func (c *Chain) immortal() bool {
	return c.Subject.Value.Kind == resolve.Instance && c.Subject.Value.Class != nil && c.Engine.Immortal(c.Subject.Value.Class)
}

// WeighLifetime asks the statements at module level what becomes of the subject.
func (c *Chain) WeighLifetime() {
	switch class := c.Subject.Value.Class; {
	case c.Graph.Func.IsBody():
		c.Lasting = !abandoned(c.Graph, c.Subject.Base())
	case c.Subject.Has(graph.Receiver) && c.Engine.MadeAtImport(class):
		fate := c.finder.fateOf(class.Def)
		c.Lasting, c.Costly = !fate.dropped, cmp.Or(c.Costly, fate.costly)
	}
}

// fate is what the statements at module level do with the instances of a class.
type fate struct {
	dropped bool
	// costly names a costly thing that they give one to hold.
	costly string
}

func (f *Finder) fateOf(class *ir.Class) fate {
	if f.fates != nil {
		return f.fates[class]
	}
	f.fates = map[*ir.Class]fate{}
	// A body that is too much work shows nothing to be dropped.
	_ = f.count(f.engine.Inspect(f.module.Body, func(g *graph.Graph) {
		for _, o := range g.Objects {
			if o.Value.Kind == resolve.Instance && o.Value.Class != nil {
				before := f.fates[o.Value.Class.Def]
				f.fates[o.Value.Class.Def] = fate{before.dropped || dropped(g, o), cmp.Or(before.costly, costWithin(f.engine.Resolver, o))}
			}
		}
	}))
	return f.fates[class]
}

// dropped reports whether the module lets go of an instance that its body has made.
func dropped(g *graph.Graph, o *graph.Object) bool {
	switch {
	case abandoned(g, o):
		return true
	case o.Has(graph.Named | graph.Escaped):
		// A function can rebind or delete the variable too, unless it is the one to fill it.
		return o.Var != nil && o.Var.Bindings[0].Value().Is(ir.Call) &&
			slices.ContainsFunc(o.Var.Bindings[1:], func(b ir.Binding) bool { return b.Scope.Func != nil })
	}
	// ref = weakref.ref(Model())
	return o.Site.Inner == nil && !anyTo(g, o, func(e *graph.Edge) bool {
		ownMethod := e.Role == graph.Self && e.Site.Inner != nil
		return e.Holds() && !ownMethod
	})
}

// abandoned reports whether the code lets go of o, and has not put it in something that it keeps.
func abandoned(g *graph.Graph, o *graph.Object) bool {
	const maxNesting = 3
	return o.Has(graph.Dropped) && !filed(g, o, maxNesting)
}

// filed reports whether the code's own statements leave o in an item or an
// attribute of what outlasts them, or its method in a module's variable.
func filed(g *graph.Graph, o *graph.Object, depth int) bool {
	return depth > 0 && anyTo(g, o, func(e *graph.Edge) bool {
		holder := e.From.Base()
		named := holder.Has(graph.Named) && !holder.Has(graph.Dropped)
		switch {
		case !isStore(e) || e.Site.Inner != nil:
			return false
		case e.Role == graph.Self:
			return named && g.Func.IsBody()
		case isPlace(e):
			return named || holder.Origin != graph.Made || filed(g, holder, depth-1)
		}
		return false
	})
}

func isPlace(e *graph.Edge) bool { return e.Role == graph.Item || e.Role == graph.Attribute }

// stored reports whether the code puts o in an attribute or an item, and so means to keep it.
func (s *Search) stored(o *graph.Object) bool {
	return s.AnyTo(o, func(e *graph.Edge) bool { return !e.Initial && isPlace(e) })
}

// pinned reports whether the function leaves o in something long-lived.
func (s *Search) pinned(o *graph.Object) bool {
	return o.Has(graph.Pinned) || anyTo(s.Graph, o, func(e *graph.Edge) bool {
		return e.From.Rooted() && !e.Dead && e.Strength == graph.Strong && e.Role != graph.CacheKey
	})
}
