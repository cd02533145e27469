package usage

import (
	"cmp"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// Many classes of a file can have an attribute of one name. This file finds the places where it may be the subject's.

// access is `owner.name` or `getattr(owner, "name")`.
type access struct {
	op, owner ir.Op
	// rank is its place among the accesses to the name.
	rank int
}

// accesses are those to one name, grouped by the class of their owner.
type accesses struct {
	all, classless []access
	// exact has an access under that class, and derived under each of its bases too.
	exact, derived map[*ir.Class][]access
}

func (f *File) accessesTo(name string) *accesses {
	if known := f.accessed[name]; known != nil {
		return known
	}
	groups := &accesses{exact: map[*ir.Class][]access{}, derived: map[*ir.Class][]access{}}
	for rank, op := range f.spelled(name, func(op ir.Op) bool { return isAny(op, ir.Attr, ir.Text) }) {
		a := access{op, op.Arg(0), rank}
		if call := f.parent(op); op.Is(ir.Text) {
			if call.Arg(2) != op || !f.does(call, model.GetAttribute) {
				continue
			}
			a.op, a.owner = call, call.Arg(1)
		}
		groups.all = append(groups.all, a)
		value := f.engine.Expr(a.owner)
		if definitionsOf(value) == nil {
			groups.classless = append(groups.classless, a)
			continue
		}
		groups.exact[value.Class.Def] = append(groups.exact[value.Class.Def], a)
		for _, def := range value.Class.MRO {
			groups.derived[def] = append(groups.derived[def], a)
		}
	}
	f.accessed[name] = groups
	return groups
}

// accesses returns those to the name whose owner may be the subject, in order.
func (s Subject) accesses(name string) (found []access) {
	groups := s.accessesTo(name)
	if class := s.class(); class == nil {
		found = slices.Clone(groups.all)
	} else {
		found = slices.Concat(groups.classless, groups.derived[class.Def])
		for _, def := range class.MRO {
			found = append(found, groups.exact[def]...)
		}
		slices.SortFunc(found, func(a, b access) int { return cmp.Compare(a.rank, b.rank) })
	}
	return slices.DeleteFunc(slices.Compact(found), func(a access) bool { return !s.mayBe(a.owner) })
}

// PossibleAttributes returns the Attributes of which nothing shows the object to be something else than the subject.
func (s Subject) PossibleAttributes(name string) (ops []ir.Op) {
	for _, a := range s.accesses(name) {
		if a.op.Is(ir.Attr) {
			ops = append(ops, a.op)
		}
	}
	return ops
}
