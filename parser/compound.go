package parser

// endLine moves to the start of the next logical line.
func (p *parser) endLine() {
	p.indent = int(p.tokens[p.pos].indent)
	if p.expect(tokNewline); p.at(tokEnd) {
		p.indent = -1
	}
}

// pushLine reads the statements that start on the current line.
func (p *parser) pushLine() {
	kind := p.kind()
	if kind == tokAsync {
		if kind = p.tokens[p.pos+1].kind; kind != tokDef && kind != tokFor && kind != tokWith {
			refuse(p.tokens[p.pos+1].start, "expected def, for or with after async")
		}
	}
	switch kind {
	case tokAt, tokDef, tokClass:
		p.push(p.definition())
	case tokIf:
		p.push(p.ifStatement())
	case tokFor:
		start, indent, async := p.start(), p.indent, p.async()
		p.pos++
		p.push(p.compound(start, For, p.loopTarget(), p.commaList((*parser).starred), p.block(), p.clause(indent, tokElse)).withFlags(async))
	case tokWhile:
		start, indent := p.open(), p.indent
		p.push(p.compound(start, While, p.named(), p.block(), p.clause(indent, tokElse)))
	case tokTry:
		p.push(p.tryStatement())
	case tokWith:
		p.push(p.withStatement())
	case tokElif, tokElse, tokExcept, tokFinally:
		p.unexpected()
	default:
		if p.atMatch() {
			p.push(p.match())
		} else {
			p.pushSimpleStatements()
		}
	}
}

// compound makes a node that reaches from start to the end of the latest statement.
func (p *parser) compound(start int32, kind Kind, kids ...*Node) *Node {
	return p.node(kind, start, p.blockEnd, kids...)
}

// block reads the colon of a header, and its body.
func (p *parser) block() *Node {
	if p.at(tokNewline) || p.at(tokSemicolon) {
		refuse(p.start(), "expected ':'")
	}
	p.expect(tokColon)
	mark := len(p.pending)
	if !p.at(tokNewline) {
		start := p.start()
		p.pushSimpleStatements()
		return p.compound(start, Block, p.since(mark)...)
	}
	p.endLine()
	start := p.start()
	for indent := p.indent; p.indent == indent; {
		p.pushLine()
	}
	return p.compound(start, Block, p.since(mark)...)
}

// continues reports whether the next line is a clause, with the keyword, of a statement at that depth.
func (p *parser) continues(indent int, keyword tokenKind) bool {
	return p.indent == indent && p.at(keyword)
}

// clause reads the else or finally block of a statement, if it has one.
func (p *parser) clause(indent int, keyword tokenKind) *Node {
	if !p.continues(indent, keyword) {
		return nil
	}
	return p.bareBlock()
}

// bareBlock reads a header of one word, and its body.
func (p *parser) bareBlock() *Node {
	if p.pos++; !p.at(tokColon) {
		refuse(p.start(), "expected ':'")
	}
	return p.block()
}

func (p *parser) ifStatement() *Node {
	start, indent := p.open(), p.indent
	test, body := p.named(), p.block()
	if !p.continues(indent, tokElif) {
		return p.compound(start, If, test, body, p.clause(indent, tokElse))
	}
	p.descend()
	elif := p.ifStatement()
	p.depth--
	return p.compound(start, If, test, body, p.node(Block, elif.Start, elif.End, elif))
}

func (p *parser) tryStatement() *Node {
	start, indent, mark := p.start(), p.indent, len(p.pending)
	body := p.bareBlock()
	if !p.continues(indent, tokExcept) && !p.continues(indent, tokFinally) {
		refuse(body.End, "expected an except or finally clause")
	}
	for group := p.tokens[p.pos+1].kind == tokStar; p.continues(indent, tokExcept); {
		p.push(p.handler(group))
	}
	handlers := p.seq(body.End, p.since(mark)...)
	return p.compound(start, Try, body, handlers, p.clause(indent, tokElse), p.clause(indent, tokFinally))
}

func (p *parser) handler(group bool) *Node {
	start := p.open()
	if p.accept(tokStar) != group {
		refuse(start, "a try statement cannot have both except and except*")
	}
	var class, name *Node
	if group || p.kind().startsExpression() {
		first := p.start()
		if class = p.expression(); p.accept(tokAs) {
			name = p.name()
		} else if p.at(tokComma) {
			class = p.tuple(first, class, (*parser).expression)
		}
	}
	return p.compound(start, Handler, class, name, p.block())
}

func (p *parser) withStatement() *Node {
	start, async, mark := p.start(), p.async(), len(p.pending)
	p.pos++
	if first := p.pos; !p.pushItemsInParentheses() {
		p.pos, p.pending = first, p.pending[:mark]
		for p.push(p.withItem()); p.accept(tokComma); {
			p.push(p.withItem())
		}
	}
	items := p.seq(0, p.since(mark)...)
	return p.compound(start, With, items, p.block()).withFlags(async)
}

// pushItemsInParentheses reads `(a as b, c)` up to the colon. It gives up, wherever it has come to, if
// the parentheses belong to a value, as in `(a, *b)`, `(a := b)` or `(a).b`.
func (p *parser) pushItemsInParentheses() bool {
	if !p.accept(tokParenthesis) || p.at(tokClose) {
		return false
	}
	named := false
	for more := true; more && !p.at(tokClose); more = p.accept(tokComma) {
		if !named && (p.at(tokStar) || p.at(tokYield) || p.atNameAnd(tokWalrus)) {
			return false
		}
		item := p.withItem()
		named = named || item.Kids[1] != nil
		p.push(item)
	}
	if named {
		p.expect(tokClose)
	}
	return named || p.accept(tokClose) && p.at(tokColon)
}

func (p *parser) withItem() *Node {
	start, value := p.start(), p.expression()
	var target *Node
	if p.accept(tokAs) {
		target = checkTarget(p.target(), assigning)
	}
	return p.from(start, WithItem, value, target)
}
