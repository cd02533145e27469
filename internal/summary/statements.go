package summary

import (
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (w *walker) block(n ir.Op) {
	if !n.Present() {
		return
	}
	outer := w.statement
	for _, statement := range n.Args(0) {
		if w.gone {
			break
		}
		w.statement = statement
		w.execute(statement)
	}
	w.statement = outer
}

func (w *walker) execute(n ir.Op) {
	switch n.Code() {
	case ir.Assign:
		w.assignAll(n)
	case ir.Declare:
		w.declare(n)
	case ir.Augment:
		w.augment(n)
	case ir.Delete:
		w.delete(n)
	case ir.Return:
		if value := n.Arg(0); value.Present() {
			w.give(w.eval(value), value)
		}
		w.interrupt()
		w.leave()
	case ir.Raise:
		w.raise(n)
		w.interrupt()
		if w.branch != nil {
			w.branch.Raises = true
		}
		w.leave()
	case ir.Assert:
		w.eval(n.Arg(0))
	case ir.Break, ir.Continue:
		w.breaks, w.gone = w.merge(w.breaks, w.env), true
	case ir.Define:
		w.definer().define(n.Var(), n.Arg(0))
	case ir.Import:
		w.importNames(n)
	case ir.If:
		w.conditional(n)
	case ir.For:
		place, iterable := n.Arg(0), w.iterable(n.Arg(1))
		w.loop(func() { w.assign(place, w.iterate(iterable, place), ir.Op{}) }, n.Arg(2), n.Arg(3))
	case ir.While:
		w.while(n)
	case ir.Try:
		w.try(n)
	case ir.With:
		w.with(n)
	case ir.Match:
		w.eval(n.Arg(0))
		w.choose(n.Len(), func(i int) {
			if i > 0 {
				w.block(n.Arg(i))
			}
		})
	default:
		w.eval(n)
	}
}

func (w *walker) give(vs values, n ir.Op) {
	mark(vs, graph.Escaped)
	for _, o := range vs {
		if o.Origin != graph.Made {
			continue
		}
		if o.Value.Is(model.Container) {
			w.handOutHandles(o)
		}
		if len(vs) == 1 && o.Value.Kind == resolve.Instance && w.isMemoizedGetter() {
			vs = w.one(w.root(nil, w.Func.Name+"()", o.Value, n))
		}
	}
	w.Returns = w.union(w.Returns, vs)
	if w.Func.Class != nil && len(w.Params) > 0 && w.Params[0] != nil && w.Access(w.Func).Kind == resolve.CachedProperty {
		site := w.site(n)
		site.Value = n
		w.setAttribute(w.Params[0], w.Func.Scope.Mangle(w.Func.Name), vs, site)
	}
}

// handOutHandles marks those in a container that is returned.
func (w *walker) handOutHandles(container *graph.Object) {
	w.Spend(len(w.Edges))
	for _, e := range w.Edges {
		if e.Handle != nil && slices.ContainsFunc(container.Scan(), func(item *graph.Edge) bool { return item.To == e.Handle }) {
			e.Handle.Facts |= graph.Escaped
		}
	}
}

// isMemoizedGetter reports whether all calls of the function give what the first has made.
//
//	@cache
//	def get_bus(): return Bus()
func (w *walker) isMemoizedGetter() bool {
	return len(w.Func.Params) == 0 && w.Func.Outer() == nil && slices.ContainsFunc(w.Func.Layers(), func(layer ir.Op) bool { return w.Expr(layer.Callee()).Memoizes() })
}

func (w *walker) importNames(n ir.Op) {
	for _, name := range n.Args(0) {
		if v := name.Var(); v != nil && w.owns(v) && v.Bindings[0].Kind == ir.Imported && w.env[v.Slot] == nil {
			w.env[v.Slot] = w.static(w.Import(v.Bindings[0]), n)
		}
	}
}

// assignAll runs an Assign, and returns its value.
func (w *walker) assignAll(n ir.Op) values {
	// `a, b = x, y` makes no tuple that outlives the statement.
	places, value := n.Arg(0), n.Last()
	if places.Is(ir.Tuple) && value.Is(ir.Tuple) && n.Len() == 2 && places.Len() == value.Len() {
		parts := w.envSlab.Take(value.Len())
		for i, part := range value.Args(0) {
			parts[i] = w.eval(part)
		}
		for i, part := range value.Args(0) {
			w.assign(places.Arg(i), parts[i], part)
		}
		return nil
	}
	vs := w.eval(value)
	for _, place := range n.Args(0) {
		if place != value {
			w.assign(place, vs, value)
		}
	}
	return vs
}

// declare runs `place: annotation = value`. The annotation stands in for a value of which nothing is known.
func (w *walker) declare(n ir.Op) {
	place, value := n.Arg(0), n.Arg(2)
	if !value.Present() {
		return
	}
	vs, v := w.eval(value), place.Var()
	unknown := len(vs) == 1 && vs[0].Origin == graph.Made && vs[0].Value.Kind == resolve.Unknown && vs[0].Shape == graph.Other
	if unknown && v != nil && w.Var(v).Var == nil && w.Var(v).Kind != resolve.Unknown && len(v.Bindings) == 1 {
		vs = w.static(w.Var(v), value)
	}
	w.assign(place, vs, value)
}

// assign stores vs, which are the result of value if that is present.
func (w *walker) assign(place ir.Op, vs values, value ir.Op) {
	site := w.site(place)
	site.Value = value
	switch place.Code() {
	case ir.Load, ir.Global:
		if v := place.Var(); v != nil && v.Scope.Func == nil && !w.owns(v) && value.Extended().Var() == v && w.Var(v).Is(model.Container) {
			w.extend(w.read(v, place)[0], vs, site)
		} else {
			w.write(v, vs)
		}
	case ir.Attr:
		holders := w.eval(place.Arg(0))
		// self.slots = self.slots + [slot] adds to what lasts, if self does.
		if old := value.Source().Extended(); old.Is(ir.Attr) && len(holders) == 1 && holders[0].Origin != graph.Made && old.String() == place.String() {
			for _, container := range w.attribute(holders[0], place.Key(), old) {
				if container.Origin == graph.Loaded && container.Value.Is(model.Container) {
					w.extend(container, vs, site)
				}
			}
		}
		firstEdge := len(w.Edges)
		w.storeInEach(holders, func(o *graph.Object) { w.storeAttribute(o, place.Key(), vs, site) })
		// One condition may have chosen both, so that not every holder meets every value.
		if len(holders) > 1 && len(vs) > 1 && !shareVariable(place, value) {
			for _, e := range w.Edges[firstEdge:] {
				if !e.Loaded && e.To.IsCallback() {
					e.Strength = max(e.Strength, graph.Unknown)
				}
			}
		}
	case ir.Item:
		key := place.Arg(1)
		holders, keys := w.eval(place.Arg(0)), w.eval(key)
		if key.Is(ir.Slice) {
			vs = w.allItems(vs, place)
			// items[:] = []
			if !key.Any(ir.Op.Present) && len(vs) == 0 {
				w.storeInEach(holders, func(o *graph.Object) { w.release(o, graph.Items, graph.Clears) })
			}
		}
		w.storeInEach(holders, func(o *graph.Object) { w.storeItem(o, keys, keyLabel(key), vs, site) })
	case ir.Star:
		w.assign(place.Arg(0), w.unknown(place), ir.Op{})
	case ir.Tuple, ir.List:
		position := 0
		for _, element := range place.Args(0) {
			if element.Is(ir.Star) {
				position = -place.Len()
			}
			var picked values
			for _, o := range vs {
				picked = w.union(picked, w.pick(o, strconv.Itoa(position), element))
			}
			w.assign(element, picked, ir.Op{})
			position++
		}
	}
}

// shareVariable reports whether the value is made of the variable that leads to the place, as in `job.step = job.run`.
func shareVariable(place, value ir.Op) bool {
	return place.Contains(func(n ir.Op) bool {
		return n.Is(ir.Load) && value.Contains(func(part ir.Op) bool { return part.Var() == n.Var() })
	})
}

func (w *walker) augment(n ir.Op) {
	target, value := n.Arg(0), n.Arg(1)
	old, added := w.eval(target), w.eval(value)
	site := w.site(target)
	site.Value = value
	extends := value.Is(ir.List) || value.Is(ir.Tuple) || value.Is(ir.Set)
	for _, o := range old {
		if add := w.ownMethod(o, "__iadd__"); add != nil && n.Name() == "+" {
			w.callSource(add.Func, nil, o, w.implicit(target, argument{values: added, node: value}))
			return
		}
		if remove := w.ownMethod(o, "__isub__"); remove != nil && n.Name() == "-" {
			w.callSource(remove.Func, nil, o, w.implicit(target, argument{values: added, node: value}))
			return
		}
		if extends || o.Value.Is(model.Container) {
			if n.Name() == "-" || n.Name() == "&" {
				w.release(o, graph.Items, graph.Removes)
				return
			}
			w.extend(o, added, site)
			return
		}
	}
	if target.Is(ir.Load) && (len(old) == 0 || n.Name() == "+" && len(added) > 0) {
		w.write(target.Var(), w.combine(n, old, added))
	}
}

func (w *walker) delete(target ir.Op) {
	switch target.Code() {
	case ir.Load, ir.Global:
		w.write(target.Var(), nil)
	case ir.Attr:
		for _, o := range w.eval(target.Arg(0)) {
			w.setAttribute(o, target.Key(), nil, w.site(target))
		}
	case ir.Item:
		for _, o := range w.eval(target.Arg(0)) {
			w.removeItem(o, keyLabel(target.Arg(1)), target)
		}
	default:
		for _, element := range target.Args(0) {
			w.delete(element)
		}
	}
}
