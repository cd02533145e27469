package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
)

// A nested function that calls itself holds itself, and with that all else that it captures.
//
//	def walk(node): seen.add(node); walk(node.next)
func init() {
	register(&Rule{
		Code: "ULK005", Name: "recursive-closure",
		Summary: "A nested function refers to itself and captures data",
		rank:    90,
		search: func(s *retention.Search) []*retention.Chain {
			return where(s.Cycles(), func(c *retention.Chain) bool { return c.Subject.Shape == graph.Closure && c.Edge(graph.Capture) != nil })
		},
		weigh: func(c *retention.Chain) bool {
			if len(retention.CapturedData(c.Graph, c.Subject)) > 0 || callerDrops(c) {
				return c.Stays()
			}
			// Libraries are full of those that hold no data, so it takes a sign that someone is watching.
			c.Suspect(holdsNoData)
			return slices.ContainsFunc(c.File().Calling(c.Graph.Func.Name).Funcs(), (*ir.Func).IsBody) && c.Stays()
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			held := "it"
			if data := retention.CapturedData(c.Graph, c.Subject); len(data) > 0 {
				held = name(data[0].To)
			}
			f.Message, f.Label = name(c.Subject)+" refers to itself, so "+held+" outlives the call", "holds itself through a closure cell"
		},
	})
}

var (
	holdsNoData = retention.Doubt{ID: "holds-no-data", Sentence: "it is not seen to hold any data"}
)

// callerDrops reports whether the closure gets to a caller in this file that lets go of it.
//
//	walk = make_walker(); del walk
func callerDrops(c *retention.Chain) bool {
	isDropped := func(o *graph.Object) bool {
		return o.Func == c.Subject.Func && o.Has(graph.Dropped)
	}
	return slices.ContainsFunc(c.File().Calling(c.Graph.Func.Name).Funcs(), func(caller *ir.Func) (drops bool) {
		work, _ := c.Engine.Inspect(caller, func(g *graph.Graph) { drops = slices.ContainsFunc(g.Objects, isDropped) })
		c.Graph.Spend(work)
		return drops
	})
}
