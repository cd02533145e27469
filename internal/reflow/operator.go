package reflow

import (
	"slices"
	"strings"

	"unleak/parser"
)

// looseness ranks the operators: a line breaks at the highest first.
var looseness = map[string]int{
	".": 1, "**": 2, "~": 3, "*": 4, "/": 4, "//": 4, "%": 4, "@": 4, "+": 5, "-": 5, "<<": 6, ">>": 6, "&": 7, "^": 8, "|": 9,
	"<": 10, ">": 10, "<=": 10, ">=": 10, "==": 10, "!=": 10, "in": 10, "not in": 10, "is": 10, "is not": 10,
	"and": 11, "or": 11, "if": 12,
}

// A term is an operand with the operator before it, if there is one.
type term struct {
	operator string
	*parser.Node
}

func isOperation(n *parser.Node) bool {
	return n.Kind == parser.BoolOp || n.Kind == parser.BinOp || n.Kind == parser.Compare
}

// terms lists the operands of n, and of the operations in it that have no parentheses.
func (b builder) terms(n *parser.Node, operator string) (all []term) {
	for i, kid := range n.Kids {
		if i > 0 {
			operator = strings.Join(strings.Fields(strings.Trim(b.code[n.Kids[i-1].End:kid.Start], blank+"()")), " ")
		}
		if isOperation(kid) && !kid.Has(parser.Parenthesized) {
			all = append(all, b.terms(kid, operator)...)
		} else {
			all = append(all, term{operator, kid})
		}
	}
	return all
}

// operation breaks between adjacent string literals first, and then at its loosest operators.
func (b builder) operation(n *parser.Node) *doc {
	terms, d := b.terms(n, ""), b.group()
	for lead := (*doc)(nil); len(terms) > 0; {
		i := slices.IndexFunc(terms, func(t term) bool {
			return t.Kind == parser.String && !t.Has(parser.Parenthesized) && len(b.literals(t.Node)) > 1
		})
		switch {
		case i < 0 && lead == nil:
			return b.run(terms)
		case i < 0:
			return d.fill(b.group(lead, b.run(terms)))
		case i > 0:
			d.fill(b.group(lead, b.run(terms[:i]), b.gap(terms[i].Start), terms[i].operator+" "))
		default:
			d.fill(lead)
		}
		d.fill(b.strings(terms[i].Node))
		if terms = terms[i+1:]; len(terms) > 0 {
			lead = cat(b.gap(b.start(terms[0].Node)), terms[0].operator+" ")
		}
	}
	return d
}

// run builds terms without the operator of the first.
func (b builder) run(terms []term) *doc {
	if len(terms) == 1 {
		return b.expression(terms[0].Node)
	}
	loosest := 0
	for _, t := range terms[1:] {
		loosest = max(loosest, looseness[t.operator])
	}
	tight := func(t term) bool { return plain(t.Node, true) && !t.Has(parser.Parenthesized) }
	d, from := b.group(), 0
	for i := 1; i < len(terms); i++ {
		if t := terms[i]; looseness[t.operator] == loosest {
			if d.fill(b.run(terms[from:i])); t.operator == "**" && tight(terms[i-1]) && tight(t) {
				d.fill("**")
			} else {
				d.fill(b.gap(b.start(t.Node)), t.operator+" ")
			}
			from = i
		}
	}
	return d.fill(b.run(terms[from:]))
}
