// Package lower turns a syntax tree into a module's facts: its scopes,
// variables, closure cells, functions, classes and imports. The facts are
// immutable, and say nothing about other files.
package lower

import (
	"slices"
	"strings"
	"sync/atomic"

	"unleak/parser"
)

// Memo is where a later stage keeps what it derived from a fact, so that the
// result is dropped together with the module.
type Memo = atomic.Value

// Module is one file.
type Module struct {
	Path string
	// Name is the dotted name that the file's place gives it.
	Name  string
	File  *parser.File
	Scope *Scope
	// Funcs are all functions, lambdas and generator expressions, outer ones
	// first, but for those in annotations. Body is the last.
	Funcs []*Func
	// Body stands in for the statements at module level. Its Node is their block, and
	// its Scope the module's, whose variables have slots in it although Scope.Func is nil.
	Body    *Func
	Classes []*Class
	// Stars are the modules imported with "*".
	Stars []string

	scopes   map[*parser.Node]*Scope
	packages map[string]bool
}

// ScopeOf returns the scope that a definition, lambda or comprehension opens.
func (m *Module) ScopeOf(n *parser.Node) *Scope { return m.scopes[n] }

// Imports reports whether the file imports from the top-level package anywhere.
func (m *Module) Imports(top string) bool { return m.packages[top] }

// Text returns the source of n.
func (m *Module) Text(n *parser.Node) string { return m.File.Source[n.Start:n.End] }

// ScopeKind says what opened a scope.
type ScopeKind uint8

// The kinds of scope. A generator expression is a function.
const (
	ModuleScope ScopeKind = iota
	FuncScope
	ClassScope
	ComprehensionScope
)

// Scope is a namespace.
type Scope struct {
	Kind   ScopeKind
	Module *Module
	Parent *Scope
	// Func is the function whose call runs this scope's code, or nil at import time.
	Func *Func
	// Class is set for a class body.
	Class *Class
	// Vars are in order of first binding.
	Vars []*Var

	index map[string]*Var
	// outer maps a name declared global (true) or nonlocal (false).
	outer map[string]bool
	// private is what Python puts before a name such as __x: "_C" within class C.
	private string
	// generics are the definition's type parameters. They hold nothing, but hide outer names.
	generics []string
}

// mangle returns the name under which Python knows one that is written in s.
func (s *Scope) mangle(name string) string {
	if s.private == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	return s.private + name
}

// Own returns the variable that s itself binds under name, or nil.
func (s *Scope) Own(name string) *Var { return s.find(s.mangle(name)) }

func (s *Scope) find(key string) *Var {
	if s.index != nil {
		return s.index[key]
	}
	for _, v := range s.Vars {
		if v.key == key {
			return v
		}
	}
	return nil
}

// Lookup returns the variable that name means in s, or nil for a builtin, a
// type parameter or an unbound name. Class bodies are invisible from the scopes inside them.
func (s *Scope) Lookup(name string) *Var {
	key := s.mangle(name)
	for scope := s; scope != nil; scope = scope.Parent {
		if scope.Kind == ClassScope && scope != s {
			if key == "__class__" {
				return nil // the class's implicit cell hides any variable of that name
			}
		} else if scope.outer != nil && scope.outer[key] {
			return s.Module.Scope.find(key)
		} else if v := scope.find(key); v != nil {
			return v
		}
		if slices.Contains(scope.generics, name) {
			return nil
		}
	}
	return nil
}

// Var is a variable, or an attribute that methods set on their first parameter.
type Var struct {
	Name     string
	Scope    *Scope
	Bindings []Binding
	// Slot numbers the variable within Scope.Func, or else within the module's Body.
	Slot int
	// Cell is set when a nested function captures the variable.
	Cell bool
	Memo Memo

	// key is Name as Python mangles it.
	key string
}

// BindingKind says how a variable got a value.
type BindingKind uint8

// The kinds of binding.
const (
	// Opaque is a binding whose value has no expression of its own.
	Opaque BindingKind = iota
	Assigned
	// Declared is an annotation without a value.
	Declared
	Parameter
	Defined
	Imported
)

// Binding is one place where a variable is bound.
type Binding struct {
	Kind BindingKind
	// Scope is where Value and Annotation are evaluated.
	Scope *Scope
	// Value is the assigned expression, a parameter's default, or a definition.
	Value      *parser.Node
	Annotation *parser.Node
	// From is an imported module, with leading dots if relative, and Member
	// the name taken from it, if any.
	From, Member string
}

// Func is a function, a lambda, a generator expression or a module's Body.
type Func struct {
	Name  string
	Node  *parser.Node
	Scope *Scope
	// Class is the class whose body defines the function, if one does.
	Class *Class
	// Params are the variables of ParamNodes.
	Params []*Var
	// Free are the variables of enclosing functions that the function, or one
	// inside it, uses.
	Free []*Var
	// Slots counts the variables that live in a call of the function.
	Slots int
	// Returns are the expressions after "return".
	Returns   []*parser.Node
	Generator bool
	// Loops are the while statements.
	Loops []*parser.Node

	AccessMemo, ResultMemo, SummaryMemo Memo

	wrappers []*parser.Node
}

// Module returns the module that defines f.
func (f *Func) Module() *Module { return f.Scope.Module }

// Outer returns the function whose call defines f, or nil.
func (f *Func) Outer() *Func {
	if f.IsBody() {
		return nil
	}
	return f.Scope.Parent.Func
}

// IsBody reports whether f stands in for the statements at module level.
func (f *Func) IsBody() bool { return f.Scope.Kind == ModuleScope }

// ParamNodes returns the Param nodes of f.
func (f *Func) ParamNodes() []*parser.Node {
	if f.Node.Kind == parser.Generator || f.IsBody() {
		return nil
	}
	return f.Node.Kids[1].Kids
}

// Decorators returns the decorators of f, outermost first.
func (f *Func) Decorators() []*parser.Node {
	if f.Node.Kind != parser.FunctionDef {
		return nil
	}
	return f.Node.Kids[0].Kids
}

// Wrappers returns the decorators of f, and before them the callables that are
// applied to it by hand, as cache is in `fast = cache(f)`.
func (f *Func) Wrappers() []*parser.Node {
	if f.wrappers == nil {
		return f.Decorators()
	}
	return slices.Concat(f.wrappers, f.Decorators())
}

// First returns the first positional parameter, or nil.
func (f *Func) First() *Var {
	if len(f.Params) == 0 || f.ParamNodes()[0].Has(parser.VarArgs|parser.VarKeywords|parser.KeywordOnly) {
		return nil
	}
	return f.Params[0]
}

// Class is a class statement.
type Class struct {
	Name  string
	Node  *parser.Node
	Scope *Scope
	// Fields are the attributes that methods set on their first parameter.
	Fields  []*Var
	Methods []*Func

	Memo, ImportMemo Memo

	fields map[string]*Var
}

// Field returns the attribute that the class's own methods set, or nil.
func (c *Class) Field(name string) *Var { return c.fields[name] }

// Local reports whether the class is made anew by each call of a function.
func (c *Class) Local() bool { return c.Scope.Func != nil }

// Path returns the dotted names of the definitions that enclose the code in s.
func (s *Scope) Path() string {
	var path string
	for ; s != nil; s = s.Parent {
		switch {
		case s.Kind == ClassScope:
			path = s.Class.Name + "." + path
		case s.Kind == FuncScope && s.Func.Node.Kind == parser.FunctionDef:
			path = s.Func.Name + "." + path
		}
	}
	return strings.TrimSuffix(path, ".")
}
