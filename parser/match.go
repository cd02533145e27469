package parser

import "strings"

// atMatch reports whether the current line is the header of a match statement. No other line that starts with
// that name can end in a colon.
func (p *parser) atMatch() bool {
	if !p.at(tokName) || p.spelling() != "match" {
		return false
	}
	last := p.pos
	for p.tokens[last+1].kind != tokNewline {
		last++
	}
	return p.tokens[last].kind == tokColon
}

func (p *parser) match() *Node {
	start, mark := p.open(), len(p.pending)
	first := p.pos
	subject := p.commaList((*parser).element)
	if subject.Kind == Starred && p.at(tokColon) {
		p.unexpectedAt(first)
	}
	p.push(subject)
	p.expect(tokColon)
	p.endLine()
	for indent := p.indent; p.indent == indent; {
		p.push(p.caseClause())
	}
	return p.compound(start, Match, p.since(mark)...)
}

func (p *parser) caseClause() *Node {
	start := p.start()
	if p.take() != "case" {
		refuse(start, "expected a case clause")
	}
	p.inPattern = true
	whole := p.commaList((*parser).outerPattern)
	p.inPattern = false
	var guard *Node
	if p.accept(tokIf) {
		guard = p.named()
	}
	var sorted pattern
	sorted.add(whole)
	return p.compound(start, Case, p.seq(whole.Start, sorted.binds...), p.seq(whole.Start, sorted.reads...), guard, p.block())
}

// outerPattern reads one that is in no bracket, where `if` starts the guard.
func (p *parser) outerPattern() *Node {
	if p.at(tokStar) {
		return p.target()
	}
	return p.operation(precOr)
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
