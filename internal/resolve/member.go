package resolve

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// MemberKind says what reading an attribute through an instance does.
type MemberKind uint8

// The kinds of member.
const (
	Missing MemberKind = iota
	Method
	StaticMethod
	ClassMethod
	Property
	CachedProperty
	// Descriptor is a class variable whose class defines __get__.
	Descriptor
	// Field is an attribute of each instance.
	Field
	// Shared is a class variable that no instance hides.
	Shared
	// Library is a method of a modelled base.
	Library
)

// Member is an attribute of a class or its instances.
type Member struct {
	Kind MemberKind
	// Func is the method or getter, where its source is known.
	Func, Setter *ir.Func
	// Doubtful marks a Method whose decorator might make it something else.
	Doubtful bool
	Value    *Value
	Model    *model.Member
	// Var has the bindings of a Field.
	Var *ir.Var
}

var missing = &Member{Value: Anything}

// The methods through which an autograd function meets its context.
const (
	Forward      = "forward"
	Backward     = "backward"
	SetupContext = "setup_context"
)

// Member returns the attribute of that name.
func (r *Resolver) Member(c *Class, name string) *Member { return r.ask().member(c, name) }

// Inherited returns the attribute that super() finds from a method of after.
func (r *Resolver) Inherited(c *Class, after *ir.Class, name string) *Member {
	return r.ask().lookup(c, c.MRO[slices.Index(c.MRO, after)+1:], name)
}

func (q question) member(c *Class, name string) *Member {
	known := c.members.of(name, func() *slot[*Member] { return &slot[*Member]{} })
	return remember(q, known, missing, func() *Member { return q.lookup(c, c.MRO, name) })
}

func (q question) lookup(c *Class, mro []*ir.Class, name string) *Member {
	var inBody *Member
	for _, def := range mro {
		if own := q.class(def).model.Member(name); own != nil && own.Owner.Adds() && len(own.Calls) > 0 {
			return &Member{Kind: Library, Model: own, Value: Anything}
		}
		// A stub of __set__ makes no data descriptor.
		if v := def.Scope.Own(name); v != nil && (name != "__set__" || !v.Bindings[0].Stub) {
			if inBody = q.classVariable(def, v); inBody.Kind != Shared && inBody.Kind != Field {
				return inBody
			}
			break
		}
	}
	if field := q.field(mro, name, inBody); field != nil {
		return field
	}
	if inBody != nil {
		return inBody
	}
	for _, t := range c.Types {
		if member := t.Member(name); member != nil && member.Method {
			return &Member{Kind: Library, Model: member, Value: Anything}
		} else if member != nil {
			return &Member{Kind: Field, Model: member, Value: q.InstanceOf(member.Type)}
		}
	}
	return missing
}

// field returns the attribute that methods set, or nil if none does.
func (q question) field(mro []*ir.Class, name string, inBody *Member) *Member {
	var values []*Value
	var first *ir.Var
	onClass := true
	for _, def := range mro {
		if v := q.Field(def, name); v != nil && !q.onlyExtends(v, inBody) {
			if first == nil {
				first = v
			}
			values = append(values, q.variable(v))
			onClass = onClass && q.access(v.Scope.Func).Kind == ClassMethod
		}
	}
	if first == nil {
		return nil
	}
	value := join(values)
	if value.Kind == Unknown && inBody != nil && inBody.Value.Kind != Plain {
		value = inBody.Value.withVar(nil)
	}
	if !onClass {
		return &Member{Kind: Field, Value: value, Var: first}
	}
	// Each class gets its own where `cls.x = ...` has no shared value to replace.
	if inBody != nil && inBody.Value.Var != nil && value.Kind != Plain {
		return &Member{Kind: Shared, Value: value.withVar(inBody.Value.Var)}
	}
	return &Member{Kind: Field, Value: value.withVar(nil), Var: first}
}

// onlyExtends reports whether all that sets the field is `self.rows += more` on a list, set or dict of the class, which stays the one.
func (q question) onlyExtends(field *ir.Var, inBody *Member) bool {
	if inBody == nil || inBody.Kind != Shared || inBody.Value.Var == nil {
		return false
	}
	q.ReadsVar(field)
	q.ReadsVar(inBody.Value.Var)
	return inBody.Value.Var.Bindings[0].Value().Display() != ir.Absent && !slices.ContainsFunc(field.Bindings, func(b ir.Binding) bool { return b.Kind != ir.Augmented })
}

func (q question) classVariable(def *ir.Class, v *ir.Var) *Member {
	value := q.variable(v)
	switch {
	case value.Kind == Function:
		member := *q.access(value.Func)
		for _, b := range v.Bindings {
			if b.Kind == ir.Defined && accessor(b.Value()) == "setter" {
				member.Kind, member.Setter = Property, b.Value().Func()
			}
		}
		return &member
	case value.Kind == Instance && value.Type != nil && value.Type.PerInstance != "":
		return &Member{Kind: Field, Value: q.Named(value.Type.PerInstance)}
	case !definition(v).Present() && v.Bindings[0].Kind == ir.Defined, value.Is(model.Property | model.CachedProperty):
		return &Member{Kind: Property, Value: Anything}
	case value.Kind == Instance && value.Class != nil && q.member(value.Class, "__get__").Kind == Method:
		return &Member{Kind: Descriptor, Value: Anything, Setter: q.member(value.Class, "__set__").Func, Var: v}
	case v.Bindings[0].Kind == ir.Declared, v.Bindings[0].Value().Is(ir.None) && value.Var == v && q.Field(def, v.Name) == nil,
		!definition(v).Present() && q.class(def).Record && q.declaresField(v):
		if annotation := v.Bindings[0].Annotation(); annotation.Present() {
			value = q.annotation(annotation)
		}
		if value.Kind == None || value.Is(model.Record) {
			value = Anything
		}
		return &Member{Kind: Field, Value: value.withVar(nil), Var: v}
	}
	return &Member{Kind: Shared, Value: value}
}

// Access says what kind of member a function in a class body is.
func (r *Resolver) Access(f *ir.Func) *Member { return r.ask().access(f) }

func (q question) access(f *ir.Func) *Member {
	known := &q.about(f.Module()).accesses[f.Index]
	if answer := known.Load(); answer != nil && !answer.cut {
		q.Trace.Add(answer.reads)
		return answer.value
	}
	plain := &Member{Kind: Method, Func: f, Value: Anything}
	return remember(q, known, plain, func() *Member {
		q.ReadsFunc(f)
		member := *plain
		switch f.Name {
		case "__new__", "__init_subclass__", "__class_getitem__":
			member.Kind = ClassMethod
		}
		for _, decorator := range f.Layers() {
			kind, doubtful := q.decorated(decorator, f)
			if member.Kind == Method {
				member.Kind, member.Doubtful = kind, member.Doubtful || doubtful && len(f.Params) == 1
			}
		}
		for _, wrapper := range f.Wrappers {
			if kind, _ := q.decorated(wrapper, f); member.Kind == Method && (kind == ClassMethod || kind == StaticMethod) {
				member.Kind = kind
			}
		}
		return &member
	})
}

// Descriptor reports whether a decorator only changes how a function is bound.
func (r *Resolver) Descriptor(decorator ir.Op, f *ir.Func) bool {
	kind, _ := r.ask().decorated(decorator, f)
	return kind != Method || decorator.Is(ir.Attr) && accessor(f.Op) == decorator.Name()
}

// decorated says what one decorator makes of a function.
func (q question) decorated(n ir.Op, f *ir.Func) (kind MemberKind, doubtful bool) {
	decorator := q.expr(n.Callee())
	made := q.instantiated(decorator)
	if decorator.Kind == Function {
		made = q.result(decorator.Func)
	}
	switch {
	case made.Is(model.StaticMethod):
		return StaticMethod, false
	case made.Is(model.ClassMethod):
		return ClassMethod, false
	case made.Is(model.CachedProperty):
		return CachedProperty, false
	case made.Is(model.Property):
		return Property, false
	case made.Kind == Instance && made.Class != nil && len(f.Params) == 1 && q.member(made.Class, "__call__").Kind == Missing:
		if getter := q.member(made.Class, "__get__").Func; getter != nil && q.member(made.Class, "__set__").Kind == Missing && q.storesOnInstance(getter) {
			return CachedProperty, false
		}
		return Property, false
	case q.Models.Conventions.Properties.Match(n.Callee().Name()):
		return Property, false
	}
	return Method, decorator.Kind != Function && !q.Models.Describes(decorator.Name)
}

// storesOnInstance reports whether a __get__ writes to the instance, as
// `instance.__dict__[name] = ...` or setattr(instance, ...) does.
func (q question) storesOnInstance(getter *ir.Func) (stores bool) {
	if len(getter.Params) < 2 {
		return false
	}
	q.ReadsBody(getter)
	instance := getter.Params[1].Name
	getter.Op.Walk(func(n ir.Op) bool {
		switch {
		case n.Name() == "__dict__":
			stores = stores || n.Arg(0).Name() == instance
		case n.Is(ir.Call) && (n.Arg(0).Name() == "setattr" || n.Arg(0).Name() == "vars"):
			stores = stores || n.Arg(1).Name() == instance
		}
		return !stores
	})
	return stores
}

// receiver returns the first parameter of a method, or nil if that is an
// ordinary argument.
func (q question) receiver(f *ir.Func) *Value {
	c := q.class(f.Class)
	if c.Is(model.AutogradFunction) && q.takesContext(c, f) {
		return q.InstanceOf(q.Models.Principal(model.AutogradContext))
	}
	switch q.access(f).Kind {
	case StaticMethod:
		return nil
	case ClassMethod:
		if c.Is(model.Metaclass) {
			return c.self
		}
		return &Value{Kind: SomeClass, Class: c}
	}
	// A class property, or a later classmethod(f), binds the class.
	if !c.Is(model.Metaclass) && q.Models.Conventions.Classes.Match(f.First().Name) {
		return &Value{Kind: SomeClass, Class: c}
	}
	return c.Instance
}

func (q question) takesContext(c *Class, f *ir.Func) bool {
	if f.Name == Forward {
		return q.member(c, SetupContext).Func == nil
	}
	return f.Name == SetupContext || f.Name == Backward
}
