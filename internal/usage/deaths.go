package usage

import (
	"slices"
	"sync"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Ending a cycle makes what it held die when the call returns, and not at some later
// collection. This file asks whether the program can tell.

const finalizer = "__del__"

// Freeing weighs the death, when the function returns, of what some of its variables hold. It reports false
// where the program is seen to rely on that living on:
//
//	scratch = tempfile.NamedTemporaryFile()
//	return scratch.name
//
// On a cycle that only a failure closes, the same objects die just as soon in other runs.
func (f *File) Freeing(function *ir.Func, variables []*ir.Var, onFailure bool) (risk Risk, ok bool) {
	// An object can reach the function in more ways than a trace follows, so any such code in the file counts.
	if f.isNear(function, watchesDeaths) {
		risk = DeathWatched
	}
	if f.takesFinalized(variables) {
		risk = FinalizedDies
	}
	lent := sync.OnceValue(func() map[ir.Op][]string { return f.lent(function) })
	for _, op := range f.held(variables) {
		switch {
		case f.isFinalized(op):
			risk = FinalizedDies
			if slices.ContainsFunc(lent()[op], func(attribute string) bool { return f.finalizes(f.engine.Expr(op), attribute) }) && !f.handsOut(function, op) {
				return risk, false
			}
		case risk != NoRisk || !f.isUnknownObject(op):
		case op.Module == f.module && !op.Within(function.Op) && slices.Contains(f.callers(function), f.enclosing(op)):
			// What a caller makes and passes in, it may as well keep.
		case !onFailure && !f.returnsAsItIs(function, op) || len(lent()[op]) > 0:
			risk = UnknownDies
		}
	}
	return risk, true
}

// FreeingCallers weighs the death of what the callers of the function hold, since a frame keeps those below it.
func (f *File) FreeingCallers(function *ir.Func) Risk {
	for _, caller := range spread(f.callers, function) {
		if caller != nil && (f.takesFinalized(caller.Scope.Vars) || slices.ContainsFunc(f.held(caller.Scope.Vars), f.isFinalized)) {
			return FinalizedDies
		}
	}
	return NoRisk
}

// watchesDeath reports whether op notices a death without asking, as it would ask a plain weak reference.
func (f *File) watchesDeath(op ir.Op) bool {
	switch op.Code() {
	case ir.Define:
		return op.Name() == finalizer
	case ir.Load, ir.Global, ir.Attr:
		// A method that happens to be called finalize is not the library's.
		return resembles(op, f.uses.DeathWatchers) && f.engine.Expr(op).Kind == resolve.External
	case ir.Call:
		// weakref.ref(target, callback)
		return op.Arg(2).Present() && resembles(op.Callee(), f.weakReferences()) && f.engine.Expr(op.Callee()).Names(model.WeakReference)
	}
	return false
}

func (f *File) weakReferences() model.Names {
	return f.engine.Models.Principal(model.WeakReference).Names
}

// lent returns, for each value, the attributes of it that the function hands out, such as the name of a temporary file.
func (f *File) lent(function *ir.Func) map[ir.Op][]string {
	// The reads of one variable share a trace.
	lent, owners := map[ir.Op][]string{}, map[*ir.Var][]ir.Op{}
	for _, read := range f.trace(f.results(function)...) {
		if read.Is(ir.Call) && resembles(read.Callee(), f.uses.Handles) {
			read = read.Callee()
		}
		if read.Is(ir.Attr) && read.Within(function.Op) {
			v := read.Arg(0).Var()
			if v == nil || owners[v] == nil {
				owners[v] = slices.DeleteFunc(f.trace(read.Arg(0)), func(op ir.Op) bool { return !op.Is(ir.Call) && op.Var() == nil })
			}
			for _, owner := range append(owners[v], read.Arg(0)) {
				if !slices.Contains(lent[owner], read.Name()) {
					lent[owner] = append(lent[owner], read.Name())
				}
			}
		}
	}
	return lent
}

// held returns the calls that make what the variables hold, and the parameters that pass it on.
func (f *File) held(variables []*ir.Var) []ir.Op {
	var given []ir.Op
	for _, v := range variables {
		given = append(given, f.given(v)...)
	}
	return slices.DeleteFunc(f.trace(given...), func(op ir.Op) bool { return !op.Is(ir.Call) && !isParameter(op.Var()) })
}

func isParameter(v *ir.Var) bool { return v != nil && v.Bindings[0].Kind == ir.Parameter }

// takesFinalized reports whether one of the variables is a parameter whose declared type has a finalizer.
func (f *File) takesFinalized(variables []*ir.Var) bool {
	return slices.ContainsFunc(variables, func(v *ir.Var) bool { return isParameter(v) && f.hasFinalizedPart(f.engine.Var(v)) })
}

// returnsAsItIs reports whether the function returns a variable that the value is assigned to, so that the caller decides when it dies.
func (f *File) returnsAsItIs(function *ir.Func, value ir.Op) bool {
	return slices.ContainsFunc(function.Returns, func(result ir.Op) bool {
		return slices.ContainsFunc(alternatives(result), func(op ir.Op) bool { return op.Is(ir.Load) && slices.Contains(f.given(op.Var()), value) })
	})
}

// isUnknownObject reports whether op calls a function or class that is neither read nor modelled, or a
// class with such a base. What a builtin or a method gives is taken to come from its operands.
func (f *File) isUnknownObject(op ir.Op) bool {
	if !op.Is(ir.Call) {
		return false
	}
	switch callee := f.engine.Expr(op.Callee()); callee.Kind {
	case resolve.Definition:
		return callee.Class.Open
	case resolve.Function:
		return !f.follows(op, callee.Func)
	case resolve.External:
		return !f.isKnown(callee.Name)
	}
	return !op.Callee().Is(ir.Attr)
}

// isFinalized reports whether the death of op's value, or of a part of it, is known to run code.
func (f *File) isFinalized(op ir.Op) bool {
	value := f.engine.Expr(op)
	if op.Is(ir.Call) {
		if value.Is(model.Finalized) || value.Kind == resolve.Unknown && resembles(op.Callee(), f.uses.Openers) {
			return !f.heads(op, ir.With) // `with open(path) as file:` leaves the finalizer nothing to do
		}
		if slices.ContainsFunc(f.functions(op.Callee()), f.cleansUp) {
			return true
		}
	}
	return f.hasFinalizedPart(value)
}

func (f *File) hasFinalizedPart(value *resolve.Value) bool {
	has, known := f.finalized[value]
	if !known && value.Kind == resolve.Instance {
		has = slices.ContainsFunc(f.parts(value), f.hasFinalizer)
		f.finalized[value] = has
	}
	return has
}

func (f *File) hasFinalizer(value *resolve.Value) bool {
	return value.Is(model.Finalized) || slices.ContainsFunc(definitionsOf(value), func(def *ir.Class) bool {
		return f.shows(def.Op, watchesDeaths) || f.cleansUp(Method(def, "__iter__"))
	})
}

// finalizes reports whether the value's finalizer may take away what the attribute stands for.
func (f *File) finalizes(value *resolve.Value, attribute string) bool {
	if value.Class == nil {
		return value.Is(model.Finalized)
	}
	method := f.engine.Member(value.Class, finalizer).Func
	return method != nil && hasAttribute(method.Op, attribute)
}

// cleansUp reports whether the function makes a generator or coroutine that has cleaning up to do when it dies half way.
func (f *File) cleansUp(function *ir.Func) bool {
	return function != nil && function.Suspends() && slices.ContainsFunc(f.reachable(function), func(inner *ir.Func) bool {
		return inner.Suspends() && inner.Op.Contains(isGuard)
	})
}

func isGuard(op ir.Op) bool { return isAny(op, ir.With, ir.Try) }
