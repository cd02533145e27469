package usage

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// This file says whether code needs a tensor's graph.

// NeedsGraph reports whether the function needs more of the tensor in a variable than its values and shape:
//
//	x.grad; x.backward(); x.tag; x[0] = 1; x is y
func (f *File) NeedsGraph(function *ir.Func, tensor *ir.Var) bool {
	return slices.ContainsFunc(loads(function.Op, tensor), func(op ir.Op) bool {
		parent := f.parent(op)
		if !parent.Is(ir.Attr) {
			return f.heads(op, ir.Item) && f.isWritten(parent) || parent.Is(ir.Compare) && strings.HasPrefix(parent.Name(), "is")
		}
		custom := !f.heads(parent, ir.Call) && !f.uses.TensorValues.Has(parent.Name())
		return custom || f.isWritten(parent) || f.uses.TensorGraphAccess.Match(parent.Name())
	})
}

// IsGraphNode reports whether a tensor's attribute of that name is its node in the graph.
func (f *File) IsGraphNode(attribute string) bool {
	member := f.engine.Models.Principal(model.Tensor).Member(attribute)
	return member != nil && member.Type.Is(model.GraphNode)
}

// IsReadThroughOutput reports whether the file gets at an attribute of a context from outside, as in `y.grad_fn.mask`.
func (f *File) IsReadThroughOutput(attribute string) bool {
	return slices.ContainsFunc(f.Attributes(attribute), func(op ir.Op) bool { return f.IsGraphNode(op.Arg(0).Name()) })
}
