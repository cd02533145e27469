package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// A weak reference that can never do its work keeps nothing, so there is nothing to weigh.
//
//	ref(self.method)
//	module.register_forward_hook(ref(hook))
func init() {
	register(&Rule{
		Code: "ULK012", Name: "dead-weakref",
		Summary: "A weak reference is dead at once, or is registered where it is never dereferenced",
		rank:    20,
		search: func(s *retention.Search) []*retention.Chain {
			return append(each(s, s.Weak, deadAtOnce), each(s, s.Edges, neverRead)...)
		},
		weigh: func(*retention.Chain) bool { return true },
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Until, f.Signature = "", finding.Signature{}
			if c.Store.Role == graph.Hook {
				f.Message, f.Label = "a weak reference in "+retention.Place(c.Store)+" is called, but what it refers to never is", "calling it only dereferences it"
			} else {
				f.Message, f.Label = "the weak reference to "+name(c.Subject)+" is dead at once", "nothing else holds this new object"
			}
		},
	})
}

var (
	maybeNoMethod = retention.Doubt{ID: "maybe-no-method", Sentence: "its decorator may make it something other than a method"}
)

// deadAtOnce returns the chain if e refers weakly to a callable that is made on the spot and that nothing else holds.
func deadAtOnce(s *retention.Search, e *graph.Edge) *retention.Chain {
	o := e.To
	if e.Role != graph.Referent || e.From.Shape == graph.Attributes || !o.IsCallback() {
		return nil
	}
	if o.Site.Inner != nil || o.Has(graph.Escaped|graph.Named) || s.HeldStrongly(o) {
		return nil
	}
	c := justEdge(e)
	if o.Shape == graph.BoundMethod && o.Out[0].Strength == graph.Unknown {
		c.Suspect(maybeNoMethod)
	}
	return c
}

// neverRead returns the chain if e gives a library a plain weak reference to call.
func neverRead(_ *retention.Search, e *graph.Edge) *retention.Chain {
	if e.Role == graph.Hook && e.To.Origin == graph.Made && e.To.Value.Is(model.WeakReference) && e.To.Value.Class == nil {
		return justEdge(e)
	}
	return nil
}

func justEdge(e *graph.Edge) *retention.Chain {
	return &retention.Chain{Kind: retention.Held, Edges: []*graph.Edge{e}, Store: e, Subject: e.To}
}
