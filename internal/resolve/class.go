package resolve

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Class is a class statement with its bases resolved.
type Class struct {
	Def *ir.Class
	// MRO is the method resolution order of the bases with source, Def first.
	MRO []*ir.Class
	// Types are the library classes among the bases.
	Types []*model.Type
	// Open is set when a base is neither read nor modelled.
	Open bool
	// Record is set when annotations in the class body declare its fields.
	Record bool
	// Instance is any instance of the class.
	Instance *Value

	self *Value
	// model describes this very class, or is nil.
	model   *model.Type
	members table[string, *slot[*Member]]
	costly  slot[string]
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
func (r *Resolver) Class(def *ir.Class) *Class { return r.ask().class(def) }

func newClass(def *ir.Class) *Class {
	c := &Class{Def: def, MRO: []*ir.Class{def}}
	c.self = &Value{Kind: Definition, Class: c}
	c.Instance = &Value{Kind: Instance, Class: c}
	return c
}

func (q question) class(def *ir.Class) *Class {
	c := remember(q, &q.about(def.Scope.Module).classes[def.Index], nil, func() *Class { return q.inherit(def) })
	if c == nil {
		q.readsClass(def)
		c = newClass(def)
		c.Open = true
	}
	return c
}

func (q question) inherit(def *ir.Class) *Class {
	c := newClass(def)
	q.readsClass(def)
	// A library's own source is an instance of its model too.
	if own := q.Models.Type(def.Scope.Module.Name + "." + def.Name); own != nil {
		c.Types, c.model = append(c.Types, own), own
	}
	for _, argument := range def.Bases().Args(0) {
		if argument.Is(ir.Keyword) {
			continue
		}
		switch base := q.base(argument, def); {
		case base.Kind == Definition && !slices.Contains(base.Class.MRO, def):
			// Keeping the last of equal entries gives C3's order for the usual diamonds.
			c.MRO = slices.DeleteFunc(c.MRO, func(d *ir.Class) bool { return slices.Contains(base.Class.MRO, d) })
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
	c.Record = c.Record || c.Is(model.Record) || def.Decorators().Any(func(d ir.Op) bool { return q.expr(d.Callee()).Names(model.Record) })
	if c.Is(model.Metaclass) {
		c.Instance = &Value{Kind: SomeClass, Meta: c}
	}
	return c
}

// base resolves one base. In `class Client(Client)` that is the earlier binding.
func (q question) base(n ir.Op, def *ir.Class) *Value {
	if v := n.Var(); v != nil && v.Name == def.Name {
		q.ReadsVar(v)
		if v.Bindings[0].Kind == ir.Imported {
			return q.imported(v.Bindings[0])
		}
		return Anything
	}
	return q.expr(n)
}

// Fields returns the names that a record's generated constructor takes, in order.
func (r *Resolver) Fields(c *Class) []*ir.Var {
	var fields []*ir.Var
	q := r.ask()
	for _, def := range slices.Backward(c.MRO) {
		for _, v := range def.Scope.Vars {
			if q.class(def).Record && q.declaresField(v) && !slices.ContainsFunc(fields, func(f *ir.Var) bool { return f.Name == v.Name }) {
				fields = append(fields, v)
			}
		}
	}
	return fields
}

// DeclaresField reports whether a variable in a class's body would be a field if the class were a record.
func (r *Resolver) DeclaresField(v *ir.Var) bool { return r.ask().declaresField(v) }

func (q question) declaresField(v *ir.Var) bool {
	q.ReadsVar(v)
	b := v.Bindings[0]
	if !b.Annotation().Present() {
		return b.Value().Is(ir.Call) && q.expr(b.Value().Callee()).Names(model.Record)
	}
	return qualifier(v) != "ClassVar"
}

// InitOnly reports whether a record's field goes to __post_init__ and is not kept.
func InitOnly(field *ir.Var) bool { return qualifier(field) == "InitVar" }

func qualifier(v *ir.Var) string {
	head := v.Bindings[0].Annotation()
	if head.Is(ir.Item) {
		head = head.Arg(0)
	}
	return head.ImportedName()
}

// NamedTuple makes a class whose instances hold what it is called with.
const NamedTuple = "collections.namedtuple"

// BulkData is the cost of a value that the source spells out to be large.
const BulkData = "a large value"

// Costly says what makes an instance worth freeing promptly, or returns "".
func (r *Resolver) Costly(v *Value) string { return r.ask().costly(v, 2) }

func (q question) costly(v *Value, depth int) string {
	switch {
	case v.Kind != Instance || v.Var != nil:
		return ""
	case v.Class == nil && v.Type.Costly == "" && v.Item != nil && !v.Is(model.WeakValues):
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
		q.class(v.Class.Def)
		for _, def := range v.Class.MRO {
			for _, field := range slices.Concat(q.OwnFields(def), def.Scope.Vars) {
				if q.ReadsVar(field); definition(field).Present() {
					continue
				}
				if costly := q.costly(q.member(v.Class, field.Key()).Value, 1); costly != "" {
					return costly
				}
				if slices.ContainsFunc(field.Bindings, func(b ir.Binding) bool { return b.Value().Source().Has(ir.Bulk) }) {
					return BulkData
				}
			}
		}
		return ""
	})
}
