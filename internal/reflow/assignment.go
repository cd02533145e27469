package reflow

import "unleak/parser"

func (b builder) assignment(targets []*parser.Node, operator string, value *parser.Node) *doc {
	d, last := cat(), len(targets)-1
	if first := targets[0]; last == 0 && (first.Has(parser.Parenthesized) || first.Kind != parser.Tuple && !b.ownBrackets(first)) {
		return cat(b.expression(first), operator, b.value(value))
	}
	for i, target := range targets[:last] {
		if i == 0 {
			d.fill(b.expression(target), operator)
		} else {
			d.fill(b.target(target), operator)
		}
	}
	return d.fill(b.valueFirst(b.target(targets[last]), operator, value))
}

func (b builder) annotated(annotation, value *parser.Node) *doc {
	switch {
	case value == nil:
		return b.value(annotation)
	case annotation.Kind == parser.Subscript || isOperation(annotation):
		return b.valueFirst(b.target(annotation), " = ", value)
	}
	return cat(b.bare(annotation), " = ", b.value(value))
}

// target gives optional parentheses to a target or an annotation that has no bracket to break.
func (b builder) target(n *parser.Node) *doc {
	object := n
	for object.Kind == parser.Attribute {
		object = object.Kids[0]
	}
	if n.Kind == parser.Tuple || b.ownBrackets(object) {
		return b.bare(n)
	}
	return b.breakable(n)
}

// takesComment reports whether the statement's comment goes with n into parentheses.
func (b builder) takesComment(n *parser.Node) bool {
	return (n.Kind == parser.Name || n.Kind >= parser.String) && b.needs(n) == toMove && !b.commented(n.Start) && len(*b.pending) <= 1
}

// value builds the expression that ends an assignment or a return statement.
func (b builder) value(n *parser.Node) *doc {
	switch {
	case n.Kind == parser.Lambda && !b.holdsComment(n):
		return b.parensIfBroken(func(b builder) *doc { return cat(b.lambdaHead(n), newDoc(hugged, b.lambdaBody(n.Last()))) })
	case (n.Kind == parser.Yield || n.Kind == parser.YieldFrom) && b.keyword != "return":
		return b.bare(n)
	case !b.takesComment(n):
		return b.optional(n)
	}
	comment := cat(b.trailing(b.end()))
	d := b.parensIfTheyHelp(func(b builder) *doc { return cat(b.bare(n), newDoc(ifBroken, comment, "")) })
	return cat(d, (&doc{kind: ifBroken, parens: d}).fill("", comment))
}

// valueFirst builds an assignment whose target could break, but does so only if the value cannot.
func (b builder) valueFirst(target *doc, operator string, n *parser.Node) *doc {
	takesComment := b.takesComment(n)
	if !takesComment && (!isLink(n) || b.needs(n) != toMove || b.holdsComment(n)) {
		return cat(target, operator, b.value(n))
	}
	value := b.bare(n)
	if takesComment {
		value = cat(value, b.trailing(b.end()))
	}
	if target.forced {
		return cat(target, operator, value)
	}
	choice := newDoc(firstFit, cat(target, operator, value))
	if isLink(n) {
		choice.fill(cat(target, operator, group(value, expand)))
	}
	return choice.fill(cat(target, operator, "(", group(block(value), expand), ")"), cat(group(target, expand), operator, value))
}
