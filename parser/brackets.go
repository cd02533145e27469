package parser

// closed makes a node of what stands in the bracket that opened at start, and closes here.
func (p *parser) closed(start int32, kind Kind, kids ...*Node) *Node {
	p.expect(tokClose)
	return p.from(start, kind, kids...)
}

// display reads the rest of a tuple, a list or a set.
func (p *parser) display(start int32, kind Kind, first *Node) *Node {
	return p.closed(start, kind, p.items(checkUnpacked(first), (*parser).element)...)
}

func (p *parser) parentheses() *Node {
	start := p.open()
	if p.at(tokClose) {
		return p.closed(start, Tuple)
	}
	if p.at(tokYield) {
		return p.group(p.yield())
	}
	inside := p.pos
	first := p.looseElement()
	switch {
	case p.atClause():
		return p.closed(start, Generator, p.comprehension(first)...)
	case p.at(tokComma):
		return p.display(start, Tuple, first)
	case first.Kind == Starred && p.at(tokClose):
		p.unexpectedAt(inside)
	}
	return p.group(first)
}

// group closes the parentheses around one expression.
func (p *parser) group(inner *Node) *Node {
	p.expect(tokClose)
	return inner.withFlags(Parenthesized)
}

func (p *parser) list() *Node {
	start := p.open()
	if p.at(tokClose) {
		return p.closed(start, List)
	}
	first := p.element()
	if p.atClause() {
		return p.closed(start, ListComp, p.comprehension(first)...)
	}
	return p.display(start, List, first)
}

func (p *parser) braces() *Node {
	start := p.open()
	switch {
	case p.at(tokClose):
		return p.closed(start, Dict)
	case p.at(tokDoubleStar):
		return p.dictionary(start, p.entry())
	}
	inside, plain := p.start(), !p.at(tokStar) && !p.atNameAnd(tokWalrus)
	first := p.element()
	switch {
	case plain && p.at(tokColon):
		return p.dictionary(start, p.pair(inside, first))
	case p.atClause():
		return p.closed(start, SetComp, p.comprehension(first)...)
	}
	return p.display(start, Set, first)
}

// dictionary reads what follows the first entry.
func (p *parser) dictionary(start int32, first *Node) *Node {
	if p.atClause() {
		return p.closed(start, DictComp, p.comprehension(first)...)
	}
	mark := len(p.pending)
	for p.push(checkUnpacked(first)); p.accept(tokComma) && !p.at(tokClose); {
		p.push(checkUnpacked(p.entry()))
	}
	return p.closed(start, Dict, p.since(mark)...)
}

func (p *parser) entry() *Node {
	if p.at(tokDoubleStar) {
		return p.unpacking(DoubleStarred)
	}
	return p.pair(p.start(), p.expression())
}

func (p *parser) pair(start int32, key *Node) *Node {
	p.expect(tokColon)
	return p.from(start, Pair, key, p.expression())
}

// atClause reports whether a comprehension's clause is next.
func (p *parser) atClause() bool { return p.at(tokFor) || p.at(tokAsync) }

// comprehension reads the clauses after an element. The result has that first, and is good until the next push.
func (p *parser) comprehension(element *Node) []*Node {
	mark := len(p.pending)
	for p.push(element); p.atClause(); {
		clause, start, async := len(p.pending), p.start(), p.async()
		p.expect(tokFor)
		p.push(p.loopTarget())
		for p.push(p.operation(precOr)); p.accept(tokIf); {
			if p.at(tokLambda) { // valid in Python 3.8
				p.push(p.lambda())
			} else {
				p.push(p.operation(precOr))
			}
		}
		p.push(p.from(start, Clause, p.since(clause)...).withFlags(async))
	}
	return p.since(mark)
}

func (p *parser) async() Flags {
	if p.accept(tokAsync) {
		return Async
	}
	return 0
}

// index reads the brackets of a subscript.
func (p *parser) index() *Node {
	p.pos++
	start := p.start()
	index := p.slice()
	if p.at(tokComma) || index.Kind == Starred {
		mark := len(p.pending)
		for p.push(index); p.accept(tokComma) && !p.at(tokClose); {
			p.push(p.slice())
		}
		index = p.from(start, Tuple, p.since(mark)...)
	}
	p.expect(tokClose)
	return index
}

// slice reads one item of an index, which may be no Slice.
func (p *parser) slice() *Node {
	if p.at(tokStar) || p.atNameAnd(tokWalrus) {
		return p.looseElement()
	}
	start := p.start()
	var bounds [3]*Node
	if !p.at(tokColon) {
		if bounds[0] = p.expression(); !p.at(tokColon) {
			return bounds[0]
		}
	}
	for i := 1; i < len(bounds) && p.accept(tokColon); i++ {
		if p.kind().startsExpression() {
			bounds[i] = p.expression()
		}
	}
	return p.from(start, Slice, bounds[:]...)
}

// template reads string literals that have fields.
func (p *parser) template() *Node {
	start, mark := p.open(), len(p.pending)
	for !p.accept(tokTemplateClose) {
		p.push(p.field())
	}
	return p.from(start, String, p.since(mark)...).withFlags(Formatted)
}

func (p *parser) field() *Node {
	start := p.open()
	if p.at(tokFieldClose) {
		refuse(start, "an f-string field needs an expression")
	}
	value := p.value()
	if p.atClause() { // valid before Python 3.12
		value = p.from(start, Generator, p.comprehension(value)...)
	}
	p.expect(tokFieldClose)
	return value
}
