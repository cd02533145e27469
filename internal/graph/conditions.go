package graph

import (
	"slices"

	"unleak/internal/ir"
)

// contradicts reports whether one condition, which cannot change between two statements, has to be true for b and false for other.
//
//	if owning: parent.child = child
//	if not owning: child.parent = parent
func (b *Branch) contradicts(other *Branch) bool {
	for ; b != nil && other != nil && !other.Within(b); b = b.Parent {
		test, negated := b.condition()
		for arm := other; arm != nil && test.Present(); arm = arm.Parent {
			if again, opposite := arm.condition(); again.Present() && excludes(test, again, negated, opposite) && isSteady(test) {
				return true
			}
		}
	}
	return false
}

// excludes reports whether two conditions cannot both be as their arms need them: they are the same, or compare one thing with two literals.
func excludes(a, b ir.Op, aNegated, bNegated bool) bool {
	if aNegated != bNegated {
		return sameOperands(a, b)
	}
	isLiteralTest := func(n ir.Op) bool {
		return n.Is(ir.Compare) && (n.Name() == "==" || n.Name() == "!=") && n.Arg(1).Is(ir.Text)
	}
	return !aNegated && isLiteralTest(a) && isLiteralTest(b) && a.Arg(1).Name() != b.Arg(1).Name() && sameOperands(a.Arg(0), b.Arg(0))
}

// opposites gives the comparison that each negative one denies.
var opposites = map[string]string{"is not": "is", "!=": "=="}

// condition returns the test without its negations, and whether the arm needs that to be false.
func (b *Branch) condition() (test ir.Op, negated bool) {
	for test, negated = b.Test, b.Negated; test.Is(ir.Not); test = test.Arg(0) {
		negated = !negated
	}
	return test, negated != (test.Is(ir.Compare) && opposites[test.Name()] != "")
}

// sameOperands reports whether two tests are the same, or one is the opposite comparison of the other.
func sameOperands(a, b ir.Op) bool {
	if a.Size() != b.Size() || a.Code() != b.Code() {
		return false
	}
	if a.Name() != b.Name() && (!a.Is(ir.Compare) || opposites[a.Name()] != b.Name() && opposites[b.Name()] != a.Name()) {
		return false
	}
	for i := range int32(a.Size()) {
		x, y := ir.Op{Module: a.Module, Index: a.Index + i}, ir.Op{Module: b.Module, Index: b.Index + i}
		if x.Code() != y.Code() || x.Var() != y.Var() || i > 0 && x.Name() != y.Name() {
			return false
		}
	}
	return true
}

// isSteady reports whether the test reads only constants, variables that are bound once, and attributes of those that the function does not assign.
func isSteady(test ir.Op) bool {
	return !test.Contains(func(n ir.Op) bool {
		switch n.Code() {
		case ir.Load:
			return len(n.Var().Bindings) > 1
		case ir.Attr:
			return isAssigned(n)
		case ir.Call:
			return n.Arg(0).Name() != "isinstance"
		case ir.Compare:
			return n.Name() == "in" || n.Name() == "not in" || n.Len() > 2
		}
		return !slices.Contains([]ir.Code{ir.None, ir.True, ir.False, ir.Number, ir.Text, ir.Global, ir.Tuple, ir.Not, ir.And, ir.Or}, n.Code())
	})
}

// isAssigned reports whether the attribute belongs to no local variable, or the function of that assigns one of its name.
func isAssigned(attribute ir.Op) bool {
	owner := attribute
	for owner.Is(ir.Attr) {
		owner = owner.Arg(0)
	}
	v := owner.Var()
	return v == nil || v.Scope.Func == nil || v.Scope.Func.Op.Contains(func(n ir.Op) bool {
		return (n.Is(ir.Assign) || n.Is(ir.Augment)) && n.Arg(0).Is(ir.Attr) && n.Arg(0).Name() == attribute.Name()
	})
}
