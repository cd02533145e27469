package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (w *walker) attributeOf(holders values, name string, n ir.Op) values {
	var result values
	for _, o := range holders {
		result = w.union(result, w.attribute(o, name, n))
	}
	return result
}

// attribute returns o.name.
func (w *walker) attribute(o *graph.Object, name string, n ir.Op) values {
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
	declared := w.declared(o, name, n)
	// if cls._instance is None: cls._instance = cls()
	if len(stored) == 1 && stored[0].Origin == graph.Made && o.Value.Kind != resolve.Instance && len(declared) == 1 && declared[0].Origin == graph.Root &&
		stored[0].Value.Class != nil && stored[0].Value.Class.Same(declared[0].Value.Class) {
		return declared
	}
	return w.union(stored, declared)
}

// declared returns o.name as the class or model of o declares it.
func (w *walker) declared(o *graph.Object, name string, n ir.Op) values {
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

func (w *walker) member(o *graph.Object, member *resolve.Member, name string, n ir.Op) values {
	onInstance := o.Value.Kind == resolve.Instance
	switch member.Kind {
	case resolve.Method, resolve.Library:
		if !onInstance && member.Kind == resolve.Method {
			return w.function(member.Func, n)
		}
		if o.Has(graph.Receiver) && member.Func != nil {
			w.specialiser().require(o, need{method: name, taken: member.Func}) // a subclass may override it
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
		if onInstance {
			return w.field(o, name, w.Result(member.Func), n)
		}
		return w.unknown(n)
	case resolve.Descriptor:
		// Without a __set__, what a method has stored under that name comes first.
		if member.Setter == nil && slices.ContainsFunc(o.Value.Class.MRO, func(def *ir.Class) bool { return w.Field(def, name) != nil }) {
			return w.unknown(n)
		}
		return w.describe(o, member, n)
	case resolve.Shared:
		if member.Value.Var == nil && !member.Value.Fixed() {
			return w.field(o, name, member.Value, n)
		}
		if onInstance && w.mayBeDescriptor(member.Value) {
			return w.unproven(o, w.field(o, name, resolve.Anything, n))
		}
		shared := w.static(member.Value, n)
		if onInstance {
			mark(shared, graph.Shared)
		}
		return shared
	case resolve.Missing:
		result := w.field(o, name, resolve.Anything, n)
		if onInstance && w.mayCompute(o.Value.Class) {
			return w.unproven(o, result)
		}
		return result
	}
	return w.field(o, name, member.Value, n)
}

// unproven returns a field of o that o is not known to hold.
func (w *walker) unproven(o *graph.Object, field values) values {
	o.Out[slices.IndexFunc(o.Scan(), func(e *graph.Edge) bool { return e.To == field[0] })].Strength = graph.Unknown
	return field
}

// mayBeDescriptor reports whether the value of a class variable comes from a library of which nothing is known.
//
//	kernel = traitlets.Instance(Kernel)
func (w *walker) mayBeDescriptor(value *resolve.Value) bool {
	if value.Var == nil || value.Var.Scope.Class == nil {
		return false
	}
	if value.Class != nil {
		return value.Class.Open && !value.Is(model.Container)
	}
	w.ReadsVar(value.Var)
	made := value.Var.Bindings[0].Value()
	if value.Kind != resolve.Unknown || !made.Is(ir.Call) {
		return false
	}
	maker := made.Arg(0)
	for maker.Is(ir.Attr) && maker.Arg(0).Is(ir.Call) {
		maker = maker.Arg(0).Arg(0) // Instance(Kernel).tag(config=True)
	}
	return !maker.Is(ir.Global)
}

// describe returns what the __get__ of a descriptor makes for the instance. What it stores elsewhere is reported there.
func (w *walker) describe(o *graph.Object, member *resolve.Member, n ir.Op) values {
	getter := w.Member(w.Var(member.Var).Class, "__get__").Func
	if o.Value.Kind != resolve.Instance || getter == nil || w.nesting > maxNesting {
		return w.unknown(n)
	}
	s := w.callee(key{f: getter})
	if s == nil {
		return w.unknown(n)
	}
	w.nesting++
	defer func() { w.nesting-- }()
	if made, holds := w.replay(s, nil, w.implicit(n, argument{values: w.unknown(n)}, argument{values: w.one(o)})).result(); holds {
		return made
	}
	return w.unknown(n)
}

func (w *walker) inherited(super *graph.Object, name string, n ir.Op) values {
	receiver := super.Target(graph.Self)
	class, after := super.Value.Class, super.Value.Class.Def
	// What comes after a class depends on the class of the instance.
	if own := receiver.Value.Class; own != nil && receiver.Value.Kind == resolve.Instance && slices.Contains(own.MRO, after) {
		class = own
	}
	member := w.Inherited(class, after, name)
	w.specialiser().require(receiver, need{method: name, taken: member.Func, after: after})
	switch member.Kind {
	case resolve.Method:
		return w.bound(receiver, name, member.Func, nil, n)
	case resolve.ClassMethod:
		if name == "__new__" {
			return w.function(member.Func, n)
		}
	case resolve.Missing, resolve.Library:
		if name == "__init__" {
			return w.bound(receiver, name, nil, constructing, n)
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

func (w *walker) loadItem(o *graph.Object, keys values, n ir.Op) values {
	if getter := w.ownMethod(o, "__getitem__"); getter != nil {
		return w.callSource(getter.Func, nil, o, w.implicit(n, argument{values: keys, node: n.Arg(1)}))
	}
	if fallback := w.ownMethod(o, "__missing__"); fallback != nil && len(keys) > 0 {
		w.callSource(fallback.Func, nil, o, w.implicit(n, argument{values: keys, node: n.Arg(1)}))
	}
	// Reading a defaultdict stores the key, and so does counting it in a Counter.
	counted := o.Value.Is(model.Counts) && w.statement.Is(ir.Augment) && w.statement.Arg(0) == n
	if counted || o.Value.Is(model.Mapping) && o.Value.Type.Member("__missing__") != nil {
		site := w.site(n)
		site.Value = n.Arg(1)
		for _, key := range keys {
			w.hold(o, key, graph.Key, "", site)
		}
	}
	return w.pick(o, keyLabel(n.Arg(1)), n)
}
