package summary

import (
	"unleak/internal/graph"
	"unleak/internal/ir"
)

// moduleBody walks the statements at module level. The module's variables are
// followed like a function's, and what they hold in the end becomes a root. An
// object that is on a cycle or in a callback stays as it is, to be a chain's subject.
func (w definer) moduleBody() {
	w.block(w.Func.Op)
	component := w.Components(w.numberSlab.Take)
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
	for _, v := range w.Func.Scope.Vars {
		for _, o := range w.env[v.Slot] {
			if o.Origin == graph.Made && o.Shape == graph.Other && !subject[o.ID] && !o.Has(graph.Dropped) {
				o.Origin, o.Var, o.Name = graph.Root, v, v.Name
			}
		}
	}
}

// defineInModule runs a definition at module level. Functions are left to the resolver.
func (w definer) defineInModule(v *ir.Var, n ir.Op) {
	if !n.Is(ir.Body) {
		return
	}
	class := w.static(w.Class(n.Class()).Value(), n)
	// A class that may be replaced is as new as one that a function makes.
	if o := class[0]; w.branch.Repeats() || len(v.Bindings) > 1 {
		o.Origin, o.Shape, o.Facts = graph.Made, graph.Class, o.Facts|graph.IsClass|graph.NewClass
	}
	w.write(v, class)
}
