package rules

import (
	"unleak/internal/finding"
	"unleak/internal/retention"
)

// This takes every cycle that no rule before it has.
//
//	self.child = Child(self)
func init() {
	register(&Rule{
		Code: "ULK015", Name: "back-reference",
		Summary:     "An object holds a part that holds the object",
		rank:        140,
		commonplace: true,
		search:      (*retention.Search).Cycles,
		weigh:       (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			if len(c.Edges) == 1 {
				f.Message, f.Label = title(c)+" holds itself in "+retention.Place(c.Store), "refers to its own holder"
			} else {
				f.Message, f.Label = title(c)+" holds `"+retention.HolderName(c.Edges[0].To)+"`, which holds it in turn", "closes the cycle"
			}
		},
	})
}
