package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// This file looks past one function: at the code that it can run, the code that runs it, and what its objects hold.

// farthest is how many calls or fields away anything is looked for.
const farthest = 3

// spread returns the items with all that next leads to from them, in up to farthest steps.
func spread[T comparable](next func(T) []T, items ...T) []T {
	seen := map[T]bool{}
	var all []T
	for range farthest + 1 {
		from := len(all)
		for _, item := range items {
			if !seen[item] {
				seen[item], all = true, append(all, item)
			}
		}
		items = nil
		for _, item := range all[from:] {
			items = append(items, next(item)...)
		}
	}
	return all
}

// callees returns the functions that the term names: a function, a method or a property. The
// class of an object can also be one that the file passes to the parameter that holds it.
func (d *draft) callees(t term) (functions []*lower.Func) {
	if f := d.value(t).Func; f != nil {
		return []*lower.Func{f}
	}
	if t.Kind != parser.Attribute {
		return nil
	}
	owners := []term{t.kid(0)}
	if t.Kids[0].Kind == parser.Name {
		owners = append(owners, d.sources(t.kid(0))...)
	}
	for _, owner := range owners {
		if owner.Node == nil || d.value(owner).Class == nil {
			continue
		}
		if f := d.Engine.Member(d.value(owner).Class, t.Text).Func; f != nil {
			functions = append(functions, f)
		}
	}
	return functions
}

// runs returns f and the functions that it is seen to use, decorators included.
func (d *draft) runs(f *lower.Func) []*lower.Func {
	return spread(func(f *lower.Func) []*lower.Func {
		used, ok := d.used[f]
		if !ok {
			for _, u := range find(f.Node, func(n *parser.Node) bool { return n.Kind == parser.Name || n.Kind == parser.Attribute }) {
				call := term{u.Node, u.scope(f.Module(), f.Scope.Parent)}
				used = append(used, slices.DeleteFunc(d.callees(call), func(callee *lower.Func) bool { return !d.follows(call, callee) })...)
			}
			d.used[f] = used
		}
		return used
	}, f)
}

// isNear reports whether the file, or a function that f uses, has code of some kind.
func (d *draft) isNear(f *lower.Func, has func(*lower.Module, *parser.Node) bool) bool {
	return has(d.module, d.module.File.Root) ||
		slices.ContainsFunc(d.runs(f), func(callee *lower.Func) bool { return callee.Module() != d.module && has(callee.Module(), callee.Node) })
}

func says(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// callers returns the functions of the file that name f. Nil stands for the module.
func (d *draft) callers(f *lower.Func) (callers []*lower.Func) {
	if f == nil {
		return nil
	}
	for _, u := range d.named(f.Name) {
		if !u.written() {
			callers = append(callers, d.term(u).scope.Func)
		}
	}
	return callers
}

// parts returns the value and what it is known to hold, as items and in fields.
func (d *draft) parts(value *resolve.Value) []*resolve.Value {
	return spread(func(value *resolve.Value) (parts []*resolve.Value) {
		if value.Item != nil {
			parts = append(parts, value.Item)
		}
		for _, def := range definitionsOf(value) {
			for _, field := range def.Fields {
				parts = append(parts, d.Engine.Member(value.Class, field.Name).Value)
			}
		}
		return parts
	}, value)
}

// definitionsOf returns the class statements of an instance, its own first.
func definitionsOf(value *resolve.Value) []*lower.Class {
	if value.Kind != resolve.Instance || value.Class == nil {
		return nil
	}
	return value.Class.MRO
}
