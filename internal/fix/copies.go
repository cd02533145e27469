package fix

import (
	"slices"

	"unleak/internal/lower"
	"unleak/parser"
)

// A copy can go on calling the original through a weak reference, after that is gone.
// This file looks for copies of the subject and of its parts.

// copiedShallowly reports whether an instance is seen to get a twin that shares its attributes.
func (d *draft) copiedShallowly() bool {
	if class := classOf(d.Subject); class != nil && (defines(class, "__copy__") || slices.ContainsFunc(class.MRO, func(def *lower.Class) bool {
		return slices.ContainsFunc(def.Methods, func(f *lower.Func) bool { return clones(f) || passesItself(f, "copy", "replace") })
	})) {
		return true
	}
	return slices.ContainsFunc(d.trace(d.operands("copy")...), d.isSubject) ||
		slices.ContainsFunc(d.attributes("__dict__"), func(u use) bool { return sharesAttributes(u) && d.isSubject(d.term(u).kid(0)) }) ||
		slices.ContainsFunc(d.named("vars"), func(u use) bool {
			return u.heads(parser.Call) && len(u.parent().Kids) == 2 && sharesAttributes(u.up()) && d.isSubject(d.term(u.up()).kid(1))
		})
}

// sharesAttributes reports whether the dict of attributes that u gives goes into that of another object.
func sharesAttributes(u use) bool {
	target, _ := assignment(u.statement().Node)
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
	return class != nil && slices.ContainsFunc(class.MRO, func(def *lower.Class) bool {
		return slices.ContainsFunc(def.Methods, func(f *lower.Func) bool { return passesItself(f, "deepcopy") })
	}) || slices.ContainsFunc(d.trace(d.deepCopies()...), d.isSubject)
}

// holderCopied reports whether the part of the subject that holds the callback is copied by itself. The
// subject is then copied along, and nothing keeps that copy.
func (d *draft) holderCopied() bool {
	parts := slices.DeleteFunc(d.deepCopies(), func(t term) bool {
		// What a method of the part gives, such as its state, is not the part.
		return d.isSubject(t) || t.Kind == parser.Call && t.Kids[0].Kind == parser.Attribute
	})
	return slices.ContainsFunc(d.trace(parts...), func(t term) bool {
		return t.Kind == parser.Attribute && t.Text == d.Edges[0].Label && t.scope.Module == d.module && d.mayBeSubject(t.kid(0))
	})
}
