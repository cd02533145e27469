package summary

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// contents reads and fills containers, the tuples and dicts of arguments among them.
type contents struct {
	heap
	// picks are the operations that have taken some item from a container.
	picks []ir.Op
	// again is set in the second turn of a loop.
	again bool
	// noGrad counts the enclosing blocks that turn autograd off.
	noGrad int
}

// An item's label is a position, a quoted constant key, the source of any other
// key after "?", anyItem, or "" for an item that cannot be picked out again.
const anyItem = "*"

func keyLabel(key ir.Op) string {
	switch key.Code() {
	case ir.Number:
		if key.Name()[0] != '-' {
			return key.Name()
		}
	case ir.Text:
		return `"` + key.Name() + `"`
	}
	return "?" + key.String()
}

// someItem returns the label of the item that an operation takes without a key, as a loop does. It is the same
// throughout one turn, and does not depend on what else the function has in it.
func (w *contents) someItem(n ir.Op) string {
	i := slices.Index(w.picks, n)
	if w.Spend(len(w.picks)); i < 0 {
		i, w.picks = len(w.picks), append(w.picks, n)
	}
	if w.again {
		i = -1 - i
	}
	return "?" + w.Func.Name + "#" + strconv.Itoa(i)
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

// pick returns one item of o. Items that were stored under other keys are left
// out, or a tree built in a loop would seem to be a node that holds itself.
func (w *contents) pick(o *graph.Object, label string, n ir.Op) values {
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
		if e.Role != graph.Item && (e.Role != graph.Key || !o.Value.Is(model.Unordered)) || e.Loaded || e.To.Shape == graph.Variables || !w.visible(e) {
			continue
		}
		listed := e.Initial && (e.Label != "" || (e.To.Shape != graph.Other || e.To.Origin == graph.Loaded && e.To.Item && o.Value.Is(model.Sequence)) && attributeName(label) == "")
		if e.Label == label || listed && (!constant(e.Label) || !constant(label)) {
			picked = w.union(picked, w.one(e.To))
		} else if item == nil && !constant(e.Label) && e.To.Value.Kind == resolve.Instance {
			item = e.To.Value
		}
	}
	literal := o.Origin == graph.Made && o.Site.Op.Is(ir.Tuple)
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
func (w *contents) iterate(iterables values, target ir.Op) values {
	label := w.someItem(target)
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
func (w *contents) allItems(containers values, n ir.Op) values {
	var all values
	for _, o := range containers {
		if o.Has(graph.IsTensor) || o.Origin == graph.Fixed {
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
			child.Facts |= o.Facts & graph.IsClass
			all = w.union(all, w.one(child))
		}
	}
	return all
}

// addEntry puts vs in o under keys. In a weak mapping the strong half of an
// entry lasts while the weak half lives.
func (w *contents) addEntry(o *graph.Object, keys values, label string, vs values, site graph.Site) {
	if o.Value.Kind == resolve.External {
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

func (w *contents) slice(of *graph.Object, n ir.Op) values {
	if !of.Value.Is(model.Sequence) {
		return w.unknown(n)
	}
	o := w.made(of.Value, n)
	o.Facts |= of.Facts & graph.IsClass
	// args[1:] is how a wrapper leaves the receiver out.
	if of.Origin != graph.Made && (!n.Arg(1).Has(ir.Skips) || !of.Site.Op.Has(ir.VarArgs)) {
		w.contain(o, w.allItems(w.one(of), n), graph.Item, anyItem, n)
	}
	return w.one(o)
}
