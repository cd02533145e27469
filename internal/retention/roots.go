package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/resolve"
)

var (
	lastingArguments = Doubt{"lasting-arguments", "callers may pass only objects that last anyway"}
	borrowedLink     = Doubt{"borrowed-link", "it is reached only through what another object holds for now"}
	releaseSkipped   = Doubt{"release-skipped", "it stays only if an exception or a return skips its release"}
	attributeIsOwn   = Doubt{"attribute-is-own", "the new class may have a container of its own, and not that of a base"}
)

// Rooted returns the chains from something long-lived that grows, to an object that it should not keep:
// the instance that a method runs on, one that the function makes, a class that varies, or a frame.
func (s *Search) Rooted() []*Chain { return s.rooted.get(s, (*Search).findRooted) }

func (s *Search) findRooted() (chains []*Chain) {
	add := func(c *Chain) {
		if c != nil {
			chains = append(chains, c)
		}
	}
	for _, e := range s.Additions {
		if e.IsGuessed() && !e.To.IsCallback() && !e.To.Has(graph.Receiver) {
			continue
		}
		if path := e.SubjectPath(); path != nil {
			add(s.FromRoot(path))
		} else if path := s.toOneMore(e); path != nil {
			add(s.FromRoot(path))
		} else if !e.Settled {
			add(s.registration(e))
		}
	}
	for _, e := range s.skippable {
		if c := s.FromRoot(e.SubjectPath()); c != nil && !c.Subject.Has(graph.IsClass) {
			c.Suspect(releaseSkipped)
			add(c)
		}
	}
	for _, e := range s.Stores {
		if e.To.Has(graph.NewClass) {
			add(s.onAncestor(e))
		}
	}
	return chains
}

// toOneMore returns the path from e to an instance that this function makes, of a class whose own module makes just one.
//
//	Model().score(x)
func (s *Search) toOneMore(e *graph.Edge) []*graph.Edge {
	if !e.Settled {
		return nil
	}
	return graph.Path(e, func(o *graph.Object) bool {
		class := o.Value.Class
		if o.Origin != graph.Made || o.Site.Inner != nil || o.Value.Kind != resolve.Instance || class == nil {
			return false
		}
		return class.Def.Scope.Module != s.Func.Module() && s.Resolver.MadeAtImport(class)
	})
}

// FromRoot returns the chain for a path that starts with one of the Additions. It returns nil
// for no path, for a registry that is filled at import, and if a callee reports the same.
func (s *Search) FromRoot(path []*graph.Edge) *Chain {
	if path == nil {
		return nil
	}
	c := Along(Rooted, path)
	store, subject := c.Store, c.Subject
	replaceable := subject.Has(graph.NewClass) && !s.stored(subject)
	if s.Func.IsBody() && !replaceable {
		return nil
	}
	if store.Settled && !s.knowsMore(store, subject) {
		return nil
	}
	if store.Role != graph.CacheKey && c.KeepsArgument() && !store.From.Has(graph.Shared) {
		c.Suspect(lastingArguments)
	}
	// cursor = job.cursor; cursor.query = self; SEEN.append(cursor)
	if slices.ContainsFunc(path[1:], func(e *graph.Edge) bool { return !e.Loaded && !e.Initial && e.From.Origin == graph.Loaded }) {
		c.Suspect(borrowedLink)
	}
	// A container that evicts does its job, so what is to be mended is its use.
	c.Inward = (c.IsCache() || subject.Has(graph.IsClass)) && store.Ending != graph.Evicted
	return c
}

// hasOtherHolder reports whether the store may be into something else than the chain's root.
//
//	(master or _default_root).children[name] = self
func (c *Chain) hasOtherHolder() bool {
	store := c.Store
	return c.Kind == Rooted && store.Ambiguous && anyTo(c.Graph, store.To, func(e *graph.Edge) bool {
		return e.From != store.From && e.Site.Innermost().Op == store.Site.Innermost().Op
	})
}

// KeepsArgument reports whether the subject is any object that a caller passes.
func (c *Chain) KeepsArgument() bool {
	return c.Subject.Base().Origin == graph.Param && !c.Subject.IsSubject()
}

// knowsMore reports whether the function can add to what a callee has reported of its own store.
func (s *Search) knowsMore(store *graph.Edge, subject *graph.Object) bool {
	if !subject.Has(graph.IsClass) {
		return !subject.IsDeclaredCallback()
	}
	// super().__init_subclass__() is given a class that is no newer than its own.
	return subject.Has(graph.NewClass) && store.Site.Op.Callee().Name() != s.Func.Name
}

// onAncestor returns the chain if e puts a new class in a container on one of its bases, which outlive it.
//
//	for base in cls.__mro__[1:]: base.children.append(cls)
func (s *Search) onAncestor(e *graph.Edge) *Chain {
	const toAncestor = 2 // the tuple of bases, and one of its items
	cycle := graph.Cycle(e)
	if len(cycle) <= toAncestor || !e.Grows() {
		return nil
	}
	switch cycle = rotate(cycle, e.To); {
	case s.Resolver.Models.Conventions.ClassAttributes.Match(cycle[0].Label):
		return &Chain{Kind: Rooted, Edges: cycle[toAncestor:], Store: e, Subject: e.To}
	case cycle[0].Loaded && cycle[0].Role == graph.Attribute && cycle[len(cycle)-1] == e && !e.Initial:
		// What a class has before anything is stored in it is mostly inherited: cls.root.variants.add(cls)
		return &Chain{Kind: Rooted, Edges: cycle[1:], Store: e, Subject: e.To, Doubts: []Doubt{attributeIsOwn}}
	}
	return nil
}
