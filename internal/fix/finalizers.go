package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// finalize(self, self.buffer.close) in place of a method or lambda that makes that one call.
func passResource(d *draft) bool {
	site, callback := d.local(&d.Store.Site), d.Store.To
	if site == nil || d.Store.Site.Inner != nil || callback.Func == nil || callback.Func.Module() != d.module || !d.Subject.Has(graph.Receiver) ||
		site.Node.Kind != parser.Call || len(site.Node.Kids) != 3 || site.Node.Last() != callback.Site.Node {
		return false
	}
	f, receiver := callback.Func, name(d.Subject)
	var call *parser.Node
	switch {
	case f.Node.Kind == parser.Lambda && len(f.Params) == 0:
		call = f.Node.Kids[3]
	case callback.Shape == graph.BoundMethod && len(f.Params) == 1 && f.Params[0].Name == receiver && len(f.Decorators()) == 0 &&
		!suspends(f) && len(body(f.Node)) == 1 && body(f.Node)[0].Kind == parser.ExprStmt:
		call = body(f.Node)[0].Kids[0]
	}
	if !call.Is(parser.Call) {
		return false
	}
	var parts []string
	for _, part := range call.Kids {
		if !d.settled(part, f, site) {
			return false
		}
		parts = append(parts, d.uncast(part, f, site))
	}
	d.replace(site.Node.Last(), strings.Join(parts, ", "))
	return d.offer("pass-resource", "give the finalizer what it works on instead of `%s`, if that is never replaced", receiver)
}

// uncast returns the text of an expression of f without a cast of an attribute that the site's own block has just set,
// where a type checker knows its type and would call the cast redundant.
func (d *draft) uncast(n *parser.Node, f *lower.Func, site *graph.Site) string {
	at, _ := locate(site.Func.Node, site.Statement)
	for _, cast := range find(n, func(call *parser.Node) bool { return d.isCast(term{call, f.Scope}) }) {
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

func (d *draft) isCast(t term) bool {
	return t.Kind == parser.Call && len(t.Kids) == 3 && d.external(t.kid(0)) == "typing.cast"
}

// settled reports whether an expression of f has its final value at the site, and is not the subject or its method.
func (d *draft) settled(n *parser.Node, f *lower.Func, site *graph.Site) bool {
	switch n.Kind {
	case parser.Keyword:
		return d.settled(n.Kids[0], f, site)
	case parser.Call:
		return d.isCast(term{n, f.Scope}) && d.settled(n.Kids[2], f, site)
	case parser.Attribute:
		if !isName(n.Kids[0], name(d.Subject)) {
			return d.settled(n.Kids[0], f, site)
		}
		field := d.Engine.Member(d.Subject.Value.Class, n.Text)
		if field.Kind != resolve.Field || field.Var == nil {
			return false
		}
		at, _ := locate(site.Func.Node, site.Statement)
		return !slices.ContainsFunc(field.Var.Bindings, func(b lower.Binding) bool {
			if b.Scope.Func != site.Func {
				return b.Scope.Func == nil || b.Scope.Func.Name != "__init__"
			}
			return b.Value == nil || slices.ContainsFunc(later(at), func(code *parser.Node) bool { return within(b.Value, code) && b.Value.End > site.Node.Start })
		})
	case parser.Name:
		v := f.Scope.Lookup(n.Text)
		return n.Text != name(d.Subject) && v == site.Func.Scope.Lookup(n.Text) && (v == nil || len(v.Bindings) == 1)
	}
	return len(n.Kids) == 0
}
