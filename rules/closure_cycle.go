package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// A closure or a generator holds what it captures.
//
//	self.ready = lambda: self.count > 0
func init() {
	register(&Rule{
		Code: "ULK004", Name: "closure-cycle",
		Summary: "A closure is stored on something that it captures",
		rank:    100,
		search: func(s *retention.Search) []*retention.Chain {
			return where(s.Cycles(), isClosedByCapture)
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			what := "a closure"
			if c.Binding().From.Shape == graph.Generator {
				what = "a generator"
			}
			f.Message, f.Label = title(c)+" is kept alive by "+what+" in "+retention.Place(c.Store), "captures "+name(c.Binding().To)
		},
	})
}

func isClosedByCapture(c *retention.Chain) bool {
	e := c.Binding()
	if e == nil || e.Role == graph.Self || e.Role == graph.Argument {
		return false
	}
	// self.rows = self.read_rows() holds its object as a bound method does.
	generatorMethod := e.From.Shape == graph.Generator && e.From.Func.Class != nil && e.To.Has(graph.Receiver)
	return !generatorMethod
}
