package fix

import (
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
)

// mayFree weighs the death of what the variables of f hold, and reports false where the program is seen to
// rely on it living on. On a cycle that only a failure closes, the same objects die just as soon in other runs.
func (d *draft) mayFree(f *lower.Func, variables []*lower.Var, onFailure bool) bool {
	var held []term
	for _, v := range variables {
		if held = append(held, d.given(v)...); d.hasFinalizer(d.Engine.Var(v)) {
			d.unproven = diesSooner
		}
	}
	held = d.trace(held...)
	var results []term
	var handedOut map[*parser.Node][]string
	// lent lists the attributes of the term's value that f hands out, such as the name of a temporary file.
	lent := func(t term) []string {
		if handedOut == nil {
			results, handedOut = d.trace(d.results(f)...), map[*parser.Node][]string{}
			for _, read := range results {
				if read.Kind != parser.Attribute || !within(read.Node, f.Node) || read.scope.Module != d.module {
					continue
				}
				for _, owner := range d.trace(read.kid(0)) {
					handedOut[owner.Node] = append(handedOut[owner.Node], read.Text)
				}
			}
		}
		return handedOut[t.Node]
	}
	for _, t := range held {
		if t.Kind != parser.Call {
			continue
		}
		switch value := d.value(t); {
		case d.hasFinalizer(value) || d.cleansUp(t):
			d.unproven = diesSooner
			if slices.ContainsFunc(lent(t), func(attribute string) bool { return d.finalizes(value, attribute) }) && !includes(results, t.Node) {
				return false
			}
		case d.unproven == "" && d.isUnknownObject(t) && (t.scope.Module != d.module || within(t.Node, f.Node) || !d.calls(t.scope.Func, f)):
			if len(lent(t)) > 0 || !onFailure && !d.returnsAsItIs(f, t) {
				d.unproven = mayDieSooner
			}
		}
	}
	if slices.ContainsFunc(d.trace(d.operands("finalize")...), func(t term) bool { return t.Kind == parser.Call && includes(held, t.Node) }) {
		d.unproven = diesSooner
	}
	return true
}

// calls reports whether caller, which is nil at module level, names f.
func (d *draft) calls(caller, f *lower.Func) bool {
	return slices.ContainsFunc(d.named(f.Name), func(u use) bool { return !u.written() && d.term(u).scope.Func == caller })
}

// returnsAsItIs reports whether f returns a variable that the term is assigned to, so that the caller decides when it dies.
func (d *draft) returnsAsItIs(f *lower.Func, t term) bool {
	return slices.ContainsFunc(f.Returns, func(result *parser.Node) bool {
		return slices.ContainsFunc(alternatives(result), func(n *parser.Node) bool {
			return n.Kind == parser.Name && includes(d.given(f.Scope.Lookup(n.Text)), t.Node)
		})
	})
}

// isUnknownObject reports whether the call is of a function or class that is neither read nor modelled, or of a
// class with such a base. What a builtin or a method gives is taken to come from its operands.
func (d *draft) isUnknownObject(call term) bool {
	switch callee := d.value(call.kid(0)); callee.Kind {
	case resolve.Definition:
		return callee.Class.Open
	case resolve.Function:
		return !d.follows(call, callee.Func)
	case resolve.External:
		return !strings.HasPrefix(callee.Name, "builtins.") && !d.Engine.Models.Describes(callee.Name)
	case resolve.Unknown:
		return call.Kids[0].Kind == parser.Name
	}
	return false
}

// hasFinalizer reports whether the death of the value, or of one of its fields, is known to run code.
func (d *draft) hasFinalizer(value *resolve.Value) bool {
	own := func(value *resolve.Value) bool {
		return value.Is(model.Finalized) || value.Kind == resolve.Instance && value.Class != nil && slices.ContainsFunc(value.Class.MRO, func(def *lower.Class) bool {
			return def.Scope.Own("__del__") != nil || strings.Contains(def.Scope.Module.Text(def.Node), "finalize(")
		})
	}
	if own(value) || value.Item != nil && own(value.Item) {
		return true
	}
	return value.Kind == resolve.Instance && value.Class != nil && slices.ContainsFunc(value.Class.MRO, func(def *lower.Class) bool {
		return slices.ContainsFunc(def.Fields, func(field *lower.Var) bool { return own(d.Engine.Member(value.Class, field.Name).Value) })
	})
}

// finalizes reports whether the value's finalizer may take away what the attribute stands for.
func (d *draft) finalizes(value *resolve.Value, attribute string) bool {
	if value.Class == nil {
		return true
	}
	finalizer := d.Engine.Member(value.Class, "__del__").Func
	return finalizer == nil || len(attributes(finalizer.Node, attribute)) > 0
}

// cleansUp reports whether the call makes a generator that has cleaning up to do when it dies half way.
func (d *draft) cleansUp(call term) bool {
	f := d.value(call.kid(0)).Func
	return f != nil && f.Generator && contains(f.Node, parser.With, parser.Try)
}
