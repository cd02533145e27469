package summary

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// maxNesting bounds the calls made for one call in the source, such as a
// wrapper's call of what it wraps.
const maxNesting = 6

// argument is one argument of a call.
type argument struct {
	values values
	node   *parser.Node
	// name is its keyword; star and keywords mark *args and **kwargs.
	name           string
	star, keywords bool
}

func (a argument) positional() bool { return a.name == "" && !a.keywords }

type call struct {
	node    *parser.Node
	args    []argument
	awaited bool
}

// implicit returns a call that the code at n makes without spelling it out.
func (w *walker) implicit(n *parser.Node, args ...argument) call {
	return call{node: n, args: append(w.argSlab.take(len(args))[:0], args...), awaited: true}
}

// prepend returns the call with arguments put in front.
func (w *walker) prepend(c call, args ...argument) call {
	c.args = append(append(w.argSlab.take(len(args) + len(c.args))[:0], args...), c.args...)
	return c
}

func (w *walker) call(n *parser.Node, awaited bool) values {
	callees := w.eval(n.Kids[0])
	c := call{node: n, args: w.argSlab.take(len(n.Kids) - 1), awaited: awaited}
	for i, kid := range n.Kids[1:] {
		arg := argument{node: kid, star: kid.Kind == parser.Starred, keywords: kid.Kind == parser.DoubleStarred}
		if kid.Kind == parser.Keyword {
			arg.name = kid.Text
		}
		if arg.star || !arg.positional() {
			arg.node = kid.Kids[0]
		}
		arg.values = w.eval(arg.node)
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
	if callee.Origin != graph.Fixed && callee.Shape != graph.BoundMethod && len(c.args) == 0 && !callee.Has(graph.Receiver) {
		w.release(callee, "", graph.Calls)
	}
	switch {
	case callee.Shape == graph.BoundMethod && callee.Func != nil:
		return w.callSource(callee.Func, callee.Target(graph.Wrapped), callee.Target(graph.Self), c)
	case callee.Shape == graph.BoundMethod && callee.Method != nil:
		return w.callRows(callee.Method.Calls, resolve.Anything, callee.Target(graph.Self), c)
	case callee.Shape == graph.Closure:
		return w.callSource(callee.Func, callee, nil, c)
	case value.Kind == resolve.Function:
		return w.callSource(value.Func, nil, nil, c)
	case value.Kind == resolve.Definition, value.Kind == resolve.SomeClass:
		return w.construct(callee, c)
	case value.Kind == resolve.External:
		return w.callExternal(value, c)
	case value.Is(model.WeakReference):
		return w.dereference(callee, c.node)
	case value.Is(model.Differentiable):
		return w.applyModule(c)
	case value.Kind == resolve.Instance && (w.ownMethod(callee, "__call__") != nil || value.Type.Member("__call__") != nil):
		return w.callMethod(callee, "__call__", c)
	}
	callee.Facts |= graph.Callable
	if callee.Origin == graph.Loaded && !callee.Item && value.Kind == resolve.Unknown {
		return w.callUnknownMethod(callee.Parent, callee.Name, c)
	}
	return w.callUnknown(c)
}

func (w *walker) dereference(ref *graph.Object, n *parser.Node) values {
	for _, e := range ref.Scan() {
		if e.Role == graph.Referent || e.Role == graph.WeakMethod {
			return w.one(e.To)
		}
	}
	return w.unknown(n)
}

// construct calls a class that has source, or one that is known only at run time.
func (w *walker) construct(class *graph.Object, c call) values {
	o := w.allocate(class, c.node)
	def := class.Value.Class
	if def == nil || o.Has(graph.IsClass) {
		return w.one(o)
	}
	firstEdge := len(w.Edges)
	switch init := w.Member(def, "__init__"); {
	case def.Record && (init.Func == nil || init.Func.Class != def.Def && w.Class(def.Def).Record && len(def.Def.Node.Kids[0].Kids) > 0):
		w.fillRecord(o, def, c)
	case init.Func != nil:
		w.callSource(init.Func, nil, o, c)
	case def.Open:
		w.guessKept(o, c, true)
	default:
		w.callRows(w.libraryConstructor(def).Calls, resolve.Anything, o, c)
	}
	for _, e := range w.Edges[firstEdge:] {
		e.Initial = e.Initial || e.From.Base() == o
	}
	return w.one(o)
}

// allocate makes an instance of class without running its constructor.
func (w *walker) allocate(class *graph.Object, n *parser.Node) *graph.Object {
	value := resolve.Anything
	if class.Value.Class != nil {
		value = class.Value.Class.Instance
	}
	o := w.made(value, n)
	if o.Has(graph.IsClass) {
		o.Facts |= graph.NewClass
	} else if class.Origin != graph.Fixed {
		w.contain(o, w.one(class), graph.InstanceOf, "", n)
	}
	return o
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
func (w *walker) callSource(f *lower.Func, closure, receiver *graph.Object, c call) values {
	if receiver != nil {
		c = w.prepend(c, argument{values: w.one(receiver)})
	}
	if f.Generator || f.Node.Has(parser.Async) && !c.awaited {
		return w.suspend(f, closure, c)
	}
	if w.depth == 0 || w.nesting > maxNesting {
		w.truncated = w.truncated || w.depth == 0
		w.escape(c)
		return w.static(w.resultType(f), c.node)
	}
	s := w.calleeSummary(f, flags{})
	if given := w.flagsFor(f, c, s.tested); given.known != 0 && len(s.Edges) > 0 {
		s = w.calleeSummary(f, given)
	}
	w.nesting++
	result := w.instantiate(s, f, closure, c)
	w.nesting--
	return result
}

func (w *walker) resultType(f *lower.Func) *resolve.Value {
	if value := w.Result(f); value.Kind != resolve.Function {
		return value
	}
	return resolve.Anything
}

func (w *walker) calleeSummary(f *lower.Func, given flags) *Summary {
	s := w.summary(f, w.depth-1, given)
	w.height, w.truncated = max(w.height, s.height+1), w.truncated || s.truncated
	return s
}

// flagsFor finds the constant True and False among the parameters that f tests.
func (w *walker) flagsFor(f *lower.Func, c call, tested uint64) (given flags) {
	for i, param := range f.ParamNodes() {
		bit := uint64(1) << i
		if tested&bit == 0 || param.Has(parser.VarArgs|parser.VarKeywords) {
			continue
		}
		arg, constant := w.parameter(f, i, c), param.Kids[1].Is(parser.True) || param.Kids[1].Is(parser.False)
		if !constant && !arg.node.Is(parser.True) && !arg.node.Is(parser.False) {
			continue
		}
		truth, known := param.Kids[1].Is(parser.True), !slices.ContainsFunc(c.args, func(a argument) bool { return a.star || a.keywords })
		if arg.node != nil {
			truth, known = w.truth(arg.node)
		} else if len(arg.values) > 0 {
			known = false
		}
		if known {
			given.known |= bit
		}
		if known && truth {
			given.set |= bit
		}
	}
	return given
}

// suspend returns a generator or coroutine, which holds its arguments until it ends.
func (w *walker) suspend(f *lower.Func, closure *graph.Object, c call) values {
	o := w.made(resolve.Anything, c.node)
	o.Shape, o.Func, o.Name = graph.Generator, f, f.Name
	for i, arg := range c.args {
		label := arg.name
		if label == "" && i < len(f.Params) {
			label = f.Params[i].Name
		}
		w.contain(o, arg.values, graph.Capture, label, arg.node)
	}
	if closure != nil && closure.Origin == graph.Made {
		w.contain(o, w.one(closure), graph.Wrapped, "", c.node)
	}
	return w.one(o)
}
