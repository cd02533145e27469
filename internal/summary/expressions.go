package summary

import (
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

func (w *walker) eval(n *parser.Node) values {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case parser.Name:
		if v := w.scope.Lookup(n.Text); v != nil {
			return w.read(v, n)
		}
		return w.static(w.Unbound(w.scope.Module, n.Text), n)
	case parser.Attribute:
		return w.attributeOf(w.eval(n.Kids[0]), n.Text, n)
	case parser.Subscript:
		return w.subscript(n)
	case parser.Call:
		return w.call(n, false)
	case parser.Await:
		return w.await(n)
	case parser.IfExp:
		w.eval(n.Kids[0])
		if truth, known := w.truth(n.Kids[0]); known && truth {
			return w.eval(n.Kids[1])
		} else if known {
			return w.eval(n.Kids[2])
		}
		return w.union(w.eval(n.Kids[1]), w.eval(n.Kids[2]))
	case parser.BoolOp:
		left, right := w.eval(n.Kids[0]), w.eval(n.Kids[1])
		if n.Text == "and" {
			return right
		}
		return w.union(left, right)
	case parser.NamedExpr:
		vs := w.eval(n.Kids[1])
		w.write(n.Kids[0].Text, vs)
		return vs
	case parser.BinOp, parser.Compare, parser.UnaryOp:
		return w.operation(n)
	case parser.Tuple, parser.List, parser.Set, parser.Dict:
		return w.display(n)
	case parser.ListComp, parser.SetComp, parser.DictComp:
		return w.comprehension(n)
	case parser.Lambda, parser.Generator:
		return w.one(w.closure(n))
	case parser.String:
		for _, interpolated := range n.Kids {
			w.eval(interpolated)
		}
	case parser.Yield, parser.YieldFrom:
		mark(w.eval(n.Kids[0]), graph.Escaped)
		return w.unknown(n)
	}
	return nil
}

func (w *walker) await(n *parser.Node) values {
	if n.Kids[0].Kind == parser.Call {
		return w.call(n.Kids[0], true)
	}
	for _, o := range w.eval(n.Kids[0]) {
		w.release(o, "", graph.Clears)
	}
	return w.unknown(n)
}

func (w *walker) subscript(n *parser.Node) values {
	holders := w.eval(n.Kids[0])
	keys := w.eval(n.Kids[1])
	var result values
	for _, o := range holders {
		o.Facts |= graph.Consulted
		switch {
		case o.Origin == graph.Fixed:
			result = w.union(result, w.one(o)) // a generic class with its arguments
		case n.Kids[1].Kind == parser.Slice && !o.Has(graph.IsTensor):
			result = w.union(result, w.slice(o, n))
		default:
			result = w.union(result, w.loadItem(o, keys, n))
		}
	}
	return result
}

func (w *walker) slice(of *graph.Object, n *parser.Node) values {
	if !of.Value.Is(model.Sequence) {
		return w.unknown(n)
	}
	o := w.made(of.Value, n)
	o.Facts |= of.Facts & graph.IsClass
	// args[1:] is how a wrapper leaves the receiver out.
	if start := n.Kids[1].Kids[0]; of.Origin != graph.Made && (start == nil || !of.Site.Node.Has(parser.VarArgs)) {
		w.contain(o, w.allItems(w.one(of), n), graph.Item, anyItem, n)
	}
	return w.one(o)
}

func (w *walker) operation(n *parser.Node) values {
	left := w.eval(n.Kids[0])
	var right values
	for _, operand := range n.Kids[1:] {
		right = w.eval(operand)
	}
	switch n.Text {
	case "in", "not in":
		mark(right, graph.Consulted)
		return nil
	case "not", "is", "is not":
		return nil
	case "@":
		if w.inForward() {
			mark(left, graph.IsTensor)
			mark(right, graph.IsTensor)
		}
	}
	return w.combine(n, left, right)
}

// combine returns the result of an operator.
func (w *walker) combine(n *parser.Node, left, right values) values {
	operands := w.union(left, right)
	for _, o := range operands {
		switch {
		case o.Has(graph.IsTensor):
			return w.derive(n, operands)
		case n.Kind == parser.BinOp && n.Text != "%" && n.Text != "-" && o.Value.Is(model.Container):
			joined := w.made(w.InstanceOf(o.Value.Type), n)
			for _, operand := range operands {
				if operand.Value.Is(model.Container) || n.Text != "*" {
					w.contain(joined, w.allItems(w.one(operand), n), graph.Item, anyItem, n)
				}
			}
			return w.one(joined)
		}
	}
	if n.Text == "*" && len(operands) == 0 && resolve.IsBulk(n) {
		return w.unknown(n) // plain data, but enough of it to matter
	}
	if len(operands) == 0 || n.Kids[0].Kind == parser.String || n.Kind == parser.Compare && !w.inForward() {
		return nil
	}
	return w.unknown(n)
}

func (w *walker) display(n *parser.Node) values {
	o := w.made(w.Literal(n.Kind), n)
	positioned := true
	for i, element := range n.Kids {
		label := anyItem
		if positioned = positioned && element.Kind != parser.Starred; positioned {
			label = strconv.Itoa(i)
		}
		w.addElement(o, element, label)
	}
	return w.one(o)
}

func (w *walker) addElement(o *graph.Object, element *parser.Node, label string) {
	switch {
	case element.Kind == parser.Pair:
		w.contain(o, w.eval(element.Kids[0]), graph.Key, "", element.Kids[0])
		if label != "" {
			label = w.keyLabel(element.Kids[0])
		}
		w.contain(o, w.eval(element.Kids[1]), graph.Item, label, element.Kids[1])
	case element.Kind == parser.Starred || element.Kind == parser.DoubleStarred:
		w.contain(o, w.allItems(w.eval(element.Kids[0]), element), graph.Item, anyItem, element)
	case o.Value.Is(model.Unordered):
		w.contain(o, w.eval(element), graph.Key, label, element)
	default:
		w.contain(o, w.eval(element), graph.Item, label, element)
	}
}

func (w *walker) comprehension(n *parser.Node) values {
	first, outer := w.eval(n.Kids[1].Kids[1]), w.scope
	w.scope = outer.Module.ScopeOf(n)
	w.clauses(n, first)
	o := w.made(w.Literal(n.Kind), n)
	w.addElement(o, n.Kids[0], "")
	w.scope = outer
	return w.one(o)
}

// clauses binds the variables of a comprehension whose first iterable is first.
func (w *walker) clauses(n *parser.Node, first values) {
	for i, clause := range n.Kids[1:] {
		iterable := first
		if i > 0 {
			iterable = w.eval(clause.Kids[1])
		} else if n.Kind == parser.Generator {
			iterable = w.one(w.made(resolve.Anything, clause))
		}
		w.assign(clause.Kids[0], w.iterate(iterable, clause.Kids[0]), nil)
		for _, condition := range clause.Kids[2:] {
			w.eval(condition)
		}
	}
}
