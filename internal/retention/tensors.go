package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// contexts reports what forward or setup_context leaves on its ctx.
func (s *search) contexts() {
	if len(s.Params) == 0 || s.Params[0] == nil || !s.Params[0].Value.Type.Is(model.AutogradContext) ||
		s.Func.Name != resolve.Forward && s.Func.Name != resolve.SetupContext {
		return
	}
	ctx := s.Params[0]
	for _, e := range s.Edges {
		if !made(e) || e.From.Base() != ctx {
			continue
		}
		chain := Chain{Kind: Context, Store: e, Site: s.deepest(&e.Site)}
		path := graph.Path(e, func(o *graph.Object) bool { return o.Has(graph.Output) })
		if path == nil {
			path = storedPath(e, func(o *graph.Object) bool { return o.Has(graph.IsTensor) && !o.Has(graph.Detached) })
		}
		if path == nil {
			path = storedPath(e, func(o *graph.Object) bool { return o.Has(graph.IsTensor) })
			chain.Doubt = "the tensor has no graph, so there is no cycle"
		}
		if path == nil {
			path = storedPath(e, isObjectInput)
			chain.Doubt = "the object is not seen to reach the output"
		}
		if path != nil {
			if slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return step.Ambiguous }) {
				chain.Doubt = mixedUp
			}
			chain.Edges, chain.Subject = slices.Concat(reach(e.From), path), path[len(path)-1].To
			s.found(chain)
		}
	}
}

// storedPath is graph.Path without what its objects held before the call: a
// module on ctx is not its weight on ctx.
func storedPath(e *graph.Edge, goal func(*graph.Object) bool) []*graph.Edge {
	path := graph.Path(e, goal)
	if slices.ContainsFunc(path, func(step *graph.Edge) bool { return step.Loaded && !step.From.Value.Is(model.Container) }) {
		return nil
	}
	return path
}

func isObjectInput(o *graph.Object) bool {
	if o.Origin == graph.Param && o.Site.Node.Has(parser.VarArgs) || o.Item && o.Parent.Origin == graph.Param && o.Parent.Site.Node.Has(parser.VarArgs) && o.Name == "*" {
		return true
	}
	return o.Origin == graph.Param && !o.Has(graph.Textual) && (o.Value.Class != nil && !o.Value.Is(model.Immortal) || o.Value.Is(model.Differentiable) ||
		o.Value.Kind == resolve.Unknown && o.Has(graph.Used))
}

// accumulations reports the stores that keep one more graph at each step.
func (s *search) accumulations() {
	for _, e := range s.Edges {
		base := e.From.Base()
		if made(e) && e.To.Has(graph.Loss) && e.Site.Inner == nil && (e.Branch.Repeats() || base.Has(graph.Receiver)) && (e.Role == graph.Total || e.Role == graph.Item && e.Label == "" && !e.Initial) {
			s.found(Chain{
				Kind: Accumulated, Edges: append(reach(e.From), e), Store: e, Subject: e.To,
				Doubt: "`backward()` frees the saved tensors, so only the graph's nodes pile up",
			})
		}
		if !made(e) || e.Initial || !base.Rooted() && !base.Has(graph.Receiver) {
			continue
		}
		if slices.ContainsFunc(e.From.Scan(), func(item *graph.Edge) bool { return item.To.Has(graph.Backpropagated) }) {
			continue
		}
		chain := Chain{Kind: Accumulated, Store: e, Site: s.deepest(&e.Site)}
		var path []*graph.Edge
		switch {
		case e.Role == graph.Total, e.Role == graph.Item && e.Label == "", e.Role == graph.Attribute && recomputed(e):
			path = storedPath(e, keepsGraph)
		default:
			continue
		}
		if path == nil && e.Role == graph.Total && e.Site.Inner == nil {
			path = graph.Path(e, s.mayKeepGraph)
			chain.Doubt = "the tensor may have no graph"
		}
		if path == nil || slices.ContainsFunc(path, func(step *graph.Edge) bool { return binds(step) || step.To.Has(graph.Backpropagated) }) {
			continue
		}
		if !base.Rooted() && chain.Doubt == "" {
			chain.Doubt = "its owner may be short-lived, or use the graph later"
		}
		chain.Edges, chain.Subject = slices.Concat(reach(e.From), path), path[len(path)-1].To
		s.found(chain)
	}
}

func keepsGraph(o *graph.Object) bool { return o.Origin == graph.Made && o.Has(graph.HasGraph) }

func (s *search) mayKeepGraph(o *graph.Object) bool {
	return o.Origin == graph.Param && s.engine.Models.Conventions.Losses.Match(o.Name)
}

// recomputed reports whether e stores a tensor that was computed from the one it replaces.
func recomputed(e *graph.Edge) bool {
	site, reads := e.Site.Innermost(), false
	if e.To.Has(graph.HasGraph) && site.Value.Is(parser.BinOp) {
		site.Value.Walk(func(n *parser.Node) bool {
			reads = reads || n.Kind == parser.Attribute && n.Text == e.Label
			return n.Kind == parser.BinOp
		})
	}
	return reads
}
