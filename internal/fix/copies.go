package fix

import (
	"slices"

	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// A copy can go on calling the original through a weak reference, after that is gone.
// This file looks for copies of the subject and of its parts.

// copiedShallowly reports whether an instance is seen to get a twin that shares its attributes.
func (d *draft) copiedShallowly() bool {
	copied := slices.Clone(d.operands("copy"))
	if class := classOf(d.Subject); class != nil {
		if defines(class, "__copy__") || hasMethod(class, func(f *lower.Func) bool { return clones(f) || passesItself(f, "copy", "replace") }) {
			return true
		}
		if class.Record {
			copied = append(copied, d.operands("replace")...)
		}
	}
	for _, u := range slices.Concat(d.attributes("__dict__"), d.named("vars")) {
		if u.Kind == parser.Attribute && sharesAttributes(u) {
			copied = append(copied, d.term(u).kid(0))
		} else if u.heads(parser.Call) && sharesAttributes(u.up()) {
			copied = append(copied, d.term(u.up()).arguments()...)
		}
	}
	return slices.ContainsFunc(d.trace(copied...), d.isSubject)
}

func hasMethod(class *resolve.Class, is func(*lower.Func) bool) bool {
	return slices.ContainsFunc(class.MRO, func(def *lower.Class) bool { return slices.ContainsFunc(def.Methods, is) })
}

// sharesAttributes reports whether the dict of attributes that u gives goes into that of another object.
func sharesAttributes(u use) bool {
	statement := u.statement().Node
	if statement.Kind == parser.For {
		return len(find(statement, func(n *parser.Node) bool { return isName(n, "setattr") })) > 0
	}
	target, _ := assignment(statement)
	if call := u.parent(); call.Kind == parser.Call && call.Kids[0].Kind == parser.Attribute && call.Kids[0].Text == "update" {
		target = call.Kids[0].Kids[0]
	}
	return target != nil && target != u.Node && (target.Text == "__dict__" || target.Kind == parser.Call && isName(target.Kids[0], "vars"))
}

// clones reports whether the method makes an instance without its constructor.
func clones(f *lower.Func) bool {
	return f.Name != "__new__" && f.Name != "__deepcopy__" && len(attributes(f.Node, "__new__")) > 0
}

// passesItself reports whether the method gives its object to a function with one of the names.
func passesItself(f *lower.Func, functions ...string) bool {
	return f.First() != nil && len(find(f.Node, func(n *parser.Node) bool {
		return n.Kind == parser.Call && len(n.Kids) > 1 && slices.Contains(functions, n.Kids[0].Text) && isName(n.Kids[1], f.First().Name)
	})) > 0
}

// deepCopies returns what the file copies deeply, or pickles.
func (d *draft) deepCopies() []term {
	functions := []string{"deepcopy"}
	if slices.ContainsFunc([]string{"pickle", "cloudpickle", "dill", "joblib", "torch"}, d.module.Imports) {
		functions = append(functions, "dump", "dumps", "save")
	}
	return d.operands(functions...)
}

// copiedDeeply reports whether an instance is seen to be copied with its attributes, of which a function stays the same.
func (d *draft) copiedDeeply() bool {
	class := classOf(d.Subject)
	return class != nil && hasMethod(class, func(f *lower.Func) bool { return passesItself(f, "deepcopy") }) ||
		slices.ContainsFunc(d.trace(d.deepCopies()...), func(t term) bool { return d.isSubject(t) || slices.ContainsFunc(d.parts(d.value(t)), d.isInstance) })
}

// holderCopied reports whether the part of the subject that holds the callback is copied by itself. The
// subject is then copied along, and nothing keeps that copy.
func (d *draft) holderCopied() bool {
	parts := slices.DeleteFunc(slices.Clone(d.deepCopies()), func(t term) bool {
		// What a method of the part gives, such as its state, is not the part.
		return d.isSubject(t) || t.Kind == parser.Call && t.Kids[0].Kind == parser.Attribute
	})
	parts = d.trace(parts...)
	return slices.ContainsFunc(d.reads(), func(r read) bool { return includes(parts, r.Node) })
}
