package summary

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// storeAttribute does `o.name = vs`, through a setter if there is one.
func (w *walker) storeAttribute(o *graph.Object, name string, vs values, site graph.Site) {
	o = behind(o)
	if o.Origin == graph.Fixed && o.Value.Kind == resolve.Function && name != "" {
		if v := w.Attribute(o.Value, name).Var; v != nil && v.Name == name {
			w.write(v, vs)
			return
		}
	}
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
	if variable := w.variableOf(o, name); variable != nil {
		w.rebind(variable, vs, site)
	}
	firstEdge := len(w.Edges)
	w.setAttribute(o, name, vs, site)
	if stores := w.Edges[firstEdge:]; len(vs) > 0 && w.diverts(o) {
		for _, e := range stores {
			e.Strength = max(e.Strength, graph.Unknown)
		}
	}
}

// variableOf returns the root for o.name, if o is a module or a class that is made once.
func (w *walker) variableOf(o *graph.Object, name string) *graph.Object {
	declared := func(v *ir.Var) *graph.Object { return w.root(v, v.Name, w.Var(v), w.statement) }
	switch class := o.Value.Class; {
	case name == "" || w.Func.IsBody():
	case o.Value.Kind == resolve.Module && w.Attribute(o.Value, name).Var != nil:
		return declared(w.Attribute(o.Value, name).Var)
	case o.Value.Kind == resolve.Module, o.Value.Kind == resolve.External:
		return w.root(nil, o.Value.Name+"."+name, resolve.Anything, w.statement)
	case class != nil && o.Value.Kind != resolve.Instance && !o.Has(graph.NewClass) && !class.Def.Local():
		for _, def := range class.MRO {
			if v := def.Scope.Own(name); v != nil && w.Var(v).Var == v {
				return declared(v)
			}
		}
		return w.root(nil, class.Def.Name+"."+name, resolve.Anything, w.statement)
	}
	return nil
}

// diverts reports whether the class of o has a __setattr__ that may hold a value weakly, or is not seen to put it in o.
func (w *walker) diverts(o *graph.Object) bool {
	setter := w.ownMethod(o, "__setattr__")
	if setter == nil || len(setter.Func.Params) != 3 || setter.Func == w.Func || o.Value.Is(model.Differentiable) {
		return false
	}
	// A summary does not follow a value that is declared as plain data.
	if w.Parameter(setter.Func.Params[2]).Kind == resolve.Plain {
		return false
	}
	s := w.callee(key{f: setter.Func})
	if s == nil {
		return false
	}
	kept := s.paramFacts != nil && s.paramFacts[2]&graph.Escaped != 0
	for _, e := range s.edges {
		if value := &s.objects[e.to]; value.origin == graph.Param && value.variable == setter.Func.Params[2] {
			if value.has(graph.Weakened) {
				return true
			}
			kept = kept || s.base(e.from).origin != graph.Root
		}
	}
	return !kept
}

// setAttribute puts vs in the instance dict of o. An empty name is not known.
func (w *releaser) setAttribute(o *graph.Object, name string, vs values, site graph.Site) {
	if name == "__traceback__" && len(vs) == 0 {
		w.release(o, name, graph.Removes)
	} else if name != "" {
		w.overwrite(o, name, vs, site)
	} else if deletes := len(vs) == 0 && (!site.Value.Present() || site.Value.Is(ir.None)); deletes && w.Func.Name != "__delattr__" || w.cleanup > 0 || w.isCloser() {
		w.release(o, graph.Computed, graph.Removes)
	}
	if len(vs) == 0 {
		w.link(o, w.nothing, graph.Attribute, name, site).Strength = graph.Weak
	}
	for _, held := range vs {
		// A wrapper factory hands its argument back only if that is a wrapper already.
		if len(vs) > 1 && name != "" && site.Value.Source().Is(ir.Call) && (held.Shape == graph.BoundMethod || held.Parent == o) && held.Name == name {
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
	ends := func(e *graph.Edge) bool {
		return e.Label == name && e.Role == graph.Attribute && !slices.Contains(vs, e.To)
	}
	// Putting back what was there is a release, and so counts on any path.
	restores := isSavedFrom(site.Value.Var(), name)
	for _, e := range o.Scan() {
		switch {
		case !ends(e):
		case restores && w.undoes(e):
			e.Dead = true
		default:
			w.replace(e)
		}
	}
	if len(vs) > 0 && vs[0].Origin != graph.Made {
		for _, alias := range w.aliases(o) {
			for _, e := range alias.Scan() {
				e.Dead = e.Dead || ends(e) && !e.Loaded && w.undoes(e)
			}
		}
	}
	w.noteOverwrite(o, name)
	// Patching something that the function did not make is often a patch being undone.
	if w.cleanup > 0 || w.isCloser() || o.Base().Origin == graph.Captured || o.Origin == graph.Loaded && !slices.ContainsFunc(vs, (*graph.Object).IsCallback) && len(vs) > 0 && vs[0].Origin != graph.Made {
		w.record(o, name, graph.Replaces)
	}
}

// isSavedFrom reports whether v, which may be nil, only ever gets None or what an attribute of that name has held.
func isSavedFrom(v *ir.Var, name string) bool {
	return v != nil && v.Scope.Func != nil && !slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool {
		read := b.Value()
		byName := read.Is(ir.Call) && read.Arg(0).Name() == "getattr" && read.Arg(2).Is(ir.Text) && read.Arg(2).Name() == name
		return b.Kind != ir.Assigned || !byName && !read.Is(ir.None) && (!read.Is(ir.Attr) || read.Key() != name)
	})
}

// overwritten is an edge that a store has replaced in one arm of a choice that came after it.
type overwritten struct {
	edge *graph.Edge
	arm  *graph.Branch
}

// replace ends an edge whose place gets another value, once that is so on every path.
func (w *releaser) replace(e *graph.Edge) {
	switch {
	case e.Branch.Within(w.branch) || w.cleanup > 0:
		e.Dead = true
	case !e.Loaded && e.To != w.nothing && w.visible(e):
		w.partly = append(w.partly, overwritten{e, w.branch})
	}
}

// joinOverwrites replaces the edges that each of the arms has replaced, but for those that raise.
func (w *releaser) joinOverwrites(arms []graph.Branch, first int) {
	inArms := slices.Clone(w.partly[first:])
	w.partly = w.partly[:first]
	w.Spend(len(inArms) * len(inArms))
	for i, candidate := range inArms {
		everywhere := !slices.ContainsFunc(inArms[:i], func(earlier overwritten) bool { return earlier.edge == candidate.edge })
		for j := 0; everywhere && j < len(arms); j++ {
			everywhere = arms[j].Raises && !candidate.arm.Raises || slices.Contains(inArms, overwritten{candidate.edge, &arms[j]})
		}
		if everywhere {
			w.replace(candidate.edge)
		}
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
	// A key that is not constant may be another by now, unless the store is what tidies up.
	if constant(label) || strings.HasPrefix(label, "?") && (w.cleanup > 0 || site.Value.Is(ir.None)) {
		for _, e := range o.Scan() {
			if e.Role == graph.Item && e.Label == label && !e.Loaded && !slices.Contains(vs, e.To) {
				w.replace(e)
			}
		}
	}
	w.addEntry(o, keys, label, vs, site)
}

// extend puts in o what the containers have, unless they have got it from o.
func (w *walker) extend(o *graph.Object, containers values, site graph.Site) {
	if len(containers) == 1 && w.storePair(o, containers[0], site) {
		return
	}
	items := slices.DeleteFunc(slices.Clone(w.allItems(containers, site.Value)), func(item *graph.Object) bool { return item.Parent == o })
	w.storeItem(o, nil, "", items, site)
}

// storePair does `o[key] = value` for a display `{key: value}` that o is updated with. It reports false for anything else.
func (w *walker) storePair(o, display *graph.Object, site graph.Site) bool {
	n := display.Site.Op
	if display.Origin != graph.Made || display.Site.Inner != nil || !n.Is(ir.Dict) || n.Len() != 1 || !n.Arg(0).Is(ir.Pair) ||
		slices.ContainsFunc(display.Scan(), func(e *graph.Edge) bool { return !e.Initial || e.Dead }) {
		return false
	}
	var keys values
	for _, e := range display.Scan() {
		if e.Role == graph.Key {
			keys = w.union(keys, w.one(e.To))
		}
	}
	w.storeItem(o, keys, keyLabel(n.Arg(0).Arg(0)), w.allItems(w.one(display), n), site)
	return true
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
