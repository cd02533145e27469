package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// severity grades a chain and, for a note, says why it is no more than that.
func severity(r *Rule, c *retention.Chain) (_ finding.Severity, doubt string) {
	switch {
	case c.Unproven():
		return finding.Note, "a link is unproven"
	case c.Doubt != "":
		return finding.Note, c.Doubt
	case c.Lasting && c.Costly == "":
		return finding.Note, "it is not seen to be dropped, and nothing costly is known to be held"
	case r.needsCost && c.Costly == "" && !c.Permanent():
		return finding.Note, "nothing costly is known to be held"
	case c.Subject.Has(graph.IsClass) && c.Subject.Shape != graph.Class:
		return finding.Warning, "" // no class that is made at run time is known to get here
	case c.Kind == retention.Rooted && c.Subject.Base().Origin == graph.Param && !c.Subject.IsSubject():
		return finding.Warning, "" // nor a short-lived argument
	case c.Permanent():
		return finding.Error, ""
	}
	return finding.Warning, ""
}

// until completes "the object lives until ...".
func until(c *retention.Chain) string {
	switch {
	case c.Kind == retention.DeadReference || c.Kind == retention.UnreadReference:
		return ""
	case c.Kind == retention.Context && c.Subject.Has(graph.Output):
		return "the cycle collector runs, or for ever once the graph grows on from the output"
	case c.Kind == retention.Context:
		return "the last tensor computed from the output is dropped, even after `backward()`"
	case c.Kind == retention.Accumulated, c.Kind == retention.Conditional && !c.Permanent():
		return "`" + retention.Name(c.Origin()) + "` lets go of it"
	case c.Kind == retention.Rooted && c.Store.From.Has(graph.Bounded):
		return "newer entries evict it; `gc.collect()` does not free it"
	case c.Permanent() && c.Kind == retention.Cycle:
		return "the process ends; the cycle collector cannot see through this cycle"
	case c.Permanent():
		return "the process ends; `gc.collect()` does not free it"
	}
	return "the cycle collector runs; dropping the last name for it frees nothing"
}

func title(c *retention.Chain) string { return "`" + retention.Title(c.Subject) + "`" }

func name(o *graph.Object) string { return "`" + retention.Name(o) + "`" }
