package parser

import "strings"

// pushSimpleStatements reads the rest of a line.
func (p *parser) pushSimpleStatements() {
	for p.push(p.simpleStatement()); p.accept(tokSemicolon) && !p.at(tokNewline); {
		p.push(p.simpleStatement())
	}
	p.blockEnd = p.end()
	p.endLine()
}

// keywordStatements has the kind of each simple statement that starts with a reserved word, imports aside.
var keywordStatements = [256]Kind{
	tokReturn: Return, tokRaise: Raise, tokAssert: Assert, tokDel: Delete, tokGlobal: Global, tokNonlocal: Nonlocal,
	tokPass: Pass, tokBreak: Break, tokContinue: Continue,
}

func (p *parser) simpleStatement() *Node {
	start, kind := p.start(), p.kind()
	switch {
	case kind == tokName:
		if node := p.softStatement(); node != nil {
			return node
		}
	case keywordStatements[kind] != Invalid:
		return p.keywordStatement(p.open(), keywordStatements[kind])
	case kind == tokImport || kind == tokFrom:
		return p.importStatement(start)
	case kind.opensHeader() || kind == tokAt:
		refuse(start, "invalid syntax: '%s' must start a line", p.spelling())
	}
	return p.expressionStatement()
}

// softStatement reads a statement whose keyword is a name anywhere else, or gives nil.
func (p *parser) softStatement() *Node {
	switch word, next := p.spelling(), p.tokens[p.pos+1].kind; {
	case next == tokName && word == "type":
		start, name := p.open(), p.name()
		p.typeParameters()
		p.expect(tokEquals)
		return p.from(start, TypeAlias, name, p.expression())
	case (next == tokImport || next == tokFrom) && word == "lazy":
		return p.importStatement(p.open())
	case next.isNameOrLiteral() && (word == "print" || word == "exec"):
		refuse(p.start(), "the %s statement is Python 2; call %[1]s(...)", word)
	}
	return nil
}

// keywordStatement reads what follows the keyword.
func (p *parser) keywordStatement(start int32, kind Kind) *Node {
	switch kind {
	case Return:
		return p.from(start, kind, p.optionalList())
	case Raise:
		if !p.kind().startsExpression() {
			return p.from(start, kind, nil, nil)
		}
		exception := p.expression()
		if p.at(tokComma) {
			refuse(start, "raise with a comma is Python 2; call the exception class")
		}
		return p.from(start, kind, exception, p.after(tokFrom))
	case Assert:
		return p.from(start, kind, p.expression(), p.after(tokComma))
	case Delete:
		return p.from(start, kind, p.items(p.deleted(), (*parser).deleted)...)
	case Global, Nonlocal:
		mark := len(p.pending)
		for p.push(p.name()); p.accept(tokComma); {
			p.push(p.name())
		}
		return p.from(start, kind, p.since(mark)...)
	default:
		return p.from(start, kind)
	}
}

func (p *parser) expressionStatement() *Node {
	start, first := p.start(), p.value()
	switch p.kind() {
	case tokEquals:
		mark, value := len(p.pending), first
		for ; p.accept(tokEquals); value = p.value() {
			p.push(checkTarget(value, assigning))
		}
		p.push(value)
		return p.from(start, Assign, p.since(mark)...)
	case tokAugment:
		operator := strings.TrimSuffix(p.take(), "=")
		return p.from(start, AugAssign, checkSingleTarget(first), p.value()).withText(operator)
	case tokColon:
		annotation := p.after(tokColon)
		var value *Node
		if p.accept(tokEquals) {
			value = p.value()
		}
		return p.from(start, AnnAssign, checkSingleTarget(first), annotation, value)
	default:
		return p.from(start, ExprStmt, first)
	}
}

// What can be done to a target, as an error words it.
const (
	assigning = "assign to"
	deleting  = "delete"
)

// target reads one up to where `in` may follow. It has yet to be checked.
func (p *parser) target() *Node {
	if start := p.start(); p.accept(tokStar) {
		return p.from(start, Starred, p.operation(precBar))
	}
	return p.operation(precBar)
}

// loopTarget reads what follows `for`, and the `in`.
func (p *parser) loopTarget() *Node {
	target := p.commaList((*parser).target)
	p.expect(tokIn)
	return checkTarget(target, assigning)
}

func (p *parser) deleted() *Node { return checkTarget(p.starred(), deleting) }

func checkSingleTarget(node *Node) *Node {
	if checkTarget(node, assigning); node.Kind == Tuple || node.Kind == List || node.Kind == Starred {
		refuse(node.Start, "only a single target can be annotated or updated in place")
	}
	return node
}

func checkTarget(node *Node, verb string) *Node {
	switch {
	case node.Kind == Name || node.Kind == Attribute || node.Kind == Subscript:
	case node.Kind == Tuple || node.Kind == List || node.Kind == Starred && verb != deleting:
		for _, kid := range node.Kids {
			checkTarget(kid, verb)
		}
	default:
		refuse(node.Start, "cannot %s this expression", verb)
	}
	return node
}
