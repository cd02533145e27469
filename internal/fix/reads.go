package fix

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// The file can take a callback, or what holds it, out of its object and keep it for longer. This file follows such reads.

// read is an expression that gives an object on the chain, or a method of one, starting from the subject.
type read struct {
	use
	owner term
	// isCallback is set when the value is there to be called.
	isCallback bool
}

// reads returns the longest such expression at each place in the file.
func (d *draft) reads() (reads []read) {
	uses := d.attributes(d.Edges[0].Label)
	for _, u := range d.named("getattr") {
		if call := u.parent(); u.heads(parser.Call) && len(call.Kids) > 2 && call.Kids[2].Kind == parser.String && call.Kids[2].Text == d.Edges[0].Label {
			uses = append(uses, u.up())
		}
	}
	for _, u := range uses {
		r := read{u, d.term(u).kid(0), d.Edges[0].To.IsCallback()}
		if u.Kind == parser.Call {
			r.owner = d.term(u).kid(1)
		}
		if !d.mayBeSubject(r.owner) || within(u.Node, d.Site.Statement) {
			continue
		}
		for r.heads(parser.Subscript) || r.heads(parser.Attribute) {
			label := r.parent().Text
			i := slices.IndexFunc(d.Edges[1:], func(e *graph.Edge) bool {
				class := classOf(e.From)
				return label == "" || e.Label == label || class != nil && d.Engine.Member(class, label).Kind == resolve.Method
			})
			if i < 0 {
				break
			}
			step := d.Edges[1+i]
			r.use, r.isCallback = r.up(), step.To.IsCallback() || label != "" && step.Label != label
		}
		if !r.written() {
			reads = append(reads, r)
		}
	}
	return reads
}

// onward returns the read, and the expressions that hold or give its value further on: displays, copies
// and items of a table, and the uses of a local variable, of which it passes so many.
func (d *draft) onward(r read, variables int) []read {
	next := r
	switch parent := r.parent(); {
	case slices.Contains([]parser.Kind{parser.List, parser.Tuple, parser.Starred, parser.Pair, parser.Dict}, parent.Kind),
		parent.Kind == parser.Call && !r.heads(parser.Call) && slices.Contains(consumers, parent.Kids[0].Text):
		next.use = r.up()
		return d.onward(next, variables)
	case r.heads(parser.Attribute) && r.up().heads(parser.Call) && slices.Contains([]string{"get", "pop", "values", "items", "copy"}, parent.Text):
		next.use = r.up().up()
		return d.onward(next, variables)
	}
	reads := []read{r}
	target, _ := assignment(r.parent())
	if r.parent().Kind == parser.For {
		target = r.parent().Kids[0]
	}
	if !target.Is(parser.Name) || variables == 0 {
		return reads
	}
	if v := d.term(r.use).scope.Lookup(target.Text); v != nil {
		for _, next.use = range d.usesOf(v) {
			if !next.written() {
				reads = append(reads, d.onward(next, variables-1)...)
			}
		}
	}
	return reads
}

// leavesOwner reports whether what is read can outlast the object that it is read from.
func (d *draft) leavesOwner(r read) bool {
	kept, base := d.isKept(r), r.owner
	for ; base.Kind == parser.Attribute || base.Kind == parser.Subscript; base = base.kid(0) {
		if base.Kind == parser.Attribute && (d.makesSubject(base) || kept && d.replaced(base.Text)) {
			return true
		}
	}
	// Nothing is known to keep a temporary even until the call.
	if slices.ContainsFunc(alternatives(base.Node), func(n *parser.Node) bool {
		return n.Kind == parser.Await || n.Kind == parser.Call && !isName(n.Kids[0], "super")
	}) {
		return true
	}
	v := base.scope.Lookup(base.Text)
	if !kept || base.Kind != parser.Name || v == nil {
		return kept
	}
	// The variable lets go of the owner: it takes the next one, is deleted or emptied, or ends with its function.
	if slices.ContainsFunc(d.usesOf(v), func(other use) bool {
		if base != r.owner && (other.heads(parser.Subscript) || other.heads(parser.Attribute)) {
			other = other.up()
		}
		return (other.written() && other.Kind != parser.Attribute || slices.Contains([]string{"clear", "pop", "remove"}, other.Text)) && (other.parent().End > r.Start || other.repeats())
	}) {
		return true
	}
	f := v.Scope.Func
	if f == nil {
		return false
	}
	if target, _ := assignment(r.parent()); target.Is(parser.Attribute) && isName(target.Kids[0], v.Name) {
		return false
	}
	// A method's object is its caller's to keep, so only the very value counts.
	return r.parent().Kind == parser.Call || r.parent().Kind == parser.Keyword || d.handsOut(f, r.Node) || !isReceiver(base) && includes(d.trace(d.results(f)...), r.Node)
}

// makesSubject reports whether the attribute is a property that gives a new instance each time.
func (d *draft) makesSubject(attribute term) bool {
	return slices.ContainsFunc(d.callees(attribute), func(f *lower.Func) bool {
		return f.Class != nil && d.Engine.Access(f).Kind == resolve.Property && slices.ContainsFunc(f.Returns, func(n *parser.Node) bool { return n.Kind == parser.Call })
	})
}

// replaced reports whether the file sets an attribute of that name in several places.
func (d *draft) replaced(attribute string) bool {
	return len(slices.DeleteFunc(d.attributes(attribute), func(u use) bool { return !u.written() })) > 1
}

// These builtins keep nothing of what they are given.
var inspectors = []string{"len", "print", "isinstance", "callable", "repr", "str", "bool", "id", "type", "hasattr", "getattr"}

// isKept reports whether the value goes somewhere, and is not only called or looked at.
func (d *draft) isKept(r read) bool {
	switch parent := r.parent(); parent.Kind {
	case parser.Keyword, parser.Call:
		call := r.up()
		if parent.Kind == parser.Keyword {
			call = call.up()
		}
		// A method gives its parts to all sorts of functions, and a callback mostly to one that calls it later.
		lent := r.isCallback || !isReceiver(r.owner) && (d.isSubject(r.owner) || call.Kids[0].Text == "append")
		return !r.heads(parser.Call) && lent && !slices.Contains(inspectors, call.Kids[0].Text)
	case parser.IfExp:
		return parent.Kids[0] != r.Node
	case parser.Assign, parser.AnnAssign, parser.NamedExpr, parser.Return, parser.Yield, parser.Set, parser.BoolOp, parser.AugAssign,
		parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator, parser.Lambda, parser.Param:
		return true
	}
	return false
}
