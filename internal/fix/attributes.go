package fix

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/usage"
	"unleak/parser"
)

// ownStore returns the parts of `self.name = value`, if e is made by such a statement in a method of the checked file.
func (d *draft) ownStore(e *graph.Edge) (f *ir.Func, target, value *parser.Node) {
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
func (d *draft) hidden(class *ir.Class, attribute string) string {
	stored := "_" + attribute
	if strings.HasPrefix(attribute, "_") {
		stored = attribute + "_"
	}
	resolved := d.Engine.Class(class)
	if resolved.Record || usage.Defines(resolved, attribute, "__slots__") || strings.HasPrefix(attribute, "__") || !d.unusedName(stored) {
		return ""
	}
	return stored
}

// possibleAttributes returns the places where the file reads or writes an attribute of that name that may be the subject's.
func (d *draft) possibleAttributes(name string) []use {
	return d.attributeUses(d.subject().PossibleAttributes(name))
}

func (d *draft) rename(attribute *parser.Node, to string) {
	d.edit(attribute.Kids[0].End, attribute.End, "."+to)
}

// A method takes the place of the attribute, and calls the plain function that is stored:
//
//	self._step_impl = type(self)._one
//	def step(self, x): return self._step_impl(self, x)
func bindOnCall(d *draft) bool {
	f, target, _ := d.ownStore(d.Store)
	if f == nil || d.Store.From != d.Subject || d.Store.To.Shape != graph.BoundMethod || d.subject().IsIntrospected() || d.subject().IsCopiedShallowly() {
		return false
	}
	receiver, stored, class := f.First().Name, private(target.Text)+"_impl", d.Engine.Class(f.Class)
	// The method is always there, and is a new object at each read.
	if class.Record || usage.Defines(class, target.Text, "__slots__", "__setattr__") || strings.HasPrefix(target.Text, "__") || d.quoted(target.Text) ||
		len(d.possibleAttributes(stored)) > 0 || usage.Defines(class, stored) ||
		slices.ContainsFunc(d.definitions(target.Text), func(other *ir.Func) bool {
			return other.Class != nil && slices.Contains(d.Engine.Class(other.Class).MRO, f.Class)
		}) {
		return false
	}
	var stores []use
	var methods []*ir.Func
	for _, u := range d.possibleAttributes(target.Text) {
		written, value := assignment(u.parent())
		switch {
		case !u.written() && u.parent().Kind != parser.Compare:
			continue
		case u.parent().Kind != parser.Assign || written != u.Node || !within(u.Node, d.node(f.Class.Op)) || !isName(u.Kids[0], receiver) ||
			value.Kind != parser.Attribute && value.Kind != parser.IfExp:
			return false
		}
		for _, n := range alternatives(value) {
			methods = append(methods, d.plainMethod(n, receiver))
		}
		stores = append(stores, u)
	}
	if slices.ContainsFunc(methods, func(m *ir.Func) bool {
		return m == nil || len(m.Decorators()) > 0 || m.Async != methods[0].Async
	}) {
		return false
	}
	signature, arguments := d.commonSignature(methods, f)
	callee := receiver + "." + methods[0].Name
	if only := stores[0].parent(); len(methods) == 1 && f.Name == "__init__" && slices.Contains(body(d.def(f)), only) && len(body(d.def(f))) > 1 {
		d.remove(only)
	} else {
		for _, u := range stores {
			d.unbind(u.parent().Last(), receiver)
			d.rename(u.Node, stored)
		}
		callee, arguments = receiver+"."+stored, slices.Insert(arguments, 0, receiver)
	}
	for _, u := range stores {
		d.dropExcuse(u.parent())
	}
	template := "\n\ndef %s%s:\n\treturn %s(%s)"
	if methods[0].Async {
		template = "\n\nasync def %s%s:\n\treturn await %s(%s)"
	}
	d.after(d.def(f), template, target.Text, signature, callee, strings.Join(arguments, ", "))
	chosen := "the chosen one"
	if len(methods) == 1 {
		chosen = "`" + methods[0].Name + "`"
	}
	return d.offer("bind-on-call", "make `%s` a method that calls %s, so that no bound method is stored", target.Text, chosen)
}

// commonSignature returns the parameters and result of a method, to stand beside f, that can call any of the
// methods, and the arguments of that call.
func (d *draft) commonSignature(methods []*ir.Func, f *ir.Func) (signature string, arguments []string) {
	own := draft{source: d.source}
	for i, m := range methods {
		// A default that is computed would be computed twice.
		if m.Module() != d.module || m.Kind != ir.Def || m.First() == nil || m.First().Name != f.First().Name ||
			slices.ContainsFunc(d.params(m), func(p *parser.Node) bool {
				return defaultOf(p) != nil && len(defaultOf(p).Kids) > 0 && defaultOf(p).Kind != parser.UnaryOp
			}) {
			own.failed = true
			break
		}
		header, _, passed := own.header(m)
		own.failed = own.failed || i > 0 && header != signature || strings.Contains(header, "#")
		signature, arguments = header, passed[1:]
	}
	switch receiver := f.First().Name; {
	case !own.failed:
		return signature, arguments
	case !checked(f):
		return "(" + receiver + ", *args, **kwargs)", []string{"*args", "**kwargs"}
	default:
		result := d.resultOf(methods[0])
		if slices.ContainsFunc(methods, func(m *ir.Func) bool { return d.resultOf(m) != result }) || result == "" {
			result = d.anything()
		}
		return fmt.Sprintf("(%s, *args: %s, **kwargs: %[2]s) -> %s", receiver, d.anything(), result), []string{"*args", "**kwargs"}
	}
}

// self._ops = {"add": type(self)._add}, called as self._ops[name](self).
func unboundTable(d *draft) bool {
	f, target, value := d.ownStore(d.Store)
	if f == nil || d.Store.From != d.Subject || value.Kind != parser.Dict && value.Kind != parser.List && value.Kind != parser.Tuple ||
		d.Store.Site.Innermost().Statement.Is(ir.Declare) || usage.Defines(d.Engine.Class(f.Class), target.Text) || !d.unbind(value, f.First().Name) || d.subject().IsCopiedShallowly() {
		return false
	}
	calls := 0
	for _, u := range d.attributes(target.Text) {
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
	if !target.Is(parser.Attribute) || value.Kind != parser.Name || !slices.ContainsFunc(attributes(d.def(site.Func), target.Text), func(u use) bool {
		return u.written() && u.End < target.Start
	}) {
		return false
	}
	d.replace(site.Statement, "del "+d.text(target))
	d.dropExcuse(site.Statement)
	// The variable that kept the method goes too, unless the patch calls it.
	if saved := site.Func.Scope.Own(value.Text); saved != nil {
		if uses := d.mentions(site.Func, saved); len(uses) == 2 && len(uses[0].up().parent().Kids) > 1 {
			if variable, method := assignment(uses[0].parent()); variable == uses[0].Node && d.text(method) == d.text(target) {
				d.remove(uses[0].parent())
			}
		}
	}
	return d.offer("delete-patch", "undo the patch by deleting it, which uncovers the class's own `%s`, if it was not patched already", target.Text)
}

// self._shop = weakref.ref(shop), with a property `shop`.
func weakAttribute(d *draft) bool {
	last := d.Edges[len(d.Edges)-1]
	f, target, value := d.ownStore(last)
	if f == nil || last.To != d.Subject || last.From == d.Subject || value.Kind != parser.Name || !d.program.Referable(d.Subject) || usage.HoldsOtherwise(last) {
		return false
	}
	class, stored, given := d.Engine.Class(f.Class), d.hidden(f.Class, target.Text), f.Scope.Own(value.Text)
	if stored == "" || given == nil || len(class.Types) > 0 || usage.Defines(class, "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__") ||
		slices.ContainsFunc(d.attributes(target.Text), func(u use) bool { return u.written() && u.Node != target }) {
		return false
	}
	// None can have no weak reference.
	if b := given.Bindings[0]; b.Value().Present() || b.Annotation().Present() && d.mayBeNone(b.Annotation()) {
		return false
	}
	ref := d.qualified("weakref", "ref")
	d.rename(target, stored)
	d.wrap(value, ref+"(", ")")
	d.after(d.def(f), "\n\n@property\ndef %[1]s(%[2]s):\n\treturn %[2]s.%[3]s()"+
		"\n\ndef __getstate__(%[2]s):\n\treturn {**vars(%[2]s), \"%[3]s\": %[2]s.%[1]s}"+
		"\n\ndef __setstate__(%[2]s, state):\n\tvars(%[2]s).update(state, %[3]s=%[4]s(state[\"%[3]s\"]))",
		target.Text, f.First().Name, stored, ref)
	return d.offer("weak-attribute", "let `%s` hold `%s` weakly, if something else keeps that alive while a `%[1]s` is in use", f.Class.Name, target.Text)
}
