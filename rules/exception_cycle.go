package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
)

// An exception holds the frame that caught it, and a frame holds its variables.
//
//	except OSError as error: self.error = error
func init() {
	register(&Rule{
		Code: "ULK014", Name: "exception-cycle",
		Summary:     "An exception or frame is kept where its own traceback or locals reach it",
		rank:        80,
		commonplace: true,
		cause:       caughtInCallee,
		search: func(s *retention.Search) []*retention.Chain {
			cycles := where(s.Cycles(), func(c *retention.Chain) bool { return c.Edge(graph.Traceback, graph.Local) != nil })
			return slices.Concat(cycles, each(s, s.Stores, (*retention.Search).Raised), each(s, s.Stores, (*retention.Search).Snapshot))
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			switch function := c.Graph.Func.Name; {
			case c.Kind == retention.Rooted:
				f.Message, f.Label = name(c.Origin())+" is made once, and keeps the frames of every call that raises it", "its traceback gains this frame"
			case c.Kind == retention.Held:
				f.Message, f.Label = retention.Place(c.Store)+" keeps every variable of another call alive", "holds that call's variables"
			case c.Edge(graph.Traceback) == nil:
				f.Message, f.Label = "the variables of `"+function+"` lead back to themselves", "holds the function's variables"
			default:
				f.Message, f.Label = "a kept exception holds the frame of `"+function+"`, which holds the exception", "its traceback holds this frame"
			}
		},
	})
}

// caughtInCallee returns the handler, which is one cause however often the function calls it.
func caughtInCallee(c *retention.Chain) (handler ir.Op, ok bool) {
	if traceback := retention.CalleeTraceback(c.Edges); traceback != nil {
		return traceback.Site.Innermost().Op, true
	}
	return handler, false
}
