package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
)

// The ctx of an autograd function lives as long as the graph, and is the grad_fn of the output.
//
//	ctx.result = result
func init() {
	register(&Rule{
		Code: "ULK003", Name: "autograd-ctx",
		Summary: "A tensor, or an owner of the output, is an attribute of an autograd context",
		rank:    10,
		search: func(s *retention.Search) []*retention.Chain {
			return append(onContext(s), where(s.Cycles(), passesThroughOutput)...)
		},
		weigh: func(c *retention.Chain) bool {
			if c.Kind == retention.Cycle {
				return c.Stays()
			}
			// No release ends a cycle through the output: the code that has the ctx runs only if `backward()` does.
			if !mayHoldOutput(c) {
				c.WeighBackward()
			}
			c.WeighLifetime()
			return true
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			place := retention.Place(c.Store)
			if c.Kind == retention.Cycle {
				f.Message, f.Label = title(c)+" keeps a result of an autograd function whose ctx holds it", "ctx holds "+name(c.Subject)
				return
			}
			f.Until = "the last tensor computed from the output is dropped, even after `backward()`"
			switch {
			case c.Subject.Has(graph.Output):
				f.Message, f.Label = place+" holds the output, whose grad_fn is that same ctx", "leads to the output"
				f.Until = "the cycle collector runs, or for ever once the graph grows on from the output"
			case c.Subject.Has(graph.IsTensor):
				f.Message, f.Label = place+" keeps a tensor alive after `backward()`", "`backward()` frees only saved tensors"
			default:
				f.Message, f.Label = place+" keeps an input object alive as long as the graph", "a cycle if it ever keeps the output"
			}
		},
	})
}

var (
	detachedTensor   = retention.Doubt{ID: "detached-tensor", Sentence: "the tensor has no graph, so there is no cycle"}
	outputNotReached = retention.Doubt{ID: "output-not-reached", Sentence: "the object is not seen to reach the output"}
)

// mayHoldOutput reports whether the store keeps the output, or what a call has made of it and may be a view.
//
//	ctx.cache = (mask, as_native_array(result))
func mayHoldOutput(c *retention.Chain) bool {
	isReturned := func(arg ir.Op) bool {
		return arg.Is(ir.Load) && slices.ContainsFunc(c.Graph.Func.Returns, func(returned ir.Op) bool { return returned.Var() == arg.Var() })
	}
	return graph.Path(c.Store, func(o *graph.Object) bool {
		return o.Has(graph.Output) || o.Origin == graph.Made && !o.Has(graph.IsTensor) && o.Site.Op.Is(ir.Call) && o.Site.Op.Any(isReturned)
	}) != nil
}

// passesThroughOutput leaves a hook on the output to its own rule.
//
//	self.out = Scale.apply(x, self)
func passesThroughOutput(c *retention.Chain) bool {
	return c.Edge(graph.GradFn) != nil && c.Store.Role != graph.Hook
}

// onContext returns what forward or setup_context leaves on its ctx.
func onContext(s *retention.Search) []*retention.Chain {
	if s.Func.Name != resolve.Forward && s.Func.Name != resolve.SetupContext {
		return nil
	}
	return each(s, s.Stores, keptByContext)
}

// keptByContext returns the chain to the worst that a store into the ctx keeps.
func keptByContext(_ *retention.Search, e *graph.Edge) *retention.Chain {
	if ctx := e.From.Base(); ctx.Origin != graph.Param || !ctx.Value.Type.Is(model.AutogradContext) {
		return nil
	}
	var doubts []retention.Doubt
	path := graph.Path(e, func(o *graph.Object) bool { return o.Has(graph.Output) })
	if path == nil {
		path = retention.StoredPath(e, func(o *graph.Object) bool { return o.Has(graph.IsTensor) && !o.Has(graph.Detached) })
	}
	if path == nil {
		path, doubts = retention.StoredPath(e, func(o *graph.Object) bool { return o.Has(graph.IsTensor) }), []retention.Doubt{detachedTensor}
	}
	if path == nil {
		path, doubts = retention.StoredPath(e, isObjectInput), []retention.Doubt{outputNotReached}
	}
	if path == nil {
		return nil
	}
	c := retention.Along(retention.Held, path)
	c.Inward, c.Doubts = true, doubts
	if slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return step.Ambiguous }) {
		c.Suspect(retention.MixedUp)
	}
	return c
}

// isObjectInput reports whether o is an argument that could come to hold the output.
func isObjectInput(o *graph.Object) bool {
	if o.Name == "*" {
		return isVarArgs(o.Parent) // ctx.inputs = list(args)
	}
	switch {
	case o.Origin != graph.Param || o.Has(graph.Textual):
		return false
	case o.Value.Class != nil:
		return !o.Value.Is(model.Immortal)
	case o.Value.Kind == resolve.Unknown:
		return o.Has(graph.Used)
	}
	return isVarArgs(o) || o.Value.Is(model.Differentiable)
}

func isVarArgs(o *graph.Object) bool { return o.Var.Has(ir.VarArgs) }
