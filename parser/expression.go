package parser

import "strings"

// expression builds n, leaving any withheld prefix unclaimed.
func (b *builder) expression(n int32) *Node {
	if b.depth++; b.depth > MaxDepth {
		refuseDepth(b.tokens[b.first(n)].start)
	}
	node := b.byRule(n)
	b.depth--
	return node
}

func (b *builder) byRule(n int32) *Node {
	switch b.rule(n) {
	case "identifier":
		return b.atom(b.first(n))
	case "attribute":
		return b.attributes(b.expression(n+1), b.tokens[b.first(n)].start, b.last(n))
	case "call":
		mark := len(b.pending)
		b.push(b.expression(n + 1))
		b.pushArguments(b.next(n + 1))
		return b.over(n, Call, b.since(mark)...)
	case "subscript":
		return b.subscript(n)
	case "binary_operator":
		return b.over(n, BinOp, b.expression(n+1), b.expression(b.next(n+1))).withText(b.spelling(b.last(n+1) + 1))
	case "boolean_operator":
		return b.over(n, BoolOp, b.disjunction(n+1), b.disjunction(b.next(n+1))).withText(b.spelling(b.last(n+1) + 1))
	case "not_operator":
		return b.over(n, UnaryOp, b.disjunction(n+1)).withText("not")
	case "unary_operator":
		return b.unary(n)
	case "comparison_operator":
		return b.over(n, Compare, b.each(n, (*builder).expression)...).withText(b.comparator(b.last(n+1) + 1))
	case "conditional_expression":
		test := b.next(n + 1)
		return b.over(n, IfExp, b.disjunction(test), b.disjunction(n+1), b.expression(b.next(test)))
	case "lambda":
		return b.lambda(n)
	case "parenthesized_expression", "tuple", "tuple_pattern":
		return b.parentheses(n)
	case "list", "list_pattern":
		return b.over(n, List, b.each(n, (*builder).element)...)
	case "set":
		return b.over(n, Set, b.each(n, (*builder).element)...)
	case "dictionary":
		if b.tokens[b.first(n)+1].kind == tokComma {
			b.unexpected(b.first(n) + 1)
		}
		return b.over(n, Dict, b.each(n, (*builder).entry)...)
	case "list_comprehension":
		return b.comprehension(n, ListComp, b.element(n+1))
	case "set_comprehension":
		return b.comprehension(n, SetComp, b.element(n+1))
	case "generator_expression":
		return b.comprehension(n, Generator, b.looseElement(n+1))
	case "dictionary_comprehension":
		return b.comprehension(n, DictComp, b.pair(n+1))
	case "as_pattern":
		b.unexpected(b.last(n+1) + 1)
	}
	b.unexpected(b.first(n))
	return nil
}

// disjunction builds n where a lambda or a conditional needs parentheses.
func (b *builder) disjunction(n int32) *Node {
	if rule := b.rule(n); rule == "lambda" || rule == "conditional_expression" {
		refuse(b.tokens[b.first(n)].start, "invalid syntax: this expression needs parentheses")
	}
	return b.expression(n)
}

// named builds n where it may follow "name :=".
func (b *builder) named(n int32) *Node {
	node := b.expression(n)
	if i := b.first(n); b.claim(i-1, tokWalrus) && b.claim(i-2, tokWalrusName) {
		return b.node(NamedExpr, b.tokens[i-2].start, b.tokens[b.last(n)].end, b.nameAt(i-2), node)
	}
	return node
}

// starred builds n where it may follow "*".
func (b *builder) starred(n int32) *Node {
	if b.tokens[b.first(n)-1].kind == tokStar {
		b.checkUnpacked(n)
	}
	return b.looselyStarred(n)
}

// checkUnpacked refuses what binds more loosely than "|".
func (b *builder) checkUnpacked(n int32) {
	switch b.rule(n) {
	case "lambda", "conditional_expression", "boolean_operator", "not_operator", "comparison_operator":
		refuse(b.tokens[b.first(n)].start, "invalid syntax: this expression needs parentheses to be unpacked")
	}
}

// looselyStarred builds n where "*" takes any expression, as in a call.
func (b *builder) looselyStarred(n int32) *Node {
	node := b.expression(n)
	if i := b.first(n) - 1; b.claim(i, tokStar) {
		return b.node(Starred, b.tokens[i].start, b.tokens[b.last(n)].end, node)
	}
	return node
}

// element builds n where it may follow either.
func (b *builder) element(n int32) *Node {
	if b.tokens[b.first(n)-1].kind == tokStar {
		b.checkUnpacked(n)
	}
	return b.looseElement(n)
}

func (b *builder) looseElement(n int32) *Node {
	if b.tokens[b.first(n)-1].kind == tokWalrus {
		return b.named(n)
	}
	return b.looselyStarred(n)
}

func (b *builder) atom(i int32) *Node {
	t := b.tokens[i]
	switch t.kind {
	case tokName:
		return b.nameAt(i)
	case tokDotted:
		return b.attributes(nil, t.start, i)
	case tokNumber:
		return b.node(Number, t.start, t.end).withText(b.spelling(i))
	case tokString, tokJoined:
		node := b.node(String, t.start, t.end)
		if t.kind == tokString {
			node.Text = unquote(b.spelling(i))
		}
		if t.formatted {
			node.Flags = Formatted
		}
		return node
	case tokEllipsis:
		return b.node(Ellipsis, t.start, t.end)
	case tokConstant:
		switch b.spelling(i) {
		case "True":
			return b.node(True, t.start, t.end)
		case "False":
			return b.node(False, t.start, t.end)
		}
		return b.node(None, t.start, t.end)
	default:
		b.unexpected(i)
		return nil
	}
}

// attributes reads the names in token i from object. With no object, the first
// name is one.
func (b *builder) attributes(object *Node, start, i int32) *Node {
	t := b.tokens[i]
	if t.kind == tokName {
		return b.node(Attribute, start, t.end, object).withText(b.identifier(i))
	}
	if t.kind != tokDotted {
		b.unexpected(i)
	}
	for from, count := t.start, 1; from < t.end; count++ {
		if count > MaxDepth {
			refuseDepth(start)
		}
		name := b.source[from:t.end]
		if dot := strings.IndexByte(name, '.'); dot >= 0 {
			name = name[:dot]
		}
		end := from + int32(len(name))
		if object == nil {
			object = b.node(Name, start, end).withText(name)
		} else {
			object = b.node(Attribute, start, end, object).withText(name)
		}
		from = end + 1
	}
	return object
}

func (b *builder) unary(n int32) *Node {
	i := b.first(n)
	if b.tokens[i].kind != tokAwait {
		return b.over(n, UnaryOp, b.expression(n+1)).withText(b.spelling(i))
	}
	operand := n + 1
	power := b.rule(operand) == "binary_operator"
	if power {
		operand++
	}
	if b.rule(operand) == "unary_operator" {
		b.unexpected(b.first(operand))
	}
	await := b.node(Await, b.tokens[i].start, b.tokens[b.last(operand)].end, b.expression(operand))
	if power { // await binds tighter than **, unlike its stand-in
		return b.over(n, BinOp, await, b.expression(b.next(operand))).withText("**")
	}
	return await
}

func (b *builder) comparator(i int32) string {
	switch {
	case b.tokens[i].kind == tokNot:
		return "not in"
	case b.tokens[i].kind == tokIs && b.tokens[i+1].kind == tokNot:
		return "is not"
	}
	return b.spelling(i)
}

func (b *builder) lambda(n int32) *Node {
	if body := n + 1; b.rule(body) != "lambda_parameters" {
		return b.over(n, Lambda, nil, b.seq(b.tokens[b.first(n)].end), nil, b.expression(body))
	}
	return b.over(n, Lambda, nil, b.parameters(n+1), nil, b.expression(b.next(n+1)))
}

func (b *builder) yield(n int32) *Node {
	switch {
	case !b.hasKids(n):
		return b.over(n, Yield, nil)
	case b.tokens[b.first(n)+1].kind == tokFrom:
		return b.over(n, YieldFrom, b.expression(n+1))
	}
	return b.over(n, Yield, b.value(n+1))
}

// value builds what may stand after "=" or "return".
func (b *builder) value(n int32) *Node {
	switch b.rule(n) {
	case "expression_list", "pattern_list":
		return b.bareTuple(n)
	case "yield":
		return b.yield(n)
	}
	return b.starred(n)
}

func (b *builder) bareTuple(n int32) *Node {
	start := b.tokens[b.lead(n)].start
	return b.node(Tuple, start, b.tokens[b.last(n)].end, b.each(n, (*builder).starred)...)
}

// isGroup reports whether the brackets of n hold one expression and no comma.
func (b *builder) isGroup(n int32) bool { return b.hasKids(n) && b.last(n+1)+1 == b.last(n) }

func (b *builder) parentheses(n int32) *Node {
	switch {
	case !b.isGroup(n):
		return b.over(n, Tuple, b.each(n, (*builder).element)...)
	case b.rule(n+1) == "yield":
		return b.yield(n + 1).withFlags(Parenthesized)
	}
	return b.named(n + 1).withFlags(Parenthesized)
}

// entry is a pair outside a comprehension, where "**" binds more tightly.
func (b *builder) entry(n int32) *Node {
	node := b.pair(n)
	if node.Kind == DoubleStarred {
		b.checkUnpacked(b.next(n + 1))
	}
	return node
}

func (b *builder) pair(n int32) *Node {
	if b.rule(n) != "pair" {
		b.unexpected(b.first(n))
	}
	value := b.next(n + 1)
	if b.tokens[b.first(n)].kind == tokDoubleStar && b.last(n+1) == b.first(n) {
		return b.over(n, DoubleStarred, b.expression(value))
	}
	return b.over(n, Pair, b.expression(n+1), b.expression(value))
}

func (b *builder) comprehension(n int32, kind Kind, element *Node) *Node {
	mark := len(b.pending)
	b.push(element)
	for kid := b.next(n + 1); kid < b.next(n); {
		head, clause := kid, len(b.pending)
		iterable := b.next(head + 1)
		if b.last(iterable) != b.last(head) {
			b.unexpected(b.last(iterable) + 1)
		}
		b.push(b.target(head + 1))
		b.push(b.disjunction(iterable))
		end := b.last(head)
		for kid = b.next(head); kid < b.next(n) && b.rule(kid) == "if_clause"; kid = b.next(kid) {
			if b.rule(kid+1) == "lambda" { // valid in Python 3.8
				b.push(b.expression(kid + 1))
			} else {
				b.push(b.disjunction(kid + 1))
			}
			end = b.last(kid)
		}
		node := b.node(Clause, b.tokens[b.first(head)].start, b.tokens[end].end, b.since(clause)...)
		b.push(node.withFlags(b.async(head)))
	}
	return b.over(n, kind, b.since(mark)...)
}

func (b *builder) async(n int32) Flags {
	if b.tokens[b.first(n)].kind == tokAsync {
		return Async
	}
	return 0
}

func (b *builder) subscript(n int32) *Node {
	mark := len(b.pending)
	if b.tokens[b.first(n)].kind == tokTemplateOpen && b.last(n+1) == b.first(n) {
		for kid := n + 2; kid < b.next(n); kid = b.next(kid) {
			b.push(b.field(kid))
		}
		return b.over(n, String, b.since(mark)...).withFlags(Formatted)
	}
	object := b.expression(n + 1)
	for kid := b.next(n + 1); kid < b.next(n); kid = b.next(kid) {
		if b.rule(kid) == "slice" {
			b.push(b.slice(kid))
		} else {
			b.push(b.looseElement(kid))
		}
	}
	items, end := b.since(mark), b.tokens[b.last(n)-1]
	index := items[0]
	if len(items) > 1 || end.kind == tokComma || index.Kind == Starred {
		index = b.node(Tuple, b.tokens[b.last(n+1)+2].start, end.end, items...)
	}
	return b.over(n, Subscript, object, index)
}

// field builds an f-string's field, whose parentheses are not in the source.
func (b *builder) field(n int32) *Node {
	if !b.hasKids(n) {
		refuse(b.tokens[b.first(n)].start, "an f-string field needs an expression")
	}
	if b.isGroup(n) {
		return b.value(n + 1)
	}
	node := b.expression(n)
	if node.Kind == Tuple {
		node.Start, node.End = b.tokens[b.first(n)+1].start, b.tokens[b.last(n)-1].end
	}
	return node
}

func (b *builder) slice(n int32) *Node {
	var parts [3]*Node
	part, i := 0, b.first(n)
	for kid := n + 1; kid < b.next(n); kid = b.next(kid) {
		for ; i < b.first(kid); i++ {
			if b.tokens[i].kind == tokColon {
				part++
			}
		}
		parts[part], i = b.expression(kid), b.last(kid)+1
	}
	return b.over(n, Slice, parts[:]...)
}
