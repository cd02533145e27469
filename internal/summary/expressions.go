package summary

import (
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (w *walker) eval(n ir.Op) values {
	switch n.Code() {
	case ir.Load:
		return w.read(n.Var(), n)
	case ir.Global:
		return w.static(w.Unbound(n.Module, n.Name()), n)
	case ir.Attr:
		if namespace := w.namespace(n.Arg(0)); namespace != nil {
			return w.static(w.Attribute(namespace, n.Name()), n)
		}
		return w.attributeOf(w.eval(n.Arg(0)), n.Key(), n)
	case ir.Item:
		return w.subscript(n)
	case ir.Call:
		return w.call(n, ir.Absent)
	case ir.Await:
		return w.await(n)
	case ir.Choose:
		w.eval(n.Arg(0))
		if truth, known := w.truth(n.Arg(0)); known && truth {
			return w.eval(n.Arg(1))
		} else if known {
			return w.eval(n.Arg(2))
		}
		return w.either(n)
	case ir.And:
		w.eval(n.Arg(0))
		return w.eval(n.Arg(1))
	case ir.Or:
		return w.union(w.eval(n.Arg(0)), w.eval(n.Arg(1)))
	case ir.Assign:
		return w.assignAll(n)
	case ir.Operate, ir.Compare:
		return w.operation(n)
	case ir.Tuple, ir.List, ir.Set, ir.Dict:
		return w.display(n)
	case ir.Collect:
		return w.comprehension(n)
	case ir.Closure:
		return w.one(w.definer().closure(n))
	case ir.Template, ir.Not:
		for _, operand := range n.Args(0) {
			w.eval(operand)
		}
	case ir.Yield:
		w.yield(n)
		w.interrupt()
		return w.unknown(n)
	case ir.Unknown:
		return w.unknown(n)
	case ir.Plain:
		if n.Has(ir.Bulk) {
			return w.unknown(n) // plain data, but enough of it to matter
		}
	}
	return nil
}

// either returns the values of a conditional expression whose test may go both ways.
func (w *walker) either(n ir.Op) (result values) {
	w.choose(2, func(i int) {
		w.branch.Test, w.branch.Negated = n.Arg(0), i == 1
		w.narrow(n.Arg(0), i == 0)
		result = w.union(result, w.eval(n.Arg(i+1)))
	})
	return result
}

// namespace returns the module or library name that n is, as `torch.nn` is, or else nil. Those need no object of their own.
func (w *walker) namespace(n ir.Op) (value *resolve.Value) {
	switch v := n.Var(); {
	case v != nil && v.Scope.Func == nil && v.Bindings[0].Kind == ir.Imported:
		value = w.Var(v)
	case n.Is(ir.Attr):
		if value = w.namespace(n.Arg(0)); value != nil {
			value = w.Attribute(value, n.Name())
		}
	}
	if value == nil || value.Kind != resolve.Module && value.Kind != resolve.External {
		return nil
	}
	return value
}

func (w *walker) await(n ir.Op) values {
	w.interrupt()
	var awaited values
	if !n.Arg(0).Is(ir.Call) {
		awaited = w.eval(n.Arg(0))
	} else if awaited = w.call(n.Arg(0), ir.Await); !slices.ContainsFunc(awaited, w.isAwaitable) {
		return awaited
	}
	for _, o := range awaited {
		w.release(o, "", graph.Clears)
	}
	return w.unknown(n)
}

// isAwaitable tells what a call gives to be awaited from what awaiting it gives: a coroutine that a
// plain function passes on, a task, a future, or a new object with an __await__.
func (w *walker) isAwaitable(o *graph.Object) bool {
	isCoroutine := func(o *graph.Object) bool { return o.Shape == graph.Generator && o.Func.Async && !o.Func.Generator }
	runs := func(e *graph.Edge) bool { return e.Role == graph.Target || e.Library != "" && isCoroutine(e.To) }
	return o.Origin == graph.Made && (isCoroutine(o) || slices.ContainsFunc(o.Scan(), runs) || w.ownMethod(o, "__await__") != nil)
}

func (w *walker) subscript(n ir.Op) values {
	holders := w.eval(n.Arg(0))
	keys := w.eval(n.Arg(1))
	var result values
	for _, o := range holders {
		o.Facts |= graph.Consulted
		switch {
		case o.Origin == graph.Fixed:
			result = w.union(result, w.one(o)) // a generic class with its arguments
		case n.Arg(1).Is(ir.Slice) && !o.Has(graph.IsTensor):
			result = w.union(result, w.slice(o, n))
		default:
			result = w.union(result, w.loadItem(o, keys, n))
		}
	}
	return result
}

func (w *walker) operation(n ir.Op) values {
	left := w.eval(n.Arg(0))
	var right values
	for _, operand := range n.Args(1) {
		right = w.eval(operand)
	}
	switch n.Name() {
	case "in", "not in":
		// `assert key not in table` guards a registration, and looks nothing up.
		if !w.statement.Is(ir.Assert) {
			mark(right, graph.Consulted)
		}
		return nil
	case "is", "is not":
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
func (w *contents) combine(n ir.Op, left, right values) values {
	operands := w.union(left, right)
	for _, o := range operands {
		switch {
		case o.Has(graph.IsTensor):
			return w.derive(n, operands)
		case n.Is(ir.Operate) && n.Name() != "%" && n.Name() != "-" && o.Value.Is(model.Container):
			joined := w.made(w.InstanceOf(o.Value.Type), n)
			for _, operand := range operands {
				if operand.Value.Is(model.Container) || n.Name() != "*" {
					w.contain(joined, w.allItems(w.one(operand), n), graph.Item, anyItem, n)
				}
			}
			return w.one(joined)
		}
	}
	if n.Has(ir.Bulk) {
		return w.unknown(n) // plain data, but enough of it to matter
	}
	if len(operands) == 0 || n.Arg(0).IsString() || n.Is(ir.Compare) && !w.inForward() {
		return nil
	}
	return w.unknown(n)
}

func (w *walker) display(n ir.Op) values {
	o := w.made(w.Literal(n.Code()), n)
	positioned := true
	for i, element := range n.Args(0) {
		label := anyItem
		if positioned = positioned && element.Code() != ir.Star; positioned {
			label = strconv.Itoa(i)
		}
		w.addElement(o, element, label)
	}
	return w.one(o)
}

func (w *walker) addElement(o *graph.Object, element ir.Op, label string) {
	switch {
	case element.Is(ir.Pair):
		w.contain(o, w.eval(element.Arg(0)), graph.Key, "", element.Arg(0))
		if label != "" {
			label = keyLabel(element.Arg(0))
		}
		w.contain(o, w.eval(element.Arg(1)), graph.Item, label, element.Arg(1))
	case element.Is(ir.Star) || element.Is(ir.Stars):
		w.contain(o, w.allItems(w.eval(element.Arg(0)), element), graph.Item, anyItem, element)
	case o.Value.Is(model.Unordered):
		w.contain(o, w.eval(element), graph.Key, label, element)
	default:
		w.contain(o, w.eval(element), graph.Item, label, element)
	}
}

func (w *walker) comprehension(n ir.Op) values {
	w.clauses(n, w.iterable(n.Arg(1).Arg(1)))
	container := n.Arg(0)
	o := w.made(w.Literal(container.Code()), n)
	w.addElement(o, container.Arg(0), "")
	return w.one(o)
}

// clauses binds the variables of a comprehension whose first iterable is first.
func (w *walker) clauses(n ir.Op, first values) {
	for i, clause := range n.Args(1) {
		iterable := first
		if i > 0 {
			iterable = w.eval(clause.Arg(1))
		}
		w.assign(clause.Arg(0), w.iterate(iterable, clause.Arg(0)), ir.Op{})
		for _, condition := range clause.Args(2) {
			w.eval(condition)
		}
	}
}
