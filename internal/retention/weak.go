package retention

import (
	"unleak/internal/graph"
	"unleak/internal/model"
)

// deadReferences reports the weak references that can never do their work.
func (s *search) deadReferences() {
	for _, e := range s.Edges {
		switch {
		case e.Loaded:
		case e.Role == graph.Referent && e.From.Shape != graph.Attributes && s.temporary(e.To):
			chain := Chain{Kind: DeadReference, Edges: []*graph.Edge{e}, Store: e, Subject: e.To}
			if e.To.Shape == graph.BoundMethod && e.To.Out[0].Strength == graph.Unknown {
				chain.Doubt = "its decorator may make it something other than a method"
			}
			s.found(chain)
		case e.Role == graph.Hook && e.Library != "" && e.Strength == graph.Strong && e.To.Origin == graph.Made && e.To.Value.Is(model.WeakReference) && e.To.Value.Class == nil:
			s.found(Chain{Kind: UnreadReference, Edges: []*graph.Edge{e}, Store: e, Subject: e.To})
		}
	}
}

// temporary reports whether o is a callable that is made on the spot and that
// nothing holds strongly.
func (s *search) temporary(o *graph.Object) bool {
	return o.Origin == graph.Made && o.Site.Inner == nil && o.IsCallback() && !o.Has(graph.Escaped|graph.Named) && !s.HeldStrongly(o)
}
