package lower

import (
	"cmp"
	"slices"
	"strings"

	"unleak/parser"
)

// linearVars is the number of variables above which a scope gets an index.
const linearVars = 12

type lowerer struct {
	module *Module
	scope  *Scope
	// uses are the names read or written inside nested functions, which are
	// resolved once every scope is complete.
	uses []use
	// rebinds are assignments to nonlocal names, resolved at the same time.
	rebinds []rebind
}

type use struct {
	scope *Scope
	name  string
}

type rebind struct {
	use
	binding Binding
}

// Lower returns the facts of a parsed file.
func Lower(path, name string, file *parser.File) *Module {
	m := &Module{Path: path, Name: name, File: file, scopes: map[*parser.Node]*Scope{}, packages: map[string]bool{}}
	m.Scope = &Scope{Kind: ModuleScope, Module: m}
	m.Body = &Func{Name: "<module>", Node: file.Root, Scope: m.Scope}
	top, _, _ := strings.Cut(name, ".")
	m.packages[top] = true
	l := &lowerer{module: m, scope: m.Scope}
	l.visit(file.Root)
	m.Funcs = append(m.Funcs, m.Body)
	for _, r := range l.rebinds {
		if v := r.scope.Lookup(r.name); v != nil {
			v.Bindings = append(v.Bindings, r.binding)
		}
	}
	for _, u := range l.uses {
		capture(u.scope, u.scope.Lookup(u.name))
	}
	return m
}

// capture makes v free in every function between its use and its own scope.
func capture(from *Scope, v *Var) {
	if v == nil || v.Scope.Func == nil {
		return
	}
	for f := from.Func; f != nil && f != v.Scope.Func && !slices.Contains(f.Free, v); f = f.Outer() {
		v.Cell = true
		f.Free = append(f.Free, v)
	}
}

func (s *Scope) declare(name, key string) *Var {
	if v := s.find(key); v != nil {
		return v
	}
	f := cmp.Or(s.Func, s.Module.Body)
	v := &Var{Name: name, Scope: s, Slot: f.Slots, key: key}
	f.Slots++
	s.Vars = append(s.Vars, v)
	if s.index == nil && len(s.Vars) > linearVars {
		s.index = make(map[string]*Var, 2*linearVars)
		for _, old := range s.Vars {
			s.index[old.key] = old
		}
	} else if s.index != nil {
		s.index[key] = v
	}
	return v
}

func (l *lowerer) bind(scope *Scope, name string, b Binding) {
	b.Scope = l.scope
	key := scope.mangle(name)
	if global, declared := scope.outer[key]; declared {
		if !global {
			l.rebinds = append(l.rebinds, rebind{use{scope, name}, b})
			return
		}
		scope = l.module.Scope
	}
	v := scope.declare(name, key)
	v.Bindings = append(v.Bindings, b)
}

func (l *lowerer) use(name string) {
	if f := l.scope.Func; f != nil && f.Outer() != nil {
		l.uses = append(l.uses, use{l.scope, name})
	}
}

func (l *lowerer) all(nodes []*parser.Node) {
	for _, n := range nodes {
		l.visit(n)
	}
}

func (l *lowerer) visit(n *parser.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case parser.Name:
		l.use(n.Text)
	case parser.FunctionDef, parser.Lambda:
		l.function(n)
	case parser.ClassDef:
		l.class(n)
	case parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator:
		l.comprehension(n)
	case parser.Import, parser.ImportFrom:
		l.imports(n)
	case parser.Global, parser.Nonlocal:
		l.declareOuter(n)
	case parser.Assign, parser.AnnAssign, parser.AugAssign, parser.NamedExpr, parser.Delete:
		l.assignment(n)
	case parser.For, parser.TypeAlias:
		l.target(n.Kids[0], Binding{})
		l.all(n.Kids[1:])
	case parser.WithItem, parser.Handler:
		l.visit(n.Kids[0])
		l.target(n.Kids[1], Binding{})
		l.all(n.Kids[2:])
	case parser.Case:
		for _, name := range n.Kids[0].Kids {
			l.target(name, Binding{})
		}
		l.all(n.Kids[1:])
	case parser.Return, parser.Yield, parser.YieldFrom, parser.While:
		l.noteFlow(n)
		l.all(n.Kids)
	default:
		l.all(n.Kids)
	}
}

func (l *lowerer) noteFlow(n *parser.Node) {
	f := l.scope.Func
	switch {
	case f == nil:
	case n.Kind == parser.While:
		f.Loops = append(f.Loops, n)
	case n.Kind != parser.Return:
		f.Generator = true
	case n.Kids[0] != nil:
		f.Returns = append(f.Returns, n.Kids[0])
	}
}

func (l *lowerer) assignment(n *parser.Node) {
	switch n.Kind {
	case parser.Assign:
		l.visit(n.Last())
		l.noteWrapper(n.Last())
		for _, target := range n.Kids[:len(n.Kids)-1] {
			l.target(target, Binding{Kind: Assigned, Value: n.Last()})
		}
	case parser.AnnAssign:
		b := Binding{Kind: Assigned, Annotation: n.Kids[1], Value: n.Kids[2]}
		l.annotation(b.Annotation)
		if b.Value == nil {
			if target := n.Kids[0]; target.Kind == parser.Name && target.Has(parser.Parenthesized) {
				return // `(x): int` neither binds nor reads x
			}
			b.Kind = Declared
		}
		l.visit(b.Value)
		l.target(n.Kids[0], b)
	case parser.AugAssign:
		l.visit(n.Kids[1])
		l.target(n.Kids[0], Binding{})
	case parser.NamedExpr:
		l.visit(n.Kids[1])
		scope := l.scope
		for scope.Kind == ComprehensionScope || scope.Kind == FuncScope && scope.Func.Node.Kind == parser.Generator {
			scope = scope.Parent
		}
		l.bind(scope, n.Kids[0].Text, Binding{Kind: Assigned, Value: n.Kids[1]})
		l.use(n.Kids[0].Text)
	default:
		for _, target := range n.Kids {
			l.target(target, Binding{Kind: Declared})
		}
	}
}

// annotation opens the scopes within an annotation, so that it can be read as a
// type. Python may never run it, so it captures nothing and is not checked.
func (l *lowerer) annotation(n *parser.Node) {
	funcs, uses := len(l.module.Funcs), len(l.uses)
	n.Walk(func(n *parser.Node) bool {
		switch n.Kind {
		case parser.Lambda, parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator:
			l.visit(n)
			return false
		}
		return true
	})
	l.module.Funcs, l.uses = l.module.Funcs[:funcs], l.uses[:uses]
}

// noteWrapper recognises `fast = cache(slow)` beside the definition of slow.
func (l *lowerer) noteWrapper(value *parser.Node) {
	if l.scope.Func != nil || value.Kind != parser.Call || len(value.Kids) != 2 || value.Kids[1].Kind != parser.Name {
		return
	}
	if v := l.scope.Own(value.Kids[1].Text); v != nil && len(v.Bindings) == 1 && v.Bindings[0].Value.Is(parser.FunctionDef) {
		f := l.scope.Module.ScopeOf(v.Bindings[0].Value).Func
		f.wrappers = append(f.wrappers, value.Kids[0])
	}
}

func (l *lowerer) target(n *parser.Node, b Binding) {
	if n == nil {
		return
	}
	switch n.Kind {
	case parser.Name:
		l.bind(l.scope, n.Text, b)
	case parser.Tuple, parser.List:
		paired := b.Value.Is(parser.Tuple) && len(b.Value.Kids) == len(n.Kids)
		for i, element := range n.Kids {
			if paired {
				l.target(element, Binding{Kind: Assigned, Value: b.Value.Kids[i]})
			} else {
				l.target(element, Binding{})
			}
		}
	case parser.Starred:
		l.target(n.Kids[0], Binding{})
	case parser.Attribute:
		l.field(n, b)
		l.visit(n)
	default:
		l.visit(n)
	}
}

// field records an attribute that a method sets on its first parameter.
func (l *lowerer) field(n *parser.Node, b Binding) {
	if n.Kids[0].Kind != parser.Name {
		return
	}
	receiver := l.scope.Lookup(n.Kids[0].Text)
	if receiver == nil || receiver.Scope.Kind != FuncScope {
		return
	}
	method := receiver.Scope.Func
	if method.Class == nil || method.First() != receiver {
		return
	}
	class := method.Class
	v := class.fields[n.Text]
	if v == nil {
		if class.fields == nil {
			class.fields = map[string]*Var{}
		}
		v = &Var{Name: n.Text, Scope: receiver.Scope}
		class.fields[n.Text] = v
		class.Fields = append(class.Fields, v)
	}
	b.Scope = l.scope
	v.Bindings = append(v.Bindings, b)
}

func (l *lowerer) declareOuter(n *parser.Node) {
	if l.scope.Kind == ModuleScope {
		return
	}
	if l.scope.outer == nil {
		l.scope.outer = map[string]bool{}
	}
	for _, name := range n.Kids {
		l.scope.outer[l.scope.mangle(name.Text)] = n.Kind == parser.Global
		l.use(name.Text)
	}
}

func (l *lowerer) imports(n *parser.Node) {
	for _, alias := range n.Kids {
		b, name := Binding{Kind: Imported, From: n.Text, Member: alias.Text}, alias.Text
		if n.Kind == parser.Import {
			name, _, _ = strings.Cut(alias.Text, ".")
			b.From, b.Member = name, ""
			if alias.Kids[0] != nil {
				b.From = alias.Text
			}
		}
		top, _, _ := strings.Cut(b.From, ".")
		l.module.packages[top] = true
		if alias.Kids[0] != nil {
			name = alias.Kids[0].Text
		}
		if name == "*" {
			l.module.Stars = append(l.module.Stars, n.Text)
		} else {
			l.bind(l.scope, name, b)
		}
	}
}

func (l *lowerer) open(kind ScopeKind, n *parser.Node) *Scope {
	s := &Scope{Kind: kind, Module: l.module, Parent: l.scope, Func: l.scope.Func, private: l.scope.private}
	s.generics = l.module.File.TypeParameters(n)
	l.module.scopes[n] = s
	return s
}

func (l *lowerer) openFunc(n *parser.Node, name string) *Func {
	f := &Func{Name: name, Node: n, Scope: l.open(FuncScope, n)}
	f.Scope.Func = f
	l.module.Funcs = append(l.module.Funcs, f)
	return f
}

func (l *lowerer) function(n *parser.Node) {
	outer := l.scope
	l.visit(n.Kids[0])
	for _, param := range n.Kids[1].Kids {
		l.annotation(param.Kids[0])
		l.visit(param.Kids[1])
	}
	l.annotation(n.Kids[2])
	f := l.openFunc(n, n.Text)
	if n.Kind == parser.Lambda {
		f.Name, f.Returns = "lambda", n.Kids[3:4:4]
	} else {
		l.bind(outer, n.Text, Binding{Kind: Defined, Value: n})
		if f.Class = outer.Class; f.Class != nil {
			f.Class.Methods = append(f.Class.Methods, f)
		}
	}
	f.Params = make([]*Var, len(n.Kids[1].Kids))
	for i, param := range n.Kids[1].Kids {
		f.Params[i] = f.Scope.declare(param.Text, f.Scope.mangle(param.Text))
		f.Params[i].Bindings = []Binding{{Kind: Parameter, Scope: outer, Annotation: param.Kids[0], Value: param.Kids[1]}}
	}
	l.scope = f.Scope
	l.visit(n.Kids[3])
	l.scope = outer
}

func (l *lowerer) class(n *parser.Node) {
	outer := l.scope
	l.all(n.Kids[:2])
	l.bind(outer, n.Text, Binding{Kind: Defined, Value: n})
	l.scope = l.open(ClassScope, n)
	l.scope.private = ""
	if bare := strings.TrimLeft(n.Text, "_"); bare != "" {
		l.scope.private = "_" + bare
	}
	l.scope.Class = &Class{Name: n.Text, Node: n, Scope: l.scope}
	l.module.Classes = append(l.module.Classes, l.scope.Class)
	l.visit(n.Kids[3])
	l.scope = outer
}

// comprehension evaluates the first iterable outside the new scope, as Python does.
func (l *lowerer) comprehension(n *parser.Node) {
	outer := l.scope
	l.visit(n.Kids[1].Kids[1])
	if n.Kind == parser.Generator {
		f := l.openFunc(n, "generator")
		f.Generator = true
		l.scope = f.Scope
	} else {
		l.scope = l.open(ComprehensionScope, n)
	}
	for i, clause := range n.Kids[1:] {
		l.target(clause.Kids[0], Binding{})
		if i > 0 {
			l.visit(clause.Kids[1])
		}
		l.all(clause.Kids[2:])
	}
	l.visit(n.Kids[0])
	l.scope = outer
}
