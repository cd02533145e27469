package lower

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

func (l *lowerer) openScope(kind ir.ScopeKind, n *parser.Node) *ir.Scope {
	s := &ir.Scope{Kind: kind, Module: l.module, Parent: l.scope, Func: l.scope.Func, Private: l.scope.Private}
	for _, generic := range l.file.TypeParameters(n) {
		s.Generics = append(s.Generics, l.intern(generic))
	}
	return s
}

// define lowers a def or a class statement.
func (l *lowerer) define(n *parser.Node) {
	at := l.open(ir.Define, n)
	l.refer(at, n.Text)
	l.bind(l.scope, n.Text, ir.Binding{Kind: ir.Defined, First: at + 1})
	if n.Kind == parser.ClassDef {
		l.class(n)
	} else {
		l.function(n)
	}
	l.close(at)
}

// list emits a Block of values, such as decorators, and returns them.
func (l *lowerer) list(around, n *parser.Node) (values []ir.Op) {
	at := l.open(ir.Block, around)
	if n != nil {
		for _, kid := range n.Kids {
			values = append(values, l.op(l.value(kid)))
		}
	}
	l.close(at)
	return values
}

var parameterFlags = [...]struct {
	written parser.Flags
	lowered ir.Flags
}{{parser.PositionalOnly, ir.PositionalOnly}, {parser.KeywordOnly, ir.KeywordOnly}, {parser.VarArgs, ir.VarArgs}, {parser.VarKeywords, ir.VarKeywords}}

// function emits the Closure of a def, a lambda or a generator expression.
func (l *lowerer) function(n *parser.Node) int32 {
	outer, at := l.scope, l.open(ir.Closure, n)
	f := &ir.Func{Op: l.op(at), Scope: l.openScope(ir.FuncScope, n), Index: int32(len(l.module.Functions)), Async: n.Has(parser.Async)}
	f.Scope.Func, l.code[at].Datum = f, f.Index
	if l.module.Functions = append(l.module.Functions, f); l.annotating == 0 {
		l.module.Funcs = append(l.module.Funcs, f)
	}
	if n.Kind == parser.Generator {
		f.Name, f.Kind, f.Generator = "generator", ir.GeneratorExpression, true
		l.list(n, nil)
		l.list(n, nil)
		l.absent()
		l.comprehension(n, f.Scope)
		return l.close(at)
	}
	f.Wrappers = l.list(n, n.Kids[0])
	l.parameters(f, n)
	l.annotation(n.Kids[2])
	if l.scope = f.Scope; n.Kind == parser.Lambda {
		f.Name, f.Kind = "lambda", ir.Lambda
		f.Returns = []ir.Op{l.op(l.value(n.Kids[3]))}
	} else {
		f.Name, f.NameSpan = l.intern(n.Text), parser.Span{Start: n.Last().Start, End: n.Last().End}
		if f.Class = outer.Class; f.Class != nil {
			f.Class.Methods = append(f.Class.Methods, f)
		}
		l.block(n.Kids[3])
	}
	l.scope = outer
	return l.close(at)
}

func (l *lowerer) parameters(f *ir.Func, n *parser.Node) {
	at, params := l.open(ir.Block, n), n.Kids[1].Kids
	f.Scope.Vars = make([]*ir.Var, 0, len(params)+2)
	for _, param := range params {
		op := l.open(ir.Param, param)
		v := l.declare(f.Scope, param.Text, f.Scope.Mangle(param.Text))
		for _, flag := range parameterFlags {
			if param.Has(flag.written) {
				v.Flags |= flag.lowered
			}
		}
		l.code[op].Flags = v.Flags
		b := ir.Binding{Kind: ir.Parameter, Scope: l.scope, Second: l.annotation(param.Kids[0]), First: l.value(param.Kids[1])}
		v.Bindings = append(v.Bindings[:0], b)
		l.close(op)
	}
	f.Params = f.Scope.Vars[:len(f.Scope.Vars):len(f.Scope.Vars)]
	l.close(at)
}

func (l *lowerer) class(n *parser.Node) {
	outer, at := l.scope, l.open(ir.Body, n)
	class := &ir.Class{
		Name: l.intern(n.Text), Op: l.op(at), Scope: l.openScope(ir.ClassScope, n), Index: int32(len(l.module.Classes)),
		NameSpan: parser.Span{Start: n.Last().Start, End: n.Last().End},
	}
	class.Scope.Class, class.Scope.Private, l.code[at].Datum = class, "", class.Index
	if bare := strings.TrimLeft(n.Text, "_"); bare != "" {
		class.Scope.Private = "_" + bare
	}
	l.module.Classes = append(l.module.Classes, class)
	l.list(n, n.Kids[0])
	l.list(n, n.Kids[1])
	l.scope = class.Scope
	l.block(n.Kids[3])
	l.scope = outer
	l.close(at)
}

// defined returns the function whose def is the only binding so far of v, which may be nil.
func (l *lowerer) defined(v *ir.Var) *ir.Func {
	if v == nil || len(v.Bindings) != 1 || v.Bindings[0].Kind != ir.Defined || l.code[v.Bindings[0].First].Code != ir.Closure {
		return nil
	}
	return l.module.Functions[l.code[v.Bindings[0].First].Datum]
}

// noteWrappers recognises `fast = cache(slow)` beside the definition of slow, and `size = property(cache(size))`
// just below that of size. The statement and its value are at the indexes.
func (l *lowerer) noteWrappers(assignment *parser.Node, statement, at int32) {
	if l.scope.Func != nil {
		return
	}
	const most = 8
	var buffer [most]ir.Op
	wrappers, value := buffer[:0], assignment.Last()
	for ; value.Kind == parser.Call && len(value.Kids) == 2 && len(wrappers) < most; value = value.Kids[1] {
		wrappers, at = append(wrappers, l.op(at+1)), at+1+l.code[at+1].Size
	}
	if len(wrappers) == 0 || value.Kind != parser.Name {
		return
	}
	f := l.defined(l.scope.Own(value.Text))
	if f == nil || f.ByHand >= most {
		return
	}
	place := assignment.Kids[0]
	if place.Kind == parser.Name && place.Text == value.Text && f.Op.Index+l.code[f.Op.Index].Size == statement {
		f.Wrappers, f.ByHand = slices.Concat(wrappers, f.Wrappers), uint8(len(wrappers))
	} else if len(wrappers) == 1 {
		f.Wrappers = slices.Concat(f.Wrappers[:f.Aside], wrappers, f.Layers())
		f.ByHand, f.Aside = f.ByHand+1, f.Aside+1
	}
}
