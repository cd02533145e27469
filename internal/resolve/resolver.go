package resolve

import (
	"slices"
	"sync"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
)

// Resolver answers for one project. It is safe for concurrent use.
type Resolver struct {
	Models *model.Set
	// LongLived are the classes that the user has declared immortal, by dotted or bare name.
	LongLived []string

	loader    *Loader
	externals sync.Map // qualified name -> *Value
	builtins  sync.Map // bare name -> *Value
	instances sync.Map // *model.Type -> *Value
}

// New returns a Resolver that reads imports through loader.
func New(loader *Loader, models *model.Set) *Resolver {
	return &Resolver{Models: models, loader: loader}
}

func (r *Resolver) ask() *query { return &query{Resolver: r} }

// Var returns what a variable holds.
func (r *Resolver) Var(v *lower.Var) *Value {
	if known, ok := v.Memo.Load().(*answer[*Value]); ok {
		return known.value
	}
	return r.ask().variable(v)
}

// Unbound returns what a name that no scope of m binds stands for.
func (r *Resolver) Unbound(m *lower.Module, name string) *Value { return r.ask().unbound(m, name) }

// Expr returns the value of an expression in a scope.
func (r *Resolver) Expr(n *parser.Node, scope *lower.Scope) *Value { return r.ask().expr(n, scope) }

// Attribute returns the value of an attribute of v.
func (r *Resolver) Attribute(v *Value, name string) *Value { return r.ask().attribute(v, name) }

// Result returns what a call of f gives.
func (r *Resolver) Result(f *lower.Func) *Value { return r.ask().result(f) }

// Import returns what one alias of an import statement binds.
func (r *Resolver) Import(b lower.Binding) *Value { return r.ask().imported(b) }

func (r *Resolver) external(name string) *Value {
	known, ok := r.externals.Load(name)
	if !ok {
		known, _ = r.externals.LoadOrStore(name, &Value{Kind: External, Name: name, Type: r.Models.Type(name)})
	}
	return known.(*Value)
}

// InstanceOf returns an instance of a library type, which may be nil.
func (r *Resolver) InstanceOf(t *model.Type) *Value {
	switch {
	case t == nil:
		return Anything
	case t.Is(model.Plain):
		return PlainData
	case t.Is(model.Metaclass):
		return AnyClass
	}
	known, ok := r.instances.Load(t)
	if !ok {
		v := &Value{Kind: Instance, Type: t}
		if t.Items != "" && r.Models.Type(t.Items) != t {
			v = v.withItem(r.Named(t.Items))
		}
		known, _ = r.instances.LoadOrStore(t, v)
	}
	return known.(*Value)
}

// Named returns an instance of the library type of that qualified name.
func (r *Resolver) Named(name string) *Value { return r.InstanceOf(r.Models.Type(name)) }

// Literal returns the container that a display or comprehension makes.
func (r *Resolver) Literal(kind parser.Kind) *Value {
	switch kind {
	case parser.Dict, parser.DictComp:
		return r.Named("builtins.dict")
	case parser.Set, parser.SetComp:
		return r.Named("builtins.set")
	case parser.Tuple:
		return r.Named("builtins.tuple")
	}
	return r.Named("builtins.list")
}

func (q *query) unbound(m *lower.Module, name string) *Value {
	known, ok := q.builtins.Load(name)
	if !ok {
		known, _ = q.builtins.LoadOrStore(name, q.external("builtins."+name))
	}
	builtin := known.(*Value)
	if len(m.Stars) > 0 && !q.Models.Describes(builtin.Name) {
		if v := q.starred(m, name, []*lower.Module{m}); v != nil {
			return v
		}
	}
	return builtin
}

func (q *query) imported(b lower.Binding) *Value {
	m := module(b.Scope.Module, b.From)
	if b.Member == "" {
		return m
	}
	return q.moduleMember(m, b.Member)
}

func (q *query) variable(v *lower.Var) *Value {
	return remember(q, &v.Memo, Anything, func() *Value {
		value := q.bindings(v)
		if value.Kind == None {
			value = Anything
		}
		shared := v.Scope.Func == nil && v.Scope.Kind != lower.ComprehensionScope
		if shared && value.Var == nil && (value.Kind == Instance || value.Kind == Unknown) {
			return value.withVar(v)
		}
		return value
	})
}

func (q *query) bindings(v *lower.Var) *Value {
	if def := definition(v); def != nil {
		scope := v.Scope.Module.ScopeOf(def)
		if def.Kind == parser.ClassDef {
			return q.class(scope.Class).self
		}
		return &Value{Kind: Function, Func: scope.Func}
	}
	var values []*Value
	declared := Anything
	for _, b := range v.Bindings {
		switch b.Kind {
		case lower.Declared:
			if b.Annotation != nil {
				declared = q.annotation(b.Annotation, b.Scope)
			}
		case lower.Imported:
			values = append(values, q.imported(b))
		case lower.Parameter:
			values = append(values, q.parameter(v))
		case lower.Assigned:
			values = append(values, q.assigned(b))
		default:
			values = append(values, Anything)
		}
	}
	if value := join(values); value.Kind != Unknown && value.Kind != None || declared.Kind == Unknown {
		return value
	}
	return declared
}

// definition returns the last def or class that binds v, setters aside.
func definition(v *lower.Var) *parser.Node {
	for _, b := range slices.Backward(v.Bindings) {
		if b.Kind == lower.Defined && accessor(b.Value) == "" {
			return b.Value
		}
	}
	return nil
}

// accessor returns "setter" or "deleter" for such a half of a property.
func accessor(def *parser.Node) string {
	for _, decorator := range def.Kids[0].Kids {
		if decorator.Kind == parser.Attribute && (decorator.Text == "setter" || decorator.Text == "deleter") {
			return decorator.Text
		}
	}
	return ""
}

// assigned prefers the value to the annotation, which is often more abstract.
func (q *query) assigned(b lower.Binding) *Value {
	value := q.expr(b.Value, b.Scope)
	if b.Annotation == nil {
		return value
	}
	declared := q.annotation(b.Annotation, b.Scope)
	switch {
	case declared.Kind == Unknown && value.Kind == Plain:
		return Anything
	case declared.Kind == Unknown:
		return value
	case value.Kind == Unknown || value.Kind == None || value.Kind == Plain:
		return declared
	case value.Item == nil:
		return value.withItem(declared.Item)
	}
	return value
}

// Parameter returns what a parameter holds on entry.
func (r *Resolver) Parameter(v *lower.Var) *Value {
	if len(v.Bindings) == 1 {
		return r.Var(v)
	}
	return r.ask().parameter(v)
}

func (q *query) parameter(v *lower.Var) *Value {
	f, b := v.Scope.Func, v.Bindings[0]
	if f.Class != nil && f.First() == v {
		if receiver := q.receiver(f); receiver != nil {
			return receiver
		}
	}
	value := Anything
	if b.Annotation != nil {
		value = q.annotation(b.Annotation, b.Scope)
	}
	switch node := f.ParamNodes()[v.Slot]; {
	case node.Has(parser.VarArgs):
		return q.Literal(parser.Tuple).withItem(value)
	case node.Has(parser.VarKeywords):
		return q.Literal(parser.Dict).withItem(value)
	case b.Annotation == nil && (b.Value.Is(parser.True) || b.Value.Is(parser.False) || b.Value.Is(parser.String)):
		return PlainData
	case f.Outer() == nil && (b.Value.Is(parser.Dict) || b.Value.Is(parser.List)) && v.Name[0] == '_':
		// def f(x, _cache={}) shares one container between all calls.
		return q.Literal(b.Value.Kind).withVar(v)
	case value.Kind == None:
		return Anything
	}
	return value
}
