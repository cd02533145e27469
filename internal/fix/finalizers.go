package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/parser"
)

// finalize(self, self.buffer.close) in place of a method or lambda that makes that one call.
func passResource(d *draft) bool {
	site, callback := d.local(&d.Store.Site), d.Store.To
	if site == nil || d.Store.Site.Inner != nil || callback.Func == nil || callback.Func.Module() != d.module || !d.Subject.Has(graph.Receiver) ||
		site.Node.Kind != parser.Call || len(site.Node.Kids) != 3 || site.Node.Last() != d.node(callback.Site.Op) {
		return false
	}
	f, receiver := callback.Func, name(d.Subject)
	var call *parser.Node
	switch {
	case f.Kind == ir.Lambda && len(f.Params) == 0:
		call = suite(d.def(f))
	case callback.Shape == graph.BoundMethod && len(f.Params) == 1 && f.Params[0].Name == receiver && len(f.Decorators()) == 0 &&
		!f.Suspends() && len(body(d.def(f))) == 1 && body(d.def(f))[0].Kind == parser.ExprStmt:
		call = body(d.def(f))[0].Kids[0]
	}
	if !call.Is(parser.Call) {
		return false
	}
	var parts []string
	for _, part := range call.Kids {
		if !d.subject().IsSettled(d.op(part), receiver, &d.Store.Site) {
			return false
		}
		parts = append(parts, d.uncast(part, site))
	}
	d.replace(site.Node.Last(), strings.Join(parts, ", "))
	return d.offer("pass-resource", "give the finalizer what it works on instead of `%s`, if that is never replaced", receiver)
}

// uncast returns the text of an expression without a cast of an attribute that the site's own block has just set,
// where a type checker knows its type and would call the cast redundant.
func (d *draft) uncast(n *parser.Node, site *site) string {
	at, _ := locate(d.def(site.Func), site.Statement)
	for _, cast := range find(n, func(call *parser.Node) bool { return call.Kind == parser.Call && d.program.IsCast(d.op(call)) }) {
		value := d.text(cast.Last())
		if slices.ContainsFunc(at.parent().Kids, func(statement *parser.Node) bool {
			target, _ := assignment(statement)
			return target != nil && statement.End < at.Start && d.text(target) == value
		}) {
			return strings.Replace(d.text(n), d.text(cast.Node), value, 1)
		}
	}
	return d.text(n)
}
