// Package resolve says what a name stands for, across files: which module,
// function or class it is, or what it is an instance of. Its answers hold at
// every point of a run, so they ignore the order of statements.
package resolve

import (
	"unleak/internal/ir"
	"unleak/internal/model"
)

// Kind is the sort of thing that a Value is.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	// Plain is a number, a string or the like: it holds nothing.
	Plain
	None
	Module
	// External is a qualified name whose source is not read. A model may describe it.
	External
	Function
	// Definition is one known class.
	Definition
	// SomeClass is a class that is known only at run time.
	SomeClass
	Instance
)

// Value is what is known about the value of an expression. It is immutable.
type Value struct {
	Kind Kind
	// Name is the qualified name of a Module or an External.
	Name string
	Func *ir.Func
	// Class is the Definition, a base of SomeClass, or the class of an Instance.
	Class *Class
	// Meta is the metaclass of SomeClass.
	Meta *Class
	// Type is the model of an External or of an Instance.
	Type *model.Type
	// Item is what a container's items are, or nil.
	Item *Value
	// Var is the module or class variable whose value this very object is.
	Var *ir.Var

	// place is set for a Module.
	*place
	// library is set for an External.
	*library
}

type library struct {
	// Calls are the rows that describe a call of it.
	Calls []*model.Call

	attributes table[string, *Value]
}

// The values that need no detail.
var (
	Anything  = &Value{}
	PlainData = &Value{Kind: Plain}
	AnyClass  = &Value{Kind: SomeClass}
	none      = &Value{Kind: None}
)

// Equal reports whether v and other, which may be nil, say the same.
func (v *Value) Equal(other *Value) bool {
	if v == other || v == nil || other == nil {
		return v == other
	}
	same := v.Kind == other.Kind && v.Name == other.Name && v.Func == other.Func && v.Type == other.Type && v.Var == other.Var && v.place == other.place
	return same && v.Class.Same(other.Class) && v.Meta.Same(other.Meta) && v.Item.Equal(other.Item)
}

// Settled returns v with each class as Resolver.Class gives it. One that was resolved within a circular definition can lack its bases.
func (r *Resolver) Settled(v *Value) *Value {
	if v == nil || v.Class == nil && v.Meta == nil && v.Item == nil {
		return v
	}
	settled := *v
	for _, class := range [...]**Class{&settled.Class, &settled.Meta} {
		if *class != nil {
			*class = r.Class((*class).Def)
		}
	}
	if settled.Item = r.Settled(v.Item); settled == *v {
		return v
	}
	changed := settled
	return &changed
}

// Is reports whether v is an instance of a type with any of the traits.
func (v *Value) Is(traits model.Trait) bool {
	if v.Kind != Instance {
		return false
	}
	return v.Type.Is(traits) || v.Class != nil && v.Class.Is(traits)
}

// Names reports whether v is a library class or decorator with any of the traits.
func (v *Value) Names(traits model.Trait) bool { return v.Kind == External && v.Type.Is(traits) }

// Memoizes reports whether v is a library's caching decorator.
func (v *Value) Memoizes() bool {
	return v.Kind == External && len(v.Calls) > 0 && v.Calls[0].Does == model.Memoize
}

// Fixed reports whether v is a module, function or class that is made once.
func (v *Value) Fixed() bool {
	switch v.Kind {
	case Module, External:
		return true
	case Function:
		return v.Func.Outer() == nil
	case Definition:
		return !v.Class.Def.Local()
	}
	return false
}

func (v *Value) withItem(item *Value) *Value {
	if item == nil || item.Kind == Unknown || item.Kind == None {
		return v
	}
	result := *v
	result.Item = item.withVar(nil)
	return &result
}

func (v *Value) withVar(variable *ir.Var) *Value {
	if v.Var == variable {
		return v
	}
	result := *v
	result.Var = variable
	return &result
}

const weak = model.WeakKeys | model.WeakValues | model.WeakReference | model.WeakProxy

// join merges the values that one variable can have. None and unknown values
// give way to a known one, and a weak holder wins, so that doubt stays silent. Of two imports that stand
// in for each other, one that a model describes wins.
func join(values []*Value) *Value {
	var known *Value
	var plain, unknown, conflict, shared bool
	for _, v := range values {
		switch {
		case v.Kind == None:
		case v.Kind == Plain:
			plain = true
		case v.Kind == Unknown:
			unknown = true
		case v.Is(weak):
			return v
		case known == nil, known.Kind == External && v.Kind == External && known.Calls == nil && known.Type == nil:
			known = v
		case known.Memoizes() && v.Kind == Instance && v.Class == nil && v.Type.Member("__call__") != nil:
			// if new: cache = functools.cache; else: cache = functools.lru_cache(None)
		case known.Kind == Instance || v.Kind == Instance:
			conflict = conflict || known.Kind != v.Kind || known.Type != v.Type || !known.Class.Same(v.Class)
			shared = shared || known.Var != v.Var
		}
	}
	switch {
	case conflict:
		return Anything
	case known != nil && (shared || unknown):
		return known.withVar(nil)
	case known != nil:
		return known
	case len(values) == 1:
		return values[0]
	case plain && !unknown:
		return PlainData
	}
	return Anything
}
