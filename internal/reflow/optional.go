package reflow

import "unleak/parser"

// need says what parentheses can do for an expression that a statement holds.
type need uint8

const (
	noParens   need = iota // nothing: it has brackets of its own
	toBreak                // they let it break at its operators or dots
	toMove                 // they can only move it to the next line
	keepParens             // the grammar may require them
)

func (b builder) needs(n *parser.Node) need {
	switch {
	case fluent(n):
		return toBreak
	case isLink(n) || n.Kind == parser.UnaryOp || n.Kind == parser.Await:
		if n.Kids[0].Has(parser.Parenthesized) {
			return noParens
		}
		return b.needs(n.Kids[0])
	case n.Kind == parser.NamedExpr || n.Kind == parser.Yield || n.Kind == parser.YieldFrom:
		return keepParens
	case b.ownBrackets(n) || n.Kind == parser.Tuple || b.multiline(n),
		isOperation(n) && b.multiline(n.Kids[0]) && b.hasBrackets(n.Kids[1]):
		return noParens
	case n.Kind == parser.Name || n.Kind >= parser.String && len(b.literals(n)) <= 1:
		return toMove
	}
	return toBreak
}

// ownBrackets reports whether n ends in a bracket that is part of it.
func (b builder) ownBrackets(n *parser.Node) bool {
	return pairs[n.Kind] != "" || n.Kind == parser.Call || n.Kind == parser.Subscript || n.Kind == parser.Tuple && b.enclosed(n)
}

func (b builder) hasBrackets(n *parser.Node) bool {
	return n.Has(parser.Parenthesized) || b.ownBrackets(n)
}

// holdsComment reports whether n has parentheses with a comment between them and it.
func (b builder) holdsComment(n *parser.Node) bool {
	if !n.Has(parser.Parenthesized) {
		return false
	}
	closing := b.following(n.End)
	return b.commented(n.Start) || b.code[n.End:closing] != b.source[n.End:closing]
}

// optional builds n with parentheses where they help, whether or not it has any.
func (b builder) optional(n *parser.Node) *doc {
	switch need := b.needs(n); {
	case b.holdsComment(n) || need == keepParens && n.Has(parser.Parenthesized):
		return b.parenthesized(n)
	case b.bracketed || need == noParens || need == keepParens:
		return b.bare(n)
	case need == toMove:
		return b.parensIfTheyHelp(bare(n))
	}
	return b.breakable(n)
}

func (b builder) breakable(n *parser.Node) *doc {
	if b.breaksAtEdge(n) {
		return b.parensIfNeeded(bare(n))
	}
	return b.parensIfBroken(bare(n))
}

// operand builds what follows a word such as `raise`, where parentheses are
// never taken away. It is nil for no node.
func (b builder) operand(word string, n *parser.Node) *doc {
	switch {
	case n == nil:
		return nil
	case n.Has(parser.Parenthesized) || b.needs(n) != toBreak:
		return cat(word, b.expression(n))
	}
	return cat(word, b.optional(n))
}

// breaksAtEdge reports whether n reads well if only its own brackets break: it
// has one loosest operator at most, and starts or ends with a bracket.
func (b builder) breaksAtEdge(n *parser.Node) bool {
	o := outline{builder: b}
	o.within(n)
	opens := func(n *parser.Node) bool {
		if n == nil || n.Kind == parser.Subscript {
			return false
		}
		return n.Has(parser.Parenthesized) || b.ownBrackets(n) && len(n.Kids) > 0 && (n.Kind != parser.Call || len(n.Kids) > 1)
	}
	return o.brackets && o.count <= 1 && (o.loosest <= looseness["."] || opens(o.last) || !o.prefixed && opens(o.first))
}

// An outline is what an expression has outside its brackets.
type outline struct {
	builder
	loosest, count int
	first, last    *parser.Node
	// prefixed is set if a word or a sign stands before first.
	brackets, prefixed bool
}

func (o *outline) operator(text string, count int) {
	if rank := looseness[text]; rank > o.loosest {
		o.loosest, o.count = rank, count
	} else if rank == o.loosest {
		o.count += count
	}
}

func (o *outline) visit(n *parser.Node) {
	if o.last = n; n.Has(parser.Parenthesized) {
		o.brackets = true
	} else {
		o.within(n)
	}
	if o.first == nil {
		o.first = n
	}
}

func (o *outline) within(n *parser.Node) {
	kids := n.Kids
	o.brackets = o.brackets || o.ownBrackets(n)
	switch {
	case isLink(n):
		if o.visit(kids[0]); n.Kind == parser.Attribute && o.hasBrackets(kids[0]) {
			o.operator(".", 1)
		}
		o.last = n
		return
	case o.ownBrackets(n) || n.Kind == parser.String:
		return
	case isOperation(n):
		o.operator(n.Text, len(kids)-1)
	case n.Kind == parser.IfExp:
		o.operator("if", 2)
	case n.Kind == parser.UnaryOp && n.Text == "~":
		o.operator("~", 1)
		fallthrough
	case n.Kind != parser.NamedExpr && len(kids) > 0:
		o.prefixed = o.prefixed || o.first == nil
	}
	for _, kid := range kids {
		if kid != nil {
			o.visit(kid)
		}
	}
}
