package retention

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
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
		c.Lasting = !c.Subject.Base().Has(graph.Dropped)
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
		return o.Has(graph.Dropped) || o.Var != nil && o.Var.Bindings[0].Value.Is(parser.Call) &&
			slices.ContainsFunc(o.Var.Bindings[1:], func(b lower.Binding) bool { return b.Scope.Func != nil })
	}
	// ref = weakref.ref(Model())
	s.Spend(len(s.Edges))
	return o.Has(graph.Dropped) || o.Site.Inner == nil && !slices.ContainsFunc(s.Edges, func(e *graph.Edge) bool {
		return e.To == o && e.Holds() && (e.Role != graph.Self || e.Site.Inner == nil)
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

// registersOwn reports a store, into something long-lived, of a callback that holds
// an instance which this code has made, and returns whether e is one.
func (s *search) registersOwn(e *graph.Edge) bool {
	if !e.To.IsCallback() || e.Initial || e.Role != graph.Hook && (e.Role != graph.Item && e.Role != graph.Key || e.Label != "") {
		return false
	}
	path := graph.Path(e, func(o *graph.Object) bool {
		return o.Origin == graph.Made && o.Value.Kind == resolve.Instance && o.Value.Class != nil && !o.IsCallback()
	})
	if path == nil || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !binds(step) && step.Role != graph.Wrapped }) || e.SubjectPath() != nil {
		return false
	}
	chain := Chain{Kind: Rooted, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: path[len(path)-1].To}
	if chain.Subject.Site.Inner != nil && e.To.Site.Inner != nil {
		return false // the callee has done it all, and reports it
	}
	subject, holder := chain.Subject, e.From.Base()
	chain.Lasting = !subject.Has(graph.Dropped) && (subject.Has(graph.Pinned) || !slices.Contains(s.Returns, subject))
	switch class := subject.Value.Class; {
	case subject.Has(graph.Dropped):
	case chain.Lasting && holder.Var != nil && !holder.Value.Is(model.Container):
		return true // two objects of a script, neither of which outlives the other
	case s.engine.IsCloser(class, e.To.Name), e.Library != "" && s.engine.Member(class, "__del__").Func != nil:
		chain.Doubt = "it may be meant to last until the process ends"
	}
	s.found(chain)
	return true
}
