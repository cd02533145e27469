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

// act performs the behaviour that a row names, and returns the call's result.
func (w library) act(m modelled) values {
	// A method's receiver counts as its first argument here.
	args := m.call
	if m.receiver != nil {
		args = w.prepend(args, argument{values: w.one(m.receiver)})
	}
	at := func(i int) argument {
		if own := i - (len(args.args) - len(m.args)); 0 <= own && own < len(m.row.Params) {
			return w.argumentFor(args, i, m.row.Params[own])
		}
		return w.argumentFor(args, i, "")
	}
	switch m.row.Does {
	case model.GetAttribute, model.SetAttribute, model.DeleteAttribute:
		return w.byName(m, at(0).values, at(1).node, at(2))
	case model.Attributes:
		if len(args.args) == 0 {
			return w.locals(m.node)
		}
		return w.attributeOf(at(0).values, "__dict__", m.node)
	case model.TypeOf:
		if len(args.args) == 3 {
			return w.newClass(at(1), at(2), m.node)
		}
		return w.attributeOf(at(0).values, "__class__", m.node)
	case model.TestsClass:
		for _, name := range m.row.Params {
			for _, o := range w.operand(m, name).values {
				if name != "" && name[0] != '_' && o.Origin == graph.Param {
					o.Facts |= graph.IsClass
				}
			}
		}
	case model.TestsInstance:
		w.classTested = w.classTested || slices.ContainsFunc(at(0).values, func(o *graph.Object) bool {
			return (o.Base().Origin == graph.Param || o.Base().Origin == graph.Captured) && !o.Base().Has(graph.Receiver)
		})
	case model.MakesClass:
		return w.newClass(argument{}, argument{}, m.node)
	case model.Allocate:
		return w.one(w.allocate(first(at(0).values, w.nothing), m.node))
	case model.Super:
		return w.super(m.node)
	case model.Bind:
		return w.bind(at(0), at(1).values, m.node)
	case model.Zip:
		return w.zip(m, 0, m.args)
	case model.Enumerate:
		return w.zip(m, 1, m.args[:min(1, len(m.args))])
	case model.Pairs, model.SetDefault, model.Update:
		return w.actOnMapping(m, at)
	case model.Locals, model.Frame, model.Stack, model.Exception, model.Task:
		return w.actOnFrame(m)
	case model.Execute:
		w.executeIn(at(0).node, at(1).values, w.argumentFor(args, 2, "locals").node.Present(), m.node)
	case model.Memoize:
		return w.memoize(m)
	case model.Start:
		w.start(m.receiver, m.node)
	case model.Defer:
		w.run(at(len(args.args)-len(m.args)).values, m.node)
	case model.Visit:
		for _, function := range at(1).values {
			w.callObject(function, w.implicit(m.node, at(0)))
		}
	case model.CallsLater:
		w.undoLater(m)
	default:
		return w.autograd().actOnTensors(m, args)
	}
	return m.result
}

// byName does getattr, setattr or delattr.
func (w library) byName(m modelled, holders values, nameNode ir.Op, third argument) values {
	var name string
	if nameNode.Is(ir.Text) {
		name = nameNode.Name()
	}
	site := w.site(m.node)
	site.Value = third.node
	if m.row.Does == model.GetAttribute {
		if name == "" {
			return w.computedAttribute(holders, nameNode, m.node)
		}
		return w.union(w.attributeOf(holders, name, m.node), third.values)
	}
	if m.row.Does == model.DeleteAttribute || third.node.Is(ir.None) {
		for _, each := range w.listedNames(nameNode.Var()) {
			w.storeInEach(holders, func(o *graph.Object) { w.release(behind(o), each, graph.Removes) })
		}
	}
	w.storeInEach(holders, func(o *graph.Object) {
		if m.receiver == nil && m.row.Does == model.SetAttribute {
			w.storeAttribute(o, name, third.values, site)
		} else {
			w.setAttribute(behind(o), name, third.values, site)
		}
	})
	return nil
}

// listedNames returns the strings that v, which may be nil, takes in a loop around the statement.
//
//	for name in ("reader", "writer"): delattr(self, name)
func (w library) listedNames(v *ir.Var) (names []string) {
	w.Func.Op.Walk(func(n ir.Op) bool {
		if v == nil || !w.statement.Within(n) {
			return false
		}
		if n.Is(ir.For) && n.Arg(0).Var() == v {
			for _, item := range n.Arg(1).Args(0) {
				if item.Is(ir.Text) {
					names = append(names, item.Name())
				}
			}
		}
		return true
	})
	return names
}

// computedAttribute does getattr with a name that is not constant. For
// f"visit_{kind}" that is a method if the class has one whose name starts so.
func (w library) computedAttribute(holders values, name, n ir.Op) values {
	if name = name.Source(); name.Is(ir.Operate) {
		name = name.Arg(0)
	} else if name.Is(ir.Call) && name.Arg(0).Is(ir.Attr) && name.Arg(0).Name() == "format" {
		name = name.Arg(0).Arg(0)
	}
	if len(holders) != 1 || holders[0].Rooted() || holders[0].Has(graph.IsClass) {
		return w.unknown(n)
	}
	if !name.IsString() || holders[0].Value.Kind != resolve.Instance || holders[0].Value.Class == nil {
		part := w.loaded(holders[0], w.someItem(n), true, resolve.Anything, n)
		part.Alias = "getattr(...)"
		return w.one(part)
	}
	prefix, _, _ := strings.Cut(name.Name(), "%")
	prefix, _, _ = strings.Cut(prefix, "{")
	methods, data := w.startingWith(holders[0].Value.Class, prefix)
	if !methods {
		return w.unknown(n)
	}
	found := w.bound(holders[0], prefix+"*", nil, nil, n)
	if data || prefix == "_" {
		found[0].Out[0].Strength = graph.Unknown
	}
	return found
}

// startingWith reports whether other methods of the class, and whether any of its data, may have names that start with the prefix.
func (w library) startingWith(class *resolve.Class, prefix string) (methods, data bool) {
	if prefix == "" {
		return false, true
	}
	fits := func(name string) bool { return strings.HasPrefix(name, prefix) && !strings.HasSuffix(name, "__") }
	for _, def := range class.MRO {
		w.ReadsCode(def.Scope.Module)
		for _, v := range slices.Concat(def.Scope.Vars, def.Fields.Vars) {
			if fits(v.Name) && (v.Name != w.Func.Name || def != w.Func.Class) {
				isMethod := w.Member(class, v.Key()).Kind == resolve.Method
				methods, data = methods || isMethod, data || !isMethod
			}
		}
		// setattr(self, f"layer_{i}", layer), or self.add_module("layer_%d" % i, layer)
		data = data || def.Op.Contains(func(call ir.Op) bool {
			return call.Is(ir.Call) && !slices.Contains([]string{"getattr", "hasattr"}, call.Arg(0).Name()) && call.Any(func(name ir.Op) bool {
				if name.Is(ir.Operate) {
					name = name.Arg(0)
				}
				return name.IsString() && fits(name.Name()) && !name.Within(call.Last())
			})
		})
	}
	return methods, data
}

// zip returns the tuples that a loop over several iterables at once gets,
// after skip positions of plain data.
func (w library) zip(m modelled, skip int, iterables []argument) values {
	tuple, tuples := w.made(w.Literal(ir.Tuple), m.node), w.made(w.Literal(ir.List), m.node)
	for i, arg := range iterables {
		if arg.star {
			return w.unknown(m.node)
		} else if arg.positional() {
			w.contain(tuple, w.iterate(arg.values, m.node), graph.Item, strconv.Itoa(skip+i), ir.Op{})
		}
	}
	w.contain(tuples, w.one(tuple), graph.Item, anyItem, ir.Op{})
	return w.one(tuples)
}

func (w library) newClass(bases, namespace argument, n ir.Op) values {
	o := w.made(resolve.AnyClass, n)
	o.Shape, o.Facts = graph.Class, o.Facts|graph.NewClass
	w.contain(o, w.allItems(namespace.values, n), graph.Attribute, "", namespace.node)
	w.contain(o, w.allItems(bases.values, n), graph.Attribute, "__base__", bases.node)
	return w.one(o)
}

// executeIn does exec(code, namespace). A function that the code defines is put in the namespace, which it holds
// as its globals. That matters if the namespace has some of the call's data in it.
func (w library) executeIn(code ir.Op, namespaces values, ownLocals bool, n ir.Op) {
	for _, namespace := range namespaces {
		if ownLocals || namespace.Origin != graph.Made || !slices.ContainsFunc(namespace.Scan(), func(e *graph.Edge) bool {
			return e.Holds() && !e.Loaded && !e.To.Rooted() && (e.To.Has(graph.Receiver) || w.Costly(e.To.Value) != "")
		}) {
			continue
		}
		function := w.made(resolve.Anything, n)
		function.Name = "<function>"
		w.contain(function, w.one(namespace), graph.Capture, "__globals__", n)
		if e := w.link(namespace, function, graph.Item, "", w.site(n)); !strings.Contains(code.Name(), "def ") {
			e.Strength = graph.Unknown
		}
	}
}

func (w library) super(n ir.Op) values {
	method := w.Func
	for method != nil && method.Class == nil {
		method = method.Outer()
	}
	if method == nil || method.First() == nil || !w.sees(method.First()) {
		return w.unknown(n)
	}
	receivers := w.read(method.First(), n)
	if len(receivers) == 0 {
		return w.unknown(n)
	}
	o := w.made(w.Class(method.Class).Value(), n)
	o.Shape = graph.Super
	w.contain(o, receivers[:1], graph.Self, "", n)
	return w.one(o)
}

// bind makes a method from a function and an object.
func (w library) bind(function argument, receivers values, n ir.Op) values {
	var methods values
	for _, receiver := range receivers {
		method := w.bound(receiver, function.node.Name(), nil, nil, n)
		w.contain(method[0], function.values, graph.Wrapped, "", function.node)
		methods = w.union(methods, method)
	}
	return methods
}

func (w library) actOnMapping(m modelled, at func(int) argument) values {
	site := w.site(m.node)
	switch m.row.Does {
	case model.Pairs:
		pair, pairs := w.made(w.Literal(ir.Tuple), m.node), w.made(w.Literal(ir.List), m.node)
		w.contain(pair, w.unknown(m.node), graph.Item, "0", ir.Op{})
		for _, o := range at(0).values {
			label := w.someItem(m.node)
			if o.Site.Op.Has(ir.VarKeywords) {
				label = anyItem
			}
			w.contain(pair, w.pick(o, label, m.node), graph.Item, "1", ir.Op{})
		}
		w.contain(pairs, w.one(pair), graph.Item, anyItem, ir.Op{})
		return w.one(pairs)
	case model.SetDefault:
		key, value := at(1), at(2)
		if !key.node.Present() {
			return w.unknown(m.node)
		}
		site.Value = value.node
		m.receiver.Facts |= graph.Consulted
		w.storeItem(m.receiver, key.values, keyLabel(key.node), value.values, site)
		return w.pick(m.receiver, keyLabel(key.node), m.node)
	}
	holder := first(m.result, m.receiver)
	if m.receiver != nil {
		holder = m.receiver
	}
	firstEdge := len(w.Edges)
	for _, arg := range m.args {
		site.Value = arg.node
		if arg.name != "" {
			w.storeItem(holder, nil, strconv.Quote(arg.name), arg.values, site)
			continue
		}
		for _, o := range arg.values {
			if o.Origin != graph.Made || o.Shape == graph.Locals {
				w.storeItem(holder, nil, "", w.allItems(w.one(o), m.node), site)
				continue
			}
			if m.receiver != nil && w.storePair(holder, o, site) {
				continue
			}
			for _, e := range o.Scan() {
				switch {
				case e.Role == graph.Key && m.receiver != nil && o.Site.Op == arg.node.Source() && o.Value.Is(model.Mapping):
					w.storeItem(holder, w.one(e.To), "", nil, site) // cache.update({key: value})
				case e.Role != graph.Item || !w.visible(e):
				case o.Value.Is(model.Sequence):
					w.storeItem(holder, nil, anyItem, w.pick(e.To, "1", m.node), site) // pairs
				default:
					w.storeItem(holder, nil, e.Label, w.one(e.To), site)
				}
			}
		}
	}
	for _, e := range w.Edges[firstEdge:] {
		e.Initial = e.Initial || m.receiver == nil && !e.Loaded
	}
	return m.result
}

func (w library) actOnFrame(m modelled) values {
	switch m.row.Does {
	case model.Locals:
		return w.locals(m.node)
	case model.Frame:
		if len(m.args) == 0 || m.args[0].node.Name() == "0" {
			return w.one(w.ownFrame(m.node))
		}
	case model.Stack:
		w.contain(m.result[0], w.one(w.ownFrame(m.node)), graph.Item, "0", ir.Op{})
	case model.Task:
		// A task holds its frames once it has ended with an exception.
		if w.Func.Async {
			e := w.link(m.result[0], w.ownFrame(m.node), graph.Traceback, "", w.site(m.node))
			e.Strength, e.Initial = graph.Unknown, true
		}
	case model.Exception:
		if w.failing == nil {
			break
		}
		if !m.result[0].Value.Is(model.Sequence) {
			return w.one(w.caught(m.node))
		}
		w.contain(m.result[0], w.one(w.caught(m.node)), graph.Item, "1", ir.Op{})
		w.contain(m.result[0], w.one(w.caught(m.node)), graph.Item, "2", ir.Op{})
	}
	return m.result
}
