// Package ir is the form in which the analysis sees a module: its scopes, variables,
// functions and classes, and each body as structured operations. Names are resolved,
// and what can hold nothing is left out. A module is immutable, says nothing about other
// files, and has no pointer into a syntax tree or the source text.
package ir

import (
	"slices"

	"unleak/parser"
)

// Module is one file.
type Module struct {
	// ID numbers the modules of one project from 0.
	ID   int32
	Path string
	// Name is the dotted name that the file's place gives it.
	Name  string
	Scope *Scope
	// Funcs are the functions, lambdas and generator expressions that can run, outer ones first. Body is the last.
	Funcs []*Func
	// Body stands for the statements at module level. Its Scope is the module's, whose
	// variables have slots in it although Scope.Func is nil.
	Body *Func
	// Stars are the modules imported with "*", and Packages the top-level packages that are imported anywhere.
	Stars, Packages []string

	// Attributes are those that are set on the module's functions, as in `size.cache = {}`.
	Attributes map[Attribute]*Var

	// Code has the operations. The first is the module's Block.
	Code  []Instruction
	Spans Spans
	// The datum of an instruction indexes one of these. Functions also has those in annotations.
	Names          []string
	Vars           []*Var
	Functions      []*Func
	Classes        []*Class
	Comprehensions []*Scope

	// Text reads the file again, without its tree, for the wording of a finding.
	Text func() *parser.File
}

// Attribute names an attribute of a function.
type Attribute struct {
	Of   *Func
	Name string
}

// Imports reports whether the file imports from the top-level package anywhere.
func (m *Module) Imports(top string) bool { return slices.Contains(m.Packages, top) }

// Var is a variable, or an attribute that methods set on their first parameter.
type Var struct {
	Name     string
	Scope    *Scope
	Bindings []Binding
	// Index is its place in Module.Vars.
	Index int32
	// Slot numbers the variable within Scope.Func, or else within the module's Body.
	Slot int32
	// Flags are those of a parameter.
	Flags Flags
	// Cell is set when a nested function captures the variable.
	Cell bool
	// Mangled is set if Python knows it by another name.
	Mangled bool
}

// Key is Name as Python mangles it.
func (v *Var) Key() string {
	if v.Mangled {
		return v.Scope.Private + v.Name
	}
	return v.Name
}

// Has reports whether v is a parameter with any of the flags.
func (v *Var) Has(flags Flags) bool { return v != nil && v.Flags&flags != 0 }

// BindingKind says how a variable got a value.
type BindingKind uint8

// The kinds of binding.
const (
	// Opaque is a binding whose value has no operation of its own, such as that of a loop's variable.
	Opaque BindingKind = iota
	Assigned
	// Declared is an annotation without a value, or a `del`.
	Declared
	Parameter
	Defined
	Imported
	// Augmented is `+=` or one of its kin.
	Augmented
)

// Binding is one place where a variable is bound.
type Binding struct {
	// Scope is that of the code which binds.
	Scope *Scope
	Kind  BindingKind
	// Stub is set under `if TYPE_CHECKING:`, which never runs.
	Stub bool
	// First and Second index the operations of Value and Annotation, where 0 is none. For an import
	// they index the names of From and Member.
	First, Second int32
}

func (b Binding) op(index int32) Op {
	if index == 0 || b.Kind == Imported {
		return Op{}
	}
	return Op{b.Scope.Module, index}
}

// Value returns the assigned value, a parameter's default, or a definition's Closure or Body.
func (b Binding) Value() Op { return b.op(b.First) }

// Annotation returns the declared type.
func (b Binding) Annotation() Op { return b.op(b.Second) }

func (b Binding) name(index int32) string {
	if b.Kind != Imported {
		return ""
	}
	return b.Scope.Module.Names[index]
}

// From returns the imported module, with leading dots if it is relative.
func (b Binding) From() string { return b.name(b.First) }

// Member returns the name that is taken from the imported module, or "".
func (b Binding) Member() string { return b.name(b.Second) }

// FuncKind says how a function is written.
type FuncKind uint8

// The kinds of function.
const (
	Def FuncKind = iota
	Lambda
	GeneratorExpression
	ModuleBody
	// Inherited stands for the constructor that a class takes from a base. Its Op is the class's Body, and no module has it.
	Inherited
)

// Func is a function, a lambda, a generator expression or a module's Body.
type Func struct {
	Name string
	// Op is its Closure, or the module's Block.
	Op    Op
	Scope *Scope
	// Class is the class whose body defines the function, if one does.
	Class  *Class
	Params []*Var
	// Free are the variables of enclosing functions that the function, or one inside it, uses.
	Free []*Var
	// Returns are the values after "return".
	Returns []Op
	// Wrappers are the callables that are applied to it by hand, as cache is in `fast = cache(f)`,
	// and then its decorators, outermost first.
	Wrappers []Op
	// Index is its place in Module.Functions.
	Index int32
	// Slots counts the variables that live in a call of the function.
	Slots int32
	// NameSpan is where a def has its name.
	NameSpan parser.Span
	// ByHand counts the Wrappers that are no decorators, and Aside those of them whose result gets another name.
	ByHand, Aside    uint8
	Kind             FuncKind
	Async, Generator bool
	// Called is set if the module calls something of that name, or for an __init__, of the name of its class.
	Called bool
	// SetsUp is set for a private method that only the constructors of the module call.
	SetsUp bool
}

// Module returns the module that defines f.
func (f *Func) Module() *Module { return f.Scope.Module }

// IsBody reports whether f stands for the statements at module level.
func (f *Func) IsBody() bool { return f.Kind == ModuleBody }

// Outer returns the function whose call defines f, or nil.
func (f *Func) Outer() *Func {
	if f.IsBody() {
		return nil
	}
	return f.Scope.Parent.Func
}

// Decorators returns the decorators of f, outermost first.
func (f *Func) Decorators() []Op { return f.Wrappers[f.ByHand:] }

// Layers returns what a call by the name of f goes through, outermost first: its decorators, and
// the wrappers of an `f = cache(f)` just below it.
func (f *Func) Layers() []Op { return f.Wrappers[f.Aside:] }

// Result returns the annotation of what f returns.
func (f *Func) Result() Op {
	if f.Kind != Def {
		return Op{}
	}
	return f.Op.Arg(2)
}

// Code returns what a call of f runs: a Block, the value of a lambda, or the Collect of a generator expression.
func (f *Func) Code() Op {
	if f.IsBody() {
		return f.Op
	}
	return f.Op.Arg(3)
}

// First returns the first positional parameter, or nil.
func (f *Func) First() *Var {
	if len(f.Params) == 0 || f.Params[0].Has(VarArgs|VarKeywords|KeywordOnly) {
		return nil
	}
	return f.Params[0]
}

// Suspends reports whether calling f only makes a generator or a coroutine.
func (f *Func) Suspends() bool { return f.Generator || f.Async }

// Class is a class statement.
type Class struct {
	Name string
	// Op is its Body.
	Op    Op
	Scope *Scope
	// Fields are the attributes that methods set on their first parameter. Another module's are read through the resolver.
	Fields  Table
	Methods []*Func
	// Index is its place in Module.Classes.
	Index    int32
	NameSpan parser.Span
}

// Decorators returns the Block of the class's decorators.
func (c *Class) Decorators() Op { return c.Op.Arg(0) }

// Bases returns the Block of the class's bases and keywords.
func (c *Class) Bases() Op { return c.Op.Arg(1) }

// Local reports whether the class is made anew by each call of a function.
func (c *Class) Local() bool { return c.Scope.Func != nil }
