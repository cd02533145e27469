package usage

import (
	"slices"

	"unleak/internal/ir"
)

// This file says where an operation stands.

// parent returns the operation that has op as an operand. It is Absent above the module.
func (f *File) parent(op ir.Op) ir.Op {
	if op.Index == 0 {
		return ir.Op{}
	}
	parents := f.parents[op.Module]
	if parents == nil {
		parents = make([]int32, len(op.Module.Code))
		for outer := range op.Module.Body.Op.All() {
			for _, operand := range outer.Args(0) {
				parents[operand.Index] = outer.Index
			}
		}
		f.parents[op.Module] = parents
	}
	return ir.Op{Module: op.Module, Index: parents[op.Index]}
}

// heads reports whether op is the first operand of one with any of the codes, as a callee or an indexed object is.
func (f *File) heads(op ir.Op, codes ...ir.Code) bool {
	parent := f.parent(op)
	return slices.Contains(codes, parent.Code()) && parent.Arg(0) == op
}

func isAny(op ir.Op, codes ...ir.Code) bool { return slices.Contains(codes, op.Code()) }

func isKind(op ir.Op, kind ir.FuncKind) bool { return op.Is(ir.Closure) && op.Func().Kind == kind }

// isWritten reports whether op is bound, assigned to or deleted.
func (f *File) isWritten(op ir.Op) bool {
	switch parent := f.parent(op); parent.Code() {
	case ir.Assign:
		return parent.Last() != op
	case ir.Augment, ir.Declare, ir.For, ir.Clause:
		return parent.Arg(0) == op
	case ir.With, ir.Handler:
		return parent.Arg(1) == op
	case ir.Delete, ir.Import:
		return true
	case ir.Tuple, ir.List, ir.Star:
		return f.isWritten(parent)
	}
	return op.Is(ir.Define)
}

// assignment takes apart a statement that gives one place a value. `(x := value)` is none, since its value goes on.
func (f *File) assignment(op ir.Op) (place, value ir.Op) {
	if (op.Is(ir.Assign) && op.Len() == 2 || op.Is(ir.Declare) && op.Last().Present()) && f.parent(op).Is(ir.Block) {
		return op.Arg(0), op.Last()
	}
	return ir.Op{}, ir.Op{}
}

// statement returns the innermost statement that has op in it.
func (f *File) statement(op ir.Op) ir.Op {
	for parent := f.parent(op); parent.Present() && !f.isSuite(parent); parent = f.parent(op) {
		op = parent
	}
	return op
}

// isSuite tells a block of statements from one of decorators, parameters, bases or handlers.
func (f *File) isSuite(op ir.Op) bool {
	switch parent := f.parent(op); parent.Code() {
	case ir.Closure, ir.Body:
		return op.Is(ir.Block) && parent.Last() == op
	case ir.Try:
		return parent.Arg(1) != op
	}
	return op.Is(ir.Block)
}

// enclosing returns the function whose call runs op, or nil at import time.
func (f *File) enclosing(op ir.Op) *ir.Func {
	for ; op.Present(); op = f.parent(op) {
		if function := f.parent(op).Func(); function != nil && function.Code() == op {
			return function
		}
	}
	return nil
}

// between reports whether an operation above op and below outer matches.
func (f *File) between(op, outer ir.Op, match func(ir.Op) bool) bool {
	for op = f.parent(op); op.Present() && op != outer; op = f.parent(op) {
		if match(op) {
			return true
		}
	}
	return false
}

func isLoop(op ir.Op) bool { return isAny(op, ir.For, ir.While) }

func isDef(op ir.Op) bool { return isKind(op, ir.Def) }

// repeats reports whether op is in a loop of its def, or in a clause of a comprehension.
func (f *File) repeats(op ir.Op) bool {
	for ; op.Present() && !isDef(op); op = f.parent(op) {
		if isLoop(op) || op.Is(ir.Clause) {
			return true
		}
	}
	return false
}

// later returns the code of its function that can run once the statement is done.
func (f *File) later(statement ir.Op) (code []ir.Op) {
	leaves := statement.Is(ir.Return)
	for op, parent := statement, f.parent(statement); parent.Present() && !parent.Is(ir.Closure); op, parent = parent, f.parent(parent) {
		switch {
		case isAny(parent, ir.With, ir.Try), !leaves && isLoop(parent):
			code = append(code, parent)
		case !leaves && parent.Is(ir.Block):
			for _, sibling := range parent.Args(0) {
				if sibling.Index > op.Index {
					code = append(code, sibling)
				}
			}
		}
	}
	return code
}

// runsLater reports whether an operation that matches can run in the same frame once the statement is done.
func (f *File) runsLater(statement ir.Op, match func(ir.Op) bool) (runs bool) {
	for _, code := range f.later(statement) {
		code.Walk(func(op ir.Op) bool {
			runs = runs || match(op)
			return !runs && !isDef(op)
		})
	}
	return runs
}

// CallsAfter reports whether its function can give control to other code once the statement that has op in it is done.
func (f *File) CallsAfter(op ir.Op) bool {
	return f.runsLater(f.statement(op), func(op ir.Op) bool { return isAny(op, ir.Call, ir.Await, ir.Yield, ir.With) })
}

// operands returns those of op from a position on.
func operands(op ir.Op, from int) (ops []ir.Op) {
	for _, operand := range op.Args(from) {
		ops = append(ops, operand)
	}
	return ops
}

// alternatives returns the values that an expression can give or hold as items: a, b and c in `a if x else [b, c]`.
func alternatives(op ir.Op) (values []ir.Op) {
	from := 0
	switch op.Code() {
	case ir.Choose, ir.Pair:
		from = 1
	case ir.Dict, ir.List, ir.Tuple, ir.Set, ir.And, ir.Or:
	default:
		return []ir.Op{op}
	}
	for _, operand := range op.Args(from) {
		values = append(values, alternatives(operand)...)
	}
	return values
}

// isReceiver reports whether op is the first parameter of a method.
func isReceiver(op ir.Op) bool {
	v := op.Var()
	return v != nil && v.Scope.Func != nil && v.Scope.Func.Class != nil && v.Scope.Func.First() == v
}
