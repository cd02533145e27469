package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// moduleBody walks the statements at module level. The module's variables are
// followed like a function's, and what they hold in the end becomes a root. An
// object that is on a cycle or in a callback stays as it is, to be a chain's subject.
func (w *walker) moduleBody() {
	w.block(w.Func.Node)
	component := w.Components()
	subject := make([]bool, len(w.Objects))
	for _, e := range w.Edges {
		if !e.Holds() {
			continue
		}
		subject[e.To.ID] = subject[e.To.ID] || component[e.From.ID] == component[e.To.ID] || e.To.Has(graph.IsClass)
		if e.To.IsCallback() {
			for _, bound := range e.To.Scan() {
				subject[bound.To.ID] = true
			}
		}
	}
	for _, v := range w.scope.Vars {
		for _, o := range w.env[v.Slot] {
			if o.Origin == graph.Made && o.Shape == graph.Other && !subject[o.ID] && !o.Has(graph.Dropped) {
				o.Origin, o.Var, o.Name = graph.Root, v, v.Name
			}
		}
	}
}

// owns reports whether the walk follows v from statement to statement. At module
// level it leaves imports and functions to the resolver.
func (w *walker) owns(v *lower.Var) bool {
	if !w.Func.IsBody() || v.Scope.Func != nil {
		return v.Scope.Func == w.Func
	}
	return v.Scope.Module == w.Func.Module() && v.Scope.Kind != lower.ClassScope && !slices.ContainsFunc(v.Bindings, func(b lower.Binding) bool {
		return b.Kind == lower.Imported || b.Kind == lower.Defined && b.Value.Kind == parser.FunctionDef
	})
}

// declare runs a definition or an import at module level, and reports whether n is one.
func (w *walker) declare(n *parser.Node) bool {
	if n.Kind != parser.ClassDef {
		return n.Kind == parser.FunctionDef || n.Kind == parser.Import || n.Kind == parser.ImportFrom
	}
	class := w.static(w.Class(w.scope.Module.ScopeOf(n).Class).Value(), n)
	// A class that may be replaced is as new as one that a function makes.
	if o := class[0]; w.branch.Repeats() || len(w.scope.Lookup(n.Text).Bindings) > 1 {
		o.Origin, o.Shape, o.Facts = graph.Made, graph.Class, o.Facts|graph.IsClass|graph.NewClass
	}
	w.write(n.Text, class)
	return true
}
