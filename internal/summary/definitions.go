package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// definer runs definitions and their decorators.
type definer struct{ *walker }

func (w *walker) definer() definer { return definer{w} }

// closure makes the object for a nested def, a lambda or a generator expression.
func (w definer) closure(n ir.Op) *graph.Object {
	f := n.Func()
	o := w.made(resolve.Anything, n)
	o.Shape, o.Func, o.Name = graph.Closure, f, f.Name
	switch f.Kind {
	case ir.GeneratorExpression:
		o.Shape = graph.Generator
		iterable := f.Code().Arg(1).Arg(1)
		w.contain(o, w.eval(iterable), graph.Capture, "", iterable)
	case ir.Def:
		o.Facts |= graph.Named
	}
	for _, param := range f.Params {
		if fallback := param.Bindings[0].Value(); fallback.Code() > ir.Text {
			w.contain(o, w.eval(fallback), graph.Capture, param.Name+"=", fallback)
		}
	}
	w.captureFree(o, f)
	return o
}

// define runs a def or a class statement.
func (w definer) define(v *ir.Var, n ir.Op) {
	switch {
	case w.Func.IsBody():
		w.defineInModule(v, n)
	case n.Is(ir.Body):
		w.write(v, w.defineClass(n.Class()))
	default:
		vs := w.one(w.closure(n))
		for _, decorator := range slices.Backward(n.Func().Decorators()) {
			vs = w.applyDecorator(decorator, vs)
		}
		w.write(v, vs)
	}
}

// applyDecorator returns the decorated function. A decorator of which nothing
// is known is taken to keep the function.
func (w definer) applyDecorator(decorator ir.Op, function values) values {
	var result values
	for _, callee := range w.eval(decorator) {
		for _, o := range w.callObject(callee, w.implicit(decorator, argument{values: function})) {
			if o.Shape == graph.Closure || o.Value.Class != nil || o.Target(graph.Wrapped) != nil && o.Out[0].Strength == graph.Strong || slices.Contains(function, o) {
				result = w.union(result, w.one(o))
			}
		}
	}
	if len(result) == 0 {
		return function
	}
	return result
}

// decorate applies the decorators of a function that is defined once, and calls
// the result with the function's own parameters. What the decorators made lives
// as long as the function does, so a cache in there is a root.
func (w definer) decorate() {
	f, decorators := w.Func, w.Func.Layers()
	if w.inspecting() {
		decorators = f.Wrappers
	}
	if len(decorators) == 0 {
		return
	}
	inner := w.unknown(f.Op)
	w.bare = inner[0]
	wrapper, start := inner, len(w.Objects)
	var outermost ir.Op
	for _, decorator := range slices.Backward(decorators) {
		switch value := w.Expr(decorator.Callee()); {
		case value.Names(model.NoGrad):
			w.noGrad++
		case f.Outer() != nil, value.Kind == resolve.Unknown, w.Descriptor(decorator, f):
		case value.Kind != resolve.External || value.Calls != nil:
			if decorated := w.applyDecorator(decorator, wrapper); decorated[0] != wrapper[0] {
				wrapper, outermost = decorated, decorator
			}
		}
	}
	for i, o := range w.Objects[start:] {
		if o.Origin == graph.Made {
			o.Origin, o.Facts, o.Decorated, o.Ordinal = graph.Root, o.Facts|graph.Decorates, f, int32(i)
			w.outside = append(w.outside, o)
		}
	}
	for _, e := range w.Edges {
		e.Loaded = true // made at import time
	}
	if !outermost.Present() {
		return
	}
	call := w.implicit(outermost)
	call.args = w.argSlab.Take(len(f.Params))
	for i, param := range f.Params {
		call.args[i] = argument{values: w.env[i], star: param.Has(ir.VarArgs), keywords: param.Has(ir.VarKeywords)}
		if param.Has(ir.KeywordOnly) {
			call.args[i].name = param.Name
		}
	}
	for _, callee := range wrapper {
		w.callObject(callee, call)
	}
}

// bindResult puts what the function returns wherever its decorators keep its result on an argument:
//
//	def getter(self): self._kept = make(self)
func (w definer) bindResult() {
	for _, e := range w.Edges {
		if e.To.Parent != w.bare || e.To.Name != resultAttribute || !e.Holds() || e.From.Base().Origin != graph.Param {
			continue
		}
		for _, result := range w.Returns {
			kept := w.link(e.From, result, e.Role, e.Label, e.Site)
			kept.Strength, kept.Ambiguous, kept.Branch = e.Strength, e.Ambiguous, e.Branch
		}
	}
}

// subclassHook is what Python calls on a base for each new class.
const subclassHook = "__init_subclass__"

// defineClass runs a class statement inside a function.
func (w definer) defineClass(class *ir.Class) values {
	n, body := class.Op, class.Scope
	o := w.made(w.Class(class).Value(), n)
	o.Shape, o.Name = graph.Class, class.Name
	o.Facts |= graph.IsClass | graph.NewClass | graph.Named
	w.block(n.Arg(2))
	for _, v := range body.Vars {
		site := w.site(n)
		if value := v.Bindings[0].Value(); value.Present() {
			site.Op, site.Value = value, value
		}
		for _, held := range w.env[v.Slot] {
			w.link(o, held, graph.Attribute, v.Key(), site).Initial = true
		}
		w.env[v.Slot] = nil
	}
	if hook := w.Inherited(o.Value.Class, body.Class, subclassHook).Func; hook != nil {
		w.callSource(hook, nil, o, w.implicit(n))
	}
	return w.one(o)
}
