package retention

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// registersOwn reports a store, into something long-lived, of a callback that holds
// an instance which this code has made, and returns whether e is one.
func (s *search) registersOwn(e *graph.Edge) bool {
	if !e.To.IsCallback() || e.Initial || e.Role != graph.Hook && (e.Role != graph.Item && e.Role != graph.Key || e.Label != "") {
		return false
	}
	path := graph.Path(e, func(o *graph.Object) bool {
		return o.Origin == graph.Made && o.Value.Kind == resolve.Instance && o.Value.Class != nil && !o.IsCallback()
	})
	if path == nil || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !binds(step) && step.Role != graph.Wrapped }) || e.SubjectPath() != nil {
		return false
	}
	chain := Chain{Kind: Rooted, Edges: slices.Concat(reach(e.From), path), Store: e, Subject: path[len(path)-1].To}
	if chain.Subject.Site.Inner != nil && e.To.Site.Inner != nil {
		return false // the callee has done it all, and reports it
	}
	subject, holder, abandoned := chain.Subject, e.From.Base(), s.abandoned(chain.Subject)
	chain.Lasting = !abandoned && (subject.Has(graph.Pinned) || !slices.Contains(s.Returns, subject))
	switch class := subject.Value.Class; {
	case chain.Lasting && holder.Var != nil && !holder.Value.Is(model.Container):
		return true // two objects of a script, neither of which outlives the other
	case e.Handle != nil && s.stored(e.Handle):
		chain.Doubt = "its handle is kept, and may be used to remove it"
	case s.setsUp(e):
		chain.Doubt = "the loop may make one for each member of a fixed collection"
	case abandoned:
	case s.engine.IsCloser(class, e.To.Name), e.Library != "" && (chain.Lasting || s.engine.Member(class, "__del__").Func != nil):
		chain.Doubt = "it may be meant to last until the process ends"
	}
	s.found(chain)
	return true
}

// setsUp reports whether the store is in a loop that looks like start-up: each turn
// takes the next holder from a collection, or a module fills a table from one.
func (s *search) setsUp(e *graph.Edge) bool {
	if !e.Branch.Repeats() {
		return false
	}
	// A counted or endless loop is a workload.
	workload := false
	s.Func.Node.Walk(func(n *parser.Node) bool {
		around := n.Start <= e.Site.Node.Start && e.Site.Node.End <= n.End
		counts := n.Kind == parser.For && n.Kids[1].Is(parser.Call) && n.Kids[1].Kids[0].Text == "range"
		workload = workload || around && (counts || n.Kind == parser.While)
		return around
	})
	varies := slices.ContainsFunc(reach(e.From), func(step *graph.Edge) bool { return strings.HasPrefix(step.Label, "?") })
	return !workload && (varies || s.Func.IsBody() && e.Library == "")
}
