package lower

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

// longestText is the length above which a string is not taken for a key or a name.
const longestText = 64

// fewElements is the length above which a display of constants loses them. A short one may be unpacked.
const fewElements = 8

// codes are those of the expressions that keep their children as operands.
var codes = [...]ir.Code{
	parser.Attribute: ir.Attr, parser.Subscript: ir.Item, parser.Call: ir.Call, parser.Keyword: ir.Keyword, parser.Starred: ir.Star,
	parser.DoubleStarred: ir.Stars, parser.IfExp: ir.Choose, parser.BinOp: ir.Operate, parser.UnaryOp: ir.Operate, parser.Compare: ir.Compare,
	parser.Await: ir.Await, parser.Yield: ir.Yield, parser.YieldFrom: ir.Yield, parser.Tuple: ir.Tuple, parser.List: ir.List, parser.Set: ir.Set,
	parser.Dict: ir.Dict, parser.Pair: ir.Pair, parser.Slice: ir.Slice, parser.True: ir.True, parser.False: ir.False, parser.None: ir.None,
	parser.ListComp: ir.List, parser.SetComp: ir.Set, parser.DictComp: ir.Dict, parser.Generator: ir.List, parser.Ellipsis: ir.Plain,
}

// isConstant reports whether n holds nothing and runs nothing.
func isConstant(n *parser.Node) bool {
	switch n.Kind {
	case parser.String, parser.UnaryOp, parser.BinOp, parser.Pair:
		return !slices.ContainsFunc(n.Kids, isVariable)
	}
	return n.Kind > parser.String
}

func isVariable(n *parser.Node) bool { return !isConstant(n) }

// isSpecialSlot matches the entries of __slots__ that say what instances allow.
func isSpecialSlot(n *parser.Node) bool { return n.Text == "__weakref__" || n.Text == "__dict__" }

func (l *lowerer) values(nodes []*parser.Node) {
	for _, n := range nodes {
		l.value(n)
	}
}

func (l *lowerer) operation(code ir.Code, n *parser.Node) int32 {
	at := l.open(code, n)
	if code == ir.Attr {
		l.code[at].Datum = l.attribute(n.Text)
	} else if n.Text != "" {
		l.code[at].Datum = l.symbol(n.Text)
	}
	l.values(n.Kids)
	return l.close(at)
}

// value emits an expression, and returns its index, or 0 if there is none.
func (l *lowerer) value(n *parser.Node) (at int32) {
	if n == nil {
		return l.absent()
	}
	switch n.Kind {
	case parser.Name:
		return l.load(n, n.Text)
	case parser.Attribute, parser.Keyword:
		return l.operation(codes[n.Kind], n)
	case parser.Number:
		return l.openNamed(ir.Number, n, n.Text)
	case parser.String:
		return l.literal(n)
	case parser.BoolOp:
		if n.Text == "and" {
			return l.operation(ir.And, n)
		}
		return l.operation(ir.Or, n)
	case parser.UnaryOp, parser.BinOp:
		at = l.arithmetic(n)
	case parser.NamedExpr:
		return l.walrus(n)
	case parser.Lambda, parser.Generator:
		return l.function(n)
	case parser.ListComp, parser.SetComp, parser.DictComp:
		at = l.comprehension(n, l.openScope(ir.ComprehensionScope, n))
	case parser.Tuple, parser.List, parser.Set, parser.Dict:
		if len(n.Kids) > fewElements && !slices.ContainsFunc(n.Kids, isVariable) && !slices.ContainsFunc(n.Kids, isSpecialSlot) {
			at = l.open(codes[n.Kind], n)
			l.code[at].Flags |= ir.Abridged
			return at
		}
		return l.operation(codes[n.Kind], n)
	case parser.Slice:
		if at = l.operation(ir.Slice, n); n.Kids[0] != nil {
			l.code[at].Flags |= ir.Skips
		}
	case parser.Yield, parser.YieldFrom:
		if f := l.scope.Func; f != nil {
			f.Generator = true
		}
		if at = l.operation(ir.Yield, n); n.Kind == parser.YieldFrom {
			l.code[at].Flags |= ir.Delegates
		}
	default:
		at = l.operation(codes[n.Kind], n)
	}
	if isBulk(n) {
		l.code[at].Flags |= ir.Bulk
	}
	return at
}

func (l *lowerer) arithmetic(n *parser.Node) int32 {
	switch {
	case n.Text == "not":
		return l.operation(ir.Not, n)
	case n.Kind == parser.UnaryOp && n.Text == "-" && n.Kids[0].Kind == parser.Number:
		return l.openNamed(ir.Number, n, "-"+n.Kids[0].Text)
	}
	// Looking at the operands as they come out keeps a long chain of operators linear.
	at := l.operation(ir.Operate, n)
	if !slices.ContainsFunc(l.code[at+1:min(int(at)+4, len(l.code))], func(i ir.Instruction) bool { return i.Code > ir.Text }) {
		l.code = l.code[:at]
		l.open(ir.Plain, n)
	}
	return at
}

func (l *lowerer) literal(n *parser.Node) int32 {
	if len(n.Kids) > 0 {
		_, prefix, _ := strings.Cut(strings.ReplaceAll(l.file.Source[n.Start:min(n.Kids[0].Start, n.Start+longestText)], "'", `"`), `"`)
		at := l.openNamed(ir.Template, n, prefix[:max(0, strings.IndexAny(prefix, `{"`))])
		l.values(n.Kids)
		return l.close(at)
	}
	if len(n.Text) <= longestText {
		return l.openNamed(ir.Text, n, n.Text)
	}
	at := l.open(ir.Plain, n)
	l.code[at].Flags = ir.Stringy
	return at
}

// walrus binds outside the comprehensions around it.
func (l *lowerer) walrus(n *parser.Node) int32 {
	at := l.open(ir.Assign, n)
	l.load(n.Kids[0], n.Kids[0].Text)
	value, scope := l.value(n.Kids[1]), l.scope
	for scope.Kind == ir.ComprehensionScope || scope.Kind == ir.FuncScope && scope.Func.Kind == ir.GeneratorExpression {
		scope = scope.Parent
	}
	l.bind(scope, n.Kids[0].Text, ir.Binding{Kind: ir.Assigned, First: value})
	return l.close(at)
}

// comprehension evaluates the first iterable outside the new scope, as Python does.
func (l *lowerer) comprehension(n *parser.Node, scope *ir.Scope) int32 {
	outer, at := l.scope, l.open(ir.Collect, n)
	l.code[at].Datum = int32(len(l.module.Comprehensions))
	l.module.Comprehensions, l.scope = append(l.module.Comprehensions, scope), scope
	for _, clause := range n.Kids[1:] {
		l.bindPlace(clause.Kids[0], ir.Binding{}, nil)
	}
	container := l.open(codes[n.Kind], n)
	l.value(n.Kids[0])
	l.close(container)
	for i, clause := range n.Kids[1:] {
		turn := l.open(ir.Clause, clause)
		if l.value(clause.Kids[0]); i == 0 {
			l.scope = outer
		}
		l.value(clause.Kids[1])
		l.scope = scope
		l.values(clause.Kids[2:])
		l.close(turn)
	}
	l.scope = outer
	return l.close(at)
}

// annotation emits a type. Python may never run it, so it captures nothing and is not checked.
func (l *lowerer) annotation(n *parser.Node) int32 {
	l.annotating++
	defer func() { l.annotating-- }()
	switch {
	case n == nil:
		return l.absent()
	case n.Kind == parser.String && len(n.Kids) == 0:
		return l.quoted(n, n.Text)
	case n.Kind == parser.Subscript && n.Kids[0].Text != "Literal", n.Kind == parser.BinOp, n.Kind == parser.Tuple:
		at := l.openNamed(codes[n.Kind], n, n.Text)
		for _, part := range n.Kids {
			l.annotation(part)
		}
		return l.close(at)
	}
	return l.value(n)
}

// quoted emits the outermost name of an annotation in a string, and its argument if it has just one.
func (l *lowerer) quoted(n *parser.Node, text string) int32 {
	head, argument, generic := strings.Cut(strings.TrimSuffix(strings.TrimSpace(text), " | None"), "[")
	parts := strings.Split(head, ".")
	if slices.Contains(parts, "") || strings.ContainsAny(head, " |(") || len(text) > 4*longestText {
		return l.open(ir.Unknown, n)
	}
	at := int32(len(l.code))
	if generic = generic && !strings.Contains(argument, ","); generic {
		l.open(ir.Item, n)
	}
	first := int32(len(l.code))
	for _, part := range slices.Backward(parts[1:]) {
		l.openNamed(ir.Attr, n, part)
	}
	for last := l.load(n, parts[0]); first < last; first++ {
		l.close(first)
	}
	if generic {
		l.quoted(n, strings.TrimSuffix(argument, "]"))
	}
	return l.close(at)
}
