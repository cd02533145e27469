package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// unsettled is a closure over this function's own cells. What those hold is
// known only when the function ends.
type unsettled struct {
	object *graph.Object
	branch *graph.Branch
}

// closure makes the object for a nested def, a lambda or a generator expression.
func (w *walker) closure(n *parser.Node) *graph.Object {
	f := w.scope.Module.ScopeOf(n).Func
	o := w.made(resolve.Anything, n)
	o.Shape, o.Func, o.Name = graph.Closure, f, f.Name
	switch n.Kind {
	case parser.Generator:
		o.Shape = graph.Generator
		w.contain(o, w.eval(n.Kids[1].Kids[1]), graph.Capture, "", n.Kids[1].Kids[1])
	case parser.FunctionDef:
		o.Facts |= graph.Named
	}
	for _, param := range f.ParamNodes() {
		w.contain(o, w.eval(param.Kids[1]), graph.Capture, param.Text+"=", param.Kids[1])
	}
	w.captureFree(o, f)
	return o
}

// captureFree makes o hold the free variables of f.
func (w *walker) captureFree(o *graph.Object, f *lower.Func) {
	own := false
	for _, v := range f.Free {
		if v.Scope.Func == w.Func {
			own = true
		} else if w.sees(v) {
			w.capture(o, v, w.read(v, o.Site.Node))
		}
	}
	if own {
		w.closures = append(w.closures, unsettled{o, w.branch})
	}
}

// sees reports whether the function can refer to v.
func (w *walker) sees(v *lower.Var) bool {
	return v.Scope.Func == w.Func || slices.Contains(w.Func.Free, v)
}

func (w *walker) capture(o *graph.Object, v *lower.Var, vs values) {
	for _, held := range vs {
		if !slices.ContainsFunc(o.Scan(), func(e *graph.Edge) bool { return e.To == held && e.Label == v.Name }) {
			e := w.link(o, held, graph.Capture, v.Name, o.Site)
			e.Initial, e.Branch = true, nil
		}
	}
}

// settleExits links closures and the frame to what the variables hold when the
// function ends.
func (w *walker) settleExits() {
	for _, taken := range w.exits {
		for _, c := range w.closures[:taken.closures] {
			w.Spend(1 + taken.branch.Depth() + len(c.object.Func.Free))
			if !c.branch.Reaches(taken.branch, taken.order) {
				continue
			}
			for _, v := range c.object.Func.Free {
				if v.Scope.Func == w.Func {
					w.capture(c.object, v, taken.env[v.Slot])
				}
			}
		}
		// What is in a module's variables lasts, whether or not its frame does.
		if w.frame != nil && !w.Func.IsBody() {
			w.settleFrame(taken)
		}
	}
}

// define runs a nested def statement.
func (w *walker) define(n *parser.Node) values {
	vs := w.one(w.closure(n))
	for _, decorator := range slices.Backward(n.Kids[0].Kids) {
		vs = w.applyDecorator(decorator, vs)
	}
	return vs
}

// applyDecorator returns the decorated function. A decorator of which nothing
// is known is taken to keep the function.
func (w *walker) applyDecorator(decorator *parser.Node, function values) values {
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
func (w *walker) decorate() {
	f, decorators := w.Func, w.Func.Decorators()
	if w.inspecting() {
		decorators = f.Wrappers()
	}
	if len(decorators) == 0 {
		return
	}
	w.scope = f.Scope.Parent
	defer func() { w.scope = f.Scope }()
	inner := w.unknown(f.Node)
	wrapper, start := inner, len(w.Objects)
	var outermost *parser.Node
	for _, decorator := range slices.Backward(decorators) {
		named := decorator
		if named.Kind == parser.Call {
			named = named.Kids[0]
		}
		switch value := w.Expr(named, w.scope); {
		case value.Names(model.NoGrad):
			w.noGrad++
		case f.Outer() != nil, value.Kind == resolve.Unknown, w.Descriptor(decorator, f):
		case value.Kind != resolve.External || w.Models.Calls(value.Name) != nil:
			if decorated := w.applyDecorator(decorator, wrapper); decorated[0] != wrapper[0] {
				wrapper, outermost = decorated, decorator
			}
		}
	}
	for _, o := range w.Objects[start:] {
		if o.Origin == graph.Made {
			o.Origin, o.Facts = graph.Root, o.Facts|graph.Decorates
		}
	}
	for _, e := range w.Edges {
		e.Loaded = true // made at import time
	}
	if outermost == nil {
		return
	}
	call := w.implicit(outermost)
	call.args = w.argSlab.take(len(f.Params))
	for i, param := range f.ParamNodes() {
		call.args[i] = argument{values: w.env[i], star: param.Has(parser.VarArgs), keywords: param.Has(parser.VarKeywords)}
		if param.Has(parser.KeywordOnly) {
			call.args[i].name = param.Text
		}
	}
	for _, callee := range wrapper {
		w.callObject(callee, call)
	}
}

// subclassHook is what Python calls on a base for each new class.
const subclassHook = "__init_subclass__"

// defineClass runs a class statement inside a function.
func (w *walker) defineClass(n *parser.Node) values {
	outer := w.scope
	body := outer.Module.ScopeOf(n)
	o := w.made(w.Class(body.Class).Value(), n)
	o.Shape, o.Name = graph.Class, n.Text
	o.Facts |= graph.IsClass | graph.NewClass | graph.Named
	w.scope = body
	w.block(n.Kids[3])
	w.scope = outer
	for _, v := range body.Vars {
		site := w.site(n)
		if value := v.Bindings[0].Value; value != nil {
			site.Node, site.Value = value, value
		}
		for _, held := range w.env[v.Slot] {
			w.link(o, held, graph.Attribute, v.Name, site).Initial = true
		}
		w.env[v.Slot] = nil
	}
	if hook := w.Inherited(o.Value.Class, body.Class, subclassHook).Func; hook != nil {
		w.callSource(hook, nil, o, w.implicit(n))
	}
	return w.one(o)
}
