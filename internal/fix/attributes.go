package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// ownStore returns the parts of `self.name = value`, if e is made by such a statement in a method of the checked file.
func (d *draft) ownStore(e *graph.Edge) (f *lower.Func, target, value *parser.Node) {
	site := d.local(&e.Site)
	if site == nil || e.Role != graph.Attribute || e.Loaded || site.Func.Class == nil || site.Func.First() == nil {
		return nil, nil, nil
	}
	target, value = assignment(site.Statement)
	if !target.Is(parser.Attribute) || target.Text != e.Label || !isName(target.Kids[0], site.Func.First().Name) {
		return nil, nil, nil
	}
	return site.Func, target, value
}

// unbind turns each `self.method` that a value can give into `type(self).method`,
// and reports whether there is nothing else in it.
func (d *draft) unbind(value *parser.Node, receiver string) bool {
	for _, n := range alternatives(value) {
		if f := d.plainMethod(n, receiver); f == nil || len(f.Decorators()) > 0 {
			return false
		}
		d.builtins("type")
		d.wrap(n.Kids[0], "type(", ")")
	}
	return true
}

// hidden returns the name under which a property can keep its value, or "" if the class has no room for one.
func (d *draft) hidden(class *lower.Class, attribute string) string {
	stored := "_" + attribute
	if strings.HasPrefix(attribute, "_") {
		stored = attribute + "_"
	}
	resolved := d.Engine.Class(class)
	if resolved.Record || defines(resolved, attribute, "__slots__") || strings.HasPrefix(attribute, "__") || !d.unusedName(stored) {
		return ""
	}
	return stored
}

func (d *draft) rename(attribute *parser.Node, to string) {
	d.edit(attribute.Kids[0].End, attribute.End, "."+to)
}

// A public attribute may be called on a temporary, which a weak callback does not
// survive. A private one is better served by the smaller change.
func bindPublic(d *draft) bool  { return !strings.HasPrefix(d.Store.Label, "_") && bindOnAccess(d) }
func bindPrivate(d *draft) bool { return strings.HasPrefix(d.Store.Label, "_") && bindOnAccess(d) }

// self._step = type(self)._one, with a property `step` that binds it.
func bindOnAccess(d *draft) bool {
	f, target, _ := d.ownStore(d.Store)
	if f == nil || d.Store.From != d.Subject || d.Store.To.Shape != graph.BoundMethod {
		return false
	}
	stored := d.hidden(f.Class, target.Text)
	if stored == "" {
		return false
	}
	for _, u := range attributes(d.module.File.Root, target.Text) {
		if !u.written() {
			continue
		}
		written, value := assignment(u.parent())
		if written != u.Node || !within(u.Node, f.Class.Node) || !isName(u.Kids[0], f.First().Name) ||
			value.Kind != parser.Attribute && value.Kind != parser.IfExp || !d.unbind(value, f.First().Name) {
			return false
		}
		d.rename(u.Node, stored)
	}
	d.builtins("property")
	d.after(f.Node, "\n\n@property\ndef %[1]s(%[2]s):\n\treturn %[2]s.%[3]s.__get__(%[2]s)", target.Text, f.First().Name, stored)
	return d.offer("bind-on-access", "store the plain function and bind it on access, if no other file assigns `%s`", target.Text)
}

// self._ops = {"add": type(self)._add}, called as self._ops[name](self).
func unboundTable(d *draft) bool {
	f, target, value := d.ownStore(d.Store)
	if f == nil || d.Store.From != d.Subject || value.Kind != parser.Dict && value.Kind != parser.List && value.Kind != parser.Tuple ||
		!d.unbind(value, f.First().Name) {
		return false
	}
	calls := 0
	for _, u := range attributes(d.module.File.Root, target.Text) {
		if u.Node == target || u.parent().Kind == parser.Compare {
			continue
		}
		if u.Kids[0].Kind != parser.Name || !u.heads(parser.Subscript) || !u.up().heads(parser.Call) {
			return false
		}
		call, receiver := u.up().parent(), u.Kids[0].Text
		if len(call.Kids) == 1 {
			d.edit(call.End-1, call.End-1, receiver)
		} else if first := call.Kids[1]; first.Kind != parser.Generator && !first.Has(parser.Parenthesized) {
			d.edit(first.Start, first.Start, receiver+", ")
		} else {
			return false
		}
		calls++
	}
	return calls > 0 && d.offer("unbound-table", "store plain functions and pass `%s` in the call, if no other file uses `%s`", f.First().Name, target.Text)
}

// restores reports whether the store puts a method back under its own name.
func (d *draft) restores() bool {
	return d.Store.From == d.Subject && d.Store.To.Shape == graph.BoundMethod && d.Store.To.Name == d.Store.Label
}

// `del self.send` in place of `self.send = original`.
func deletePatch(d *draft) bool {
	site := d.local(&d.Store.Site)
	if site == nil || !d.restores() {
		return false
	}
	target, value := assignment(site.Statement)
	if !target.Is(parser.Attribute) || value.Kind != parser.Name || !slices.ContainsFunc(attributes(site.Func.Node, target.Text), func(u use) bool {
		return u.written() && u.End < target.Start
	}) {
		return false
	}
	d.replace(site.Statement, "del "+d.text(target))
	return d.offer("delete-patch", "undo the patch by deleting it, which uncovers the class's own `%s`, if it was not patched already", target.Text)
}

// self._shop = weakref.ref(shop), with a property `shop`.
func weakAttribute(d *draft) bool {
	last := d.Edges[len(d.Edges)-1]
	f, target, value := d.ownStore(last)
	if f == nil || last.To != d.Subject || last.From == d.Subject || value.Kind != parser.Name || !referable(d.Subject) || holdsOtherwise(last) {
		return false
	}
	class, stored, given := d.Engine.Class(f.Class), d.hidden(f.Class, target.Text), f.Scope.Own(value.Text)
	if stored == "" || given == nil || len(class.Types) > 0 || defines(class, "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__") ||
		slices.ContainsFunc(attributes(d.module.File.Root, target.Text), func(u use) bool { return u.written() && u.Node != target }) {
		return false
	}
	// None can have no weak reference.
	if b := given.Bindings[0]; b.Value != nil || b.Annotation != nil && mayBeNone(b.Annotation, d.module) {
		return false
	}
	ref := d.qualified("weakref", "ref")
	d.rename(target, stored)
	d.wrap(value, ref+"(", ")")
	d.after(f.Node, "\n\n@property\ndef %[1]s(%[2]s):\n\treturn %[2]s.%[3]s()"+
		"\n\ndef __getstate__(%[2]s):\n\treturn {**vars(%[2]s), \"%[3]s\": %[2]s.%[1]s}"+
		"\n\ndef __setstate__(%[2]s, state):\n\tvars(%[2]s).update(state, %[3]s=%[4]s(state[\"%[3]s\"]))",
		target.Text, f.First().Name, stored, ref)
	return d.offer("weak-attribute", "let `%s` hold `%s` weakly, if something else keeps that alive while a `%[1]s` is in use", f.Class.Name, target.Text)
}

func mayBeNone(annotation *parser.Node, module *lower.Module) bool {
	text := module.Text(annotation)
	return strings.Contains(text, "None") || strings.Contains(text, "Optional")
}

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
		parts = append(parts, d.text(part))
	}
	d.replace(site.Node.Last(), strings.Join(parts, ", "))
	return d.offer("pass-resource", "give the finalizer what it works on instead of `%s`, if that is never replaced", receiver)
}

// settled reports whether an expression of f has its final value at the site, and is not the subject or its method.
func (d *draft) settled(n *parser.Node, f *lower.Func, site *graph.Site) bool {
	switch n.Kind {
	case parser.Keyword:
		return d.settled(n.Kids[0], f, site)
	case parser.Attribute:
		if !isName(n.Kids[0], name(d.Subject)) {
			return d.settled(n.Kids[0], f, site)
		}
		field := d.Engine.Member(d.Subject.Value.Class, n.Text)
		if field.Kind != resolve.Field || field.Var == nil || len(field.Var.Bindings) != 1 {
			return false
		}
		b := field.Var.Bindings[0]
		if b.Scope.Func == site.Func {
			return b.Value != nil && b.Value.End <= site.Node.Start
		}
		return b.Scope.Func != nil && b.Scope.Func.Name == "__init__"
	case parser.Name:
		v := f.Scope.Lookup(n.Text)
		return n.Text != name(d.Subject) && v == site.Func.Scope.Lookup(n.Text) && (v == nil || len(v.Bindings) == 1)
	}
	return len(n.Kids) == 0
}
