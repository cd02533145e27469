package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
)

// A tensor holds the graph that it was computed by, so a total or a list of them holds every step's.
//
//	self.total += loss
func init() {
	register(&Rule{
		Code: "ULK009", Name: "graph-accumulation",
		Summary: "A tensor is kept across steps with its graph",
		rank:    150,
		search: func(s *retention.Search) []*retention.Chain {
			if s.Func.IsBody() || s.Func.Kind == ir.Inherited {
				return nil
			}
			return append(each(s, s.Stores, afterBackward), each(s, s.Stores, withWholeGraph)...)
		},
		weigh: func(c *retention.Chain) bool {
			adds := c.Store.Role != graph.Attribute || isRecomputed(c.Store)
			return adds && !c.Released()
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Message, f.Label = retention.Place(c.Store)+" keeps the autograd graph of every step", "not detached"
			f.Signature.Subject = finding.Mark{Sort: "graph"}
		},
	})
}

var (
	onlyNodes       = retention.Doubt{ID: "only-nodes", Sentence: "`backward()` frees the saved tensors, so only the graph's nodes pile up"}
	maybeNoGraph    = retention.Doubt{ID: "maybe-no-graph", Sentence: "the tensor may have no graph"}
	shortLivedOwner = retention.Doubt{ID: "short-lived-owner", Sentence: "its owner may be short-lived, or use the graph later"}
)

// accumulates recognises `total += x` and `items.append(x)`.
func accumulates(e *graph.Edge) bool {
	appends := e.Role == graph.Item && e.Label == "" && !e.Initial
	return appends || e.Role == graph.Total
}

// afterBackward returns the chain if e adds a loss that has been backpropagated, in a loop or to the receiver.
func afterBackward(_ *retention.Search, e *graph.Edge) *retention.Chain {
	if !e.To.Has(graph.Loss) || e.Site.Inner != nil || !accumulates(e) {
		return nil
	}
	if !e.Branch.Repeats() && !e.From.Base().Has(graph.Receiver) {
		return nil
	}
	c := retention.Along(retention.Held, []*graph.Edge{e})
	c.Suspect(onlyNodes)
	return c
}

// withWholeGraph returns the chain if e adds a tensor that still has its graph, to a root or to the receiver.
func withWholeGraph(s *retention.Search, e *graph.Edge) *retention.Chain {
	assigns := e.Role == graph.Attribute && e.To.Has(graph.HasGraph) // see isRecomputed
	if !assigns && !accumulates(e) {
		return nil
	}
	rooted := e.From.Rooted()
	if !rooted && !e.From.Base().Has(graph.Receiver) {
		return nil
	}
	var doubts []retention.Doubt
	path := retention.StoredPath(e, func(o *graph.Object) bool { return o.Has(graph.HasGraph) })
	if path == nil && e.Role == graph.Total && e.Site.Inner == nil {
		path = graph.Path(e, func(o *graph.Object) bool {
			return s.Resolver.Models.Conventions.Losses.Match(o.Name)
		})
		doubts = append(doubts, maybeNoGraph)
	}
	// Losses that are collected for one `backward()` are kept by design.
	if path == nil || slices.ContainsFunc(path, retention.Binds) || slices.ContainsFunc(slices.Concat(path, e.From.Scan()), isBackpropagated) {
		return nil
	}
	c := retention.Along(retention.Held, path)
	if c.Inward, c.Doubts = true, doubts; !rooted {
		c.Suspect(shortLivedOwner)
	}
	return c
}

func isBackpropagated(e *graph.Edge) bool { return e.To.Has(graph.Backpropagated) }

// isRecomputed reports whether e stores a tensor that was computed from the one it replaces.
//
//	self.mean = 0.9 * self.mean + 0.1 * x
func isRecomputed(e *graph.Edge) (reads bool) {
	if value := e.Site.Innermost().Value; value.Is(ir.Operate) {
		value.Walk(func(n ir.Op) bool {
			same := n.Is(ir.Attr) && n.Key() == e.Label
			reads = reads || same
			return n.Is(ir.Operate)
		})
	}
	return reads
}
