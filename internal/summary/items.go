package summary

import (
	"strconv"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// An item's label is a position, a quoted constant key, the source of any other
// key after "?", anyItem, or "" for an item that cannot be picked out again.
const anyItem = "*"

func (w *walker) keyLabel(key *parser.Node) string {
	switch {
	case key.Kind == parser.Number:
		return key.Text
	case key.Kind == parser.String && len(key.Kids) == 0:
		return strconv.Quote(key.Text)
	}
	return "?" + w.scope.Module.Text(key)
}

func constant(label string) bool {
	return label != "" && label != anyItem && label[0] != '?' && label[0] != '-'
}

// attributeName returns the attribute that a key of __dict__ names, or "".
func attributeName(label string) string {
	if strings.HasPrefix(label, `"`) {
		return strings.Trim(label, `"`)
	}
	return ""
}

// ownMethod returns the method of that name if the class of o has its source.
func (w *walker) ownMethod(o *graph.Object, name string) *resolve.Member {
	if o.Value.Kind == resolve.Instance && o.Value.Class != nil {
		if member := w.Member(o.Value.Class, name); member.Kind == resolve.Method {
			return member
		}
	}
	return nil
}

func (w *walker) loadItem(o *graph.Object, keys values, n *parser.Node) values {
	if getter := w.ownMethod(o, "__getitem__"); getter != nil {
		return w.callSource(getter.Func, nil, o, w.implicit(n, argument{values: keys, node: n.Kids[1]}))
	}
	// Reading a defaultdict stores the key.
	if o.Value.Is(model.Mapping) && o.Value.Item != nil && o.Value.Type.Member("__missing__") != nil {
		site := w.site(n)
		site.Value = n.Kids[1]
		for _, key := range keys {
			w.hold(o, key, graph.Key, "", site)
		}
	}
	return w.pick(o, w.keyLabel(n.Kids[1]), n)
}

// pick returns one item of o. Items that were stored under other keys are left
// out, or a tree built in a loop would seem to be a node that holds itself.
func (w *walker) pick(o *graph.Object, label string, n *parser.Node) values {
	if o.Has(graph.IsTensor) {
		return w.derive(n, w.one(o))
	}
	if o.Shape == graph.Attributes {
		if name := attributeName(label); name != "" {
			stored, _ := w.stored(o.Target(graph.Referent), name)
			return w.union(stored, w.field(o.Target(graph.Referent), name, resolve.Anything, n))
		}
		return w.unknown(n)
	}
	var picked values
	item := o.Value.Item
	for _, e := range o.Scan() {
		if e.Role != graph.Item && (e.Role != graph.Key || !o.Value.Is(model.Unordered)) || e.Loaded || !w.visible(e) {
			continue
		}
		listed := e.Initial && (e.Label != "" || e.To.Shape != graph.Other && attributeName(label) == "")
		if e.Label == label || listed && (!constant(e.Label) || !constant(label)) {
			picked = w.union(picked, w.one(e.To))
		} else if item == nil && !constant(e.Label) && e.To.Value.Kind == resolve.Instance {
			item = e.To.Value
		}
	}
	literal := o.Origin == graph.Made && o.Site.Node.Kind == parser.Tuple
	if len(picked) > 0 || literal || item != nil && item.Kind == resolve.Plain {
		return picked
	}
	if item == nil || item.Var != nil || item.Kind == resolve.Function {
		item = resolve.Anything
	}
	child := w.loaded(o, label, true, item, n)
	if o.Value.Is(model.Sequence) {
		child.Facts |= o.Facts & graph.IsClass
	}
	return w.one(child)
}

// iterate returns what one turn of a loop over iterables binds to target.
func (w *walker) iterate(iterables values, target *parser.Node) values {
	label := "?" + strconv.Itoa(int(target.Start))
	var result values
	for _, o := range iterables {
		switch {
		case o.Value.Is(model.Mapping), o.Shape == graph.Generator, o.Origin == graph.Fixed, w.ownMethod(o, "__iter__") != nil:
			result = w.union(result, w.unknown(target))
		default:
			result = w.union(result, w.pick(o, label, target))
		}
	}
	return result
}

// allItems returns everything in the containers, as a copy of them holds it.
func (w *walker) allItems(containers values, n *parser.Node) values {
	var all values
	for _, o := range containers {
		if o.Has(graph.IsTensor) || o.Shape == graph.Generator || o.Shape == graph.Attributes || o.Origin == graph.Fixed {
			continue
		}
		if o.Shape == graph.Locals {
			all = w.union(all, w.localsOf(o))
			continue
		}
		for _, e := range o.Scan() {
			if (e.Role == graph.Item || e.Role == graph.Key && !o.Value.Is(model.Mapping)) && !e.Loaded && w.visible(e) {
				all = w.union(all, w.one(e.To))
			}
		}
		if item := o.Value.Item; o.Origin != graph.Made && (item == nil || item.Kind != resolve.Plain) {
			if item == nil || item.Kind == resolve.Function {
				item = resolve.Anything
			}
			child := w.loaded(o, anyItem, true, item, n)
			child.Facts |= o.Facts & (graph.IsClass | graph.Guessed)
			all = w.union(all, w.one(child))
		}
	}
	return all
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
		w.callSource(setter.Func, nil, o, w.implicit(site.Node, argument{values: keys}, argument{values: vs, node: site.Value}))
		return
	}
	if len(vs) == 0 && site.Value.Is(parser.None) && !o.Value.Is(model.Mapping) {
		w.removeItem(o, label, site.Node)
	}
	w.addEntry(o, keys, label, vs, site)
}

// addEntry puts vs in o under keys. In a weak mapping the strong half of an
// entry lasts while the weak half lives.
func (w *walker) addEntry(o *graph.Object, keys values, label string, vs values, site graph.Site) {
	if o.Origin == graph.Fixed && o.Value.Kind == resolve.External && o.Name == "" {
		o.Name = o.Value.Name
	}
	if !o.Value.Is(model.Sequence | model.HidesItems) {
		for _, key := range keys {
			e := w.hold(o, key, graph.Key, "", site)
			if e.Role == graph.Key && o.Value.Is(model.WeakValues) {
				e.While = first(vs, w.nothing)
			}
		}
	}
	for _, held := range vs {
		switch e := w.hold(o, held, graph.Item, label, site); {
		case e.Role == graph.Item && o.Value.Is(model.WeakKeys):
			e.While = first(keys, w.nothing)
		case o.Value.Kind == resolve.Instance && !o.Value.Is(model.Container|model.HidesItems):
			e.Strength = graph.Unknown // a __setitem__ that is not seen
		}
	}
}

func first(vs values, otherwise *graph.Object) *graph.Object {
	if len(vs) == 0 {
		return otherwise
	}
	return vs[0]
}

func (w *walker) removeItem(o *graph.Object, label string, n *parser.Node) {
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
