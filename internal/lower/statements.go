package lower

import (
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

func (l *lowerer) block(n *parser.Node) {
	if n == nil {
		l.absent()
		return
	}
	at := l.open(ir.Block, n)
	for _, statement := range n.Kids {
		l.statement(statement)
	}
	l.close(at)
}

var simple = [...]ir.Code{parser.Raise: ir.Raise, parser.Assert: ir.Assert, parser.Break: ir.Break, parser.Continue: ir.Continue}

func (l *lowerer) statement(n *parser.Node) {
	switch n.Kind {
	case parser.Pass:
	case parser.ExprStmt:
		if value := n.Kids[0]; !isConstant(value) {
			l.noteSetattr(value, l.value(value))
		}
	case parser.Assign:
		l.assign(n)
	case parser.AnnAssign, parser.TypeAlias:
		l.declaration(n)
	case parser.AugAssign:
		at := l.openNamed(ir.Augment, n, n.Text)
		l.values(n.Kids)
		l.bindPlace(n.Kids[0], ir.Binding{Kind: ir.Augmented}, nil)
		l.close(at)
	case parser.Delete:
		at := l.open(ir.Delete, n)
		for _, place := range n.Kids {
			l.place(place, ir.Declared)
		}
		l.close(at)
	case parser.FunctionDef, parser.ClassDef:
		l.define(n)
	case parser.Import, parser.ImportFrom:
		l.imports(n)
	case parser.Global, parser.Nonlocal:
		l.declareOuter(n)
	case parser.Return:
		at := l.open(ir.Return, n)
		if value := l.value(n.Kids[0]); value != 0 && l.scope.Func != nil {
			l.scope.Func.Returns = append(l.scope.Func.Returns, l.op(value))
		}
		l.close(at)
	case parser.Raise, parser.Assert, parser.Break, parser.Continue:
		l.operation(simple[n.Kind], n)
	default:
		l.compound(n)
	}
}

func (l *lowerer) compound(n *parser.Node) {
	switch n.Kind {
	case parser.If, parser.While:
		at := l.open(ir.If, n)
		if n.Kind == parser.While {
			l.code[at].Code = ir.While
		}
		test, stub := n.Kids[0], l.stub
		l.value(test)
		negated := test.Kind == parser.UnaryOp && test.Text == "not"
		if negated {
			test = test.Kids[0]
		}
		forChecker := test.Text == "TYPE_CHECKING" && test.Kind != parser.String
		l.stub = stub || forChecker && !negated
		l.block(n.Kids[1])
		l.stub = stub || forChecker && negated
		l.block(n.Kids[2])
		l.stub = stub
		l.close(at)
	case parser.For:
		at := l.open(ir.For, n)
		l.place(n.Kids[0], ir.Opaque)
		l.value(n.Kids[1])
		l.block(n.Kids[2])
		l.block(n.Kids[3])
		l.close(at)
	case parser.Try:
		l.try(n)
	case parser.With:
		l.with(n, n.Kids[0].Kids)
	case parser.Match:
		l.match(n)
	}
}

func (l *lowerer) try(n *parser.Node) {
	at := l.open(ir.Try, n)
	l.block(n.Kids[0])
	handlers := l.open(ir.Block, n)
	for _, handler := range n.Kids[1].Kids {
		clause := l.open(ir.Handler, handler)
		l.value(handler.Kids[0])
		l.place(handler.Kids[1], ir.Opaque)
		l.block(handler.Kids[2])
		l.close(clause)
	}
	l.close(handlers)
	l.block(n.Kids[2])
	l.block(n.Kids[3])
	l.close(at)
}

// with nests the items of one statement.
func (l *lowerer) with(n *parser.Node, items []*parser.Node) {
	if len(items) == 0 {
		l.block(n.Kids[1])
		return
	}
	at := l.open(ir.With, n)
	l.value(items[0].Kids[0])
	l.place(items[0].Kids[1], ir.Opaque)
	l.with(n, items[1:])
	l.close(at)
}

// match makes each case a block that starts by giving unknown values to the names of its pattern.
func (l *lowerer) match(n *parser.Node) {
	at := l.open(ir.Match, n)
	l.value(n.Kids[0])
	for _, arm := range n.Kids[1:] {
		block := l.open(ir.Block, arm)
		for _, name := range arm.Kids[0].Kids {
			bound := l.open(ir.Assign, name)
			l.place(name, ir.Opaque)
			l.open(ir.Unknown, name)
			l.close(bound)
		}
		l.values(arm.Kids[1].Kids)
		if guard := arm.Kids[2]; guard != nil {
			l.value(guard)
		}
		for _, statement := range arm.Kids[3].Kids {
			l.statement(statement)
		}
		l.close(block)
	}
	l.close(at)
}

func (l *lowerer) assign(n *parser.Node) {
	at, places := l.open(ir.Assign, n), n.Kids[:len(n.Kids)-1]
	l.values(places)
	value := l.value(n.Last())
	l.close(at)
	l.noteWrappers(n, at, value)
	for _, place := range places {
		l.bindPlace(place, ir.Binding{Kind: ir.Assigned, First: value}, n.Last())
	}
}

// declaration lowers `place: annotation = value`, and `type Name = annotation`.
func (l *lowerer) declaration(n *parser.Node) {
	place := n.Kids[0]
	// `(x): int` neither binds nor reads x.
	if n.Kind == parser.AnnAssign && n.Kids[2] == nil && place.Kind == parser.Name && place.Has(parser.Parenthesized) {
		l.annotation(n.Kids[1])
		return
	}
	at := l.open(ir.Declare, n)
	l.value(place)
	var b ir.Binding
	if n.Kind == parser.TypeAlias {
		l.value(n.Kids[1])
	} else if b = (ir.Binding{Kind: ir.Assigned, Second: l.annotation(n.Kids[1]), First: l.value(n.Kids[2])}); b.First == 0 {
		b.Kind = ir.Declared
	}
	l.close(at)
	l.bindPlace(place, b, nil)
}

// place emits a place that gets a value of which no operation says anything.
func (l *lowerer) place(n *parser.Node, kind ir.BindingKind) {
	if l.value(n) != 0 {
		l.bindPlace(n, ir.Binding{Kind: kind}, nil)
	}
}

// bindPlace records the binding, whose value may have the given syntax, for the variables and fields in a place.
func (l *lowerer) bindPlace(n *parser.Node, b ir.Binding, value *parser.Node) {
	switch n.Kind {
	case parser.Name:
		l.bind(l.scope, n.Text, b)
		l.noteAlias(n, value)
	case parser.Attribute:
		l.attributeOf(n.Kids[0], n.Text, b)
	case parser.Starred:
		l.bindPlace(n.Kids[0], ir.Binding{}, nil)
	case parser.Tuple, parser.List:
		// a, b = x, y
		paired := value.Is(parser.Tuple) && len(value.Kids) == len(n.Kids) && l.code[b.First].Size > 1
		part := b.First + 1
		for i, element := range n.Kids {
			if !paired {
				l.bindPlace(element, ir.Binding{}, nil)
				continue
			}
			l.bindPlace(element, ir.Binding{Kind: ir.Assigned, First: part}, value.Kids[i])
			part += l.code[part].Size
		}
	}
}

func (l *lowerer) declareOuter(n *parser.Node) {
	if l.scope.Kind == ir.ModuleScope {
		return
	}
	if l.scope.Outer == nil {
		l.scope.Outer = map[string]bool{}
	}
	for _, name := range n.Kids {
		l.scope.Outer[l.scope.Mangle(l.intern(name.Text))] = n.Kind == parser.Global
		l.refer(-1, name.Text)
	}
}

func (l *lowerer) imports(n *parser.Node) {
	at := l.open(ir.Import, n)
	for _, alias := range n.Kids {
		from, member, name := n.Text, alias.Text, alias.Text
		if n.Kind == parser.Import {
			name, _, _ = strings.Cut(alias.Text, ".")
			if from, member = name, ""; alias.Kids[0] != nil {
				from = alias.Text
			}
		}
		if l.notePackage(from); alias.Kids[0] != nil {
			name = alias.Kids[0].Text
		}
		if name == "*" {
			l.module.Stars = append(l.module.Stars, l.intern(from))
			continue
		}
		l.bind(l.scope, name, ir.Binding{Kind: ir.Imported, First: l.symbol(from), Second: l.symbol(member)})
		if l.scope.Func != nil {
			l.load(alias, name)
		}
	}
	if l.close(at); l.scope.Func == nil {
		l.code = l.code[:at]
	}
}
