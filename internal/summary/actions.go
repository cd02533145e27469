package summary

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// act performs the behaviour that a row names, and returns the call's result.
func (w *walker) act(m modelled) values {
	// A method's receiver counts as its first argument here.
	args := m.call
	if m.receiver != nil {
		args = w.prepend(args, argument{values: w.one(m.receiver)})
	}
	at := func(i int) argument { return w.argumentFor(args, i, "") }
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
			return w.newClass(at(2), m.node)
		}
		return w.attributeOf(at(0).values, "__class__", m.node)
	case model.TestsClass:
		for _, name := range m.row.Params {
			for _, o := range w.operand(m, name).values {
				if name != "" && name[0] != '_' && o.Origin == graph.Param {
					o.Facts = o.Facts&^graph.Guessed | graph.IsClass
				}
			}
		}
	case model.TestsInstance:
		w.classTested = w.union(w.classTested, at(0).values)
	case model.MakesClass:
		return w.newClass(argument{}, m.node)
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
	case model.Memoize:
		return w.memoize(m)
	case model.Start:
		w.start(m.receiver, m.node)
	case model.Defer:
		w.run(at(len(args.args)-len(m.args)).values, m.node)
	default:
		return w.actOnTensors(m, args)
	}
	return m.result
}

// byName does getattr, setattr or delattr.
func (w *walker) byName(m modelled, holders values, nameNode *parser.Node, third argument) values {
	var name string
	if nameNode.Is(parser.String) && len(nameNode.Kids) == 0 {
		name = nameNode.Text
	}
	site := w.site(m.node)
	site.Value = third.node
	if m.row.Does == model.GetAttribute {
		if name == "" {
			return w.methodByPrefix(holders, nameNode, m.node)
		}
		return w.union(w.attributeOf(holders, name, m.node), third.values)
	}
	w.storeInEach(holders, func(o *graph.Object) {
		if m.receiver == nil && name != "" && m.row.Does == model.SetAttribute {
			w.storeAttribute(o, name, third.values, site)
		} else {
			w.setAttribute(behind(o), name, third.values, site)
		}
	})
	return nil
}

// methodByPrefix does getattr(o, f"visit_{kind}"), which gives a method if the
// class has one whose name starts so.
func (w *walker) methodByPrefix(holders values, name, n *parser.Node) values {
	if name.Is(parser.BinOp) {
		name = name.Kids[0]
	}
	if len(holders) != 1 || !name.Is(parser.String) || holders[0].Value.Kind != resolve.Instance || holders[0].Value.Class == nil {
		return w.unknown(n)
	}
	_, text, _ := strings.Cut(strings.ReplaceAll(w.scope.Module.Text(name), "'", `"`), `"`)
	prefix := text[:max(0, strings.IndexAny(text, `{%"`))]
	for _, def := range holders[0].Value.Class.MRO {
		for _, method := range def.Methods {
			if len(strings.Trim(prefix, "_")) > 0 && strings.HasPrefix(method.Name, prefix) && w.Access(method).Kind == resolve.Method {
				return w.bound(holders[0], prefix+"*", nil, nil, n)
			}
		}
	}
	return w.unknown(n)
}

// zip returns the tuples that a loop over several iterables at once gets,
// after skip positions of plain data.
func (w *walker) zip(m modelled, skip int, iterables []argument) values {
	tuple, tuples := w.made(w.Literal(parser.Tuple), m.node), w.made(w.Literal(parser.List), m.node)
	for i, arg := range iterables {
		if arg.star {
			return w.unknown(m.node)
		} else if arg.positional() {
			w.contain(tuple, w.iterate(arg.values, m.node), graph.Item, strconv.Itoa(skip+i), nil)
		}
	}
	w.contain(tuples, w.one(tuple), graph.Item, anyItem, nil)
	return w.one(tuples)
}

func (w *walker) newClass(namespace argument, n *parser.Node) values {
	o := w.made(resolve.AnyClass, n)
	o.Shape, o.Facts = graph.Class, o.Facts|graph.NewClass
	w.contain(o, w.allItems(namespace.values, n), graph.Attribute, "", namespace.node)
	return w.one(o)
}

func (w *walker) super(n *parser.Node) values {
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
func (w *walker) bind(function argument, receivers values, n *parser.Node) values {
	var methods values
	for _, receiver := range receivers {
		var name string
		if function.node != nil {
			name = function.node.Text
		}
		method := w.bound(receiver, name, nil, nil, n)
		w.contain(method[0], function.values, graph.Wrapped, "", function.node)
		methods = w.union(methods, method)
	}
	return methods
}

func (w *walker) actOnMapping(m modelled, at func(int) argument) values {
	site := w.site(m.node)
	switch m.row.Does {
	case model.Pairs:
		pair, pairs := w.made(w.Literal(parser.Tuple), m.node), w.made(w.Literal(parser.List), m.node)
		w.contain(pair, w.unknown(m.node), graph.Item, "0", nil)
		for _, o := range at(0).values {
			label := "?" + strconv.Itoa(int(m.node.Start))
			if o.Origin == graph.Param && o.Site.Node.Has(parser.VarKeywords) {
				label = anyItem
			}
			w.contain(pair, w.pick(o, label, m.node), graph.Item, "1", nil)
		}
		w.contain(pairs, w.one(pair), graph.Item, anyItem, nil)
		return w.one(pairs)
	case model.SetDefault:
		key, value := at(1), at(2)
		if key.node == nil {
			return w.unknown(m.node)
		}
		site.Value = value.node
		m.receiver.Facts |= graph.Consulted
		w.storeItem(m.receiver, key.values, w.keyLabel(key.node), value.values, site)
		return w.pick(m.receiver, w.keyLabel(key.node), m.node)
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
			for _, e := range o.Out {
				if e.Role == graph.Item && w.visible(e) {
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

func (w *walker) actOnFrame(m modelled) values {
	switch m.row.Does {
	case model.Locals:
		return w.locals(m.node)
	case model.Frame:
		if len(m.args) == 0 || m.args[0].node.Is(parser.Number) && m.args[0].node.Text == "0" {
			return w.one(w.ownFrame(m.node))
		}
	case model.Stack:
		w.contain(m.result[0], w.one(w.ownFrame(m.node)), graph.Item, "0", nil)
	case model.Task:
		// A task holds its frames once it has ended with an exception.
		if w.Func.Node.Has(parser.Async) {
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
		w.contain(m.result[0], w.one(w.caught(m.node)), graph.Item, "1", nil)
		w.contain(m.result[0], w.one(w.caught(m.node)), graph.Item, "2", nil)
	}
	return m.result
}

// memoize handles both halves of `cache(maxsize=8)(function)`, and then the
// calls of the cached function, whose holds the row lists.
func (w *walker) memoize(m modelled) values {
	function := w.argumentFor(m.call, 0, "")
	switch {
	case m.receiver == nil:
		cache := m.result[0]
		cache.Facts |= graph.Pending
		if slices.Contains(m.row.Params, sizeParam) {
			size := w.operand(m, sizeParam).node
			if size.Is(parser.Number) && size.Text == "0" {
				cache.Facts |= graph.Empty
			} else if !size.Is(parser.None) {
				cache.Facts |= graph.Bounded
			}
		}
		if len(function.values) == 0 || len(m.row.Params) > 0 && !w.isFunction(function) {
			return m.result
		}
		m.receiver = cache
	case m.receiver.Origin == graph.Root && !m.receiver.Has(graph.Decorates) && len(m.args) == 1 && m.args[0].node == nil:
		// A decorator that was configured once and kept in a variable.
	case !m.receiver.Has(graph.Pending):
		return w.callCached(m)
	}
	wrapper := w.made(m.receiver.Value, m.node)
	wrapper.Facts = m.receiver.Facts & (graph.Empty | graph.Bounded)
	w.contain(wrapper, function.values, graph.Wrapped, "", function.node)
	return w.one(wrapper)
}

// sizeParam is the parameter of a memoize row that bounds the cache.
const sizeParam = "maxsize"

// isFunction tells `lru_cache(function)` from `lru_cache(size)`.
func (w *walker) isFunction(arg argument) bool {
	o := arg.values[0]
	return arg.node == nil || o.IsCallback() || o.Has(graph.Callable) || o.Origin == graph.Fixed && o.Value.Kind == resolve.Function
}

func (w *walker) callCached(m modelled) values {
	if !m.receiver.Has(graph.Empty) {
		for _, arg := range m.args {
			keys := arg.values
			if arg.star || arg.keywords {
				keys = w.allItems(keys, m.node)
			}
			site := w.site(m.node)
			site.Value = arg.node
			if m.receiver.Has(graph.Decorates) {
				site.Node = m.receiver.Site.Node
			}
			for _, key := range keys {
				w.link(m.receiver, key, graph.CacheKey, "", site).Library = m.row.Source
			}
		}
	}
	return w.unknown(m.node)
}

// start runs a thread. One that ends lets go of its target.
func (w *walker) start(thread *graph.Object, n *parser.Node) {
	for _, e := range thread.Out {
		if e.Role == graph.Target && w.visible(e) && (w.run(w.one(e.To), n) || e.Branch.Within(w.branch)) {
			for _, other := range thread.Out {
				other.Dead = other.Dead || other.Role == graph.Target
			}
			if last := w.Edges[len(w.Edges)-1]; last.Role == graph.Running {
				last.Site = e.Site
			}
		}
	}
	if w.branch == nil {
		w.record(thread, "", graph.Clears)
	}
}

// run roots each target that never ends, and reports whether there was one.
func (w *walker) run(targets values, n *parser.Node) (endless bool) {
	for _, target := range targets {
		if target.Func == nil || target.Shape == graph.Frame {
			continue
		}
		if flag, loops := loopsForever(target.Func); loops {
			endless = true
			site := w.site(n)
			site.Value = target.Site.Node
			w.link(w.root(nil, "running threads and tasks", resolve.Anything, n), target, graph.Running, flag, site)
		}
	}
	return endless
}

// loopsForever finds a loop that only another method can end, and returns the
// attribute through which that would happen, if any.
func loopsForever(f *lower.Func) (flag string, loops bool) {
	for _, loop := range f.Loops {
		test := loop.Kids[0]
		if test.Kind == parser.UnaryOp {
			test = test.Kids[0]
		}
		if test.Kind == parser.Call && test.Kids[0].Kind == parser.Attribute {
			test = test.Kids[0].Kids[0]
		}
		if test.Kind != parser.True && test.Kind != parser.Attribute {
			continue
		}
		ends := false
		loop.Kids[1].Walk(func(n *parser.Node) bool {
			ends = ends || n.Kind == parser.Break || n.Kind == parser.Return || n.Kind == parser.Raise || n.Kind == parser.Attribute && n.Text == test.Text
			return !ends
		})
		if !ends {
			return test.Text, true
		}
	}
	return "", false
}
