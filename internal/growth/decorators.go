package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// function returns a function that is defined once, with its decorators applied.
func (r *run) function(f *ir.Func) *value {
	if known := r.closures[f]; known != nil {
		return known
	}
	saved, testing := r.position, r.testing
	r.position, r.testing = position{}, nil
	clock := r.clock
	r.clock = -1 << 24 // Its decorators have run before anything else.
	v := r.closure(f)
	r.position, r.testing, r.clock = saved, testing, clock
	return v
}

// isLayer reports whether an assignment is the `f = cache(f)` that function applies.
func isLayer(assignment ir.Op) bool {
	v := assignment.Arg(0).Var()
	if v == nil || v.Bindings[0].Kind != ir.Defined {
		return false
	}
	f := v.Bindings[0].Value().Func()
	return f != nil && f.ByHand > f.Aside && f.Layers()[0].Within(assignment)
}

// closure runs the definition of f.
func (r *run) closure(f *ir.Func) *value {
	r.ReadsFunc(f)
	v := r.unknown(f.Op)
	v.callable = r.callableSlab.With(callable{function: f, outer: r.frame})
	r.closures[f] = v
	for _, decorator := range slices.Backward(f.Layers()) {
		v = r.decorate(v, decorator)
	}
	r.closures[f] = v
	return v
}

// decorate applies one decorator. One that is not understood is taken to call the function.
func (r *run) decorate(function *value, n ir.Op) *value {
	static, name := r.Expr(n.Callee()), n.Callee().Name()
	wrapper := r.unknown(function.op)
	wrapper.callable = &callable{wrapped: function}
	switch {
	case static.Names(model.NoGrad), r.conventions.NoGrads.Match(name):
		wrapper.noGrad = true
	case static.Memoizes():
		wrapper.cache = r.cache(static.Calls[0], n)
	case n.Is(ir.Call) && r.Models.MayDecorate(name) && r.frame != nil && r.recalling == 0:
		r.call(n, argument{name: model.Decorated, value: function, op: n}) // @listens_for(engine, "commit")
		return function
	case static.Kind == resolve.Function && static.Func.Module() == r.module && r.recalling == 0:
		decorator := r.eval(n)
		if made := r.invoke(decorator, call{n, []argument{{value: function}}}); made.callable != nil {
			return made
		}
		return function
	case !n.Is(ir.Call) && r.Models.MayAdd(name) && r.frame != nil && r.recalling == 0:
		r.invoke(r.eval(n), call{n, []argument{{value: function, op: n}}}) // @atexit.register
		return function
	case r.conventions.Memoizers.Match(name):
		wrapper.once = true
		if static.Kind == resolve.Function && r.recalling == 0 && static.Func.Op.Size() <= smallFunction {
			if made := r.invoke(r.eval(n), call{n, []argument{{value: function}}}); made.callable != nil {
				wrapper.wrapped = made
			}
		}
	default:
		return function
	}
	return wrapper
}

// cache returns the table of a caching decorator.
func (r *run) cache(row *model.Call, decorator ir.Op) *value {
	table := r.make(r.Literal(ir.Dict), decorator).with(isMade | isImmortal)
	unbounded := len(row.Params) == 0 || decorator.Any(func(arg ir.Op) bool {
		if arg.Name() == row.Params[0] {
			arg = arg.Arg(0)
		}
		return arg.Is(ir.None) || arg.Display() == ir.Dict && decorator.Len() == 2 // no size, or a plain dict and no key function
	})
	if !unbounded {
		table.limit = unknownLimit
	}
	return table
}

// madeOnce calls a memoized function that has no arguments. What that makes is there for every later call.
//
//	@cache
//	def get_store(): return Store()
func (r *run) madeOnce(f *callable, c call) *value {
	kept := r.itemCell(f.cache, "()")
	if kept.value != nil {
		return kept.value
	}
	guard, began := r.guard, r.tick()
	r.guard = r.onceFor(nil, guard)
	result := r.invoke(f.wrapped, c)
	r.guard = guard
	if f.wrapped.source() != nil && r.isSeen(f.wrapped.source()) && r.recalling == 0 {
		r.search(func(v *value) []*value {
			if v.born < began {
				return nil
			}
			if v.born = f.cache.born; v.contents != nil {
				v.reads = nil // To be returned from here is no use of it.
			}
			for _, place := range v.cells {
				place.born = v.born
			}
			return v.held()
		}, result)
		r.put(kept, result)
	}
	return result
}

func (r *run) onceFor(keys []*value, outer *guard) *guard {
	return &guard{outer: outer, clock: r.tick(), once: true, keys: keys}
}

// cacheWithin returns the table of a memoized function, or v itself if it has none.
func (v *value) cacheWithin() *value {
	for inner := v; inner != nil && inner.callable != nil; inner = inner.wrapped {
		if inner.cache != nil {
			return inner.cache
		}
	}
	return v
}
