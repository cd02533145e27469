package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/resolve"
)

// inferPatchedMethods recognises `o.name = wrapper(o.name)` where the class of
// o is not known: what was there is a method, and so bound to o.
func (w guesser) inferPatchedMethods() {
	for _, e := range w.Edges {
		o := e.From
		if e.Role != graph.Attribute || e.Dead || e.To.Origin != graph.Made || !w.mayBeInstance(o, e) {
			continue
		}
		path := graph.Path(e, func(held *graph.Object) bool {
			return held.Parent == o && held.Name == e.Label && held.Value.Kind == resolve.Unknown
		})
		if len(path) < 2 || slices.ContainsFunc(path[1:], func(step *graph.Edge) bool {
			return step.Role != graph.Capture && step.Role != graph.Wrapped && step.Role != graph.Argument
		}) {
			continue
		}
		original := path[len(path)-1].To
		original.Shape = graph.BoundMethod
		self := w.link(original, o, graph.Self, e.Label, original.Site)
		self.Initial, self.Branch = true, nil
		copiesName := slices.ContainsFunc(e.To.Out, func(out *graph.Edge) bool { return out.Role == graph.Wrapped && out.To == original })
		alone := !slices.ContainsFunc(o.Scan(), func(other *graph.Edge) bool { return other != e && other.Site.Op == e.Site.Op })
		if !w.Models.IsMethod(e.Label) && (!copiesName || !alone || e.To.Shape != graph.Closure) {
			self.Strength = graph.Unknown
		}
	}
}

// mayBeInstance rules out the classes and modules that the store e might patch.
func (w guesser) mayBeInstance(o *graph.Object, e *graph.Edge) bool {
	if o.Rooted() || o.Has(graph.IsClass) || len(e.Label) > 4 && e.Label[:2] == "__" || w.conventions.Namespaces.Match(o.Name) {
		return false
	}
	// `def forward(self, x)` is meant for a class.
	if wrapper := e.To.Func; wrapper != nil && wrapper.First() != nil && w.conventions.Receivers.Match(wrapper.First().Name) {
		return false
	}
	return o.Value.Class == nil || w.Member(o.Value.Class, e.Label).Kind == resolve.Missing || o.Value.Class.Open && w.Models.IsMethod(e.Label)
}
