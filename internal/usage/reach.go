package usage

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// This file looks past one function: at the code that it can run, the code that runs it, and what its objects hold.

// farthest is how many calls or fields away anything is looked for.
const farthest = 3

// spread returns the items with all that next leads to from them, in up to farthest steps.
func spread[T comparable](next func(T) []T, items ...T) (all []T) {
	seen := map[T]bool{}
	for step := 0; len(items) > 0; step++ {
		var further []T
		for _, item := range items {
			if seen[item] {
				continue
			}
			if seen[item], all = true, append(all, item); step < farthest {
				further = append(further, next(item)...)
			}
		}
		items = further
	}
	return all
}

// functions returns what op names: a function, a method or a property. The class of an
// object can also be one that the file passes to the parameter that holds it.
func (f *File) functions(op ir.Op) (functions []*ir.Func) {
	if function := f.engine.Expr(op).Func; function != nil {
		return []*ir.Func{function}
	}
	if !op.Is(ir.Attr) {
		return nil
	}
	owners := []ir.Op{op.Arg(0)}
	if v := owners[0].Var(); v != nil {
		owners = append(owners, f.given(v)...)
	}
	for _, owner := range owners {
		if class := f.engine.Expr(owner).Class; class != nil {
			if function := f.engine.Member(class, op.Name()).Func; function != nil {
				functions = append(functions, function)
			}
		}
	}
	return functions
}

// reachable returns the function and those that it is seen to use, decorators included.
func (f *File) reachable(function *ir.Func) []*ir.Func {
	return spread(func(function *ir.Func) []*ir.Func {
		used, known := f.callees[function]
		if known {
			return used
		}
		for op := range function.Op.All() {
			if !isAny(op, ir.Load, ir.Global, ir.Attr) {
				continue
			}
			for _, callee := range f.functions(op) {
				if f.follows(op, callee) && !slices.Contains(used, callee) {
					used = append(used, callee)
				}
			}
		}
		f.callees[function] = used
		return used
	}, function)
}

// sign is a kind of code that is looked for in whole files, classes and functions.
type sign uint8

const (
	watchesDeaths sign = iota
	readsFrames
)

type sighting struct {
	sign sign
	code ir.Op
}

// shows reports whether the code has the sign in it.
func (f *File) shows(code ir.Op, s sign) bool {
	found, known := f.signs[sighting{s, code}]
	if !known {
		match, names := f.readsFrames, f.uses.FrameReaders
		if s == watchesDeaths {
			match, names = f.watchesDeath, slices.Concat(f.uses.DeathWatchers, f.weakReferences(), model.Names{finalizer})
		}
		// A whole file has far fewer names than operations.
		found = (code.Index > 0 || f.hasName(names)) && code.Contains(match)
		f.signs[sighting{s, code}] = found
	}
	return found
}

// isNear reports whether the file, or a function that the given one uses, has the sign in it.
func (f *File) isNear(function *ir.Func, s sign) bool {
	return f.shows(f.module.Body.Op, s) ||
		slices.ContainsFunc(f.reachable(function), func(callee *ir.Func) bool { return callee.Module() != f.module && f.shows(callee.Op, s) })
}

// callers returns the functions of the file that name the given one. Nil stands for the module.
func (f *File) callers(function *ir.Func) (callers []*ir.Func) {
	if function == nil {
		return nil
	}
	for _, op := range f.named(function.Name) {
		if !f.isWritten(op) {
			callers = append(callers, f.enclosing(op))
		}
	}
	return callers
}

// parts returns the value and what it is known to hold, as items and in fields.
func (f *File) parts(value *resolve.Value) []*resolve.Value {
	return spread(func(value *resolve.Value) (parts []*resolve.Value) {
		if value.Item != nil {
			parts = append(parts, value.Item)
		}
		for _, def := range definitionsOf(value) {
			for _, field := range f.engine.OwnFields(def) {
				parts = append(parts, f.engine.Member(value.Class, field.Name).Value)
			}
		}
		return parts
	}, value)
}

// CertainMethods returns the methods that have run on an object once a function has stored into it: its constructors,
// the function itself if the object is its receiver, and what statements at the top level of these call, as `self.setup()`.
func CertainMethods(engine *summary.Engine, object *graph.Object, function *ir.Func) (methods []*ir.Func) {
	class := ClassOf(object)
	if class == nil {
		return nil
	}
	if object.Has(graph.Receiver) {
		methods = append(methods, function)
	}
	for _, def := range class.MRO {
		methods = append(methods, Method(def, "__init__"), Method(def, "__post_init__"))
	}
	missing := func(method *ir.Func) bool { return method == nil || method.Kind != ir.Def || method.First() == nil }
	return spread(func(method *ir.Func) (called []*ir.Func) {
		for _, call := range method.Code().Args(0) {
			if call.Is(ir.Assign) {
				call = call.Last()
			}
			if callee := call.Callee(); call.Is(ir.Call) && callee.Is(ir.Attr) && callee.Arg(0).Var() == method.First() {
				called = append(called, engine.Member(class, callee.Name()).Func)
			}
		}
		return slices.DeleteFunc(called, missing)
	}, slices.DeleteFunc(methods, missing)...)
}
