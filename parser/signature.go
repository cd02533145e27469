package parser

// pushArguments builds the arguments of a call or a class.
func (b *builder) pushArguments(n int32) {
	if b.rule(n) == "generator_expression" {
		b.push(b.expression(n))
		return
	}
	if b.tokens[b.first(n)+1].kind == tokComma {
		b.unexpected(b.first(n) + 1)
	}
	keywords, unpacked := false, false
	for kid := n + 1; kid < b.next(n); kid = b.next(kid) {
		node := b.argument(kid)
		switch {
		case node.Kind == DoubleStarred:
			unpacked = true
		case node.Kind == Keyword:
			keywords = true
		case unpacked || keywords && node.Kind != Starred:
			refuse(node.Start, "a positional argument follows a keyword argument")
		}
		b.push(node)
	}
}

func (b *builder) argument(n int32) *Node {
	i, end := b.first(n), b.tokens[b.last(n)].end
	switch {
	case b.claim(i-1, tokEquals) && b.claim(i-2, tokKeywordName):
		return b.node(Keyword, b.tokens[i-2].start, end, b.expression(n)).withText(b.identifier(i - 2))
	case b.claim(i-1, tokDoubleStar):
		return b.node(DoubleStarred, b.tokens[i-1].start, end, b.expression(n))
	}
	return b.looseElement(n)
}

// parameters builds the Seq of a def or a lambda, and checks their order.
func (b *builder) parameters(n int32) *Node {
	mark := len(b.pending)
	var slash, star, defaults, closed bool
	for kid := n + 1; kid < b.next(n); kid = b.next(kid) {
		i := b.first(kid)
		if closed {
			refuse(b.tokens[i].start, "no parameter can follow the ** parameter")
		}
		switch b.rule(kid) {
		case "positional_separator":
			if slash || star || len(b.pending) == mark {
				b.unexpected(i)
			}
			slash = true
			for _, param := range b.pending[mark:] {
				param.Flags |= PositionalOnly
			}
		case "keyword_separator":
			if star || b.next(kid) == b.next(n) || b.tokens[i+2].kind == tokDoubleStar {
				b.unexpected(i)
			}
			star = true
		default:
			param := b.parameter(kid)
			switch hasDefault := param.Kids[1] != nil; {
			case param.Has(VarArgs|VarKeywords) && hasDefault, param.Has(VarArgs) && star:
				b.unexpected(i - 1)
			case param.Has(VarArgs | VarKeywords):
				star, closed = true, param.Has(VarKeywords)
			case star:
				param.Flags |= KeywordOnly
			case defaults && !hasDefault:
				refuse(param.Start, "a parameter without a default follows one with a default")
			default:
				defaults = hasDefault
			}
			b.push(param)
		}
	}
	return b.seq(b.tokens[b.first(n)].end, b.since(mark)...)
}

// parameter spans the name and the annotation, as in Python's ast.
func (b *builder) parameter(n int32) *Node {
	i := b.first(n)
	if b.tokens[i].kind != tokName {
		b.unexpected(i)
	}
	var flags Flags
	if b.claim(i-1, tokStar) {
		flags = VarArgs
	} else if b.claim(i-1, tokDoubleStar) {
		flags = VarKeywords
	}
	var annotation, fallback *Node
	end := i
	for kid := n + 2; kid < b.next(n); kid = b.next(kid) {
		switch {
		case b.rule(kid) != "type":
			fallback = b.expression(kid)
		case flags == VarArgs:
			annotation, end = b.starred(b.unwrap(kid)), b.last(kid)
		default:
			annotation, end = b.expression(b.unwrap(kid)), b.last(kid)
		}
	}
	return b.node(Param, b.tokens[i].start, b.tokens[end].end, annotation, fallback).withText(b.identifier(i)).withFlags(flags)
}

// unwrap returns the expression that the skeleton put in a lambda.
func (b *builder) unwrap(n int32) int32 {
	if b.rule(n) == "type" {
		n++
	}
	if b.rule(n) != "lambda" {
		b.unexpected(b.last(n))
	}
	return n + 1
}

// checkTypeParameters checks the nodes from kid up to end, which are names,
// bounds and defaults in one list. It returns the names.
func (b *builder) checkTypeParameters(kid, end int32) (names []string) {
	previous := tokComma
	for ; kid < end; kid = b.next(kid) {
		separator, n := b.tokens[b.first(kid)].kind, b.unwrap(kid)
		switch {
		case separator == tokColon && previous == tokComma:
			b.expression(n)
		case separator == tokEquals && previous == tokStar:
			b.starred(n)
		case separator == tokEquals && previous != tokEquals:
			b.expression(n)
		case separator == tokOpen || separator == tokComma:
			separator = tokComma
			if i := b.first(n) - 1; b.claim(i, tokStar) || b.claim(i, tokDoubleStar) {
				separator = b.tokens[i].kind
			}
			names = append(names, b.name(n).Text)
		default:
			b.unexpected(b.first(kid))
		}
		previous = separator
	}
	return names
}

// definition builds a def or a class, with its decorators.
func (b *builder) definition(p piece) *Node {
	start, mark := b.tokens[p.first].start, len(b.pending)
	for ; b.spelling(p.first) == "@"; p = b.take() {
		b.push(b.test(p))
		if !b.at(p.indent) {
			refuse(b.tokens[p.end].start, "expected a def or a class after a decorator")
		}
	}
	n, kind := p.root, FunctionDef
	if b.rule(n) == "class_definition" {
		kind = ClassDef
	} else if b.rule(n) != "function_definition" {
		refuse(b.tokens[p.first].start, "expected a def or a class after a decorator")
	}
	decorators, name := b.seq(start, b.since(mark)...), b.name(n+1)
	var list, returns *Node
	for kid := b.next(n + 1); kid < b.next(n); kid = b.next(kid) {
		switch b.rule(kid) {
		case "type_parameter":
			if b.generics == nil {
				b.generics = map[*Node][]string{}
			}
			b.generics[name] = b.checkTypeParameters(kid+1, b.next(kid))
		case "parameters":
			list = b.parameters(kid)
		case "argument_list":
			b.pushArguments(kid)
			list = b.seq(name.End, b.since(mark)...)
		case "type":
			returns = b.expression(b.unwrap(kid))
		}
	}
	if list == nil {
		list = b.seq(name.End)
	}
	return b.compound(p, kind, decorators, list, returns, b.block(p), name).withText(name.Text)
}
