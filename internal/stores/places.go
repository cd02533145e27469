package stores

import (
	"slices"
	"strings"

	"unleak/internal/heap"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// An expression has at most mostPlaces access paths, of mostSteps each.
const mostPlaces, mostSteps = 24, 8

// result is the step from an object to what a call of its method gives, which no path in a heap has.
const result = "()"

// step is a variable, an attribute or an item, spelled as in a holder's path.
type step struct {
	name string
	// variable or module is set for a first step that is one, and library for what a library has or has made.
	variable *ir.Var
	module   bool
	library  string
	// class is that of the object, and function is the object or what it binds, where the source shows those.
	class    *resolve.Class
	function *ir.Func
}

// place is an access path.
type place struct {
	steps []step
	// call is set if the path is the one that this caller has passed.
	call site
}

func (p place) last() step { return p.steps[len(p.steps)-1] }

func extend(places []place, next step) (longer []place) {
	for _, p := range places {
		if len(p.steps) < mostSteps {
			longer = append(longer, place{append(slices.Clip(p.steps), next), p.call})
		}
	}
	return longer
}

// typed returns a step with what the resolver knows of its value.
func typed(s step, static *resolve.Value) step {
	switch static.Kind {
	case resolve.Instance, resolve.SomeClass:
		s.class = static.Class
	case resolve.Function:
		s.function = static.Func
	case resolve.External:
		s.library, _, _ = strings.Cut(static.Name, ".")
	}
	return s
}

// places returns the access paths by which the value of an expression may be known, its own first.
func (x *Index) places(n ir.Op) []place {
	switch n.Code() {
	case ir.Load:
		return x.aliases(n.Var())
	case ir.Global, ir.Attr, ir.Item:
		return x.spelled(n)
	case ir.Closure:
		return []place{{steps: []step{{function: n.Func()}}}}
	case ir.Call:
		return x.results(n)
	case ir.Await, ir.Assign:
		return x.places(n.Last())
	case ir.Choose:
		return slices.Concat(x.places(n.Arg(1)), x.places(n.Arg(2)))
	case ir.And, ir.Or:
		return slices.Concat(x.places(n.Arg(0)), x.places(n.Arg(1)))
	}
	return nil
}

// spelled returns the paths that end in the variable, attribute or item itself, whatever object is there.
func (x *Index) spelled(n ir.Op) []place {
	static := x.Expr(n)
	own := typed(step{name: n.Key()}, static)
	switch {
	case static.Kind == resolve.Module, static.Kind == resolve.External:
		own.name, own.module = static.Name, true
		return []place{{steps: []step{own}}}
	case n.Is(ir.Item) && n.Arg(1).Is(ir.Slice):
		return nil
	case n.Is(ir.Item) && n.Arg(1).Is(ir.Text):
		own.name = "['" + n.Arg(1).Name() + "']"
	case n.Is(ir.Item):
		own.name = heap.Item
	case !n.Is(ir.Attr):
		own.variable = n.Var()
		return []place{{steps: []step{own}}}
	}
	owners := x.places(n.Arg(0))
	if len(owners) == 0 {
		owners = []place{{steps: []step{{}}}}
	}
	found := extend(owners, own)
	if class := x.Expr(n.Arg(0)).Class; class != nil && n.Is(ir.Attr) && x.Expr(n.Arg(0)).Kind == resolve.Instance {
		switch member := x.Member(class, n.Key()); {
		case member.Kind == resolve.Field && member.Var != nil:
			found = append(found, x.assigned(member.Var)...)
		case member.Kind == resolve.Property && member.Func != nil:
			found = append(found, x.returned(member.Func)...)
		}
	}
	return found[:min(len(found), mostPlaces)]
}

// once computes the paths under a key unless they are known. Within that, they are the given ones.
func (x *Index) once(key any, found []place, more func() []place) []place {
	if _, known := x.known[key]; !known {
		x.known[key] = found
		found = slices.Concat(found, more())
		x.known[key] = slices.Clip(found[:min(len(found), mostPlaces)])
	}
	return x.known[key]
}

// assigned returns the paths of what methods put in a field, as in `self.rows = rows`.
func (x *Index) assigned(field *ir.Var) []place {
	return x.once(field, nil, func() (found []place) {
		for _, b := range field.Bindings {
			for _, p := range x.places(b.Value()) {
				found = append(found, place{steps: p.steps})
			}
		}
		return found
	})
}

func (x *Index) returned(f *ir.Func) []place {
	return x.once(f, nil, func() (found []place) {
		for _, value := range f.Returns {
			for _, p := range x.places(value) {
				found = append(found, place{steps: p.steps})
			}
		}
		return found
	})
}

func (x *Index) aliases(v *ir.Var) []place {
	static := x.Var(v)
	own := typed(step{name: v.Key(), variable: v}, static)
	if static.Kind == resolve.Module || static.Kind == resolve.External {
		own.name, own.variable, own.module = static.Name, nil, true
	}
	return x.once(v, []place{{steps: []step{own}}}, func() (found []place) {
		if static.Var != nil && static.Var != v {
			found = x.aliases(static.Var) // It is imported.
		}
		for _, from := range x.origins[v] {
			if len(found) >= mostPlaces {
				break
			}
			places := x.places(from.op)
			if from.item {
				places = extend(places, step{name: heap.Item})
			}
			for _, p := range places {
				if from.call.op.Present() {
					p.call = from.call
				}
				found = append(found, p)
			}
		}
		return found
	})
}

func (x *Index) results(call ir.Op) []place {
	callee := call.Arg(0)
	made := typed(step{name: result}, x.Expr(call))
	switch static := x.Expr(callee); {
	case static.Kind == resolve.Function:
		return append([]place{{steps: []step{made}}}, x.returned(static.Func)...)
	case static.Kind == resolve.External:
		made.library = typed(made, static).library
		// It may be a view of its argument, as `enumerate(rows)` is, or a wrapper, as `partial(self.save, path)` is.
		return append([]place{{steps: []step{made}}}, x.wrapped(call)...)
	case !callee.Is(ir.Attr):
		return []place{{steps: []step{made}}}
	case x.givesItem(callee.Name()):
		return extend(x.places(callee.Arg(0)), step{name: heap.Item})
	case x.givesView(callee.Name()):
		return x.places(callee.Arg(0))
	}
	return extend(x.places(callee.Arg(0)), made)
}

func (x *Index) wrapped(call ir.Op) []place {
	return slices.DeleteFunc(slices.Clone(x.places(call.Arg(1))), func(p place) bool {
		return p.last().function == nil && !x.iterates(call)
	})
}
