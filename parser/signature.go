package parser

// pushArguments reads the parentheses of a call or a class. Only those of a call can be a generator's too.
func (p *parser) pushArguments(call bool) {
	start, mark := p.open(), len(p.pending)
	keywords, unpacked := false, false
	for more := true; more && !p.at(tokClose); more = p.accept(tokComma) {
		node := p.argument()
		switch {
		case node.Kind == DoubleStarred:
			unpacked = true
		case node.Kind == Keyword:
			keywords = true
		case call && len(p.pending) == mark && p.atClause():
			p.push(p.closed(start, Generator, p.comprehension(node)...))
			return
		case !p.at(tokComma) && !p.at(tokClose):
			p.unexpected()
		case unpacked || keywords && node.Kind != Starred:
			refuse(node.Start, "a positional argument follows a keyword argument")
		}
		p.push(node)
	}
	p.expect(tokClose)
}

func (p *parser) argument() *Node {
	switch {
	case p.atNameAnd(tokEquals):
		start, name := p.start(), p.identifier()
		return p.from(start, Keyword, p.after(tokEquals)).withText(name)
	case p.at(tokDoubleStar):
		return p.unpacking(DoubleStarred)
	}
	return p.looseElement()
}

// parameters reads the Seq of a def or a lambda and the token that closes it, and checks their order.
func (p *parser) parameters(closer tokenKind) *Node {
	offset, mark := p.end(), len(p.pending)
	var slash, star, defaults, closed bool
	for more := true; more && !p.at(closer); more = p.accept(tokComma) {
		switch first := p.pos; {
		case closed:
			refuse(p.start(), "no parameter can follow the ** parameter")
		case p.at(tokSlash) && !slash && !star && len(p.pending) > mark:
			p.pos, slash = p.pos+1, true
			for _, param := range p.pending[mark:] {
				param.Flags |= PositionalOnly
			}
		case p.at(tokStar) && (p.tokens[first+1].kind == tokComma || p.tokens[first+1].kind == closer):
			// A bare "*" needs a keyword-only parameter.
			if p.pos++; star || !p.at(tokComma) || p.tokens[first+2].kind == tokDoubleStar || p.tokens[first+2].kind == closer {
				p.unexpectedAt(first)
			}
			star = true
		default:
			param := p.parameter(closer != tokColon)
			switch hasDefault := param.Kids[1] != nil; {
			case param.Has(VarArgs|VarKeywords) && hasDefault, param.Has(VarArgs) && star:
				p.unexpectedAt(first)
			case param.Has(VarArgs | VarKeywords):
				star, closed = true, param.Has(VarKeywords)
			case star:
				param.Flags |= KeywordOnly
			case defaults && !hasDefault && (p.at(tokComma) || p.at(closer)):
				refuse(param.Start, "a parameter without a default follows one with a default")
			default:
				defaults = hasDefault
			}
			p.push(param)
		}
	}
	p.expect(closer)
	return p.seq(offset, p.since(mark)...)
}

// stars reads any "*" or "**" before a parameter.
func (p *parser) stars() Flags {
	switch {
	case p.accept(tokStar):
		return VarArgs
	case p.accept(tokDoubleStar):
		return VarKeywords
	}
	return 0
}

// parameter spans the name and the annotation, as in Python's ast.
func (p *parser) parameter(annotated bool) *Node {
	flags, start, name := p.stars(), p.start(), p.identifier()
	var annotation *Node
	if annotated && p.accept(tokColon) {
		annotation = p.typeFor(flags)
	}
	return p.node(Param, start, p.end(), annotation, p.after(tokEquals)).withText(name).withFlags(flags)
}

// typeFor reads the annotation of a parameter or the default of a type parameter, which for *args may be unpacked.
func (p *parser) typeFor(flags Flags) *Node {
	if flags == VarArgs {
		return p.starred()
	}
	return p.expression()
}

// typeParameters reads any brackets after the name of a def, a class or a type alias, and returns the names in them.
func (p *parser) typeParameters() (names []string) {
	if !p.accept(tokSquare) {
		return nil
	}
	for names == nil || p.accept(tokComma) && !p.at(tokClose) {
		flags := p.stars()
		if names = append(names, p.identifier()); flags == 0 {
			p.after(tokColon)
		}
		if p.accept(tokEquals) {
			p.typeFor(flags)
		}
	}
	p.expect(tokClose)
	return names
}

// definition reads a def or a class, with its decorators.
func (p *parser) definition() *Node {
	decorators := p.decorators()
	start, async, kind := p.start(), p.async(), FunctionDef
	if async == 0 && p.accept(tokClass) {
		kind = ClassDef
	} else if !p.accept(tokDef) {
		refuse(start, "expected a def or a class after a decorator")
	}
	name := p.name()
	if generics := p.typeParameters(); generics != nil {
		if p.generics == nil {
			p.generics = map[*Node][]string{}
		}
		p.generics[name] = generics
	}
	var list, returns *Node
	if kind == FunctionDef {
		p.expect(tokParenthesis)
		list, returns = p.parameters(tokClose), p.after(tokArrow)
	} else {
		mark := len(p.pending)
		if p.at(tokParenthesis) {
			p.pushArguments(false)
		}
		list = p.seq(name.End, p.since(mark)...)
	}
	return p.compound(start, kind, decorators, list, returns, p.block(), name).withText(name.Text).withFlags(async)
}

func (p *parser) decorators() *Node {
	start, indent, mark := p.start(), p.indent, len(p.pending)
	for p.accept(tokAt) {
		p.push(p.named())
		lineEnd := p.start()
		if p.endLine(); p.indent != indent {
			refuse(lineEnd, "expected a def or a class after a decorator")
		}
	}
	return p.seq(start, p.since(mark)...)
}
