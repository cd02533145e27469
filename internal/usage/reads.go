package usage

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// The file can take a callback, or what holds it, out of its object and keep it for longer. This file follows such reads.

// read is an expression that gives an object on the chain, or a method of one, starting from the subject:
// in `button.hooks[0]`, the owner is button.
type read struct {
	op, owner ir.Op
	// isCallback is set when the value is there to be called.
	isCallback bool
}

// reads returns the longest such expression at each place in the file.
func (s Subject) reads() (reads []read) {
	first, rest := s.chain.Edges[0], s.chain.Edges[1:]
	for _, a := range s.accesses(first.Label) {
		r := read{a.op, a.owner, first.To.IsCallback()}
		if r.op.Within(s.chain.Site.Statement) {
			continue
		}
		for s.heads(r.op, ir.Item, ir.Attr) {
			label := s.parent(r.op).Name()
			i := slices.IndexFunc(rest, func(e *graph.Edge) bool {
				class := ClassOf(e.From)
				return label == "" || e.Label == label || class != nil && s.engine.Member(class, label).Kind == resolve.Method
			})
			if i < 0 {
				break
			}
			r.op, r.isCallback = s.parent(r.op), rest[i].To.IsCallback() || label != "" && rest[i].Label != label
		}
		if !s.isWritten(r.op) {
			reads = append(reads, r)
		}
	}
	return reads
}

// onward returns the read, and the expressions that hold or give its value further on: displays, copies
// and items of a table, and the uses of a local variable, of which it passes so many.
func (f *File) onward(r read, variables int) []read {
	next, parent := r, f.parent(r.op)
	switch {
	case isAny(parent, ir.List, ir.Tuple, ir.Star, ir.Pair, ir.Dict),
		parent.Is(ir.Call) && parent.Callee() != r.op && f.uses.Consumers.Has(f.External(parent.Callee())):
		next.op = parent
		return f.onward(next, variables)
	case f.heads(parent, ir.Call) && f.isContainerMethod(parent, givesItems):
		next.op = f.parent(parent)
		return f.onward(next, variables)
	}
	reads := []read{r}
	place, _ := f.assignment(parent)
	if parent.Is(ir.For) {
		place = parent.Arg(0)
	}
	if place.Is(ir.Load) && variables > 0 {
		for _, next.op = range f.mentions(place.Var()) {
			if !f.isWritten(next.op) {
				reads = append(reads, f.onward(next, variables-1)...)
			}
		}
	}
	return reads
}

// leavesOwner reports whether what is read can outlast the object that it is read from.
func (s Subject) leavesOwner(r read) bool {
	kept, base := s.isKept(r), r.owner
	for ; isAny(base, ir.Attr, ir.Item); base = base.Arg(0) {
		if base.Is(ir.Attr) && (s.makesNew(base) || kept && s.isReplaced(base.Name())) {
			return true
		}
	}
	// In `make().hook()`, nothing is known to keep the object even until the call.
	if slices.ContainsFunc(alternatives(base), func(op ir.Op) bool { return op.Is(ir.Await) || op.Is(ir.Call) && !s.does(op, model.Super) }) {
		return true
	}
	v := base.Var()
	if !kept || v == nil {
		return kept
	}
	if s.letsGo(v, r, base != r.owner) {
		return true
	}
	function, parent := v.Scope.Func, s.parent(r.op)
	if place, _ := s.assignment(parent); function == nil || place.Is(ir.Attr) && place.Arg(0).Var() == v {
		return false
	}
	// The variable ends with its function. A method's object is its caller's to keep, so only the very value counts.
	return isAny(parent, ir.Call, ir.Keyword) || s.handsOut(function, r.op) || !isReceiver(base) && slices.Contains(s.trace(s.results(function)...), r.op)
}

// letsGo reports whether the variable can take another value or be deleted after the read. Where the
// owner is only a part of its value, as in `buttons[0].hook`, it also counts that an item goes.
func (f *File) letsGo(v *ir.Var, r read, part bool) bool {
	return slices.ContainsFunc(f.mentions(v), func(op ir.Op) bool {
		if part && f.heads(op, ir.Item, ir.Attr) {
			op = f.parent(op)
		}
		change := f.parent(op)
		if op.Is(ir.Define) {
			change = op
		}
		return (f.isWritten(op) && !op.Is(ir.Attr) || f.isContainerMethod(op, dropsItems)) && (change.Index > r.op.Index || r.op.Within(change) || f.repeats(op))
	})
}

// makesNew reports whether the attribute is a property that gives a new instance each time.
func (f *File) makesNew(attribute ir.Op) bool {
	return slices.ContainsFunc(f.functions(attribute), func(getter *ir.Func) bool {
		return getter.Class != nil && f.engine.Access(getter).Kind == resolve.Property && slices.ContainsFunc(getter.Returns, func(op ir.Op) bool { return op.Is(ir.Call) })
	})
}

// isReplaced reports whether the file sets an attribute of that name in several places.
func (f *File) isReplaced(attribute string) bool {
	return len(slices.DeleteFunc(f.Attributes(attribute), func(op ir.Op) bool { return !f.isWritten(op) })) > 1
}

// isKept reports whether the value goes somewhere, and is not only called or looked at.
func (s Subject) isKept(r read) bool {
	switch parent := s.parent(r.op); parent.Code() {
	case ir.Keyword, ir.Call:
		call := parent
		if parent.Is(ir.Keyword) {
			call = s.parent(parent)
		}
		// A method gives its parts to all sorts of functions, and a callback mostly to one that calls it later.
		lent := r.isCallback || !isReceiver(r.owner) && (s.Is(r.owner) || s.isContainerMethod(call.Callee(), addsItems))
		return call.Callee() != r.op && lent && !s.onlyLooks(call)
	case ir.Choose:
		return parent.Arg(0) != r.op
	case ir.Yield:
		return !parent.Has(ir.Delegates)
	case ir.Assign, ir.Declare, ir.Augment, ir.Return, ir.Set, ir.And, ir.Or, ir.Collect, ir.Closure, ir.Param:
		return true
	}
	return false
}
