package parser

// A precedence says how tightly an operator binds.
type precedence uint8

const (
	precOr precedence = iota + 1
	precAnd
	precNot
	precComparison
	precBar
	precCaret
	precAmpersand
	precShift
	precSum
	precProduct
	precSign
	precPower
)

// infix has the precedence of each token that can stand between two operands.
var infix = [256]precedence{
	tokOr: precOr, tokAs: precOr, tokAnd: precAnd,
	tokComparison: precComparison, tokIn: precComparison, tokIs: precComparison, tokNot: precComparison,
	tokBar: precBar, tokCaret: precCaret, tokAmpersand: precAmpersand, tokShift: precShift, tokSign: precSum,
	tokStar: precProduct, tokSlash: precProduct, tokModulo: precProduct, tokAt: precProduct, tokDoubleStar: precPower,
}

// value reads what may stand after "=".
func (p *parser) value() *Node {
	if p.at(tokYield) {
		return p.yield()
	}
	return p.commaList((*parser).starred)
}

func (p *parser) yield() *Node {
	start := p.start()
	if p.pos++; p.accept(tokFrom) {
		return p.from(start, YieldFrom, p.expression())
	}
	return p.from(start, Yield, p.optionalList())
}

// optionalList reads what may follow yield or return, or gives nil.
func (p *parser) optionalList() *Node {
	if !p.kind().startsExpression() {
		return nil
	}
	return p.commaList((*parser).starred)
}

// commaList reads one item, or a tuple of them without parentheses.
func (p *parser) commaList(item func(*parser) *Node) *Node {
	start := p.start()
	first := item(p)
	if !p.at(tokComma) {
		return first
	}
	return p.tuple(start, first, item)
}

// tuple reads the rest of one without parentheses.
func (p *parser) tuple(start int32, first *Node, item func(*parser) *Node) *Node {
	return p.from(start, Tuple, p.items(first, item)...)
}

// items reads those after the first, and any last comma. The result is good until the next push.
func (p *parser) items(first *Node, item func(*parser) *Node) []*Node {
	mark := len(p.pending)
	for p.push(first); p.accept(tokComma) && p.kind().startsExpression(); {
		p.push(item(p))
	}
	return p.since(mark)
}

// named reads an expression that may follow "name :=".
func (p *parser) named() *Node {
	if !p.atNameAnd(tokWalrus) {
		return p.expression()
	}
	name := p.name()
	p.pos++
	return p.from(name.Start, NamedExpr, name, p.expression())
}

// starred reads an expression that may follow "*".
func (p *parser) starred() *Node {
	if p.at(tokStar) {
		return checkUnpacked(p.unpacking(Starred))
	}
	return p.expression()
}

// element reads an expression that may follow either.
func (p *parser) element() *Node { return checkUnpacked(p.looseElement()) }

// looseElement is element where "*" takes any expression, as in a call.
func (p *parser) looseElement() *Node {
	if p.at(tokStar) {
		return p.unpacking(Starred)
	}
	return p.named()
}

// unpacking reads "*" or "**", and any expression.
func (p *parser) unpacking(kind Kind) *Node {
	start := p.start()
	p.pos++
	return p.from(start, kind, p.expression())
}

// checkUnpacked refuses to unpack what binds more loosely than "|".
func checkUnpacked(n *Node) *Node {
	if n.Kind != Starred && n.Kind != DoubleStarred {
		return n
	}
	value := n.Kids[0]
	loose := value.Kind == Lambda || value.Kind == IfExp || value.Kind == BoolOp || value.Kind == Compare || value.Kind == UnaryOp && value.Text == "not"
	if loose && !value.Has(Parenthesized) {
		refuse(value.Start, "invalid syntax: this expression needs parentheses to be unpacked")
	}
	return n
}

func (p *parser) expression() *Node {
	if p.at(tokLambda) {
		return p.lambda()
	}
	start := p.start()
	value := p.operation(precOr)
	if !p.accept(tokIf) {
		return value
	}
	test := p.operation(precOr)
	p.expect(tokElse)
	p.descend()
	otherwise := p.expression()
	p.depth--
	return p.from(start, IfExp, test, value, otherwise)
}

// after reads the expression after a token of the kind, or gives nil if that is not next.
func (p *parser) after(kind tokenKind) *Node {
	if !p.accept(kind) {
		return nil
	}
	return p.expression()
}

func (p *parser) lambda() *Node {
	start := p.start()
	p.pos++
	p.descend()
	parameters := p.parameters(tokColon)
	body := p.expression()
	p.depth--
	return p.from(start, Lambda, nil, parameters, nil, body)
}

// operation reads an expression whose operators bind at least as tightly as least.
func (p *parser) operation(least precedence) *Node {
	start := p.start()
	left := p.unary(least)
	for {
		switch level := infix[p.kind()]; {
		case level < least, p.at(tokAs) && !p.inPattern:
			return left
		case level == precComparison:
			left = p.comparison(start, left)
		case level == precPower:
			operator := p.take()
			left = p.from(start, BinOp, left, p.operand(precSign)).withText(operator)
		case level <= precAnd:
			operator := p.take()
			left = p.from(start, BoolOp, left, p.operation(level+1)).withText(operator)
		default:
			operator := p.take()
			left = p.from(start, BinOp, left, p.operation(level+1)).withText(operator)
		}
	}
}

// operand is operation for an operator that can repeat to the right.
func (p *parser) operand(least precedence) *Node {
	p.descend()
	node := p.operation(least)
	p.depth--
	return node
}

func (p *parser) unary(least precedence) *Node {
	switch start, kind := p.start(), p.kind(); {
	case kind == tokSign || kind == tokTilde:
		operator := p.take()
		return p.from(start, UnaryOp, p.operand(precSign)).withText(operator)
	case kind == tokNot && least <= precNot:
		operator := p.take()
		return p.from(start, UnaryOp, p.operand(precNot)).withText(operator)
	case kind == tokAwait:
		p.pos++
		return p.from(start, Await, p.primary())
	}
	return p.primary()
}

func (p *parser) comparison(start int32, left *Node) *Node {
	mark, first := len(p.pending), ""
	for p.push(left); infix[p.kind()] == precComparison; p.push(p.operation(precBar)) {
		if operator := p.comparator(); first == "" {
			first = operator
		}
	}
	return p.from(start, Compare, p.since(mark)...).withText(first)
}

func (p *parser) comparator() string {
	switch kind, text := p.kind(), p.take(); {
	case kind == tokIs && p.accept(tokNot):
		return "is not"
	case kind == tokNot:
		p.expect(tokIn)
		return "not in"
	default:
		return text
	}
}

// primary reads an atom with its attributes, calls and subscripts.
func (p *parser) primary() *Node {
	start := p.start()
	node := p.atom()
	for {
		switch p.kind() {
		case tokDot:
			p.pos++
			attribute := p.identifier()
			node = p.from(start, Attribute, node).withText(attribute)
		case tokParenthesis:
			mark := len(p.pending)
			p.push(node)
			p.pushArguments(true)
			node = p.from(start, Call, p.since(mark)...)
		case tokSquare:
			node = p.from(start, Subscript, node, p.index())
		default:
			return node
		}
	}
}

var constants = [...]Kind{tokTrue: True, tokFalse: False, tokNone: None, tokEllipsis: Ellipsis}

func (p *parser) atom() *Node {
	switch t := &p.tokens[p.pos]; t.kind {
	case tokName:
		return p.name()
	case tokNumber:
		return p.leaf(Number, t.start, t.end).withText(p.take())
	case tokString, tokJoined:
		node := p.leaf(String, t.start, t.end)
		if text := p.take(); t.kind == tokString {
			node.Text = unquote(text)
		}
		if t.formatted {
			node.Flags = Formatted
		}
		return node
	case tokTrue, tokFalse, tokNone, tokEllipsis:
		p.pos++
		return p.leaf(constants[t.kind], t.start, t.end)
	case tokTemplateOpen:
		return p.template()
	case tokParenthesis:
		return p.parentheses()
	case tokSquare:
		return p.list()
	case tokBrace:
		return p.braces()
	case tokLambda:
		refuse(t.start, "invalid syntax: this expression needs parentheses")
	default:
		p.unexpected()
	}
	return nil
}

func (p *parser) name() *Node {
	t := &p.tokens[p.pos]
	return p.leaf(Name, t.start, t.end).withText(p.identifier())
}
