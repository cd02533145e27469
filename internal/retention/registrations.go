package retention

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

var (
	handleKept = Doubt{"handle-kept", "its handle is kept, and may be used to remove it"}
	startUp    = Doubt{"start-up", "the loop may make one for each member of a fixed collection"}
	untilExit  = Doubt{"until-exit", "it may be meant to last until the process ends"}
)

// registration returns the chain if e adds a callback that holds an instance which this code has made.
//
//	view = View(); BUS.subscribe(view.refresh)
func (s *Search) registration(e *graph.Edge) *Chain {
	appended := e.Label == "" && !e.Initial && slices.Contains([]graph.Role{graph.Item, graph.Key}, e.Role)
	registers := appended || e.Role == graph.Hook
	if !registers || !e.To.IsCallback() {
		return nil
	}
	path := graph.Path(e, func(o *graph.Object) bool {
		return o.Origin == graph.Made && o.Value.Kind == resolve.Instance && o.Value.Class != nil && !o.IsCallback()
	})
	if path == nil || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool { return !Binds(step) && step.Role != graph.Wrapped }) {
		return nil
	}
	c := Along(Rooted, path)
	subject, holder := c.Subject, e.From.Base()
	if subject.Site.Inner != nil && e.To.Site.Inner != nil {
		return nil // the callee has done it all, and reports it
	}
	dropped := abandoned(s.Graph, subject)
	c.Lasting = !dropped && !slices.Contains(s.Returns, subject)
	if c.Lasting && holder.Var != nil && !holder.Value.Is(model.Container) {
		return nil // two objects of a script, neither of which outlives the other
	}
	if s.stored(e.Handle) {
		c.Suspect(handleKept)
	}
	if s.setsUp(e) {
		c.Suspect(startUp)
	}
	c.registeredForGood = !dropped
	return c
}

// isForExit recognises `atexit.register(pool.close)`, and what a library is given to keep.
func (c *Chain) isForExit() bool {
	class := c.Subject.Value.Class
	if c.Engine.IsCloser(class, c.Store.To.Name) {
		return true
	}
	kept := c.Lasting || c.Engine.Member(class, "__del__").Func != nil
	return kept && c.Store.Library != ""
}

// setsUp reports whether the store is in a loop that looks like start-up: each turn
// takes the next holder from a collection, or a module fills a table from one.
func (s *Search) setsUp(e *graph.Edge) bool {
	if !e.Branch.Repeats() || inWorkload(s.Func, e.Site.Op) {
		return false
	}
	fillsTable := s.Func.IsBody() && e.Library == ""
	return fillsTable || slices.ContainsFunc(reach(e.From), func(step *graph.Edge) bool { return strings.HasPrefix(step.Label, "?") })
}

// inWorkload reports whether a counted or endless loop of f is around the operation.
func inWorkload(f *ir.Func, op ir.Op) (found bool) {
	f.Op.Walk(func(n ir.Op) bool {
		if !op.Within(n) {
			return false
		}
		counts := n.Is(ir.For) && n.Arg(1).Callee().Name() == "range"
		found = found || counts || n.Is(ir.While)
		return true
	})
	return found
}
