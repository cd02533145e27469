package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
)

// index has the names in one file's code.
type index struct {
	uses map[string][]use
	// passes has the callees that a variable or an attribute is given to.
	passes map[string][]use
	// releasers has, for a variable or an attribute, the functions that take something out of it or replace it.
	releasers map[string][]*ir.Func
	// freezers are the functions that switch the gradients of some parameter.
	freezers []*ir.Func
}

type use struct {
	op     ir.Op
	in     *ir.Func
	isCall bool
}

func (r *run) index(m *ir.Module) *index {
	if known := r.indexes[m]; known != nil {
		return known
	}
	r.ReadsCode(m)
	x := &index{uses: map[string][]use{}, passes: map[string][]use{}, releasers: map[string][]*ir.Func{}}
	for _, f := range m.Funcs {
		var callee ir.Op
		own(f, func(n ir.Op) {
			switch n.Code() {
			case ir.Call:
				callee = n.Arg(0)
				for _, arg := range n.Args(1) {
					if arg.Is(ir.Keyword) {
						arg = arg.Arg(0)
					}
					if arg.Is(ir.Load) || arg.Is(ir.Attr) {
						x.passes[arg.Key()] = append(x.passes[arg.Key()], use{callee, f, true})
					}
				}
			case ir.Load, ir.Attr:
				x.uses[n.Name()] = append(x.uses[n.Name()], use{n, f, n == callee})
				if name := n.Name(); n.Is(ir.Attr) && r.conventions.GradientFlags.Match(strings.TrimSuffix(name, "_")) {
					x.freezers = append(x.freezers, f)
				}
			}
			for _, emptied := range r.emptiedBy(n) {
				for _, name := range namesOf(emptied) {
					x.releasers[name] = append(x.releasers[name], f)
				}
			}
		})
	}
	if r.indexes == nil {
		r.indexes = map[*ir.Module]*index{}
	}
	r.indexes[m] = x
	return x
}

// own visits the operations of f, without those of the functions inside it.
func own(f *ir.Func, visit func(ir.Op)) {
	f.Code().Walk(func(n ir.Op) bool {
		visit(n)
		return !n.Is(ir.Closure)
	})
}

// removes reports whether an operation takes something out of a container, and does not just replace one.
func (r *run) removes(n ir.Op) bool {
	return n.Is(ir.Delete) || n.Is(ir.Attr) && r.conventions.Removers.Match(n.Name())
}

// emptiedBy returns the places that one operation takes something out of, or replaces.
func (r *run) emptiedBy(n ir.Op) (places []ir.Op) {
	switch n.Code() {
	case ir.Attr:
		if r.removes(n) || n.Name() == "difference_update" || n.Name() == "detach_" {
			return []ir.Op{n.Arg(0)}
		}
	case ir.Call:
		if r.lists.Drainers.HasLastName(n.Arg(0).Name()) {
			return []ir.Op{n.Arg(1)}
		}
	case ir.For:
		// for table in (self.names, self.sockets): table.pop(key)
		isTable := func(place ir.Op) bool {
			return place.Var() == n.Arg(0).Var() || place.Is(ir.Item) && place.Arg(0).Var() == n.Arg(0).Var()
		}
		if tables := n.Arg(1); n.Arg(0).Is(ir.Load) && (tables.Is(ir.Tuple) || tables.Is(ir.List)) &&
			n.Arg(2).Contains(func(inner ir.Op) bool { return !inner.Is(ir.For) && slices.ContainsFunc(r.emptiedBy(inner), isTable) }) {
			for _, table := range tables.Args(0) {
				places = append(places, table)
			}
		}
	case ir.Augment:
		if n.Name() == "-" || n.Name() == "&" {
			return []ir.Op{n.Arg(0)}
		}
	case ir.Delete, ir.Assign, ir.Declare:
		for i, place := range n.Args(0) {
			if !n.Is(ir.Delete) && (place == n.Last() || n.Is(ir.Declare) && i > 0) {
				break
			}
			place.Walk(func(part ir.Op) bool {
				// del table[key], rows[:] = kept, or table[key] = []
				shrinks := part.Is(ir.Item) && (n.Is(ir.Delete) || part.Arg(1).Is(ir.Slice) || isEmpty(n.Last()))
				isGlobal := part.Is(ir.Load) && part.Var().Scope.Func == nil
				if part.Is(ir.Attr) || shrinks || isGlobal {
					places = append(places, part)
				}
				return part.Is(ir.Tuple) || part.Is(ir.List)
			})
		}
	}
	return places
}

// isEmpty reports whether n makes a list that starts anew, as in `hits[ip] = [t for t in hits[ip] if t > cut]`.
func isEmpty(n ir.Op) bool {
	return n.Is(ir.Collect) || n.Is(ir.List) && n.Len() == 0 || n.Is(ir.Item) && n.Arg(1).Is(ir.Slice)
}

// namesOf returns the attribute or variable that a place is in, and those that a local variable is an alias of.
func namesOf(n ir.Op) []string {
	n = containerOf(n)
	names := []string{n.Key()}
	if v := n.Var(); v != nil && v.Scope.Func != nil {
		for _, b := range v.Bindings {
			if b.Kind == ir.Assigned {
				names = append(names, containerOf(b.Value()).Key())
			}
		}
	}
	return names
}

// containerOf returns `self.rows` for `self.rows[i]` and `self.rows.get(i)`.
func containerOf(n ir.Op) ir.Op {
	for {
		switch callee := n.Callee(); {
		case n.Is(ir.Item):
			n = n.Arg(0)
		case n.Is(ir.Call) && callee.Is(ir.Attr) && (callee.Name() == "get" || callee.Name() == "setdefault"):
			n = callee.Arg(0)
		default:
			return n
		}
	}
}
