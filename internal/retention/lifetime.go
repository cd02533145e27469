package retention

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// immortal reports whether nothing could free the subject anyway.
func (s *search) immortal(c *Chain) bool {
	class := c.Subject.Value.Class
	return c.Kind != Accumulated && (c.Subject.Has(graph.Receiver) || c.Lasting) && class != nil && s.engine.Immortal(class)
}

// weighLifetime asks the statements at module level what becomes of the subject.
func (s *search) weighLifetime(c *Chain) {
	class := c.Subject.Value.Class
	switch {
	case c.Kind == Accumulated || c.Kind == DeadReference || c.Kind == UnreadReference:
	case s.Func.IsBody():
		c.Lasting = !s.abandoned(c.Subject.Base())
	case c.Subject.Has(graph.Receiver) && class != nil && s.engine.MadeAtImport(class):
		fate := s.fateOf(class.Def)
		c.Lasting, c.Costly = !fate.dropped, cmp.Or(c.Costly, fate.costly)
	}
}

// fate is what the statements at module level do with the instances of a class.
type fate struct {
	dropped bool
	// costly names a costly thing that they give one to hold.
	costly string
}

func (f *Finder) fateOf(class *lower.Class) fate {
	if f.fates != nil {
		return f.fates[class]
	}
	f.fates = map[*lower.Class]fate{}
	// A body that is too much work shows nothing to be dropped.
	_, _ = f.engine.Inspect(f.module.Body, func(g *graph.Graph) {
		s := &search{Finder: f, Graph: g}
		for _, o := range g.Objects {
			if o.Value.Kind != resolve.Instance || o.Value.Class == nil || o.Origin != graph.Made && !o.Has(graph.Named) {
				continue
			}
			before := f.fates[o.Value.Class.Def]
			f.fates[o.Value.Class.Def] = fate{
				dropped: before.dropped || s.dropped(o),
				costly:  cmp.Or(before.costly, s.costly(&Chain{Kind: Rooted, Subject: o})),
			}
		}
	})
	return f.fates[class]
}

// dropped reports whether the module lets go of an instance that its body has made.
func (s *search) dropped(o *graph.Object) bool {
	if o.Has(graph.Named | graph.Escaped) {
		// A function can rebind or delete the variable too, unless it is the one to fill it.
		return s.abandoned(o) || o.Var != nil && o.Var.Bindings[0].Value.Is(parser.Call) &&
			slices.ContainsFunc(o.Var.Bindings[1:], func(b lower.Binding) bool { return b.Scope.Func != nil })
	}
	// ref = weakref.ref(Model())
	s.Spend(len(s.Edges))
	return s.abandoned(o) || o.Site.Inner == nil && !slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		return e.To == o && e.Holds() && (e.Role != graph.Self || e.Site.Inner == nil)
	})
}

// abandoned reports whether the code lets go of o, and has not put it in something that it keeps.
func (s *search) abandoned(o *graph.Object) bool {
	const maxNesting = 3
	return o.Has(graph.Dropped) && !s.filed(o, maxNesting)
}

// filed reports whether the code's own statements leave o in an item or an
// attribute of what outlasts them, or its method in a module's variable.
func (s *search) filed(o *graph.Object, depth int) bool {
	s.Spend(len(s.Edges))
	return depth > 0 && slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		if e.To != o || !made(e) || e.Site.Inner != nil {
			return false
		}
		holder := e.From.Base()
		named := holder.Has(graph.Named) && !holder.Has(graph.Dropped)
		if e.Role == graph.Self {
			return named && s.Func.IsBody()
		}
		return (e.Role == graph.Item || e.Role == graph.Attribute) && (named || holder.Origin != graph.Made || s.filed(holder, depth-1))
	})
}

// weighBareClosure reports whether a closure that holds itself and no data is worth
// a finding. Libraries are full of them, so it takes a sign that someone is watching.
func (s *search) weighBareClosure(c *Chain) bool {
	if c.Subject.Shape != graph.Closure {
		return false
	}
	s.Spend(len(s.module.File.Source))
	if s.callerDrops(c.Subject) {
		return true
	}
	c.Doubt = "it is not seen to hold any data"
	called := false
	s.module.Body.Node.Walk(func(n *parser.Node) bool {
		called = called || n.Kind == parser.Call && n.Kids[0].Kind == parser.Name && n.Kids[0].Text == s.Func.Name
		return !called && n.Kind != parser.FunctionDef && n.Kind != parser.ClassDef
	})
	return called
}

// callerDrops reports whether the function returns the closure, to code in this
// file that lets go of it.
func (s *search) callerDrops(closure *graph.Object) (drops bool) {
	if !slices.Contains(s.Returns, closure) {
		return false
	}
	for _, f := range s.module.Funcs {
		if !drops && f != s.Func && mentions(f, s.Func.Name+"(") {
			work, _ := s.engine.Inspect(f, func(g *graph.Graph) {
				drops = slices.ContainsFunc(g.Objects, func(o *graph.Object) bool {
					return o.Shape == graph.Closure && o.Func == closure.Func && o.Has(graph.Dropped) && o.Has(graph.Named)
				})
			})
			s.Spend(work)
		}
	}
	return drops
}

// stored reports whether the code puts o in an attribute or an item, and so means to keep it.
func (s *search) stored(o *graph.Object) bool {
	s.Spend(len(s.Edges))
	return slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		return e.To == o && made(e) && !e.Initial && (e.Role == graph.Item || e.Role == graph.Attribute)
	})
}
