package parser

// take moves on to the next piece.
func (b *builder) take() piece {
	b.taken, b.pieces = b.pieces[0], b.pieces[1:]
	return b.taken
}

// at reports whether there is a next piece at the given block depth.
func (b *builder) at(indent uint8) bool { return len(b.pieces) > 0 && b.pieces[0].indent == indent }

// atClause reports whether the next piece continues the statement p with keyword.
func (b *builder) atClause(p piece, keyword string) bool {
	return b.at(p.indent) && b.spelling(b.pieces[0].first) == keyword
}

func (b *builder) statement() *Node {
	p := b.take()
	keyword := p.first
	if b.tokens[keyword].kind == tokAsync {
		keyword++
	}
	switch b.spelling(keyword) {
	case "def", "class", "@":
		return b.definition(p)
	case "if":
		return b.ifStatement(p)
	case "for":
		return b.compound(p, For, b.target(p.root+1), b.value(b.next(p.root+1)), b.block(p), b.clause(p, "else"))
	case "while":
		return b.compound(p, While, b.test(p), b.block(p), b.clause(p, "else"))
	case "try":
		return b.tryStatement(p)
	case "with":
		return b.withStatement(p)
	case "elif", "else", "except", "finally":
		b.unexpected(keyword)
	}
	if b.tokens[p.end].kind == tokColon {
		return b.match(p)
	}
	return b.simpleStatement(p.root)
}

// test builds the expression of a piece that the skeleton wrote as an if.
func (b *builder) test(p piece) *Node { return b.named(p.root + 1) }

// end returns where the latest statement ends. Like Python's ast, it takes in a semicolon.
func (b *builder) end() int32 {
	if t := b.tokens[b.taken.end]; t.kind == tokSemicolon {
		return t.end
	}
	return b.tokens[b.taken.end-1].end
}

// block builds the body of the header p.
func (b *builder) block(p piece) *Node {
	start, mark := b.tokens[b.pieces[0].first].start, len(b.pending)
	for b.at(p.indent + 1) {
		b.push(b.statement())
	}
	return b.node(Block, start, b.end(), b.since(mark)...)
}

// clause builds the else or finally block of the statement p, if it has one.
func (b *builder) clause(p piece, keyword string) *Node {
	if !b.atClause(p, keyword) {
		return nil
	}
	return b.block(b.take())
}

// compound makes a node that starts with p and ends with the latest statement.
func (b *builder) compound(p piece, kind Kind, kids ...*Node) *Node {
	return b.node(kind, b.tokens[p.first].start, b.end(), kids...).withFlags(b.async(p.root))
}

func (b *builder) ifStatement(p piece) *Node {
	test, body := b.test(p), b.block(p)
	if !b.atClause(p, "elif") {
		return b.compound(p, If, test, body, b.clause(p, "else"))
	}
	if b.depth++; b.depth > MaxDepth {
		refuseDepth(b.tokens[p.first].start)
	}
	elif := b.ifStatement(b.take())
	b.depth--
	return b.compound(p, If, test, body, b.node(Block, elif.Start, elif.End, elif))
}

func (b *builder) tryStatement(p piece) *Node {
	body, mark := b.block(p), len(b.pending)
	if !b.atClause(p, "except") && !b.atClause(p, "finally") {
		refuse(body.End, "expected an except or finally clause")
	}
	group := b.tokens[b.pieces[0].first+1].kind == tokStar
	for b.atClause(p, "except") {
		clause := b.take()
		if star := b.tokens[clause.first+1].kind == tokStar; star != group {
			refuse(b.tokens[clause.first].start, "a try statement cannot have both except and except*")
		}
		b.push(b.handler(clause))
	}
	handlers := b.seq(body.End, b.since(mark)...)
	return b.compound(p, Try, body, handlers, b.clause(p, "else"), b.clause(p, "finally"))
}

// headerList returns the list that the skeleton made of the header p.
func (b *builder) headerList(p piece) int32 {
	list := p.root + 1
	if b.rule(list) != "list" || !b.hasKids(list) && b.tokens[p.first].kind != tokExcept {
		refuse(b.tokens[p.first].start, "invalid syntax in this statement's header")
	}
	return list
}

// commaList builds the nodes from kid up to end, which have commas between
// them: one expression, or a tuple without parentheses.
func (b *builder) commaList(kid, end int32, build func(*builder, int32) *Node) *Node {
	start, mark, last := b.tokens[b.lead(kid)].start, len(b.pending), int32(0)
	for ; kid < end; kid = b.next(kid) {
		b.push(build(b, kid))
		if last = b.last(kid); b.after(kid) == tokComma {
			last++
		} else if b.next(kid) < end {
			b.unexpected(last + 1)
		}
	}
	items := b.since(mark)
	if len(items) == 1 && b.tokens[last].kind != tokComma {
		return items[0]
	}
	return b.node(Tuple, start, b.tokens[last].end, items...)
}

func (b *builder) handler(p piece) *Node {
	list := b.headerList(p)
	var class, name *Node
	if b.hasKids(list) {
		b.claim(p.first+1, tokStar)
		end := b.next(list)
		if second := b.next(list + 1); b.claim(b.last(list+1)+1, tokAs) {
			if second == end || b.last(second)+1 != b.last(list) {
				b.unexpected(b.last(list) - 1)
			}
			name, end = b.name(second), second
		}
		class = b.commaList(list+1, end, (*builder).expression)
	}
	return b.compound(p, Handler, class, name, b.block(p))
}

func (b *builder) withStatement(p piece) *Node {
	list := b.headerList(p)
	if b.tokens[b.last(list)-1].kind == tokComma {
		b.unexpected(b.last(list))
	}
	if b.isGroup(list) && b.holdsItems(list+1) {
		list++
	}
	mark := len(b.pending)
	for kid := list + 1; kid < b.next(list); kid = b.next(kid) {
		start, value, target := b.tokens[b.first(kid)].start, b.expression(kid), (*Node)(nil)
		if b.claim(b.last(kid)+1, tokAs) {
			if kid = b.next(kid); kid == b.next(list) {
				b.unexpected(b.last(list))
			}
			target = b.target(kid)
		}
		b.push(b.node(WithItem, start, b.tokens[b.last(kid)].end, value, target))
	}
	items := b.seq(0, b.since(mark)...)
	return b.compound(p, With, items, b.block(p))
}

// holdsItems reports whether n is parentheses around the items of a with
// statement, rather than a value such as (a, *b) or (a := b).
func (b *builder) holdsItems(n int32) bool {
	if rule := b.rule(n); rule != "tuple" && rule != "parenthesized_expression" || !b.hasKids(n) {
		return false
	}
	for kid := n + 1; kid < b.next(n); kid = b.next(kid) {
		if lead := b.lead(kid); lead != b.first(kid) && b.tokens[lead-1].kind != tokAs || b.rule(kid) == "yield" {
			return false
		}
	}
	return true
}
