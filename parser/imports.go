package parser

import "strings"

// importStatement reads from `import` or `from` on. The statement starts earlier if it is lazy.
func (p *parser) importStatement(start int32) *Node {
	if p.accept(tokImport) {
		return p.from(start, Import, p.aliases(false)...)
	}
	p.pos++
	module := p.modulePath()
	p.expect(tokImport)
	if star := p.start(); p.accept(tokStar) {
		return p.from(start, ImportFrom, p.from(star, Alias, nil).withText("*")).withText(module)
	}
	enclosed := p.accept(tokParenthesis)
	aliases := p.aliases(enclosed)
	for _, alias := range aliases {
		if strings.Contains(alias.Text, ".") {
			refuse(alias.Start, "a name imported from a module cannot have dots")
		}
	}
	if enclosed {
		p.expect(tokClose)
	}
	return p.from(start, ImportFrom, aliases...).withText(module)
}

// aliases may end in a comma if they are enclosed in parentheses. The result is good until the next push.
func (p *parser) aliases(enclosed bool) []*Node {
	mark := len(p.pending)
	for more := true; more; more = p.accept(tokComma) && (!enclosed || !p.at(tokClose)) {
		start, path := p.start(), p.dottedName()
		var name *Node
		if p.accept(tokAs) {
			name = p.name()
		}
		p.push(p.from(start, Alias, name).withText(path))
	}
	return p.since(mark)
}

// modulePath reads what follows `from`.
func (p *parser) modulePath() string {
	dots := 0
	for p.at(tokDot) || p.at(tokEllipsis) {
		dots += len(p.take())
	}
	if dots > 0 && p.at(tokImport) {
		return strings.Repeat(".", dots)
	}
	return strings.Repeat(".", dots) + p.dottedName()
}

func (p *parser) dottedName() string {
	parts := append(make([]string, 0, 8), p.identifier())
	for p.accept(tokDot) {
		parts = append(parts, p.identifier())
	}
	return strings.Join(parts, ".")
}
