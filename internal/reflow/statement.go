package reflow

import (
	"slices"
	"strings"

	"unleak/parser"
)

// build returns the doc of a line. That of a kind of statement that it does not
// know is empty, and so does not mean what the line does.
func (m *Manner) build(l *line) *doc {
	pending := l.Comments
	b := builder{line: l, style: m.Style, pending: &pending}
	d := b.statement(l.root)
	if l.opensBlock() {
		d.fill(":")
	}
	return d.fill(b.trailing(l.end()))
}

func (b builder) statement(n *parser.Node) *doc {
	k := n.Kids
	switch n.Kind {
	case parser.ExprStmt:
		if k[0].Kind == parser.BinOp && slices.Contains([]string{"|", "^", "<<", ">>", "+", "-"}, k[0].Text) {
			return b.operand("", k[0])
		}
		return cat(b.expression(k[0]))
	case parser.Assign, parser.AugAssign:
		return b.assignment(k[:len(k)-1], " "+n.Text+"= ", n.Last())
	case parser.AnnAssign:
		return cat(b.expression(k[0]), ": ", b.annotated(k[1], k[2]))
	case parser.Return:
		if k[0] == nil {
			return cat("return")
		}
		if k[0].Kind == parser.Tuple && len(k[0].Kids) == 2 {
			return cat("return ", b.tuple(k[0], builder.parensIfNeeded))
		}
		return cat("return ", b.value(k[0]))
	case parser.Raise:
		return cat("raise", b.operand(" ", k[0]), b.operand(" from ", k[1]))
	case parser.Assert:
		return cat("assert ", b.optional(k[0]), b.message(k[1]))
	case parser.Delete:
		if len(k) == 1 {
			return cat("del ", b.optional(k[0]))
		}
		return cat("del ", b.parensIfBroken(func(b builder) *doc { return b.items(k, n.End) }))
	case parser.ImportFrom:
		return cat("from "+n.Text+" import ", b.imported(n))
	case parser.If, parser.While:
		if b.keyword == "elif" {
			k = k[2].Kids[0].Kids
		}
		return cat(b.keyword+" ", b.condition(k[0]))
	case parser.For:
		return cat(async(n), "for ", b.loopTarget(k[0]), " in ", b.optional(k[1]))
	case parser.With:
		return cat(async(n), "with ", b.managers(k[0].Kids))
	case parser.Try:
		if b.keyword == "except" && k[1].Kids[0].Kids[0] != nil {
			handler := k[1].Kids[0]
			return cat("except ", b.optional(handler.Kids[0]), b.operand(" as ", handler.Kids[1]))
		}
	case parser.FunctionDef, parser.ClassDef:
		return b.definition(n)
	}
	return cat()
}

func (b builder) condition(n *parser.Node) *doc {
	if n.Kind == parser.NamedExpr && !b.holdsComment(n) {
		return b.breakable(n)
	}
	return b.optional(n)
}

func (b builder) message(n *parser.Node) *doc {
	switch {
	case n == nil:
		return nil
	case b.holdsComment(n) || b.needs(n) == toBreak || b.needs(n) == keepParens || b.ownBrackets(n) && !isLink(n):
		return cat(", ", b.optional(n))
	}
	return cat(", ", b.parensIfBroken(bare(n)))
}

func (b builder) loopTarget(n *parser.Node) *doc {
	if n.Kind != parser.Tuple || len(n.Kids) < 2 {
		return b.optional(n)
	}
	closing := n.End
	if b.enclosed(n) {
		closing--
	}
	return b.parensIfNeeded(func(b builder) *doc { return b.items(n.Kids, closing) })
}

func (b builder) imported(n *parser.Node) *doc {
	if n.Kids[0].Text == "*" {
		return cat("*")
	}
	closing := n.End
	if b.code[n.End-1] == ')' {
		closing = n.End - 1
	}
	return group(whenBroken("("), b.lines(n.Kids[0].Start, closing, func(b builder) *doc { return b.commaAfterEach(n.Kids, closing) }), whenBroken(")"))
}

// commaAfterEach is like items, but a single one that has a line to itself gets a comma too.
func (b builder) commaAfterEach(items []*parser.Node, closing int32) *doc {
	if len(items) > 1 || !b.style.SkipMagicComma && b.code[b.previous(closing)] == ',' {
		return b.items(items, closing)
	}
	return cat(b.expression(items[0]), whenBroken(","))
}

// parameters may also share a line between their brackets.
func (b builder) parameters(params []*parser.Node, closing int32) *doc {
	if len(params) == 1 {
		return b.commaAfterEach(params, closing)
	}
	return group(b.items(params, closing))
}

// managers builds the items of a with statement.
func (b builder) managers(items []*parser.Node) *doc {
	closing := b.previous(b.end())
	if last := b.previous(closing); b.code[last] == ')' && last >= items[len(items)-1].End {
		closing = last
	}
	value, target := items[0].Kids[0], items[0].Kids[1]
	single := len(items) == 1 && b.code[b.previous(closing)] != ','
	switch {
	case single && (target == nil || value.Has(parser.Parenthesized) || b.style.Python38):
		return cat(b.optional(value), b.operand(" as ", target))
	case single && b.breaksAtEdge(value):
		return b.parensIfNeeded(bare(items[0]))
	case b.style.Python38 && closing == b.previous(b.end()):
		return b.oneLine(items)
	}
	return group(whenBroken("("), b.lines(items[0].Start, closing, func(b builder) *doc { return b.items(items, closing) }), whenBroken(")"))
}

func (b builder) definition(n *parser.Node) *doc {
	decorators, list, returns, body := n.Kids[0].Kids, n.Kids[1].Kids, n.Kids[2], n.Kids[3]
	if len(decorators) > 0 {
		return b.operand("@", decorators[0])
	}
	head := b.code[:min(body.Start, b.end())]
	if returns != nil {
		head = head[:strings.LastIndex(head[:returns.Start], "->")]
	}
	closing, signature := int32(strings.LastIndexByte(head, ')')), group()
	switch params := withMarkers(list); {
	case n.Kind == parser.FunctionDef && len(list) > 0:
		first := b.following(n.Last().End + 1)
		signature.fill("(", b.lines(first, closing, func(b builder) *doc { return b.parameters(params, closing) }), ")")
	case n.Kind == parser.FunctionDef || len(list) > 0:
		signature.fill(b.arguments(list, closing))
	}
	switch {
	case returns == nil:
	case returns.Kind == parser.Subscript || len(list) > 0 && b.needs(returns) == toMove:
		signature.fill(" -> ", b.bare(returns))
	default:
		signature.fill(" -> ", b.optional(returns))
	}
	d := cat(async(n), b.keyword+" "+n.Text, signature)
	if !b.opensBlock() {
		d.fill(": ...")
	}
	return d
}
