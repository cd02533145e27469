package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// field returns the cell of an attribute.
func (r *run) field(o *value, name string) *cell {
	c := o.cells[name]
	if c == nil {
		if o.cells == nil {
			o.cells = map[string]*cell{}
		}
		c = r.cellSlab.With(cell{owner: o, name: name, born: o.born})
		o.cells[name] = c
	}
	return c
}

// shared returns the class variable that a class or an instance has under name, or nil.
func (r *run) shared(o *value, name string) *ir.Var {
	if o.static.Class == nil {
		return nil
	}
	for _, def := range r.Class(o.static.Class.Def).MRO {
		if v := def.Scope.Own(name); v != nil {
			r.ReadsVar(v)
			return v
		}
	}
	return nil
}

// attributeCell returns the cell that `o.name = ...` sets.
func (r *run) attributeCell(o *value, name string, n ir.Op) *cell {
	switch o.static.Kind {
	case resolve.Module:
		if v := r.Attribute(o.static, name).Var; v != nil {
			r.load(v, n)
			return r.variable(v)
		}
	case resolve.Definition, resolve.SomeClass:
		if v := r.shared(o, name); v != nil {
			r.load(v, n)
			return r.variable(v)
		}
	}
	return r.field(o, name)
}

// attribute returns o.name.
func (r *run) attribute(o *value, name string, n ir.Op) *value {
	if c := o.cells[name]; c != nil && c.value != nil {
		return r.read(c)
	}
	switch kind := o.static.Kind; {
	case kind == resolve.Module:
		return r.static(r.Attribute(o.static, name), n)
	case kind == resolve.External:
		v := r.static(r.Attribute(o.static, name), n)
		v.home = r.cellSlab.With(cell{owner: o, name: name})
		r.varyPart(v, o, name)
		return v
	case name == "__class__":
		return r.typeOf(o, n)
	case o.static.Class != nil:
		if v := r.member(o, r.Member(o.static.Class, name), name, n); v != nil {
			return v
		}
	}
	return r.guessAttribute(o, name, n)
}

func (r *run) typeOf(o *value, n ir.Op) *value {
	if class := o.class(); class != nil {
		return r.static(class.Value(), n)
	}
	return r.make(resolve.AnyClass, n)
}

// member returns what the source of a class says of an attribute, or nil.
func (r *run) member(o *value, m *resolve.Member, name string, n ir.Op) *value {
	onInstance := o.static.Kind == resolve.Instance
	switch m.Kind {
	case resolve.StaticMethod:
		return r.function(m.Func)
	case resolve.ClassMethod:
		if onInstance {
			o = r.typeOf(o, n)
		}
		return r.bind(r.function(m.Func), o, n)
	case resolve.Method:
		if !onInstance {
			return r.function(m.Func)
		}
		return r.bind(r.function(m.Func), o, n)
	case resolve.Property:
		if m.Func != nil && onInstance {
			return r.follow(&callable{function: m.Func, self: o}, call{op: n})
		}
	case resolve.Descriptor:
		if onInstance {
			return r.callMethod(r.load(m.Var, n), "__get__", call{n, []argument{{value: o}, {value: r.typeOf(o, n)}}})
		}
	case resolve.Shared:
		switch v := r.shared(o, name); {
		case v == nil:
		case !onInstance:
			return r.load(v, n)
		case (r.Class(o.static.Class.Def).Open || v.Scope.Class.Decorators().Len() > 0) && r.DeclaresField(v):
			// To a base or a decorator such as pydantic's, `rows: list = []` says what each instance starts with.
			c := r.field(o, name)
			r.recall(c, v, resolve.Anything, n)
			return r.read(c)
		default:
			// An unknown library's object may be a descriptor, which gives each instance its own.
			if shared := r.load(v, n); shared.static.Kind != resolve.Unknown || !shared.is(isMade) {
				return shared.with(viaInstance)
			}
		}
	case resolve.Field:
		if m.Var != nil {
			c := r.field(o, name)
			r.recall(c, m.Var, m.Value, n)
			return r.read(c)
		}
	}
	return nil
}

// guessAttribute returns an attribute that no source shows. It is taken to be as old as its object.
func (r *run) guessAttribute(o *value, name string, n ir.Op) *value {
	static, member := resolve.Anything, r.libraryMember(o, name)
	if member != nil && !member.Method {
		static = r.InstanceOf(member.Type)
	}
	if static.Is(model.Tensor) && o.static.Is(model.Tensor) {
		// Each reading of `weight.data` gives a new tensor, which alone gets the graph of a write.
		return r.make(static, n)
	}
	v, c := r.make(static, n).with(isGuess), r.field(o, name)
	v.born, v.after = o.born, r.valueLists.Push(nil, o)[:1:1]
	if o.path != "" {
		v.path = o.path + "." + name
	}
	// outputs.loss, but not loss.grad
	if o.hasSources() && r.Models.Principal(model.Tensor).Member(name) == nil && !o.is(isTensor) && (o.network != nil || r.conventions.Losses.Match(name)) {
		v.from = v.after
	}
	r.varyPart(v, o, name)
	if s := r.start; s.entry != nil && slices.Contains(s.entry.Lasting, name) && o.born >= s.born {
		v = r.application(n)
	}
	r.put(c, v)
	return r.read(c)
}

// bind returns a method of o.
func (r *run) bind(function, o *value, n ir.Op) *value {
	method := r.unknown(n)
	method.callable = r.callableSlab.With(callable{wrapped: function, self: o})
	return method
}

func (r *run) setAttribute(o *value, name string, v *value, at store) {
	if r.conventions.GradientFlags.Match(name) {
		r.setGradientFlag(o, v)
	}
	if class := o.class(); class != nil {
		switch m, given := r.Member(class, name), (argument{value: v, op: at.value}); {
		case m.Setter == nil:
		case m.Kind == resolve.Descriptor:
			r.callMethod(r.load(m.Var, at.place), "__set__", call{at.place, []argument{{value: o}, given}})
			return
		default:
			r.follow(&callable{function: m.Setter, self: o}, call{at.place, []argument{given}})
			return
		}
	}
	// weight.grad.data = x takes the numbers of x, and not its graph.
	if member := r.Models.Principal(model.Tensor).Member(name); member != nil && !member.Method && o.class() == nil && v.hasSources() {
		v = r.computed(at.place).with(isTensor)
	}
	c := r.attributeCell(o, name, at.place)
	if v.contents != nil && (c.value.is(isGuess) || c.value == nil && o.class() == nil) {
		r.releaseTables(o) // logger.handlers = []
	}
	r.write(c, v, at)
}
