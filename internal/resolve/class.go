package resolve

import (
	"slices"
	"sync"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
)

// Class is a class statement with its bases resolved.
type Class struct {
	Def *lower.Class
	// MRO is the method resolution order of the bases with source, Def first.
	MRO []*lower.Class
	// Types are the library classes among the bases.
	Types []*model.Type
	// Open is set when a base is neither read nor modelled.
	Open bool
	// Record is set when annotations in the class body declare its fields.
	Record bool
	// Instance is any instance of the class.
	Instance *Value

	self    *Value
	members sync.Map // name -> *lower.Memo
	costly  lower.Memo
}

// Same reports whether c and other, which may be nil, are one class.
func (c *Class) Same(other *Class) bool {
	return c == other || c != nil && other != nil && c.Def == other.Def
}

// Is reports whether a library base of c has any of the traits.
func (c *Class) Is(traits model.Trait) bool {
	return slices.ContainsFunc(c.Types, func(t *model.Type) bool { return t.Is(traits) })
}

// Value returns the class as a value.
func (c *Class) Value() *Value { return c.self }

// Class resolves the bases of a class statement.
func (r *Resolver) Class(def *lower.Class) *Class { return r.ask().class(def) }

func newClass(def *lower.Class) *Class {
	c := &Class{Def: def, MRO: []*lower.Class{def}}
	c.self = &Value{Kind: Definition, Class: c}
	c.Instance = &Value{Kind: Instance, Class: c}
	return c
}

func (q *query) class(def *lower.Class) *Class {
	c := remember(q, &def.Memo, nil, func() *Class { return q.inherit(def) })
	if c == nil {
		c = newClass(def)
		c.Open = true
	}
	return c
}

func (q *query) inherit(def *lower.Class) *Class {
	c := newClass(def)
	// A library's own source is an instance of its model too.
	if own := q.Models.Type(def.Scope.Module.Name + "." + def.Name); own != nil {
		c.Types = append(c.Types, own)
	}
	for _, argument := range def.Node.Kids[1].Kids {
		if argument.Kind == parser.Keyword {
			continue
		}
		switch base := q.base(argument, def); {
		case base.Kind == Definition && !slices.Contains(base.Class.MRO, def):
			// Keeping the last of equal entries gives C3's order for the usual diamonds.
			c.MRO = slices.DeleteFunc(c.MRO, func(d *lower.Class) bool { return slices.Contains(base.Class.MRO, d) })
			c.MRO = append(c.MRO, base.Class.MRO...)
			for _, t := range base.Class.Types {
				if !slices.Contains(c.Types, t) {
					c.Types = append(c.Types, t)
				}
			}
			c.Open = c.Open || base.Class.Open
			c.Record = c.Record || base.Class.Record
		case base.Kind == External && base.Type != nil:
			c.Types = append(c.Types, base.Type)
		default:
			c.Open = true
		}
	}
	c.Record = c.Record || c.Is(model.Record) || slices.ContainsFunc(def.Node.Kids[0].Kids, func(d *parser.Node) bool {
		return q.decorator(d, def.Scope.Parent).Names(model.Record)
	})
	if c.Is(model.Metaclass) {
		c.Instance = &Value{Kind: SomeClass, Meta: c}
	}
	return c
}

// base resolves one base. In `class Client(Client)` that is the earlier binding.
func (q *query) base(n *parser.Node, def *lower.Class) *Value {
	scope := def.Scope.Parent
	if n.Kind == parser.Name && n.Text == def.Name {
		if v := scope.Lookup(n.Text); v != nil && v.Bindings[0].Kind == lower.Imported {
			return q.imported(v.Bindings[0])
		}
		return Anything
	}
	return q.expr(n, scope)
}

// decorator resolves a decorator, or the factory that is called to make it.
func (q *query) decorator(n *parser.Node, scope *lower.Scope) *Value {
	if n.Kind == parser.Call {
		n = n.Kids[0]
	}
	return q.expr(n, scope)
}

// Fields returns the names that a record's generated constructor takes, in order.
func (r *Resolver) Fields(c *Class) []*lower.Var {
	var fields []*lower.Var
	q := r.ask()
	for _, def := range slices.Backward(c.MRO) {
		for _, v := range def.Scope.Vars {
			if q.class(def).Record && q.declaresField(v) && !slices.ContainsFunc(fields, func(f *lower.Var) bool { return f.Name == v.Name }) {
				fields = append(fields, v)
			}
		}
	}
	return fields
}

// declaresField reports whether a variable in a record's body is a field.
func (q *query) declaresField(v *lower.Var) bool {
	b := v.Bindings[0]
	if b.Annotation == nil {
		return b.Value.Is(parser.Call) && q.decorator(b.Value, b.Scope).Names(model.Record)
	}
	return qualifier(v) != "ClassVar"
}

// InitOnly reports whether a record's field goes to __post_init__ and is not kept.
func InitOnly(field *lower.Var) bool { return qualifier(field) == "InitVar" }

func qualifier(v *lower.Var) string {
	head := v.Bindings[0].Annotation
	if head.Is(parser.Subscript) {
		head = head.Kids[0]
	}
	if head == nil {
		return ""
	}
	return head.Text
}

// Costly says what makes an instance worth freeing promptly, or returns "".
func (r *Resolver) Costly(v *Value) string { return r.ask().costly(v, 2) }

func (q *query) costly(v *Value, depth int) string {
	switch {
	case v.Kind != Instance || v.Var != nil:
		return ""
	case v.Class == nil && v.Type.Costly == "" && v.Item != nil:
		return q.costly(v.Item, depth)
	case v.Class == nil:
		return v.Type.Costly
	}
	for _, t := range v.Class.Types {
		if t.Costly != "" {
			return t.Costly
		}
	}
	if q.member(v.Class, "__del__").Kind == Method {
		return "an object with `__del__`"
	}
	if depth < 2 {
		return ""
	}
	return remember(q, &v.Class.costly, "", func() string {
		for _, def := range v.Class.MRO {
			for _, field := range slices.Concat(def.Fields, def.Scope.Vars) {
				if definition(field) != nil {
					continue
				}
				if costly := q.costly(q.member(v.Class, field.Name).Value, 1); costly != "" {
					return costly
				}
				if slices.ContainsFunc(field.Bindings, func(b lower.Binding) bool { return IsBulk(b.Value) }) {
					return BulkData
				}
			}
		}
		return ""
	})
}
