package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// A finalizer lasts until its object dies, so it must not hold that object.
//
//	finalize(self, self.close)
func init() {
	register(&Rule{
		Code: "ULK011", Name: "finalizer-holds-object",
		Summary: "A finalizer's callback or arguments reach the watched object",
		rank:    30,
		search: func(s *retention.Search) []*retention.Chain {
			return where(s.Conditionals(), func(c *retention.Chain) bool { return c.Store.Role == graph.Finalizer })
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Message, f.Label = title(c)+" is kept alive by its own finalizer, which so runs only at exit", "holds "+name(c.Subject)
		},
	})
}
