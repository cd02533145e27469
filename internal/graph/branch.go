package graph

import (
	"unleak/internal/ir"
)

// Branch is one arm of an if, match or try statement. The nil Branch is the
// function's body.
type Branch struct {
	Parent *Branch
	// Choice identifies the statement, whose arms exclude each other.
	Choice int
	// Leaves is the number of edges made when the arm left the function, or 0.
	Leaves int
	// Loop is set for the body of a loop.
	Loop bool
	// Guarded is set when the class of an argument decides that the arm, or one around it, runs.
	Guarded bool
	// Raises is set when the arm ends in a raise.
	Raises bool
	// Test is the condition of an if or a while, and Negated is set for the arm that runs if that is false.
	Negated bool
	Test    ir.Op

	depth int
}

// Arm returns one alternative of a choice that is made inside b.
func (b *Branch) Arm(choice int) Branch {
	return Branch{Parent: b, Choice: choice, Guarded: b.IsGuarded(), depth: b.Depth() + 1}
}

// Depth counts b and the branches around it.
func (b *Branch) Depth() int {
	if b == nil {
		return 0
	}
	return b.depth
}

// Repeats reports whether b is inside a loop.
func (b *Branch) Repeats() bool { return b != nil && (b.Loop || b.Parent.Repeats()) }

// IsOptional reports whether a condition decides that b runs. A loop is taken to have a turn.
func (b *Branch) IsOptional() bool { return b != nil && (!b.Loop || b.Parent.IsOptional()) }

// IsGuarded reports whether b runs only for some classes of argument.
func (b *Branch) IsGuarded() bool { return b != nil && b.Guarded }

// Within reports whether outer is b or encloses it.
func (b *Branch) Within(outer *Branch) bool {
	for ; b != outer; b = b.Parent {
		if b == nil {
			return false
		}
	}
	return true
}

// Reaches reports whether one run can pass through b and later, when order
// edges exist, through next.
func (b *Branch) Reaches(next *Branch, order int) bool {
	for b != next {
		depth, nextDepth := b.Depth(), next.Depth()
		if depth >= nextDepth {
			if b.Leaves > 0 && order >= b.Leaves || depth == nextDepth && b.Choice == next.Choice {
				return false
			}
			b = b.Parent
		}
		if nextDepth >= depth {
			next = next.Parent
		}
	}
	return true
}

// Coexists reports whether one run can make both edges.
func (e *Edge) Coexists(other *Edge) bool {
	if e.Order > other.Order {
		e, other = other, e
	}
	if e.Side&other.OtherSides != 0 && e.Site.Inner.Callee == other.Site.Inner.Callee {
		return false
	}
	return e.Branch.Reaches(other.Branch, other.Order) && !e.Branch.contradicts(other.Branch)
}
