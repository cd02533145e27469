package summary

import (
	"cmp"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// maxNesting bounds the calls made for one call in the source, such as a
// wrapper's call of what it wraps.
const maxNesting = 6

// call makes a call whose result an Await, a With or a For takes, or else something of the code Absent.
func (w *walker) call(n ir.Op, taker ir.Code) values {
	callees := w.eval(n.Arg(0))
	c := call{node: n, args: w.argSlab.Take(n.Len() - 1), awaited: taker == ir.Await, entered: taker == ir.With, iterated: taker == ir.For}
	for i, kid := range n.Args(1) {
		arg := argument{node: kid, star: kid.Is(ir.Star), keywords: kid.Is(ir.Stars)}
		if kid.Is(ir.Keyword) {
			arg.name = kid.Name()
		}
		if arg.star || !arg.positional() {
			arg.node = kid.Arg(0)
		}
		if arg.values = w.collected(n, arg.node); arg.values == nil {
			arg.values = w.eval(arg.node)
		}
		c.args[i] = arg
	}
	var result values
	w.storeInEach(callees, func(callee *graph.Object) { result = w.union(result, w.callObject(callee, c)) })
	return result
}

func (w *walker) callMethod(receiver *graph.Object, name string, c call) values {
	var result values
	for _, callee := range w.attribute(receiver, name, c.node) {
		result = w.union(result, w.callObject(callee, c))
	}
	return result
}

func (w *walker) callObject(callee *graph.Object, c call) values {
	if w.nesting >= maxNesting {
		return w.unknown(c.node)
	}
	w.nesting++
	result := w.dispatch(behind(callee), c)
	w.nesting--
	return result
}

func (w *walker) dispatch(callee *graph.Object, c call) values {
	value := callee.Value
	if callee.Origin != graph.Fixed && callee.Shape != graph.BoundMethod && len(c.args) == 0 && !callee.Has(graph.Receiver) && w.forEffect(c.node) {
		w.release(callee, "", graph.Calls)
	}
	if result, resumed := w.library().resume(callee, c); resumed {
		return result
	}
	switch {
	case callee.Shape == graph.BoundMethod && callee.Func != nil:
		return w.callSource(callee.Func, callee.Target(graph.Wrapped), callee.Target(graph.Self), c)
	case callee.Shape == graph.BoundMethod && callee.Method == constructing:
		return w.library().callRows(w.library().libraryConstructor(callee.Target(graph.Self).Value.Class), resolve.Anything, callee.Target(graph.Self), c)
	case callee.Shape == graph.BoundMethod && callee.Method != nil:
		return w.library().callRows(callee.Method.Calls, resolve.Anything, callee.Target(graph.Self), c)
	case callee.Shape == graph.Closure:
		return w.callSource(callee.Func, callee, nil, c)
	case value.Kind == resolve.Function:
		return w.callSource(value.Func, nil, nil, c)
	case value.Kind == resolve.Definition, value.Kind == resolve.SomeClass:
		return w.construct(callee, c)
	case value.Kind == resolve.External:
		return w.guesser().callExternal(value, c)
	case value.Is(model.WeakReference):
		return w.dereference(callee, c.node)
	case value.Is(model.Differentiable):
		return w.autograd().applyModule(c)
	case w.ownMethod(callee, "__call__") != nil, value.Type.Member("__call__") != nil:
		return w.callMethod(callee, "__call__", c)
	}
	if wrapped := callee.Target(graph.Wrapped); callee.Origin == graph.Made && callee.Target(graph.Argument) != nil && wrapped != nil {
		return w.callPartial(callee, wrapped, c)
	}
	if receivers, method := w.boundAtImport(callee, c.node); receivers != nil {
		return w.callMethod(receivers[0], method, c)
	}
	if w.isNamedTuple(callee) {
		return w.packAll(c)
	}
	callee.Facts |= graph.Callable
	if passesInput(c) {
		w.specialiser().require(callee, need{})
	}
	switch {
	case callee.Origin == graph.Loaded && !callee.Item && value.Kind == resolve.Unknown:
		return w.guesser().callUnknownMethod(callee.Parent, callee.Name, c)
	case callee.Origin == graph.Captured && w.Func.Outer().First() == callee.Var && passesInput(c):
		// In a decorator's wrapper, this is what the decorated function returns.
		w.escape(c)
		return w.one(w.unheld(callee, resultAttribute, c.node))
	}
	return w.callUnknown(c)
}

// boundAtImport takes apart a module's variable such as `subscribe = _bus.subscribe`.
func (w *walker) boundAtImport(callee *graph.Object, n ir.Op) (receivers values, method string) {
	v := callee.Var
	if callee.Origin != graph.Root || v == nil {
		return nil, ""
	}
	if w.ReadsVar(v); len(v.Bindings) == 1 && v.Bindings[0].Value().Is(ir.Attr) {
		if read := v.Bindings[0].Value(); w.Expr(read.Arg(0)).Var != nil {
			return w.static(w.Expr(read.Arg(0)), n), read.Key()
		}
	}
	return nil, ""
}

// isNamedTuple reports whether the callee is a module's variable such as `Entry = namedtuple("Entry", "rank slot")`.
func (w *walker) isNamedTuple(callee *graph.Object) bool {
	v := callee.Var
	if callee.Origin != graph.Root || v == nil || len(v.Bindings) != 1 || !v.Bindings[0].Value().Is(ir.Call) {
		return false
	}
	return w.Expr(v.Bindings[0].Value().Callee()).Name == resolve.NamedTuple
}

// forEffect reports whether nothing is computed from the result of the call, as with `self.undo()` but not `x.size()[0]`.
func (w *walker) forEffect(call ir.Op) bool {
	statement := w.statement
	if statement.Is(ir.Await) || statement.Is(ir.Return) && w.isCloser() {
		statement = statement.Arg(0)
	}
	return statement == call || statement.Is(ir.Collect) || statement.Is(ir.And) || statement.Is(ir.Closure)
}

// callPartial calls the function inside a partial. Its frozen arguments are followed if there is just one, by position.
func (w *walker) callPartial(partial, function *graph.Object, c call) values {
	if !partial.Has(graph.TakesFirst) {
		return w.callUnknown(c)
	}
	return w.callObject(function, w.prepend(c, argument{values: w.one(partial.Target(graph.Argument))}))
}

// construct calls a class that has source, or one that is known only at run time.
func (w *walker) construct(class *graph.Object, c call) values {
	def := class.Value.Class
	if class.Origin == graph.Fixed && def != nil && len(c.args) == 0 && w.GivesOne(def) {
		return w.one(w.root(nil, def.Def.Name+"()", def.Instance, c.node))
	}
	o := w.allocate(class, c.node)
	if def == nil || o.Has(graph.IsClass) {
		return w.one(o)
	}
	// Its constructor has run before, and what that stores is reported there.
	if w.Member(def, "__new__").Func != nil && !def.Is(model.Immortal) && w.Immortal(def) && !w.Func.IsBody() {
		w.escape(c)
		return w.one(w.root(nil, def.Def.Name+"()", def.Instance, c.node))
	}
	firstEdge := len(w.Edges)
	switch init := w.Member(def, "__init__"); {
	case def.Record && (init.Func == nil || init.Func.Class != def.Def && def.Def.Decorators().Len() > 0):
		w.fillRecord(o, def, c)
	case init.Func != nil:
		w.callSource(init.Func, nil, o, c)
	case def.Open:
		w.guesser().guessKept(o, c, true)
	default:
		w.library().callRows(w.library().libraryConstructor(def), resolve.Anything, o, c)
	}
	for _, e := range w.Edges[firstEdge:] {
		e.Initial = e.Initial || e.From.Base() == o
	}
	return w.one(o)
}

// fillRecord runs the constructor that a dataclass or the like is given.
func (w *walker) fillRecord(o *graph.Object, class *resolve.Class, c call) {
	var passed []argument
	for i, field := range w.Fields(class) {
		arg := w.argumentFor(c, i, strings.TrimPrefix(field.Name, "_"))
		if arg.values == nil {
			arg = w.argumentFor(c, -1, field.Name)
		}
		if resolve.InitOnly(field) {
			passed = append(passed, argument{values: arg.values, node: arg.node})
		} else if len(arg.values) > 0 {
			site := w.site(c.node)
			site.Value = arg.node
			w.storeAttribute(o, field.Name, arg.values, site)
		}
	}
	for _, name := range [...]string{"__post_init__", "__attrs_post_init__"} {
		if after := w.Member(class, name).Func; after != nil {
			w.callSource(after, nil, o, w.implicit(c.node, passed...))
		}
	}
}

// callSource applies the summary of f. The closure, if given, supplies its free variables.
func (w *walker) callSource(f *ir.Func, closure, receiver *graph.Object, c call) values {
	if receiver != nil {
		c = w.prepend(c, argument{values: w.one(receiver)})
	}
	if f.Generator && c.iterated && !f.Async && w.nesting <= maxNesting {
		return w.yielded(f, closure, c)
	}
	if f.Generator && !c.entered || f.Async && !c.awaited && !f.Generator {
		return w.suspend(f, closure, c)
	}
	if w.isLazyGetter(f) {
		return w.one(w.root(nil, f.Name+"()", w.resultType(f), c.node))
	}
	var s *Summary
	if w.nesting <= maxNesting {
		s = w.callee(key{f: f})
	}
	if s == nil {
		w.escape(c)
		return w.static(w.resultType(f), c.node)
	}
	if known := w.specialiser().specialise(s, f, closure, c); known != (specialisation{}) {
		s = cmp.Or(w.callee(w.keyOf(f, known)), s)
	}
	w.nesting++
	result := w.replay(s, closure, c).whole()
	w.nesting--
	if f.Generator {
		w.entered = append(w.entered, w.replay(s, closure, c))
		return w.suspend(f, closure, c)
	}
	return result
}
