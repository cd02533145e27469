package parser

import "strings"

func (b *builder) simpleStatement(n int32) *Node {
	switch b.rule(n) {
	case "expression_statement":
		return b.expressionStatement(n)
	case "return_statement":
		if !b.hasKids(n) {
			return b.over(n, Return, nil)
		}
		return b.over(n, Return, b.value(n+1))
	case "import_statement", "import_from_statement":
		return b.importStatement(n)
	case "raise_statement":
		return b.raise(n)
	case "assert_statement":
		return b.assert(n)
	case "delete_statement":
		return b.deleteStatement(n)
	case "global_statement":
		return b.over(n, Global, b.each(n, (*builder).name)...)
	case "nonlocal_statement":
		return b.over(n, Nonlocal, b.each(n, (*builder).name)...)
	case "pass_statement":
		return b.over(n, Pass)
	case "break_statement":
		return b.over(n, Break)
	case "continue_statement":
		return b.over(n, Continue)
	}
	b.unexpected(b.first(n))
	return nil
}

func (b *builder) expressionStatement(n int32) *Node {
	lead := b.lead(n)
	start, end := b.tokens[lead].start, b.tokens[b.last(n)].end
	switch rule := b.rule(n + 1); {
	case rule == "assignment" && b.claim(lead, tokSoftKeyword):
		return b.typeAlias(n+1, start, end)
	case rule == "assignment":
		return b.assignment(n+1, start, end)
	case rule == "augmented_assignment":
		operator := strings.TrimSuffix(b.spelling(b.last(n+2)+1), "=")
		return b.node(AugAssign, start, end, b.singleTarget(n+2), b.value(b.next(n+2))).withText(operator)
	case b.last(n+1) != b.last(n):
		return b.node(ExprStmt, start, end, b.bareTuple(n))
	}
	return b.node(ExprStmt, start, end, b.value(n+1))
}

func (b *builder) assignment(n, start, end int32) *Node {
	if annotation := b.next(n + 1); b.rule(annotation) == "type" {
		var value *Node
		if b.next(annotation) < b.next(n) {
			value = b.value(b.next(annotation))
		}
		return b.node(AnnAssign, start, end, b.singleTarget(n+1), b.expression(b.unwrap(annotation)), value)
	}
	mark := len(b.pending)
	for ; b.rule(n) == "assignment"; n = b.next(n + 1) {
		b.push(b.target(n + 1))
	}
	b.push(b.value(n))
	return b.node(Assign, start, end, b.since(mark)...)
}

func (b *builder) typeAlias(n, start, end int32) *Node {
	name := n + 1
	if b.rule(name) == "subscript" {
		name++
		b.checkTypeParameters(b.next(name), b.next(n+1))
	}
	return b.node(TypeAlias, start, end, b.name(name), b.expression(b.next(n+1)))
}

func (b *builder) target(n int32) *Node { return checkTarget(b.value(n), "assign to") }

func (b *builder) singleTarget(n int32) *Node {
	node := b.target(n)
	if node.Kind == Tuple || node.Kind == List || node.Kind == Starred {
		refuse(node.Start, "only a single target can be annotated or updated in place")
	}
	return node
}

func checkTarget(node *Node, verb string) *Node {
	switch {
	case node.Kind == Name || node.Kind == Attribute || node.Kind == Subscript:
	case node.Kind == Tuple || node.Kind == List || node.Kind == Starred && verb != "delete":
		for _, kid := range node.Kids {
			checkTarget(kid, verb)
		}
	default:
		refuse(node.Start, "cannot %s this expression", verb)
	}
	return node
}

func (b *builder) deleteStatement(n int32) *Node {
	targets := checkTarget(b.value(n+1), "delete")
	if b.rule(n+1) == "expression_list" {
		return b.over(n, Delete, targets.Kids...)
	}
	return b.over(n, Delete, targets)
}

func (b *builder) raise(n int32) *Node {
	if !b.hasKids(n) {
		return b.over(n, Raise, nil, nil)
	}
	if b.rule(n+1) == "expression_list" {
		refuse(b.tokens[b.first(n)].start, "raise with a comma is Python 2; call the exception class")
	}
	if i := b.first(n) + 1; b.tokens[i].kind == tokFrom {
		b.unexpected(i)
	}
	return b.over(n, Raise, b.expression(n+1), b.optional(b.next(n+1), n))
}

func (b *builder) assert(n int32) *Node {
	message := b.next(n + 1)
	if message < b.next(n) && b.next(message) < b.next(n) {
		b.unexpected(b.last(message) + 1)
	}
	return b.over(n, Assert, b.expression(n+1), b.optional(message, n))
}

// optional builds kid if it is still within n.
func (b *builder) optional(kid, n int32) *Node {
	if kid == b.next(n) {
		return nil
	}
	return b.expression(kid)
}

func (b *builder) importStatement(n int32) *Node {
	start, last := b.tokens[b.lead(n)].start, b.tokens[b.last(n)]
	b.claim(b.first(n)-1, tokSoftKeyword)
	if last.kind == tokComma {
		b.unexpected(b.last(n))
	}
	if b.rule(n) == "import_statement" {
		return b.node(Import, start, last.end, b.each(n, (*builder).alias)...)
	}
	mark := len(b.pending)
	for kid := b.next(n + 1); kid < b.next(n); kid = b.next(kid) {
		alias := b.alias(kid)
		if strings.Contains(alias.Text, ".") {
			refuse(alias.Start, "a name imported from a module cannot have dots")
		}
		b.push(alias)
	}
	return b.node(ImportFrom, start, last.end, b.since(mark)...).withText(b.dottedName(b.first(n+1), b.last(n+1)))
}

func (b *builder) alias(n int32) *Node {
	path, name := n, (*Node)(nil)
	switch b.rule(n) {
	case "wildcard_import":
		return b.over(n, Alias, nil).withText("*")
	case "aliased_import":
		path, name = n+1, b.name(b.next(n+1))
	}
	return b.over(n, Alias, name).withText(b.dottedName(b.first(path), b.last(path)))
}
