package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// except OSError as error: self.error = error
var exceptionCycle = &Rule{
	Code: "ULK014", Name: "exception-cycle",
	Summary:   "An exception or frame is kept where its own traceback or locals reach it",
	needsCost: true,
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Cycle && c.Edge(graph.Traceback, graph.Local) != nil
	},
	explain: func(c *retention.Chain) (string, string) {
		if c.Edge(graph.Traceback) == nil {
			return "the variables of `" + c.Graph.Func.Name + "` lead back to themselves", "holds the function's variables"
		}
		return "a kept exception holds the frame of `" + c.Graph.Func.Name + "`, which holds the exception", "its traceback holds this frame"
	},
}
