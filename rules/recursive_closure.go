package rules

import (
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// def walk(node): seen.add(node); walk(node.next)
var recursiveClosure = &Rule{
	Code: "ULK005", Name: "recursive-closure",
	Summary: "A nested function refers to itself and captures data",
	match: func(c *retention.Chain) bool {
		return c.Kind == retention.Cycle && c.Subject.Shape == graph.Closure && c.Edge(graph.Capture) != nil
	},
	explain: func(c *retention.Chain) (string, string) {
		held := "it"
		if data := retention.CapturedData(c.Graph, c.Subject); len(data) > 0 {
			held = name(data[0].To)
		}
		return name(c.Subject) + " refers to itself, so " + held + " outlives the call", "holds itself through a closure cell"
	},
}
