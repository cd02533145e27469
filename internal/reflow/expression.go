package reflow

import (
	"slices"
	"strings"

	"unleak/parser"
)

// expression keeps the parentheses that n has. It is nil for no node.
func (b builder) expression(n *parser.Node) *doc {
	if n == nil {
		return nil
	}
	if n.Has(parser.Parenthesized) {
		return b.parenthesized(n)
	}
	return b.bare(n)
}

func (b builder) parenthesized(n *parser.Node) *doc {
	return b.brackets("()", n.Start, b.following(n.End), bare(n))
}

func bare(n *parser.Node) content { return func(b builder) *doc { return b.bare(n) } }

var (
	pairs = map[parser.Kind]string{
		parser.List: "[]", parser.Set: "{}", parser.Dict: "{}",
		parser.ListComp: "[]", parser.SetComp: "{}", parser.DictComp: "{}", parser.Generator: "()",
	}
	prefixes = map[parser.Kind]string{parser.Starred: "*", parser.DoubleStarred: "**", parser.Yield: "yield", parser.YieldFrom: "yield from"}
)

func (b builder) bare(n *parser.Node) *doc {
	k := n.Kids
	switch n.Kind {
	case parser.Attribute, parser.Call, parser.Subscript:
		if b.bracketed && fluent(n) {
			return group(b.chain(n, soft))
		}
		return b.chain(n, nil)
	case parser.BoolOp, parser.BinOp, parser.Compare:
		return b.operation(n)
	case parser.List, parser.Set, parser.Dict:
		return b.collection(pairs[n.Kind], k, n.End-1)
	case parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator:
		return b.brackets(pairs[n.Kind], b.start(k[0]), n.End-1, func(b builder) *doc { return b.comprehension(n) })
	case parser.Tuple:
		return b.tuple(n, builder.parensIfBroken)
	case parser.Pair:
		return group(b.expression(k[0]), ": ", b.expression(k[1]))
	case parser.Keyword:
		return cat(n.Text+"=", b.expression(k[0]))
	case parser.Starred, parser.DoubleStarred:
		return cat(prefixes[n.Kind], b.expression(k[0]))
	case parser.UnaryOp:
		return cat(strings.Replace(n.Text, "not", "not ", 1), b.expression(k[0]))
	case parser.Await:
		return cat("await ", b.expression(k[0]))
	case parser.Yield, parser.YieldFrom:
		return cat(prefixes[n.Kind], b.operand(" ", k[0]))
	case parser.NamedExpr:
		return cat(b.group(b.expression(k[0]), b.gap(k[0].End)), ":= ", b.expression(k[1]))
	case parser.IfExp:
		return b.group(b.conditional(n))
	case parser.Lambda:
		return cat(b.lambdaHead(n), b.lambdaBody(n.Last()))
	case parser.Slice:
		return b.slice(n)
	case parser.String:
		return b.group(b.strings(n))
	case parser.Param:
		return b.parameter(n)
	case parser.Alias:
		return cat(n.Text, b.operand(" as ", k[0]))
	case parser.WithItem:
		return cat(b.expression(k[0]), b.operand(" as ", k[1]))
	case parser.Name:
		return cat(n.Text)
	}
	return cat(b.source[n.Start:n.End])
}

func isLink(n *parser.Node) bool {
	return n.Kind == parser.Attribute || n.Kind == parser.Call || n.Kind == parser.Subscript
}

// afterBracket reports whether n is the `.b` of `a().b`, `a[0].b` or `(a).b`.
func afterBracket(n *parser.Node) bool {
	return n.Kind == parser.Attribute && (n.Kids[0].Has(parser.Parenthesized) || n.Kids[0].Kind == parser.Call || n.Kids[0].Kind == parser.Subscript)
}

// fluent reports whether n is a chain of calls that breaks before its dots.
func fluent(n *parser.Node) bool {
	dots := 0
	for more := isLink(n); more; more = isLink(n) && !n.Has(parser.Parenthesized) {
		if afterBracket(n) {
			dots++
		}
		n = n.Kids[0]
	}
	return dots > 1
}

// chain builds attributes, calls and subscripts, with beforeDot after each bracket.
func (b builder) chain(n *parser.Node, beforeDot *doc) *doc {
	d := cat()
	if head := n.Kids[0]; isLink(head) && !head.Has(parser.Parenthesized) {
		d.fill(b.chain(head, beforeDot))
	} else {
		d.fill(b.expression(head))
	}
	switch {
	case n.Kind == parser.Call:
		return d.fill(b.arguments(n.Kids[1:], n.End-1))
	case n.Kind == parser.Subscript:
		return d.fill(b.brackets("[]", b.start(n.Kids[1]), n.End-1, func(b builder) *doc { return b.index(n.Kids[1]) }))
	case afterBracket(n) && beforeDot != nil:
		d.fill(b.trailing(n.End), beforeDot, b.ownLines(n.End))
	}
	return d.fill("." + n.Text)
}

func (b builder) index(n *parser.Node) *doc {
	switch {
	case n.Kind != parser.Tuple || b.enclosed(n):
		return b.expression(n)
	case len(n.Kids) == 1 && b.code[n.End-1] == ',':
		return cat(b.expression(n.Kids[0]), ",")
	}
	return group(b.items(n.Kids, n.End))
}

// tuple gives optional parentheses to a tuple that has none.
func (b builder) tuple(n *parser.Node, optional func(builder, content) *doc) *doc {
	switch {
	case len(n.Kids) == 1:
		return b.brackets("()", b.start(n.Kids[0]), n.End-1, func(b builder) *doc { return cat(b.expression(n.Kids[0]), ",") })
	case b.enclosed(n):
		return b.collection("()", n.Kids, n.End-1)
	}
	return optional(b, func(b builder) *doc { return b.items(n.Kids, n.End) })
}

func (b builder) comprehension(n *parser.Node) *doc {
	d := group(b.expression(n.Kids[0]))
	if strings.Contains(b.source[b.previous(b.start(n.Kids[0])):n.Kids[0].Start], "#") {
		d.fill(expand)
	}
	for _, clause := range n.Kids[1:] {
		d.fill(b.gap(clause.Start), async(clause), "for ")
		if target := clause.Kids[0]; target.Kind == parser.Tuple && len(target.Kids) > 1 && !b.enclosed(target) {
			d.fill(b.oneLine(target.Kids))
		} else {
			d.fill(b.expression(target))
		}
		d.fill(" in ", b.expression(clause.Kids[1]))
		for _, condition := range clause.Kids[2:] {
			d.fill(b.gap(b.start(condition)), "if ", b.expression(condition))
		}
	}
	return d
}

func async(n *parser.Node) string {
	if n.Has(parser.Async) {
		return "async "
	}
	return ""
}

// oneLine joins nodes with commas, and no place to break.
func (b builder) oneLine(items []*parser.Node) *doc {
	d := cat()
	for i, n := range items {
		if i > 0 {
			d.fill(", ")
		}
		d.fill(b.expression(n))
	}
	return d
}

func (b builder) conditional(n *parser.Node) *doc {
	test, other := n.Kids[0], n.Kids[2]
	d := cat(b.expression(n.Kids[1]), b.gap(b.start(test)), "if ", b.expression(test), b.gap(b.start(other)), "else ")
	if other.Kind == parser.IfExp && !other.Has(parser.Parenthesized) {
		return d.fill(b.conditional(other))
	}
	return d.fill(b.expression(other))
}

func (b builder) lambdaHead(n *parser.Node) *doc {
	if params := withMarkers(n.Kids[1].Kids); len(params) > 0 {
		return cat("lambda ", b.oneLine(params), ": ")
	}
	return cat("lambda: ")
}

func (b builder) lambdaBody(n *parser.Node) *doc {
	switch {
	case b.needs(n) == keepParens || n.Has(parser.Parenthesized) && b.commented(b.following(n.End)):
		return b.parenthesized(n)
	case (n.Kind == parser.Call || n.Kind == parser.Subscript) && !fluent(n):
		d := b.bare(n)
		choice := newDoc(firstFit, d, group(d, expand), cat("(", block(d), ")"))
		choice.forced = d.forced
		return choice
	case b.ownBrackets(n) && !fluent(n):
		return b.bare(n)
	}
	return b.parensIfBroken(bare(n))
}

// withMarkers adds the "/" and the "*" among parameters.
func withMarkers(params []*parser.Node) (all []*parser.Node) {
	for i, n := range params {
		if n.Has(parser.KeywordOnly) && (i == 0 || !params[i-1].Has(parser.KeywordOnly|parser.VarArgs)) {
			all = append(all, &parser.Node{Kind: parser.Name, Text: "*"})
		}
		all = append(all, n)
		if n.Has(parser.PositionalOnly) && (i+1 == len(params) || !params[i+1].Has(parser.PositionalOnly)) {
			all = append(all, &parser.Node{Kind: parser.Name, Text: "/"})
		}
	}
	return all
}

func (b builder) parameter(n *parser.Node) *doc {
	d, equals := cat(), "="
	if n.Has(parser.VarArgs) {
		d.fill("*")
	} else if n.Has(parser.VarKeywords) {
		d.fill("**")
	}
	if d.fill(n.Text); n.Kids[0] != nil {
		d.fill(": ", b.expression(n.Kids[0]))
		equals = " = "
	}
	if n.Kids[1] != nil {
		d.fill(equals, b.expression(n.Kids[1]))
	}
	return d
}

// slice has spaces around its colons unless every part is plain.
func (b builder) slice(n *parser.Node) *doc {
	spaced := slices.ContainsFunc(n.Kids, func(part *parser.Node) bool { return part != nil && !plain(part, false) })
	pad := func(part *parser.Node) string {
		if spaced && part != nil {
			return " "
		}
		return ""
	}
	lower, upper, stride := n.Kids[0], n.Kids[1], n.Kids[2]
	d := cat(b.expression(lower), pad(lower), ":", pad(upper), b.expression(upper))
	if last := b.previous(n.End); stride != nil || b.code[last] == ':' && (upper != nil || last > n.Start && b.code[b.previous(last)] == ':') {
		d.fill(pad(upper), ":", pad(stride), b.expression(stride))
	}
	return d
}

// plain reports whether n is a name or a constant with any signs, or if dotted an attribute of one.
func plain(n *parser.Node, dotted bool) bool {
	if n.Kind == parser.UnaryOp && n.Text != "not" || n.Kind == parser.Attribute && dotted {
		return plain(n.Kids[0], dotted)
	}
	return n.Kind == parser.Name || n.Kind >= parser.String
}

// strings keeps adjacent literals on separate lines if they are so. They would be
// one literal by now if they had fitted on one.
func (b builder) strings(n *parser.Node) *doc {
	d, parts := cat(), b.literals(n)
	for i, part := range parts {
		if i > 0 {
			if d.fill(b.gap(part.Start)); strings.Contains(b.source[parts[i-1].End:part.Start], "\n") {
				d.fill(expand)
			}
		}
		d.fill(cut(b.source, part))
	}
	return d
}
