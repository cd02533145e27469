package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// behind returns the object that a proxy stands for, or o itself.
func behind(o *graph.Object) *graph.Object {
	if o.Value.Is(model.WeakProxy) {
		if referent := o.Target(graph.Referent); referent != nil {
			return referent
		}
	}
	return o
}

// stored returns what this function has put in o.name, and whether that has
// certainly replaced what was there.
func (w *heap) stored(o *graph.Object, name string) (stored values, certain bool) {
	for _, e := range o.Scan() {
		if e.Label == name && e.Role == graph.Attribute && !e.Loaded && w.visible(e) {
			certain = certain || w.branch.Within(e.Branch)
			if e.To != w.nothing {
				stored = w.union(stored, w.one(e.To))
			}
		}
	}
	return stored, certain
}

// specialAttribute reads the attributes that the language itself provides.
func (w *heap) specialAttribute(o *graph.Object, name string, n ir.Op) (result values, special bool) {
	switch name {
	case "__class__":
		return w.typeOf(o, n), true
	case "__dict__":
		return w.attributesOf(o, n), true
	case "__name__", "__qualname__", "__module__", "__doc__":
		return nil, true
	case "__traceback__":
		return w.one(o), o.Shape == graph.Exception
	case "f_locals":
		if o.Shape != graph.Frame {
			return w.variablesOf(n), true
		}
	case "__self__", "__func__":
		o.Facts |= graph.Unbound
		switch {
		case name != selfAttribute:
		case o.Shape == graph.BoundMethod:
			return w.one(o.Target(graph.Self)), true
		case o.Origin == graph.Param:
			// Only a caller can show that it is a method, and so holds this.
			return w.one(w.unheld(o, name, n)), true
		}
		return w.unknown(n), true
	case "__get__":
		binder := w.made(resolve.Anything, n)
		binder.Shape, binder.Name, binder.Method = graph.BoundMethod, name, binding
		w.contain(binder, w.one(o), graph.Self, name, n)
		return w.one(binder), o.Value.Kind != resolve.Instance
	}
	if name[0] == '_' && w.conventions.ClassAttributes.Match(name) {
		o.Facts |= graph.IsClass
		lineage := w.loaded(o, name, false, w.Named("builtins.tuple"), n)
		lineage.Facts |= graph.IsClass
		return w.one(lineage), true
	}
	return nil, false
}

// constructing is the __init__ of the library bases of an instance.
var constructing = &model.Member{Name: "__init__", Method: true}

// binding is function.__get__, which binds the function to its argument.
var binding = &model.Member{Name: "__get__", Method: true, Calls: []*model.Call{{Names: []string{"__get__"}, Does: model.Bind}}}

func (w *heap) typeOf(o *graph.Object, n ir.Op) values {
	if o.Value.Kind == resolve.Instance && o.Value.Class == nil || o.Origin == graph.Fixed {
		return w.unknown(n)
	}
	if class := o.Target(graph.InstanceOf); class != nil {
		return w.one(class)
	}
	value := resolve.AnyClass
	if o.Value.Kind == resolve.Instance {
		value = w.Attribute(o.Value, "__class__")
	}
	return w.one(w.loaded(o, "__class__", false, value, n))
}

func (w *heap) attributesOf(o *graph.Object, n ir.Op) values {
	view := w.made(w.Literal(ir.Dict), n)
	view.Shape = graph.Attributes
	w.link(view, o, graph.Referent, "", w.site(n)).Strength = graph.Weak
	return w.one(view)
}

// mayCompute reports whether an attribute that the class does not declare might
// be made on each read. A __getattr__ that answers from the instance's own
// tables gives what the instance holds.
func (w *heap) mayCompute(class *resolve.Class) bool {
	fallback := w.Member(class, "__getattr__").Func
	if fallback == nil {
		return class.Open
	}
	return !slices.ContainsFunc(fallback.Returns, func(n ir.Op) bool {
		return n.Is(ir.Item) && n.Arg(0).Is(ir.Attr) && len(fallback.Params) == 2 &&
			n.Arg(0).Arg(0).Name() == fallback.Params[0].Name && n.Arg(1).Name() == fallback.Params[1].Name
	})
}

// ownMethod returns the method of that name if the class of o has its source.
func (w *heap) ownMethod(o *graph.Object, name string) *resolve.Member {
	if o.Value.Kind == resolve.Instance && o.Value.Class != nil {
		if member := w.Member(o.Value.Class, name); member.Kind == resolve.Method {
			return member
		}
	}
	return nil
}

// function returns a function that was read from its class.
func (w *heap) function(f *ir.Func, n ir.Op) values {
	o := w.made(resolve.Anything, n)
	o.Origin, o.Shape, o.Func, o.Name = graph.Fixed, graph.Closure, f, f.Name
	return w.one(o)
}

func (w *heap) bound(receiver *graph.Object, name string, f *ir.Func, member *model.Member, n ir.Op) values {
	o := w.made(resolve.Anything, n)
	o.Shape, o.Name, o.Func, o.Method = graph.BoundMethod, name, f, member
	w.link(o, receiver, graph.Self, name, w.site(n)).Initial = true
	return w.one(o)
}

// field returns the data that o held under name before the call.
func (w *heap) field(o *graph.Object, name string, value *resolve.Value, n ir.Op) values {
	switch {
	case value.Kind == resolve.Function:
		value = resolve.Anything
	case value.Kind == resolve.Plain || value.Var != nil || value.Fixed():
		return w.static(value, n)
	case value.Is(model.Immortal) && value.Class == nil:
		return w.one(w.root(nil, value.Type.Names[0], value, n))
	}
	return w.one(w.loaded(o, name, false, value, n))
}

// loaded returns the attribute or item that o held before the call.
func (w *heap) loaded(o *graph.Object, name string, item bool, value *resolve.Value, n ir.Op) *graph.Object {
	for _, e := range o.Scan() {
		if e.Loaded && !e.Dead && e.Label == name && e.To.Item == item {
			return e.To
		}
	}
	child := w.made(value, n)
	child.Origin, child.Parent, child.Name, child.Item = graph.Loaded, o, name, item
	e := w.link(o, child, graph.Attribute, name, w.site(n))
	e.Loaded, e.Branch = true, nil
	if item {
		e.Role = graph.Item
	}
	if o.Value.Is(model.WeakProxy) || item && o.Value.Is(model.WeakValues) || value.Is(model.WeakProxy) {
		e.Strength = graph.Weak
	}
	w.sow(child)
	return child
}

// part is loaded for what a callable holds in a role of its own.
func (w *heap) part(callable *graph.Object, role graph.Role, name string, value *resolve.Value, n ir.Op) *graph.Object {
	child := w.loaded(callable, name, false, value, n)
	for _, e := range callable.Scan() {
		if e.To == child {
			e.Role = role
		}
	}
	return child
}

// unheld is loaded for what a callable is not known to hold, such as its result.
func (w *heap) unheld(callable *graph.Object, name string, n ir.Op) *graph.Object {
	result := w.loaded(callable, name, false, resolve.Anything, n)
	for _, e := range callable.Scan() {
		if e.To == result {
			e.Strength = graph.Weak
		}
	}
	return result
}

// allocate makes an instance of class without running its constructor.
func (w *heap) allocate(class *graph.Object, n ir.Op) *graph.Object {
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

// suspend returns a generator or coroutine, which holds its arguments until it ends.
func (w *heap) suspend(f *ir.Func, closure *graph.Object, c call) values {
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

func (w *heap) dereference(ref *graph.Object, n ir.Op) values {
	for _, e := range ref.Scan() {
		if e.Role == graph.Referent || e.Role == graph.WeakMethod {
			return w.one(e.To)
		}
	}
	return w.unknown(n)
}

func (w *heap) resultType(f *ir.Func) *resolve.Value {
	if value := w.Result(f); value.Kind != resolve.Function {
		return value
	}
	return resolve.Anything
}

// The names under which a summary reads what is no attribute of a callable: its object, its result and its cells.
const (
	selfAttribute   = "__self__"
	resultAttribute = "()"
	cellPrefix      = "cell "
)
