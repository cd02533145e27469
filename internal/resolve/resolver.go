package resolve

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/query"
)

// Resolver answers questions about a project for one computation, and keeps the trace of what that has read. It is
// not safe for concurrent use, but shares its answers with those that Fork returns.
type Resolver struct {
	*project
	Trace query.Trace

	// waiting has the slots of the questions in progress, and steps counts those since the outermost began.
	waiting []any
	steps   int
	// cut is set when an answer was left out to end a circular definition.
	cut bool
}

type project struct {
	Models *model.Set
	// LongLived are the classes that the user has declared immortal, by dotted or bare name.
	LongLived []string

	loader    *Loader
	answers   ir.PerModule[answers]
	modules   table[address, *Value]
	externals table[string, *Value]
	// builtins and instances do not change. Their keys are all of Python's names and the models' types.
	builtins       map[string]*Value
	instances      map[*model.Type]*Value
	literals       [4]*Value
	builtinsModule *Value
}

// New returns a Resolver that reads imports through loader.
func New(loader *Loader, models *model.Set) *Resolver {
	r := &Resolver{project: &project{Models: models, loader: loader, builtins: map[string]*Value{}, instances: map[*model.Type]*Value{}}}
	for name := range models.Names() {
		if bare, ok := strings.CutPrefix(name, "builtins."); ok {
			r.builtins[bare] = r.external(name)
		}
		r.addInstance(models.Type(name))
	}
	r.builtinsModule = r.external("builtins")
	r.literals = [...]*Value{r.Named("builtins.tuple"), r.Named("builtins.list"), r.Named("builtins.set"), r.Named("builtins.dict")}
	return r
}

// Fork returns a Resolver of the same project with an empty trace.
func (r *Resolver) Fork() Resolver { return Resolver{project: r.project} }

// Forget drops the answers about a module that the Loader no longer keeps.
func (r *Resolver) Forget(m *ir.Module) { r.answers.Forget(m) }

// Var returns what a variable holds.
func (r *Resolver) Var(v *ir.Var) *Value {
	if known := r.slotOf(v).Load(); known != nil {
		r.Trace.Add(known.reads)
		return known.value
	}
	return r.ask().variable(v)
}

func (r *Resolver) slotOf(v *ir.Var) *slot[*Value] { return &r.about(v.Scope.Module).vars[v.Index] }

// Unbound returns what a name that no scope of m binds stands for.
func (r *Resolver) Unbound(m *ir.Module, name string) *Value { return r.ask().unbound(m, name) }

// Expr returns the value that an operation gives.
func (r *Resolver) Expr(n ir.Op) *Value { return r.ask().expr(n) }

// Attribute returns the value of an attribute of v.
func (r *Resolver) Attribute(v *Value, name string) *Value { return r.ask().attribute(v, name) }

// Result returns what a call of f gives.
func (r *Resolver) Result(f *ir.Func) *Value { return r.ask().result(f) }

// Import returns what one alias of an import statement binds.
func (r *Resolver) Import(b ir.Binding) *Value { return r.ask().imported(b) }

// ImportFrom returns what `from module import member` would bind in m.
func (r *Resolver) ImportFrom(m *ir.Module, module, member string) *Value {
	q := r.ask()
	return q.moduleMember(q.module(m, module), member)
}

func (r *Resolver) external(name string) *Value {
	return r.externals.of(name, func() *Value {
		return &Value{Kind: External, Name: name, Type: r.Models.Type(name), library: &library{Calls: r.Models.Calls(name)}}
	})
}

func (r *Resolver) externalMember(of *Value, name string) *Value {
	return of.attributes.of(name, func() *Value { return r.external(of.Name + "." + name) })
}

// InstanceOf returns an instance of a library type, which may be nil.
func (r *Resolver) InstanceOf(t *model.Type) *Value {
	if t == nil {
		return Anything
	}
	return r.instances[t]
}

func (r *Resolver) addInstance(t *model.Type) *Value {
	switch {
	case t == nil || r.instances[t] != nil:
	case t.Is(model.Plain):
		r.instances[t] = PlainData
	case t.Is(model.Metaclass):
		r.instances[t] = AnyClass
	default:
		r.instances[t] = &Value{Kind: Instance, Type: t}
		r.instances[t] = r.instances[t].withItem(r.itemsOf(t))
	}
	return r.InstanceOf(t)
}

func (r *Resolver) itemsOf(t *model.Type) *Value {
	if items := r.Models.Type(t.Items); items != t {
		return r.addInstance(items)
	}
	return nil
}

// Named returns an instance of the library type of that qualified name.
func (r *Resolver) Named(name string) *Value { return r.InstanceOf(r.Models.Type(name)) }

// Literal returns the container that a Tuple, List, Set or Dict makes.
func (r *Resolver) Literal(code ir.Code) *Value { return r.literals[code-ir.Tuple] }

func (q question) unbound(m *ir.Module, name string) *Value {
	if builtin := q.builtins[name]; builtin != nil {
		return builtin
	}
	if v := q.starred(m, name, nil); v != nil {
		return v
	}
	return q.externalMember(q.builtinsModule, name)
}

func (q question) imported(b ir.Binding) *Value {
	m := q.module(b.Scope.Module, b.From())
	if b.Member() == "" {
		return m
	}
	return q.moduleMember(m, b.Member())
}

func (q question) variable(v *ir.Var) *Value {
	return remember(q, q.slotOf(v), Anything, func() *Value {
		q.ReadsVar(v)
		value := q.bindings(v)
		if value.Kind == None {
			value = Anything
		}
		// `subscribe = _bus.subscribe` is an object of its own, and not the function.
		if read := v.Bindings[0].Value(); value.Kind == Function && read.Is(ir.Attr) && v.Scope.Kind == ir.ModuleScope && q.expr(read.Arg(0)).Kind == Instance {
			value = Anything
		}
		shared := v.Scope.Func == nil && v.Scope.Kind != ir.ComprehensionScope
		if shared && value.Var == nil && (value.Kind == Instance || value.Kind == Unknown) {
			return value.withVar(v)
		}
		return value
	})
}

func (q question) bindings(v *ir.Var) *Value {
	switch def := definition(v); def.Code() {
	case ir.Body:
		return q.class(def.Class()).self
	case ir.Closure:
		return &Value{Kind: Function, Func: def.Func()}
	}
	var values []*Value
	declared := Anything
	for _, b := range v.Bindings {
		switch b.Kind {
		case ir.Declared:
			if b.Annotation().Present() {
				declared = q.annotation(b.Annotation())
			}
		case ir.Imported:
			values = append(values, q.imported(b))
		case ir.Parameter:
			values = append(values, q.parameter(v))
		case ir.Assigned:
			value := q.assigned(b)
			// `else: cache = lambda f: f` runs in place of what only a type checker imports.
			if value.Kind == Function && slices.ContainsFunc(v.Bindings, func(other ir.Binding) bool { return other.Stub && !b.Stub }) {
				return value
			}
			values = append(values, value)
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
func definition(v *ir.Var) ir.Op {
	for _, b := range slices.Backward(v.Bindings) {
		if b.Kind == ir.Defined && accessor(b.Value()) == "" {
			return b.Value()
		}
	}
	return ir.Op{}
}

// accessor returns "setter" or "deleter" for such a half of a property.
func accessor(def ir.Op) string {
	for _, decorator := range def.Arg(0).Args(0) {
		if decorator.Is(ir.Attr) && (decorator.Name() == "setter" || decorator.Name() == "deleter") {
			return decorator.Name()
		}
	}
	return ""
}

// assigned prefers the value to the annotation, which is often more abstract.
func (q question) assigned(b ir.Binding) *Value {
	value := q.expr(b.Value())
	if !b.Annotation().Present() {
		return value
	}
	declared := q.annotation(b.Annotation())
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
func (r *Resolver) Parameter(v *ir.Var) *Value {
	if len(v.Bindings) == 1 {
		return r.Var(v)
	}
	r.ReadsVar(v)
	return r.ask().parameter(v)
}

func (q question) parameter(v *ir.Var) *Value {
	f, b := v.Scope.Func, v.Bindings[0]
	if f.Class != nil && f.First() == v {
		if receiver := q.receiver(f); receiver != nil {
			return receiver
		}
	}
	value, fallback := q.annotation(b.Annotation()), b.Value()
	switch {
	case v.Has(ir.VarArgs):
		return q.Literal(ir.Tuple).withItem(value)
	case v.Has(ir.VarKeywords):
		return q.Literal(ir.Dict).withItem(value)
	case !b.Annotation().Present() && (fallback.Is(ir.True) || fallback.Is(ir.False) || fallback.IsString()):
		return PlainData
	case value.Kind == None:
		return Anything
	}
	return value
}
