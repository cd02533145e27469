package fix

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// Ending a cycle makes what it held die when the call returns, and not at some later
// collection. This file asks whether the program can tell.

const (
	diesSooner   = "an object with a finalizer now dies when the call returns"
	mayDieSooner = "an object from unknown code now dies when the call returns, and its finalizer runs if it has one"
	watched      = "objects now die when the call returns, which a finalizer or a weak reference in this code can notice"
)

// watchesDeaths reports whether the code notices a death without asking, as it would ask a plain weak reference.
func watchesDeaths(module *lower.Module, n *parser.Node) bool {
	text := module.Text(n)
	return says(text, "def __del__") || module.Imports("weakref") && says(text, "WeakSet(", "WeakValueDictionary(", "finalize(")
}

// watchesByCall is watchesDeaths for the checked file's calls, under whatever name.
func (d *draft) watchesByCall() bool {
	return d.module.Imports("weakref") && (len(d.operands("finalize", "proxy")) > 0 ||
		slices.ContainsFunc(d.named("ref"), func(u use) bool { return u.heads(parser.Call) && len(u.parent().Kids) > 2 }))
}

// mayFree weighs the death of what the variables of f hold, and reports false where the program is seen to
// rely on it living on. On a cycle that only a failure closes, the same objects die just as soon in other runs.
func (d *draft) mayFree(f *lower.Func, variables []*lower.Var, onFailure bool) bool {
	// An object can reach f in more ways than a trace follows, so any such code in the file counts.
	if d.isNear(f, watchesDeaths) || d.watchesByCall() {
		d.unproven = watched
	}
	// lent has the attributes of each value that f hands out, such as the name of a temporary file.
	lent := map[*parser.Node][]string{}
	for _, read := range d.trace(d.results(f)...) {
		if read.Kind == parser.Call && read.Kids[0].Text == "fileno" {
			read = read.kid(0)
		}
		if read.Kind == parser.Attribute && within(read.Node, f.Node) && read.scope.Module == d.module {
			for _, owner := range d.trace(read.kid(0)) {
				lent[owner.Node] = append(lent[owner.Node], read.Text)
			}
		}
	}
	for _, t := range d.held(variables) {
		switch {
		case d.isFinalized(t):
			d.unproven = diesSooner
			if slices.ContainsFunc(lent[t.Node], func(attribute string) bool { return d.finalizes(d.value(t), attribute) }) && !d.handsOut(f, t.Node) {
				return false
			}
		// What a caller makes and passes in, it may as well keep.
		case d.unproven == "" && d.isUnknownObject(t) && (t.scope.Module != d.module || within(t.Node, f.Node) || !slices.Contains(d.callers(f), t.scope.Func)):
			if len(lent[t.Node]) > 0 || !onFailure && !d.returnsAsItIs(f, t) {
				d.unproven = mayDieSooner
			}
		}
	}
	return true
}

// freeCallers weighs the death of what the callers of f hold, since a frame keeps those below it.
func (d *draft) freeCallers(f *lower.Func) {
	for _, caller := range spread(d.callers, f) {
		if caller != nil && slices.ContainsFunc(d.held(caller.Scope.Vars), d.isFinalized) {
			d.unproven = cmp.Or(d.unproven, diesSooner)
		}
	}
}

// held returns the calls that make what the variables hold, and a name for each of them that is a parameter.
func (d *draft) held(variables []*lower.Var) []term {
	var names []term
	for _, v := range variables {
		names = append(names, term{&parser.Node{Kind: parser.Name, Text: v.Name}, v.Scope})
	}
	return slices.DeleteFunc(d.trace(names...), func(t term) bool {
		v := t.scope.Lookup(t.Text)
		return t.Kind != parser.Call && (t.Kind != parser.Name || v == nil || v.Bindings[0].Kind != lower.Parameter)
	})
}

// returnsAsItIs reports whether f returns a variable that the term is assigned to, so that the caller decides when it dies.
func (d *draft) returnsAsItIs(f *lower.Func, t term) bool {
	return slices.ContainsFunc(f.Returns, func(result *parser.Node) bool {
		return slices.ContainsFunc(alternatives(result), func(n *parser.Node) bool {
			return n.Kind == parser.Name && includes(d.given(f.Scope.Lookup(n.Text)), t.Node)
		})
	})
}

// isUnknownObject reports whether the term calls a function or class that is neither read nor modelled, or a
// class with such a base. What a builtin or a method gives is taken to come from its operands.
func (d *draft) isUnknownObject(t term) bool {
	if t.Kind != parser.Call {
		return false
	}
	switch callee := d.value(t.kid(0)); callee.Kind {
	case resolve.Definition:
		return callee.Class.Open
	case resolve.Function:
		return !d.follows(t, callee.Func)
	case resolve.External:
		return !d.isKnown(callee.Name)
	}
	return t.Kids[0].Kind != parser.Attribute
}

// isKnown reports whether a name outside the project is a builtin's, or has a model.
func (d *draft) isKnown(name string) bool {
	return strings.HasPrefix(name, "builtins.") || d.Engine.Models.Describes(name)
}

// isFinalized reports whether the death of the term's value, or of a part of it, is known to run code.
func (d *draft) isFinalized(t term) bool {
	value := d.value(t)
	if t.Kind == parser.Call {
		opens := t.Kids[0].Text == "open" && value.Kind == resolve.Unknown
		if opens || value.Is(model.Finalized) {
			// A with statement leaves the finalizer nothing to do.
			at, _ := locate(t.scope.Module.File.Root, t.Node)
			return !at.heads(parser.WithItem)
		}
		if slices.ContainsFunc(d.callees(t.kid(0)), d.cleansUp) {
			return true
		}
	}
	return slices.ContainsFunc(d.parts(value), func(part *resolve.Value) bool {
		return part.Is(model.Finalized) || slices.ContainsFunc(definitionsOf(part), func(def *lower.Class) bool {
			return watchesDeaths(def.Scope.Module, def.Node) || d.cleansUp(method(def, "__iter__"))
		})
	})
}

// finalizes reports whether the value's finalizer may take away what the attribute stands for.
func (d *draft) finalizes(value *resolve.Value, attribute string) bool {
	if value.Class == nil {
		return value.Is(model.Finalized)
	}
	finalizer := d.Engine.Member(value.Class, "__del__").Func
	return finalizer != nil && len(attributes(finalizer.Node, attribute)) > 0
}

// cleansUp reports whether f makes a generator or coroutine that has cleaning up to do when it dies half way.
func (d *draft) cleansUp(f *lower.Func) bool {
	return f != nil && suspends(f) && slices.ContainsFunc(d.runs(f), func(inner *lower.Func) bool {
		return suspends(inner) && contains(inner.Node, parser.With, parser.Try)
	})
}
