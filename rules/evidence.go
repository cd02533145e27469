package rules

import (
	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/growth"
	"unleak/internal/retention"
)

var unprovenLink = retention.Doubt{ID: "unproven-link", Sentence: "a link is unproven"}

// evidenceOf gathers what is known of a chain, and says what makes it repeat. The repeat is that of its function, or nil.
func (r *Rule) evidenceOf(c *retention.Chain, repeat *growth.Repeat) (e evidence, repeats finding.Repetition) {
	e.Evidence = c.Evidence()
	e.costly = c.Costly
	if c.Unproven() {
		e.doubts = append(e.doubts, unprovenLink)
	}
	e.doubts = append(e.doubts, c.Doubts...)
	// Only a caller can show that a class is made at run time, or that an argument is short-lived.
	anyClass := c.Subject.Has(graph.IsClass) && c.Subject.Shape != graph.Class
	anyArgument := c.Kind == retention.Rooted && c.KeepsArgument()
	e.permanent = c.Permanent() && !anyClass && !anyArgument
	e.commonplace = r.commonplace && !c.Permanent()
	isBackReference := r.commonplace && c.Edge(graph.Traceback, graph.Local) == nil
	switch {
	case e.Once != "":
	case repeat != nil && isBackReference && repeat.IsLoop() && repeat.Pace() != growth.Endless:
		// A loop that ends leaves the collector as many back-references as it makes, and no more.
	case repeat != nil && c.Edge(graph.Traceback) == nil && (c.Subject.Base().Origin == graph.Made || c.Graph.Func.Name == "__init__"):
		// That a function runs often does not show that it fails often.
		repeats = finding.Repetition{Reason: repeat.Reason(), Location: retention.Locate(repeat.Op)}
		e.repeats = "it is made for each " + repeat.Each()
	case e.Retry.Present():
		repeats = finding.Repetition{Reason: "this loop goes on after a failure", Location: retention.Locate(e.Retry)}
		e.repeats = "a loop expects the exception, which holds the frames of all callers"
	}
	return e, repeats
}

// evidence gathers what is known of an addition.
func (g *Growth) evidence() evidence {
	e := evidence{doubts: g.doubts, costly: g.Costly(), permanent: g.Repeat.Pace() == growth.Endless || g.lastsForEver()}
	if g.Repeat.Pace() > growth.Unknown || g.Repeat.IsLoop() {
		e.grows = "it grows with each " + g.Repeat.Each()
	}
	if entry := g.Repeat.Entry; g.Table != nil && g.Table.Small && entry != nil && entry.Collects {
		e.Harmless = "it adds little, and only as often as a user acts"
	}
	return e
}

func (g *Growth) lastsForEver() bool { return g.Lifetime() == growth.Process && g.Kind != growth.Carry }

// severity is that of the addition outside test code.
func (g *Growth) severity() finding.Severity {
	var f finding.Finding
	g.evidence().grade(&f)
	return f.Severity
}
