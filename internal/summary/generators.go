package summary

import (
	"unleak/internal/graph"
	"unleak/internal/ir"
)

// collected returns the list that a lazy argument amounts to, if the call runs it to its end at once. Else it returns nil.
//
//	key = tuple(type(arg) for arg in args)
//	key = tuple(map(type, args))
func (w *walker) collected(call, argument ir.Op) values {
	generator := argument.Func()
	maps := argument.Is(ir.Call) && argument.Arg(0).Is(ir.Global) && argument.Arg(0).Name() == "map" && argument.Len() == 3
	// In an autograd function a method shows what is a tensor, which would pass from some items to all that they were sorted out of.
	if !maps && (generator == nil || generator.Kind != ir.GeneratorExpression) || !collects(call.Arg(0)) || w.inForward() {
		return nil
	}
	list := w.made(w.Literal(ir.List), argument)
	if maps {
		functions := w.eval(argument.Arg(1))
		each := w.implicit(argument, w.anItem(argument.Arg(2)))
		for _, function := range functions {
			w.contain(list, w.callObject(function, each), graph.Item, "", argument)
		}
		return w.one(list)
	}
	w.drain(generator, w.iterable(generator.Code().Arg(1).Arg(1)), list)
	return w.one(list)
}

// drain runs a generator expression of the function over its first iterable, and puts the elements in a list.
func (w *walker) drain(generator *ir.Func, first values, list *graph.Object) {
	code, outer := generator.Code(), w.running
	w.running = &running{generator, w.envSlab.Take(int(generator.Slots)), outer}
	w.clauses(code, first)
	w.addElement(list, code.Arg(0).Arg(0), "")
	w.running = outer
}

// iterable evaluates what a loop goes over. A generator gives way to a list of what it yields.
func (w *walker) iterable(n ir.Op) values {
	if n.Is(ir.Call) {
		return w.call(n, ir.For)
	}
	vs := w.eval(n)
	if len(vs) != 1 || vs[0].Shape != graph.Generator || vs[0].Site.Inner != nil || w.inForward() {
		return vs
	}
	generator := vs[0].Func
	if generator.Kind != ir.GeneratorExpression || generator.Outer() != w.Func || w.running != nil {
		return vs
	}
	list := w.made(w.Literal(ir.List), n)
	w.drain(generator, w.cell(vs[0], ""), list)
	return w.one(list)
}

// yield takes for the function's results those of the objects that a caller has too.
func (w *walker) yield(n ir.Op) {
	var vs values
	if n.Has(ir.Delegates) {
		iterables := w.iterable(n.Arg(0))
		mark(iterables, graph.Escaped)
		vs = w.iterate(iterables, n)
	} else {
		vs = w.eval(n.Arg(0))
		mark(vs, graph.Escaped)
	}
	for _, o := range vs {
		if o.Origin == graph.Loaded && o.Item && o.Base().Origin == graph.Param {
			w.Returns = w.union(w.Returns, w.one(o))
		}
	}
}

// yielded returns a list of the items of its arguments that a generator function yields, or else the generator.
//
//	def layers(self): yield from self.model.modules()
func (w *walker) yielded(f *ir.Func, closure *graph.Object, c call) values {
	s := w.callee(key{f: f})
	if s == nil || len(s.returns) == 0 || len(f.Layers()) > 0 {
		return w.suspend(f, closure, c)
	}
	w.nesting++
	called, list := w.replay(s, closure, c), w.made(w.Literal(ir.List), c.node)
	called.mapObjects()
	for _, i := range s.returns {
		w.contain(list, called.mapped[i], graph.Item, "", c.node)
	}
	w.nesting--
	return w.one(list)
}

func (w *walker) anItem(iterable ir.Op) argument {
	return argument{values: w.iterate(w.iterable(iterable), iterable)}
}

// collects reports whether the callee is one of the language's ways to fill a container.
func collects(callee ir.Op) bool {
	switch callee.Name() {
	case "tuple", "list", "set", "frozenset", "dict", "sorted":
		return callee.Is(ir.Global)
	case "extend", "update":
		return callee.Is(ir.Attr)
	}
	return false
}

// running is a generator expression that is walked in place, with its variables.
type running struct {
	generator *ir.Func
	env       []values
	outer     *running
}

// slot returns where v is kept, or nil if it is no variable of such a generator.
func (r *running) slot(v *ir.Var) *values {
	for ; r != nil && v != nil; r = r.outer {
		if v.Scope.Func == r.generator {
			return &r.env[v.Slot]
		}
	}
	return nil
}
