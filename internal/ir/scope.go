package ir

import (
	"slices"
	"strings"
)

// Table is a list of variables, in the order of their first bindings.
type Table struct {
	Vars  []*Var
	index map[string]*Var
}

// linearVars is the number of variables above which a table gets an index.
const linearVars = 16

// Add appends a variable whose key is new.
func (t *Table) Add(v *Var) {
	t.Vars = append(t.Vars, v)
	if t.index == nil && len(t.Vars) > linearVars {
		t.index = make(map[string]*Var, 2*linearVars)
		for _, old := range t.Vars {
			t.index[old.Key()] = old
		}
	} else if t.index != nil {
		t.index[v.Key()] = v
	}
}

// Find returns the variable with the key, or nil.
func (t *Table) Find(key string) *Var {
	if t.index != nil {
		return t.index[key]
	}
	for _, v := range t.Vars {
		if v.Key() == key {
			return v
		}
	}
	return nil
}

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
	Table
	Module *Module
	Parent *Scope
	// Func is the function whose call runs this scope's code, or nil at import time.
	Func *Func
	// Class is set for a class body.
	Class *Class
	// Private is what Python puts before a name such as __x: "_C" within class C.
	Private string
	// Outer maps a name declared global (true) or nonlocal (false).
	Outer map[string]bool
	// Generics are the definition's type parameters. They hold nothing, but hide outer names.
	Generics []string
	Kind     ScopeKind
}

// IsPrivate reports whether Python mangles the name within a class.
func IsPrivate(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}

// Mangle returns the name under which Python knows one that is written in s.
func (s *Scope) Mangle(name string) string {
	if s.Private == "" || !IsPrivate(name) {
		return name
	}
	return s.Private + name
}

// Own returns the variable that s itself binds under name, or nil.
func (s *Scope) Own(name string) *Var { return s.Find(s.Mangle(name)) }

// Lookup returns the variable that name means in s, or nil for a builtin, a
// type parameter or an unbound name. Class bodies are invisible from the scopes inside them.
func (s *Scope) Lookup(name string) *Var {
	key := s.Mangle(name)
	for scope := s; scope != nil; scope = scope.Parent {
		if scope.Kind == ClassScope && scope != s {
			if key == "__class__" {
				return nil // the class's implicit cell hides any variable of that name
			}
		} else if scope.Outer[key] {
			return s.Module.Scope.Find(key)
		} else if v := scope.Find(key); v != nil {
			return v
		}
		if slices.Contains(scope.Generics, name) {
			return nil
		}
	}
	return nil
}

// Path returns the dotted names of the definitions that enclose the code in s.
func (s *Scope) Path() string {
	var path string
	for ; s != nil; s = s.Parent {
		switch {
		case s.Kind == ClassScope:
			path = s.Class.Name + "." + path
		case s.Kind == FuncScope && s.Func.Kind == Def:
			path = s.Func.Name + "." + path
		}
	}
	return strings.TrimSuffix(path, ".")
}
