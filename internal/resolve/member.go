package resolve

import (
	"slices"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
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
	Func, Setter *lower.Func
	// Doubtful marks a Method whose decorator might make it something else.
	Doubtful bool
	Value    *Value
	Model    *model.Member
	// Var has the bindings of a Field.
	Var *lower.Var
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
func (r *Resolver) Inherited(c *Class, after *lower.Class, name string) *Member {
	return r.ask().lookup(c, c.MRO[slices.Index(c.MRO, after)+1:], name)
}

func (q *query) member(c *Class, name string) *Member {
	slot, ok := c.members.Load(name)
	if !ok {
		slot, _ = c.members.LoadOrStore(name, &lower.Memo{})
	}
	return remember(q, slot.(*lower.Memo), missing, func() *Member { return q.lookup(c, c.MRO, name) })
}

func (q *query) lookup(c *Class, mro []*lower.Class, name string) *Member {
	var inBody *Member
	for _, def := range mro {
		if v := def.Scope.Own(name); v != nil {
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
func (q *query) field(mro []*lower.Class, name string, inBody *Member) *Member {
	var values []*Value
	var first *lower.Var
	onClass := true
	for _, def := range mro {
		if v := def.Field(name); v != nil {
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

func (q *query) classVariable(def *lower.Class, v *lower.Var) *Member {
	value := q.variable(v)
	switch {
	case value.Kind == Function:
		member := *q.access(value.Func)
		for _, b := range v.Bindings {
			if b.Kind == lower.Defined && accessor(b.Value) == "setter" {
				member.Kind, member.Setter = Property, def.Scope.Module.ScopeOf(b.Value).Func
			}
		}
		return &member
	case definition(v) == nil && v.Bindings[0].Kind == lower.Defined, value.Is(model.Property | model.CachedProperty):
		return &Member{Kind: Property, Value: Anything}
	case value.Kind == Instance && value.Class != nil && q.member(value.Class, "__get__").Kind == Method:
		return &Member{Kind: Descriptor, Value: Anything, Setter: q.member(value.Class, "__set__").Func, Var: v}
	case v.Bindings[0].Kind == lower.Declared, v.Bindings[0].Value.Is(parser.None) && value.Var == v && def.Field(v.Name) == nil,
		definition(v) == nil && q.class(def).Record && q.declaresField(v):
		if annotation := v.Bindings[0].Annotation; annotation != nil {
			value = q.annotation(annotation, def.Scope)
		}
		if value.Kind == None || value.Is(model.Record) {
			value = Anything
		}
		return &Member{Kind: Field, Value: value.withVar(nil), Var: v}
	}
	return &Member{Kind: Shared, Value: value}
}

// Access says what kind of member a function in a class body is.
func (r *Resolver) Access(f *lower.Func) *Member { return r.ask().access(f) }

func (q *query) access(f *lower.Func) *Member {
	plain := &Member{Kind: Method, Func: f, Value: Anything}
	return remember(q, &f.AccessMemo, plain, func() *Member {
		member := *plain
		switch f.Name {
		case "__new__", "__init_subclass__", "__class_getitem__":
			member.Kind = ClassMethod
		}
		for _, decorator := range f.Decorators() {
			kind, doubtful := q.decorated(decorator, f)
			if member.Kind == Method {
				member.Kind, member.Doubtful = kind, member.Doubtful || doubtful && len(f.Params) == 1
			}
		}
		for _, wrapper := range f.Wrappers() {
			if kind, _ := q.decorated(wrapper, f); member.Kind == Method && (kind == ClassMethod || kind == StaticMethod) {
				member.Kind = kind
			}
		}
		return &member
	})
}

// Descriptor reports whether a decorator only changes how a function is bound.
func (r *Resolver) Descriptor(decorator *parser.Node, f *lower.Func) bool {
	kind, _ := r.ask().decorated(decorator, f)
	return kind != Method || decorator.Kind == parser.Attribute && accessor(f.Node) == decorator.Text
}

// decorated says what one decorator makes of a function.
func (q *query) decorated(n *parser.Node, f *lower.Func) (kind MemberKind, doubtful bool) {
	decorator := q.decorator(n, f.Scope.Parent)
	made := q.instantiated(decorator)
	if decorator.Kind == Function {
		made = q.result(decorator.Func)
	}
	if n.Kind == parser.Call {
		n = n.Kids[0]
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
		if getter := q.member(made.Class, "__get__").Func; getter != nil && q.member(made.Class, "__set__").Kind == Missing && storesOnInstance(getter) {
			return CachedProperty, false
		}
		return Property, false
	case q.Models.Conventions.Properties.Match(n.Text):
		return Property, false
	}
	return Method, decorator.Kind != Function && !q.Models.Describes(decorator.Name)
}

// storesOnInstance reports whether a __get__ writes to the instance, as
// `instance.__dict__[name] = ...` or setattr(instance, ...) does.
func storesOnInstance(getter *lower.Func) (stores bool) {
	if len(getter.Params) < 2 {
		return false
	}
	instance := getter.Params[1].Name
	getter.Node.Walk(func(n *parser.Node) bool {
		switch {
		case n.Kind == parser.Attribute && n.Text == "__dict__":
			stores = stores || n.Kids[0].Text == instance
		case n.Kind == parser.Call && len(n.Kids) > 1 && (n.Kids[0].Text == "setattr" || n.Kids[0].Text == "vars"):
			stores = stores || n.Kids[1].Text == instance
		}
		return !stores
	})
	return stores
}

// receiver returns the first parameter of a method, or nil if that is an
// ordinary argument.
func (q *query) receiver(f *lower.Func) *Value {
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

func (q *query) takesContext(c *Class, f *lower.Func) bool {
	if f.Name == Forward {
		return q.member(c, SetupContext).Func == nil
	}
	return f.Name == SetupContext || f.Name == Backward
}
