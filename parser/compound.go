package parser

import "slices"

func (b *builder) block(n int32) *Node { return b.blockOf(n, (*builder).statement) }

// blockOf takes in a semicolon after the last statement, as Python's ast does.
func (b *builder) blockOf(n int32, build func(*builder, int32) *Node) *Node {
	if !b.hasKids(n) {
		refuse(b.tokens[b.last(n)].end, "expected an indented block")
	}
	statements := b.each(n, build)
	end := statements[len(statements)-1].End
	if last := b.tokens[b.last(n)]; last.kind == tokSemicolon {
		end = last.end
	}
	return b.node(Block, statements[0].Start, end, statements...)
}

// compound makes a node that starts with n and ends with last.
func (b *builder) compound(n int32, kind Kind, last *Node, kids ...*Node) *Node {
	return b.node(kind, b.tokens[b.first(n)].start, last.End, kids...).withFlags(b.async(n))
}

// lastOf returns the last of the nodes that is present.
func lastOf(nodes ...*Node) (last *Node) {
	for _, node := range nodes {
		if node != nil {
			last = node
		}
	}
	return last
}

// startClause checks that the clause n starts a line.
func (b *builder) startClause(n int32) {
	if !b.claim(b.first(n)-1, tokNewline) {
		b.unexpected(b.first(n))
	}
}

// clauseBlock builds an else or a finally clause.
func (b *builder) clauseBlock(n int32) *Node {
	b.startClause(n)
	return b.block(n + 1)
}

func (b *builder) loopBlocks(n, kid int32) (body, orElse *Node) {
	body = b.block(kid)
	if b.next(kid) < b.next(n) {
		orElse = b.clauseBlock(b.next(kid))
	}
	return body, orElse
}

func (b *builder) ifStatement(n int32) *Node {
	mark := len(b.pending)
	b.push(b.branch(n))
	var orElse *Node
	for kid := b.next(b.next(n + 1)); kid < b.next(n); kid = b.next(kid) {
		switch {
		case b.rule(kid) == "else_clause":
			orElse = b.clauseBlock(kid)
		case len(b.pending)-mark > MaxDepth/2:
			refuseDepth(b.tokens[b.first(kid)].start)
		default:
			b.startClause(kid)
			b.push(b.branch(kid))
		}
	}
	branches := b.since(mark)
	for i, branch := range slices.Backward(branches) {
		if orElse != nil {
			branch.Kids[2], branch.End = orElse, orElse.End
		}
		if i > 0 {
			orElse = b.node(Block, branch.Start, branch.End, branch)
		}
	}
	return branches[0]
}

func (b *builder) branch(n int32) *Node {
	test, body := b.named(n+1), b.block(b.next(n+1))
	return b.compound(n, If, body, test, body, nil)
}

func (b *builder) tryStatement(n int32) *Node {
	body, mark := b.block(n+1), len(b.pending)
	var handler, orElse, finally *Node
	for kid := b.next(n + 1); kid < b.next(n); kid = b.next(kid) {
		switch b.rule(kid) {
		case "else_clause":
			orElse = b.clauseBlock(kid)
		case "finally_clause":
			finally = b.clauseBlock(kid)
		default:
			if b.tokens[b.first(kid)+1].kind == tokStar != (b.tokens[b.first(b.next(n+1))+1].kind == tokStar) {
				refuse(b.tokens[b.first(kid)].start, "a try statement cannot have both except and except*")
			}
			handler = b.handler(kid)
			b.push(handler)
		}
	}
	return b.compound(n, Try, lastOf(handler, orElse, finally), body, b.seq(body.End, b.since(mark)...), orElse, finally)
}

// headerList checks that n is the list that the skeleton made of a header.
func (b *builder) headerList(n int32) int32 {
	if b.rule(n) != "list" {
		refuse(b.tokens[b.first(n)].start, "invalid syntax in this statement's header")
	}
	return n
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

func (b *builder) handler(n int32) *Node {
	b.startClause(n)
	list := b.headerList(n + 1)
	var class, name *Node
	if b.hasKids(list) {
		b.claim(b.first(n)+1, tokStar)
		end := b.next(list)
		if second := b.next(list + 1); b.claim(b.last(list+1)+1, tokAs) {
			if second == end || b.last(second)+1 != b.last(list) {
				b.unexpected(b.last(list) - 1)
			}
			name, end = b.name(second), second
		}
		class = b.commaList(list+1, end, (*builder).expression)
	}
	body := b.block(b.next(list))
	return b.compound(n, Handler, body, class, name, body)
}

// withList returns the list in a header that the skeleton wrote as with[...].
func (b *builder) withList(n int32) int32 {
	list := b.headerList(n + 3) // below with_clause and with_item
	if !b.hasKids(list) {
		b.unexpected(b.last(list))
	}
	return list
}

func (b *builder) withStatement(n int32) *Node {
	list := b.withList(n)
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
	body := b.block(b.next(n + 1))
	return b.compound(n, With, body, items, body)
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
