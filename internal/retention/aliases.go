package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// The releases in this file reach the chain by a way that access paths cannot
// match up. They are only ever a reason for doubt.

// sharer returns the class of an object that a method of owner makes around the
// container into which the chain is stored, or nil.
func sharer(c *Chain, owner *graph.Object, method *summary.Summary) *resolve.Class {
	container := c.Store.From
	if step(c.Store) != graph.Items || container.Parent != owner {
		return nil
	}
	for _, e := range method.Edges {
		if e.From.Origin == graph.Made && e.From.Value.Class != nil && e.To.Origin == graph.Loaded && e.To.Name == container.Name && e.To.Parent.Has(graph.Receiver) {
			return e.From.Value.Class
		}
	}
	return nil
}

// byName asks the file's other functions whether they let go of an attribute
// that is named as the chain's store, its container or its handle is.
func (s *search) byName(c *Chain, v *verdict) {
	if v.doubt != "" || c.Kind != Cycle {
		return
	}
	var names []string
	if store := c.Store; store.Role == graph.Attribute {
		names = append(names, store.Label)
	} else if store.From.Origin == graph.Loaded && step(store) == graph.Items {
		names = append(names, store.From.Name)
	}
	for _, e := range s.Edges {
		if handle := c.Store.Handle; handle != nil && e.Role == graph.Attribute && !e.Loaded &&
			graph.Path(e, func(o *graph.Object) bool { return o == handle }) != nil {
			names = append(names, e.Label)
		}
	}
	for _, f := range s.module.Funcs {
		if f == s.Func || !slices.ContainsFunc(names, func(name string) bool { return name != "" && mentions(f, name) }) {
			continue
		}
		for _, t := range s.engine.Summary(f).Tidyings {
			if t.Class == s.Func.Class && slices.Contains(names, t.Attribute) && (!t.Inside || t.Attribute != c.Store.Label) {
				v.suspect("the code that makes one lets go of `" + t.Attribute + "`")
			}
		}
		for _, r := range s.engine.Summary(f).Releases {
			// What a method does to its own object has been matched exactly.
			foreign := !r.Holder.Base().Has(graph.Receiver) && r.Kind != graph.Calls && r.Kind != graph.Replaces
			if foreign && (slices.Contains(names, r.Label) || r.Holder.Origin == graph.Loaded && slices.Contains(names, r.Holder.Name)) {
				v.add(f, false)
			}
		}
	}
}
