package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// storeAttribute does `o.name = vs`, through a setter if there is one.
func (w *walker) storeAttribute(o *graph.Object, name string, vs values, site graph.Site) {
	o = behind(o)
	if o.Value.Kind == resolve.Instance && o.Value.Class != nil {
		switch member := w.Member(o.Value.Class, name); {
		case member.Kind == resolve.Property && member.Setter != nil:
			w.callSource(member.Setter, nil, o, w.implicit(site.Op, argument{values: vs, node: site.Value}))
			return
		case member.Setter != nil:
			for _, descriptor := range w.read(member.Var, site.Op) {
				w.callSource(member.Setter, nil, descriptor, w.implicit(site.Op, argument{values: w.one(o)}, argument{values: vs, node: site.Value}))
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
func (w *releaser) setAttribute(o *graph.Object, name string, vs values, site graph.Site) {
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
		if len(vs) > 1 && site.Value.Is(ir.Call) && (held.Shape == graph.BoundMethod || held.Parent == o) && held.Name == name {
			continue
		}
		e := w.hold(o, held, graph.Attribute, name, site)
		if held.Origin == graph.Made && held.Home == nil && name != "" && o.Base().Origin != graph.Made {
			held.Home = e
		}
	}
}

// overwrite ends what o.name held before vs is stored there.
func (w *releaser) overwrite(o *graph.Object, name string, vs values, site graph.Site) {
	if len(vs) == 0 && (!site.Value.Present() || site.Value.Is(ir.None)) {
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
	w.noteOverwrite(o, name)
	// Patching something that the function did not make is often a patch being undone.
	if w.cleanup > 0 || w.isCloser() || o.Base().Origin == graph.Captured || o.Origin == graph.Loaded && !slices.ContainsFunc(vs, (*graph.Object).IsCallback) && len(vs) > 0 && vs[0].Origin != graph.Made {
		w.record(o, name, graph.Replaces)
	}
}

// noteOverwrite tells callers of an attribute that gets a new value on every path.
func (w *releaser) noteOverwrite(o *graph.Object, name string) {
	overwrite := graph.Release{Base: o, Label: name}
	if w.branch == nil && o.Origin == graph.Param && w.Func.Name != "__init__" && len(w.overwrites) < maxEdges && !slices.Contains(w.overwrites, overwrite) {
		w.overwrites = w.releaseSlab.Push(w.overwrites, overwrite)
	}
}

// storeItem does `o[key] = vs`.
func (w *walker) storeItem(o *graph.Object, keys values, label string, vs values, site graph.Site) {
	if o.Shape == graph.Attributes {
		w.setAttribute(o.Target(graph.Referent), attributeName(label), vs, site)
		return
	}
	if o.Has(graph.IsTensor) {
		return
	}
	if setter := w.ownMethod(o, "__setitem__"); setter != nil {
		w.callSource(setter.Func, nil, o, w.implicit(site.Op, argument{values: keys}, argument{values: vs, node: site.Value}))
		return
	}
	if site.Value.Is(ir.None) && !o.Value.Is(model.Mapping) {
		w.removeItem(o, label, site.Op)
	}
	w.addEntry(o, keys, label, vs, site)
}

func (w *walker) removeItem(o *graph.Object, label string, n ir.Op) {
	switch remover := w.ownMethod(o, "__delitem__"); {
	case remover != nil:
		w.callSource(remover.Func, nil, o, w.implicit(n, argument{values: w.unknown(n)}))
	case o.Shape == graph.Attributes && attributeName(label) != "":
		w.setAttribute(o.Target(graph.Referent), attributeName(label), nil, w.site(n))
	case o.Shape == graph.Locals && attributeName(label) != "":
		w.release(o, attributeName(label), graph.Removes)
	default:
		w.release(o, graph.Items, graph.Removes)
	}
}
