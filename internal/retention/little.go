package retention

import (
	"fmt"
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// fewEntries is the size up to which a cache of what is not known to be costly holds little, and aCouple that for tensors.
const fewEntries, aCouple = 16, 2

// little says why the chain holds little.
func (c *Chain) little() string {
	subject, size := c.Subject, c.CacheSize()
	switch {
	case subject.Has(graph.IsClass):
		if c.Kind == Rooted && c.isOwnHierarchy() {
			return "it holds only the subclasses of one class, which last anyway"
		}
	case c.Kind == Cycle && (c.Store.Label == "__init__" || c.Store.Label == "__new__"):
		return "it is a class, which is in a cycle anyway"
	case 0 < size && size <= fewEntries:
		return fmt.Sprintf("the cache keeps %d at most", size)
	case c.Store.From.Has(graph.Bounded) && c.isValue(subject.Value):
		return "the cache is bounded, and its keys are values"
	case c.Kind == Cycle && subject.Shape == graph.Closure && c.capturesOnlyScalars():
		return "it captures only flags, numbers, names and options"
	case c.Kind == Cycle && c.hasOnlyScalars(subject.Value):
		return "its fields have only flags, numbers, names and code"
	}
	return ""
}

// CacheSize returns the number of entries that a caching decorator at the chain's root spells out, or 0.
func (c *Chain) CacheSize() (size int) {
	if cache := c.Store.From; cache.Has(graph.Bounded) && cache.Has(graph.Decorates) && cache.Site.Op.Is(ir.Call) {
		first := cache.Site.Op.Arg(1)
		if first.Is(ir.Keyword) {
			first = first.Arg(0)
		}
		size, _ = strconv.Atoi(first.Name())
	}
	return size
}

// isValue reports whether equal instances stand for one another, so that a cache of them is meant to outlive each.
func (c *Chain) isValue(v *resolve.Value) bool {
	if v.Kind != resolve.Instance || v.Class == nil {
		return false
	}
	return v.Class.Record || c.Engine.Member(v.Class, "__hash__").Func != nil && c.Engine.Member(v.Class, "__eq__").Func != nil
}

// isOwnHierarchy reports whether the subject is the class that a class method is called on, or that a metaclass is to
// make an instance of. A base that customises how its subclasses are made expects many, and some at run time.
func (c *Chain) isOwnHierarchy() bool {
	f := c.Graph.Func
	if f.Class == nil || c.Subject.Origin != graph.Param || c.Subject.Var != f.First() || c.Subject.Has(graph.NewClass) {
		return false
	}
	class := c.Engine.Class(f.Class)
	if class.Is(model.Metaclass) {
		return f.Name == "__call__" && c.Engine.KeepsInstances(class)
	}
	isDerived := slices.ContainsFunc(f.Module().Classes, func(other *ir.Class) bool {
		return other.Bases().Any(func(base ir.Op) bool { return base.Name() == f.Class.Name })
	})
	isUsedItself := !isDerived && len(c.finder.startUpOf(f.Module()).uses[f.Class.Name]) > 0 && f.Name != "__new__"
	return c.Engine.Access(f).Kind == resolve.ClassMethod && isUsedItself && !slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		c.Engine.ReadsCode(def.Scope.Module)
		hasMetaclass := def.Bases().Any(func(n ir.Op) bool { return n.Is(ir.Keyword) && c.Engine.Expr(n.Arg(0)).Kind == resolve.Definition })
		return hasMetaclass || def.Scope.Own("__init_subclass__") != nil || def.Scope.Own("__class_getitem__") != nil
	})
}

func (c *Chain) capturesOnlyScalars() bool {
	data := CapturedData(c.Graph, c.Subject)
	s := scalars{Resolver: c.Engine.Resolver}
	// The function that a wrapper was given is as costly as any.
	wraps := c.Subject.Has(graph.Escaped) && slices.ContainsFunc(c.Subject.Scan(), func(e *graph.Edge) bool { return e.To.Origin == graph.Param && e.To.Has(graph.Callable) })
	return len(data) > 0 && !wraps && !slices.ContainsFunc(data, func(e *graph.Edge) bool {
		if e.Role != graph.Capture || e.From.Func == nil {
			// visit = seen.add
			return !slices.ContainsFunc(data, func(other *graph.Edge) bool { return other.To == e.To && other.Role == graph.Capture })
		}
		i := slices.IndexFunc(e.From.Func.Free, func(v *ir.Var) bool { return v.Name == e.Label })
		return i < 0 || !s.variable(e.From.Func.Free[i])
	})
}

// manyFields is the number of fields from which they show what an instance is for. One with fewer may be a base or a sketch.
const manyFields = 3

// hasOnlyScalars reports whether all the fields of an instance are known, and hold little.
func (c *Chain) hasOnlyScalars(v *resolve.Value) bool {
	if v.Kind != resolve.Instance || v.Class == nil || v.Class.Open || v.Is(model.Container) {
		return false
	}
	s, count := scalars{Resolver: c.Engine.Resolver}, 0
	for _, def := range v.Class.MRO {
		c.Engine.ReadsCode(def.Scope.Module)
		for _, field := range slices.Concat(def.Fields.Vars, def.Scope.Vars) {
			first := field.Bindings[0]
			isUnknown := func(b ir.Binding) bool {
				return b.Kind == ir.Declared || s.Expr(b.Value()).Is(model.Container) || !s.binding(field, b)
			}
			switch kind := s.Var(field).Kind; {
			case first.Kind == ir.Defined, kind == resolve.Function, field.Name == c.Edges[0].Label, field.Scope.Func == nil && !first.Annotation().Present():
			case first.Annotation().Present() && s.annotation(first.Annotation(), true):
				count++
			// What is only ever set to None here is set to something else by others.
			case slices.ContainsFunc(field.Bindings, isUnknown) || !slices.ContainsFunc(field.Bindings, func(b ir.Binding) bool { return !b.Value().Is(ir.None) }):
				return false
			default:
				count++
			}
		}
	}
	return count >= manyFields
}

// scalars tells what is, or only collects, flags, numbers, names and options.
type scalars struct {
	*resolve.Resolver
	// asked are the variables that have been met. One that is computed from itself is as its other values are.
	asked []*ir.Var
}

func (s *scalars) variable(v *ir.Var) bool {
	static := s.Var(v)
	if slices.Contains(s.asked, v) || isScalar(static) {
		return true
	}
	if v.Scope.Func == nil || s.Costly(static) != "" {
		return false
	}
	s.asked = append(s.asked, v)
	first := v.Bindings[0]
	switch {
	case first.Kind == ir.Parameter && v.Has(ir.VarKeywords):
		return true
	case first.Kind == ir.Parameter && first.Annotation().Present():
		// A list that a caller passes is as long as that caller likes. A function with a default is an option.
		return s.annotation(first.Annotation(), first.Value().Present()) || static.Is(model.Callback) && first.Value().Present()
	case first.Annotation().Present() && s.annotation(first.Annotation(), true):
		return true
	}
	named := s.Models.Conventions.Scalars.Match(v.Name) && static.Kind == resolve.Unknown &&
		!v.Scope.Func.Code().Contains(func(n ir.Op) bool { return n.Is(ir.Call) && n.Arg(0).Var() == v })
	return named || !slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool { return !s.binding(v, b) }) && s.onlyGainsScalars(v)
}

func isScalar(v *resolve.Value) bool {
	return v.Kind == resolve.Plain || v.Kind == resolve.None || v.Fixed() || v.Class != nil && v.Is(model.Immortal)
}

func (s *scalars) binding(v *ir.Var, b ir.Binding) bool {
	switch b.Kind {
	case ir.Assigned:
		return s.value(b.Value())
	case ir.Parameter:
		return b.Value().IsConstant() && !b.Value().Is(ir.None)
	case ir.Opaque, ir.Augmented:
		// count += 1
		return len(v.Bindings) > 1 && v.Bindings[0].Kind != ir.Opaque && v.Bindings[0].Kind != ir.Augmented
	}
	return true
}

// annotation reports whether n names a scalar, or a tuple or a union of them, or if that is allowed any container of them.
func (s *scalars) annotation(n ir.Op, containers bool) bool {
	all := func(parts ir.Op) bool {
		return !parts.Any(func(part ir.Op) bool { return !s.annotation(part, containers) })
	}
	switch n.Code() {
	case ir.None, ir.Plain:
		return true
	case ir.Operate, ir.Tuple:
		return all(n)
	case ir.Item:
		head := s.Expr(n.Arg(0))
		fits := head.Names(model.Optional) || head.Names(model.Container) && (containers || head.Type == s.Literal(ir.Tuple).Type)
		return n.Arg(0).Name() == "Literal" || fits && s.annotation(n.Arg(1), containers)
	}
	class := s.Expr(n)
	return class.Names(model.Plain) || class.Kind == resolve.Definition && class.Class.Is(model.Immortal)
}

func (s *scalars) value(n ir.Op) bool {
	all := func(from int) bool {
		for _, part := range n.Args(from) {
			if !s.value(part) {
				return false
			}
		}
		return true
	}
	switch static := s.Expr(n); {
	case isScalar(static), static.Item != nil && isScalar(static.Item) && !static.Is(model.Mapping) && n.Is(ir.Attr):
		return true
	case s.Costly(static) != "":
		return false
	}
	switch n.Code() {
	case ir.Load:
		return s.variable(n.Var())
	case ir.Attr:
		return s.Models.Conventions.Scalars.Match(n.Name())
	case ir.Item:
		return s.value(n.Arg(0))
	case ir.Choose:
		return all(1)
	case ir.Collect:
		return s.value(n.Arg(0))
	case ir.Operate:
		return all(0) || n.Any(ir.Op.IsString)
	case ir.Tuple, ir.List, ir.Set, ir.Dict, ir.Pair, ir.Star, ir.Keyword, ir.And, ir.Or:
		return all(0)
	case ir.Call:
		return s.Models.Conventions.Scalars.Match(n.Arg(0).Name()) || s.Expr(n.Arg(0)).Names(model.Container) && all(1)
	}
	return false
}

// onlyGainsScalars looks at all that the function of v does with it.
func (s *scalars) onlyGainsScalars(v *ir.Var) bool {
	isPart := func(n ir.Op) bool {
		for n.Is(ir.Item) || n.Is(ir.Call) && n.Arg(0).Is(ir.Attr) {
			if n = n.Arg(0); n.Is(ir.Attr) {
				n = n.Arg(0)
			}
		}
		return n.Var() == v || n.Is(ir.Load) && len(v.Bindings) == 1 && n.Source() == v.Bindings[0].Value().Source()
	}
	return !v.Scope.Func.Code().Contains(func(n ir.Op) bool {
		switch n.Code() {
		case ir.Assign, ir.Augment:
			place := n.Arg(0)
			return isPart(place) && (n.Is(ir.Augment) || place.Is(ir.Item)) && (!s.value(n.Last()) || place.Is(ir.Item) && !s.value(place.Arg(1)))
		case ir.Call:
			if callee := n.Arg(0).Source(); callee.Is(ir.Attr) && isPart(callee.Arg(0)) {
				return n.Any(func(arg ir.Op) bool { return arg != n.Arg(0) && !s.value(arg) })
			}
			// A function of the project may fill it.
			return s.Expr(n).Kind != resolve.Plain && s.Expr(n.Arg(0)).Kind == resolve.Function && s.Var(v).Is(model.Container) && n.Any(func(arg ir.Op) bool {
				return arg.Var() == v || arg.Is(ir.Keyword) && arg.Arg(0).Var() == v
			})
		}
		return false
	})
}
