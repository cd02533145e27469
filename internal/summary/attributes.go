package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

func (w *walker) attributeOf(holders values, name string, n *parser.Node) values {
	var result values
	for _, o := range holders {
		result = w.union(result, w.attribute(o, name, n))
	}
	return result
}

// behind returns the object that a proxy stands for, or o itself.
func behind(o *graph.Object) *graph.Object {
	if o.Value.Is(model.WeakProxy) {
		if referent := o.Target(graph.Referent); referent != nil {
			return referent
		}
	}
	return o
}

// attribute returns o.name.
func (w *walker) attribute(o *graph.Object, name string, n *parser.Node) values {
	o = behind(o)
	o.Facts |= graph.Used
	if o.Shape == graph.Super {
		return w.inherited(o, name, n)
	}
	if o.Origin == graph.Fixed && o.Value.Kind != resolve.Definition {
		return w.static(w.Attribute(o.Value, name), n)
	}
	if result, special := w.specialAttribute(o, name, n); special {
		return result
	}
	stored, certain := w.stored(o, name)
	if certain || len(stored) > 0 && o.Origin == graph.Made {
		return stored
	}
	return w.union(stored, w.declared(o, name, n))
}

// stored returns what this function has put in o.name, and whether that has
// certainly replaced what was there.
func (w *walker) stored(o *graph.Object, name string) (stored values, certain bool) {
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
func (w *walker) specialAttribute(o *graph.Object, name string, n *parser.Node) (result values, special bool) {
	switch name {
	case "__class__":
		return w.typeOf(o, n), true
	case "__dict__":
		return w.attributesOf(o, n), true
	case "__name__", "__qualname__", "__module__", "__doc__":
		return nil, true
	case "__traceback__":
		return w.one(o), o.Shape == graph.Exception
	case "__self__", "__func__":
		o.Facts |= graph.Unbound
		if o.Shape == graph.BoundMethod && name == "__self__" {
			return w.one(o.Target(graph.Self)), true
		}
		return w.unknown(n), true
	case "__get__":
		binder := w.made(resolve.Anything, n)
		binder.Shape, binder.Name, binder.Method = graph.BoundMethod, name, binding
		w.contain(binder, w.one(o), graph.Self, name, n)
		return w.one(binder), o.Value.Kind != resolve.Instance
	}
	if name[0] == '_' && w.conventions.ClassAttributes.Match(name) {
		o.Facts = o.Facts&^graph.Guessed | graph.IsClass
		lineage := w.loaded(o, name, false, w.Named("builtins.tuple"), n)
		lineage.Facts |= graph.IsClass
		return w.one(lineage), true
	}
	return nil, false
}

// binding is function.__get__, which binds the function to its argument.
var binding = &model.Member{Method: true, Calls: []*model.Call{{Names: []string{"__get__"}, Does: model.Bind}}}

func (w *walker) typeOf(o *graph.Object, n *parser.Node) values {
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

func (w *walker) attributesOf(o *graph.Object, n *parser.Node) values {
	view := w.made(w.Literal(parser.Dict), n)
	view.Shape = graph.Attributes
	w.link(view, o, graph.Referent, "", w.site(n)).Strength = graph.Weak
	return w.one(view)
}

// declared returns o.name as the class or model of o declares it.
func (w *walker) declared(o *graph.Object, name string, n *parser.Node) values {
	switch value := o.Value; {
	case value.Class != nil:
		return w.member(o, w.Member(value.Class, name), name, n)
	case value.Meta != nil:
		if member := w.Member(value.Meta, name); member.Kind == resolve.Method {
			return w.bound(o, name, member.Func, nil, n)
		} else if member.Kind == resolve.Shared && member.Value.Var != nil {
			return w.static(member.Value, n)
		}
	case value.Kind == resolve.Instance:
		if member := value.Type.Member(name); member != nil && member.Method {
			return w.bound(o, name, nil, member, n)
		} else if member != nil {
			return w.field(o, name, w.InstanceOf(member.Type), n)
		}
	case o.Shape == graph.Generator && (name == "__next__" || name == "send"):
		return w.bound(o, name, nil, nil, n)
	}
	return w.field(o, name, resolve.Anything, n)
}

func (w *walker) member(o *graph.Object, member *resolve.Member, name string, n *parser.Node) values {
	onInstance := o.Value.Kind == resolve.Instance
	switch member.Kind {
	case resolve.Method, resolve.Library:
		if !onInstance && member.Kind == resolve.Method {
			return w.function(member.Func, n)
		}
		method := w.bound(o, name, member.Func, member.Model, n)
		if member.Doubtful {
			method[0].Out[0].Strength = graph.Unknown
		}
		return method
	case resolve.StaticMethod:
		return w.function(member.Func, n)
	case resolve.ClassMethod:
		if onInstance {
			o = w.typeOf(o, n)[0]
		}
		return w.bound(o, name, member.Func, nil, n)
	case resolve.Property:
		if member.Func != nil && onInstance {
			return w.callSource(member.Func, nil, o, w.implicit(n))
		}
		return w.unknown(n)
	case resolve.CachedProperty:
		if member.Func != nil && onInstance {
			return w.field(o, name, w.Result(member.Func), n)
		}
		return w.unknown(n)
	case resolve.Descriptor:
		return w.unknown(n)
	case resolve.Shared:
		if member.Value.Var == nil && !member.Value.Fixed() {
			return w.field(o, name, member.Value, n)
		}
		shared := w.static(member.Value, n)
		if onInstance {
			mark(shared, graph.Shared)
		}
		return shared
	case resolve.Missing:
		result := w.field(o, name, resolve.Anything, n)
		if onInstance && w.mayCompute(o.Value.Class) {
			o.Out[slices.IndexFunc(o.Scan(), func(e *graph.Edge) bool { return e.To == result[0] })].Strength = graph.Unknown
		}
		return result
	}
	return w.field(o, name, member.Value, n)
}

// mayCompute reports whether an attribute that the class does not declare might
// be made on each read. A __getattr__ that answers from the instance's own
// tables gives what the instance holds.
func (w *walker) mayCompute(class *resolve.Class) bool {
	fallback := w.Member(class, "__getattr__").Func
	if fallback == nil {
		return class.Open
	}
	return !slices.ContainsFunc(fallback.Returns, func(n *parser.Node) bool {
		return n.Kind == parser.Subscript && n.Kids[0].Kind == parser.Attribute && len(fallback.Params) == 2 &&
			n.Kids[0].Kids[0].Text == fallback.Params[0].Name && n.Kids[1].Text == fallback.Params[1].Name
	})
}

func (w *walker) inherited(super *graph.Object, name string, n *parser.Node) values {
	receiver := super.Target(graph.Self)
	class := super.Value.Class
	member := w.Inherited(class, class.Def, name)
	switch member.Kind {
	case resolve.Method:
		return w.bound(receiver, name, member.Func, nil, n)
	case resolve.ClassMethod:
		if name == "__new__" {
			return w.function(member.Func, n)
		}
	case resolve.Missing, resolve.Library:
		if name == "__init__" {
			return w.bound(receiver, name, nil, w.libraryConstructor(class), n)
		}
		if member.Model == nil {
			if basic := w.Models.Type("builtins.object").Member(name); basic != nil {
				return w.bound(receiver, name, nil, basic, n)
			}
			return w.unknown(n)
		}
	}
	return w.member(receiver, member, name, n)
}

// function returns a function that was read from its class.
func (w *walker) function(f *lower.Func, n *parser.Node) values {
	o := w.made(resolve.Anything, n)
	o.Origin, o.Shape, o.Func, o.Name = graph.Fixed, graph.Closure, f, f.Name
	return w.one(o)
}

func (w *walker) bound(receiver *graph.Object, name string, f *lower.Func, member *model.Member, n *parser.Node) values {
	o := w.made(resolve.Anything, n)
	o.Shape, o.Name, o.Func, o.Method = graph.BoundMethod, name, f, member
	w.link(o, receiver, graph.Self, name, w.site(n)).Initial = true
	return w.one(o)
}

// field returns the data that o held under name before the call.
func (w *walker) field(o *graph.Object, name string, value *resolve.Value, n *parser.Node) values {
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
func (w *walker) loaded(o *graph.Object, name string, item bool, value *resolve.Value, n *parser.Node) *graph.Object {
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
	return child
}
