package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// storeAttribute does `o.name = vs`, through a setter if there is one.
func (w *walker) storeAttribute(o *graph.Object, name string, vs values, site graph.Site) {
	o = behind(o)
	if o.Value.Kind == resolve.Instance && o.Value.Class != nil {
		switch member := w.Member(o.Value.Class, name); {
		case member.Kind == resolve.Property && member.Setter != nil:
			w.callSource(member.Setter, nil, o, w.implicit(site.Node, argument{values: vs, node: site.Value}))
			return
		case member.Kind == resolve.Descriptor && member.Setter != nil:
			for _, descriptor := range w.read(member.Var, site.Node) {
				w.callSource(member.Setter, nil, descriptor, w.implicit(site.Node, argument{values: w.one(o)}, argument{values: vs, node: site.Value}))
			}
			return
		case member.Kind == resolve.Property || member.Kind == resolve.Descriptor && w.Member(w.Var(member.Var).Class, "__set__").Kind != resolve.Missing:
			mark(vs, graph.Escaped)
			return
		}
	}
	w.setAttribute(o, name, vs, site)
}

// setAttribute puts vs in the instance dict of o. An empty name is not known.
func (w *walker) setAttribute(o *graph.Object, name string, vs values, site graph.Site) {
	if name == "__traceback__" && len(vs) == 0 {
		w.release(o, name, graph.Removes)
	} else if name != "" {
		w.overwrite(o, name, vs, site)
	}
	if len(vs) == 0 {
		w.link(o, w.nothing, graph.Attribute, name, site).Strength = graph.Weak
	}
	for _, held := range vs {
		// A wrapper factory hands its argument back only if that is a wrapper already.
		if len(vs) > 1 && site.Value.Is(parser.Call) && (held.Shape == graph.BoundMethod || held.Parent == o) && held.Name == name {
			continue
		}
		e := w.hold(o, held, graph.Attribute, name, site)
		if held.Origin == graph.Made && held.Home == nil && name != "" && o.Base().Origin != graph.Made {
			held.Home = e
		}
	}
}

// hold adds the edge for a store, as strong and as visible as the holder's type makes it.
func (w *walker) hold(holder, held *graph.Object, role graph.Role, label string, site graph.Site) *graph.Edge {
	e := w.link(holder, held, role, label, site)
	switch value := holder.Value; {
	case role == graph.Attribute && value.Is(model.HidesAttributes), role == graph.Item && value.Is(model.HidesItems):
		e.Hidden = true
		if value.Type != nil {
			e.Library = value.Type.Source
		}
	case role == graph.Key && value.Is(model.WeakKeys), role == graph.Item && value.Is(model.WeakValues):
		e.Role, e.Strength = graph.Referent, graph.Weak
	case role == graph.Hook && holder.Has(graph.IsTensor) && holder.Has(graph.HasGraph) && !value.Is(model.Trainable):
		e.Hidden = true
	}
	return e
}

// overwrite ends what o.name held before vs is stored there.
func (w *walker) overwrite(o *graph.Object, name string, vs values, site graph.Site) {
	if len(vs) == 0 && (site.Value == nil || site.Value.Kind == parser.None) {
		w.release(o, name, graph.Removes)
		return
	}
	if len(vs) == 1 && vs[0].Origin == graph.Made && len(vs[0].Out) == 0 && vs[0].Value.Is(model.Container) {
		w.release(o, name, graph.Clears)
		return
	}
	w.Spend(w.branch.Depth() * len(o.Out))
	for _, e := range o.Scan() {
		if e.Label == name && e.Role == graph.Attribute && (e.Branch.Within(w.branch) || w.cleanup > 0) && !slices.Contains(vs, e.To) {
			e.Dead = true
		}
	}
	// Patching something that the function did not make is often a patch being undone.
	if w.cleanup > 0 || w.isCloser() || o.Base().Origin == graph.Captured || o.Origin == graph.Loaded && !slices.ContainsFunc(vs, (*graph.Object).IsCallback) && len(vs) > 0 && vs[0].Origin != graph.Made {
		w.record(o, name, graph.Replaces)
	}
}
