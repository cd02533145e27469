package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/retention"
)

// word returns the finding for a chain, without suggestions or a grade.
func (r *Rule) word(c *retention.Chain) finding.Finding {
	f := finding.Finding{
		Code: r.Code, Rule: r.Name, Location: c.Location(), Scope: c.Scope(),
		Origin: retention.Name(c.Origin()), Chain: c.Links(), Until: until(c), Signature: c.Signature(),
	}
	r.explain(c, &f)
	return f
}

const untilCollected = "the cycle collector runs; dropping the last name for it frees nothing"

// until completes "the object lives until ...".
func until(c *retention.Chain) string {
	switch {
	case c.Kind == retention.Cycle && c.Permanent():
		return "the process ends; the cycle collector cannot see through this cycle"
	case c.Kind == retention.Cycle, c.Kind == retention.Rooted && !c.Permanent(): // the second starts at a class
		return untilCollected
	case !c.Permanent():
		return name(c.Origin()) + " lets go of it"
	case c.Store.From.Has(graph.Bounded), c.Store.From.Value.Is(model.Bounded):
		return "newer entries evict it; `gc.collect()` does not free it"
	}
	return "the process ends; `gc.collect()` does not free it"
}

func title(c *retention.Chain) string { return "`" + retention.Title(c.Subject) + "`" }

func name(o *graph.Object) string { return "`" + retention.Name(o) + "`" }
