package parser

import (
	"strings"
)

func (b *builder) match(p piece) *Node {
	list, mark := b.headerList(p), len(b.pending)
	subject := b.commaList(list+1, b.next(list), (*builder).element)
	if subject.Kind == Starred || b.tokens[p.end+1].kind != tokNewline {
		b.unexpected(p.first + 1)
	}
	for b.push(subject); b.at(p.indent + 1); {
		b.push(b.caseClause(b.take()))
	}
	return b.compound(p, Match, b.since(mark)...)
}

func (b *builder) caseClause(header piece) *Node {
	if b.spelling(header.first) != "case" {
		refuse(b.tokens[header.first].start, "expected a case clause")
	}
	list := b.headerList(header)
	end := b.next(list)
	var guard *Node
	for kid := list + 1; kid < end; kid = b.next(kid) {
		if b.tokens[b.lead(kid)-1].kind == tokIf && b.last(kid)+1 == b.last(list) {
			guard, end = b.named(kid), kid
		}
	}
	if b.tokens[b.last(list)-1].kind == tokIf {
		b.unexpected(b.last(list))
	}
	whole := b.commaList(list+1, end, (*builder).starred)
	var p pattern
	p.add(whole)
	return b.compound(header, Case, b.seq(whole.Start, p.binds...), b.seq(whole.Start, p.reads...), guard, b.block(header))
}

// A pattern is parsed as an expression, and then sorted into the names that it
// binds and the literals, dotted names and classes that it reads.
type pattern struct{ binds, reads []*Node }

func (p *pattern) add(node *Node) {
	switch {
	case node.Kind == Name:
		if node.Text != "_" {
			p.binds = append(p.binds, node)
		}
	case node.Kind == Tuple || node.Kind == List || node.Kind == Dict || node.Kind == BinOp && node.Text == "|":
		for _, kid := range node.Kids {
			if kid.Kind == Starred || kid.Kind == DoubleStarred {
				p.capture(kid.Kids[0])
			} else {
				p.add(kid)
			}
		}
	case node.Kind == BoolOp && node.Text == "as":
		p.add(node.Kids[0])
		p.capture(node.Kids[1])
	case node.Kind == Call && isDotted(node.Kids[0]):
		p.reads = append(p.reads, node.Kids[0])
		for _, kid := range node.Kids[1:] {
			p.add(kid)
		}
	case node.Kind == Keyword:
		p.add(node.Kids[0])
	case node.Kind == Pair:
		p.read(node.Kids[0])
		p.add(node.Kids[1])
	default:
		p.read(node)
	}
}

func (p *pattern) capture(node *Node) {
	if node.Kind != Name || node.Has(Parenthesized) {
		refuse(node.Start, "invalid pattern: expected a name")
	}
	p.add(node)
}

func (p *pattern) read(node *Node) {
	valid := isSigned(node)
	switch node.Kind {
	case String, True, False, None:
		valid = true
	case Attribute:
		valid = isDotted(node)
	case BinOp:
		imaginary := node.Kids[1]
		valid = (node.Text == "+" || node.Text == "-") && isSigned(node.Kids[0]) &&
			imaginary.Kind == Number && strings.ContainsAny(imaginary.Text, "jJ")
	default:
	}
	if !valid {
		refuse(node.Start, "invalid pattern")
	}
	p.reads = append(p.reads, node)
}

func isDotted(node *Node) bool {
	for node.Kind == Attribute {
		if node = node.Kids[0]; node.Has(Parenthesized) {
			return false
		}
	}
	return node.Kind == Name
}

func isSigned(node *Node) bool {
	if node.Kind == UnaryOp && (node.Text == "-" || node.Text == "+") {
		node = node.Kids[0]
	}
	return node.Kind == Number
}
