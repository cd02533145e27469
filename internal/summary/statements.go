package summary

import (
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

func (w *walker) block(n *parser.Node) {
	if n == nil {
		return
	}
	outer := w.statement
	for _, statement := range n.Kids {
		if w.gone {
			break
		}
		w.statement = statement
		w.execute(statement)
	}
	w.statement = outer
}

func (w *walker) execute(n *parser.Node) {
	if w.Func.IsBody() && w.declare(n) {
		return
	}
	switch n.Kind {
	case parser.ExprStmt:
		w.eval(n.Kids[0])
	case parser.Assign:
		w.assignAll(n.Kids[:len(n.Kids)-1], n.Last())
	case parser.AnnAssign:
		if n.Kids[2] != nil {
			w.assignAll(n.Kids[:1], n.Kids[2])
		}
	case parser.AugAssign:
		w.augment(n)
	case parser.Delete:
		for _, target := range n.Kids {
			w.delete(target)
		}
	case parser.Return:
		if n.Kids[0] != nil {
			w.give(w.eval(n.Kids[0]), n.Kids[0])
		}
		w.leave()
	case parser.Raise:
		w.raise(n)
		w.leave()
	case parser.Break, parser.Continue:
		w.breaks, w.gone = w.merge(w.breaks, w.env), true
	case parser.FunctionDef:
		w.write(n.Text, w.define(n))
	case parser.ClassDef:
		w.write(n.Text, w.defineClass(n))
	case parser.Import, parser.ImportFrom:
		w.importNames(n)
	default:
		w.compound(n)
	}
}

func (w *walker) compound(n *parser.Node) {
	switch n.Kind {
	case parser.If:
		w.conditional(n)
	case parser.For:
		iterable := w.eval(n.Kids[1])
		w.loop(func() { w.assign(n.Kids[0], w.iterate(iterable, n.Kids[0]), nil) }, n.Kids[2], n.Kids[3])
	case parser.While:
		w.eval(n.Kids[0])
		w.loop(func() {}, n.Kids[1], n.Kids[2])
		// A loop that runs until something is None has cleared it.
		if test := n.Kids[0]; test.Kind == parser.Compare && test.Text == "is not" && test.Last().Kind == parser.None && (test.Kids[0].Is(parser.Name) || test.Kids[0].Is(parser.Attribute)) && !leavesEarly(n.Kids[1]) {
			w.delete(test.Kids[0])
		}
	case parser.Try:
		w.try(n)
	case parser.With:
		w.with(n.Kids[0].Kids, n.Kids[1])
	case parser.Match:
		w.eval(n.Kids[0])
		w.choose(len(n.Kids), func(i int) {
			if i == 0 {
				return
			}
			for _, name := range n.Kids[i].Kids[0].Kids {
				w.write(name.Text, w.unknown(name))
			}
			w.block(n.Kids[i].Kids[3])
		})
	}
}

func leavesEarly(body *parser.Node) (leaves bool) {
	body.Walk(func(n *parser.Node) bool {
		leaves = leaves || n.Kind == parser.Break
		return !leaves
	})
	return leaves
}

func (w *walker) give(vs values, n *parser.Node) {
	mark(vs, graph.Escaped)
	w.Returns = w.union(w.Returns, vs)
	if w.Func.Class != nil && len(w.Params) > 0 && w.Params[0] != nil && w.Access(w.Func).Kind == resolve.CachedProperty {
		site := w.site(n)
		site.Value = n
		w.setAttribute(w.Params[0], w.Func.Name, vs, site)
	}
}

func (w *walker) importNames(n *parser.Node) {
	for _, v := range w.scope.Vars {
		if v.Bindings[0].Kind == lower.Imported && w.env[v.Slot] == nil {
			w.env[v.Slot] = w.static(w.Import(v.Bindings[0]), n)
		}
	}
}

func (w *walker) with(items []*parser.Node, body *parser.Node) {
	if len(items) == 0 {
		w.block(body)
		return
	}
	item, noGrad := items[0], w.noGrad
	managers := w.eval(item.Kids[0])
	var entered values
	for _, o := range managers {
		switch {
		case o.Value.Is(model.NoGrad):
			w.noGrad++
		case o.Shape == graph.Generator:
			entered = w.union(entered, w.unknown(item))
		case o.Value.Kind != resolve.Instance || o.Value.Class == nil:
			entered = w.union(entered, w.one(o))
		case item.Kids[1] != nil:
			entered = w.union(entered, w.callMethod(o, "__enter__", w.implicit(item.Kids[0])))
		}
	}
	if item.Kids[1] != nil {
		w.assign(item.Kids[1], entered, item.Kids[0])
	}
	w.with(items[1:], body)
	w.noGrad = noGrad
	// Leaving the block closes the manager, and undoes what made it a handle.
	w.cleanup++
	for _, o := range managers {
		if exit := w.ownMethod(o, "__exit__"); exit != nil {
			w.applyReleases(exit.Func, o, item.Kids[0])
		}
		if o.Origin == graph.Made {
			w.release(o, "", graph.Clears)
		}
	}
	w.cleanup--
}

func (w *walker) assignAll(targets []*parser.Node, value *parser.Node) {
	// `a, b = x, y` makes no tuple that outlives the statement.
	if first := targets[0]; len(targets) == 1 && first.Kind == parser.Tuple && value.Kind == parser.Tuple && len(first.Kids) == len(value.Kids) {
		parts := w.envSlab.take(len(value.Kids))
		for i, part := range value.Kids {
			parts[i] = w.eval(part)
		}
		for i, part := range value.Kids {
			w.assign(first.Kids[i], parts[i], part)
		}
		return
	}
	vs := w.eval(value)
	if w.statement.Kind == parser.AnnAssign && len(vs) == 1 && vs[0].Origin == graph.Made && vs[0].Value.Kind == resolve.Unknown && vs[0].Shape == graph.Other && targets[0].Kind == parser.Name {
		if v := w.scope.Lookup(targets[0].Text); v != nil && w.Var(v).Var == nil && len(v.Bindings) == 1 {
			vs = w.static(w.Var(v), value)
		}
	}
	for _, target := range targets {
		w.assign(target, vs, value)
	}
}

// assign stores vs, the result of the expression value if there is one.
func (w *walker) assign(target *parser.Node, vs values, value *parser.Node) {
	site := w.site(target)
	site.Value = value
	switch target.Kind {
	case parser.Name:
		w.write(target.Text, vs)
	case parser.Attribute:
		w.storeInEach(w.eval(target.Kids[0]), func(o *graph.Object) { w.storeAttribute(o, target.Text, vs, site) })
	case parser.Subscript:
		holders, keys := w.eval(target.Kids[0]), w.eval(target.Kids[1])
		if target.Kids[1].Kind == parser.Slice {
			vs = w.allItems(vs, target)
		}
		w.storeInEach(holders, func(o *graph.Object) { w.storeItem(o, keys, w.keyLabel(target.Kids[1]), vs, site) })
	case parser.Starred:
		w.assign(target.Kids[0], w.unknown(target), nil)
	case parser.Tuple, parser.List:
		position := 0
		for _, element := range target.Kids {
			if element.Kind == parser.Starred {
				position = -len(target.Kids)
			}
			var picked values
			for _, o := range vs {
				picked = w.union(picked, w.pick(o, strconv.Itoa(position), element))
			}
			w.assign(element, picked, nil)
			position++
		}
	}
}

// storeInEach makes a store into one of the holders, whichever it is.
func (w *walker) storeInEach(holders values, store func(*graph.Object)) {
	firstEdge := len(w.Edges)
	for _, o := range holders {
		store(o)
	}
	if len(holders) > 1 {
		for _, e := range w.Edges[firstEdge:] {
			e.Ambiguous = e.Ambiguous || !e.Loaded
		}
	}
}

func (w *walker) augment(n *parser.Node) {
	target, value := n.Kids[0], n.Kids[1]
	old, added := w.eval(target), w.eval(value)
	site := w.site(target)
	site.Value = value
	extends := value.Kind == parser.List || value.Kind == parser.Tuple || value.Kind == parser.Set
	for _, o := range old {
		if add := w.ownMethod(o, "__iadd__"); add != nil && n.Text == "+" {
			w.callSource(add.Func, nil, o, w.implicit(target, argument{values: added, node: value}))
			return
		}
		if remove := w.ownMethod(o, "__isub__"); remove != nil && n.Text == "-" {
			w.callSource(remove.Func, nil, o, w.implicit(target, argument{values: added, node: value}))
			return
		}
		if extends || o.Value.Is(model.Container) {
			w.storeItem(o, nil, "", w.allItems(added, value), site)
			return
		}
	}
	if n.Text != "+" || len(added) == 0 {
		if len(old) == 0 && target.Kind == parser.Name {
			w.write(target.Text, w.combine(n, added, nil))
		}
		return
	}
	w.accumulate(target, old, added, site)
}

func (w *walker) delete(target *parser.Node) {
	switch target.Kind {
	case parser.Name:
		w.write(target.Text, nil)
	case parser.Attribute:
		for _, o := range w.eval(target.Kids[0]) {
			w.setAttribute(o, target.Text, nil, w.site(target))
		}
	case parser.Subscript:
		for _, o := range w.eval(target.Kids[0]) {
			w.removeItem(o, w.keyLabel(target.Kids[1]), target)
		}
	default:
		for _, element := range target.Kids {
			w.delete(element)
		}
	}
}
