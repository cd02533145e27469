package retention

import (
	"cmp"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
)

// Evidence is what the source shows of how often a chain is made, and of how much it holds. Each
// string is a clause that can stand as a reason, and is empty if nothing shows the like.
type Evidence struct {
	Once, Little string
	// Harmless is set for what matters little even though it may hold something costly.
	Harmless string
	// Sizeable is set for what is not known to be costly, but is as large as its user makes it.
	Sizeable string
	// Retry is the header of a loop that expects the exception which the chain keeps.
	Retry ir.Op
}

// Evidence weighs a chain that stays.
func (c *Chain) Evidence() Evidence {
	e := Evidence{Once: c.once(), Harmless: c.rare(), Retry: c.retry()}
	if c.Costly = cmp.Or(c.Costly, c.costOfShapes()); c.Costly == "" {
		e.Little, e.Sizeable = c.little(), c.sizeable()
	} else if size := c.CacheSize(); 0 < size && size <= fewEntries {
		// A couple of results are few, but one network is not.
		if e.Little = c.little(); size <= aCouple && c.Costly != c.Engine.Models.Principal(model.Differentiable).Costly {
			e.Harmless = e.Little
		}
	}
	// What lasts anyway would not keep the frames of all who were calling it.
	if e.Once != "" && c.Edge(graph.Traceback) != nil {
		e.Once, e.Sizeable = "", "it keeps the frames of all callers for good"
	}
	return e
}
