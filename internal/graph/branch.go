package graph

import "slices"

// Branch is one arm of an if, match or try statement. The nil Branch is the
// function's body.
type Branch struct {
	Parent *Branch
	// Choice identifies the statement, and Arm the alternative. Arms of one
	// choice exclude each other.
	Choice, Arm int
	// Leaves is the number of edges made when the arm left the function, or 0.
	Leaves int
	// Loop is set for the body of a loop.
	Loop bool
	// Guards are the objects whose class decided that the arm runs.
	Guards []*Object
}

// Repeats reports whether b is inside a loop.
func (b *Branch) Repeats() bool { return b != nil && (b.Loop || b.Parent.Repeats()) }

// Guarded reports whether b runs only for some classes of o.
func (b *Branch) Guarded(o *Object) bool {
	for ; b != nil; b = b.Parent {
		if slices.Contains(b.Guards, o) {
			return true
		}
	}
	return false
}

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
	for ; b != nil && !next.Within(b); b = b.Parent {
		if b.Leaves > 0 && order >= b.Leaves {
			return false
		}
		for other := next; other != nil; other = other.Parent {
			if other.Choice == b.Choice && other.Arm != b.Arm {
				return false
			}
		}
	}
	return true
}

// Coexists reports whether one run can make both edges.
func (e *Edge) Coexists(other *Edge) bool {
	if e.Order > other.Order {
		e, other = other, e
	}
	return e.Branch.Reaches(other.Branch, other.Order)
}
