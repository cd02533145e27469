package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/growth"
	"unleak/internal/retention"
)

var (
	unprovenLink = retention.Doubt{ID: "unproven-link", Sentence: "a link is unproven"}
	keptAnyway   = retention.Doubt{ID: "kept-anyway", Sentence: "it is not seen to be dropped, and nothing costly is known to be held"}
	noKnownCost  = retention.Doubt{ID: "no-known-cost", Sentence: "nothing costly is known to be held"}
)

// grade gives a chain its severity, and all the doubts about it. Any doubt makes a note.
func grade(r *Rule, c *retention.Chain) (_ finding.Severity, doubts []retention.Doubt) {
	if c.Unproven() {
		doubts = append(doubts, unprovenLink)
	}
	doubts = append(doubts, c.Doubts...)
	if c.Costly == "" && c.Lasting {
		doubts = append(doubts, keptAnyway)
	}
	if c.Costly == "" && r.needsCost && !c.Permanent() {
		doubts = append(doubts, noKnownCost)
	}
	// Only a caller can show that a class is made at run time, or that an argument is short-lived.
	anyClass := c.Subject.Has(graph.IsClass) && c.Subject.Shape != graph.Class
	anyArgument := c.Kind == retention.Rooted && c.KeepsArgument()
	switch {
	case len(doubts) > 0:
		return finding.Note, doubts
	case c.Permanent() && !anyClass && !anyArgument:
		return finding.Error, nil
	}
	return finding.Warning, nil
}

// gradeGrowth is grade for an addition. What grows for as long as the process is in use is an error.
func gradeGrowth(g *Growth) finding.Severity {
	switch {
	case g.IsDoubted():
		return finding.Note
	case g.Repeat.Pace() == growth.Endless:
		return finding.Error
	}
	return finding.Warning
}
