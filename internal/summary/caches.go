package summary

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// memoize handles both halves of `cache(maxsize=8)(function)`, and then the
// calls of the cached function, whose holds the row lists.
func (w library) memoize(m modelled) values {
	function := w.argumentFor(m.call, 0, "")
	switch {
	case m.receiver == nil:
		cache := m.result[0]
		cache.Facts |= graph.Pending
		if slices.Contains(m.row.Params, sizeParam) {
			size := w.operand(m, sizeParam).node
			if size.Name() == "0" {
				cache.Facts |= graph.Empty
			} else if !size.Is(ir.None) {
				cache.Facts |= graph.Bounded
			}
		}
		if slices.Contains(m.row.Params, keyParam) && !w.keepsArguments(w.operand(m, keyParam)) {
			cache.Facts |= graph.Empty // what the caller's key function keeps is not known
		}
		if slices.Contains(m.row.Params, tableParam) {
			w.contain(cache, w.operand(m, tableParam).values, graph.Part, tableParam, m.node)
		}
		if w.keysByFirst(m) {
			cache.Facts |= graph.TakesFirst | graph.Bounded
		}
		if len(function.values) == 0 || len(m.row.Params) > 0 && m.row.KeyedBy == nil && !w.isFunction(function) {
			return m.result
		}
		m.receiver = cache
	case m.receiver.Origin == graph.Root && !m.receiver.Has(graph.Decorates) && len(m.args) == 1 && !m.args[0].node.Present():
		// A decorator that was configured once and kept in a variable.
	case m.receiver.Origin == graph.Captured && len(m.args) == 1 && len(function.values) > 0 && function.values[0].IsCallback():
		// One that an enclosing function has configured.
	case !m.receiver.Has(graph.Pending):
		return w.callCached(m)
	}
	wrapper := w.made(m.receiver.Value, m.node)
	wrapper.Facts = m.receiver.Facts & (graph.Empty | graph.Bounded | graph.TakesFirst)
	w.contain(wrapper, function.values, graph.Wrapped, "", function.node)
	if table := sharedTable(m.receiver); table != nil {
		w.contain(wrapper, w.one(table), graph.Part, tableParam, m.node)
	}
	return w.one(wrapper)
}

// The parameters of a memoize row that bound the cache, that make its keys, and that are its table.
const sizeParam, keyParam, tableParam = "maxsize", "key", "cache"

// keepsArguments reports whether there is no key function, or a library's whose result holds all that it is given.
func (w library) keepsArguments(key argument) bool {
	return !key.node.Present() || len(key.values) == 1 && slices.ContainsFunc(rowsOf(key.values[0]), func(row *model.Call) bool {
		return len(row.Params) == 0 && holds(row) && row.Holds[0].Value == model.Rest
	})
}

// keysByFirst reports whether the call lists a function's first argument among its keys, by position or as a receiver's name.
func (w library) keysByFirst(m modelled) bool {
	return slices.ContainsFunc(m.row.KeyedBy, func(name string) bool {
		return w.operand(m, name).node.Contains(func(n ir.Op) bool {
			return n.Is(ir.Number) && n.Name() == "0" || n.Is(ir.Text) && w.conventions.Receivers.Match(n.Name())
		})
	})
}

// sharedTable returns the module's or class's variable that a cache keeps its entries in, or nil.
func sharedTable(cache *graph.Object) *graph.Object {
	if table := cache.Target(graph.Part); table != nil && table.Origin == graph.Root && table.Var != nil {
		return table
	}
	return nil
}

// isFunction tells `lru_cache(function)` from `lru_cache(size)`.
func (w library) isFunction(arg argument) bool {
	o := arg.values[0]
	return !arg.node.Present() || o.IsCallback() || o.Has(graph.Callable) || o.Value.Kind == resolve.Function
}

func (w library) callCached(m modelled) values {
	switch {
	case m.row.KeyedBy == nil:
	case m.receiver.Has(graph.TakesFirst):
		m.args = m.args[:min(1, len(m.args))]
	default:
		m.args = nil
	}
	if !m.receiver.Has(graph.Empty) {
		for _, arg := range m.args {
			keys := arg.values
			if arg.star || arg.keywords {
				keys = w.allItems(keys, m.node)
			}
			site := w.site(m.node)
			site.Value = arg.node
			if m.receiver.Has(graph.Decorates) {
				site.Op = m.receiver.Site.Op
			}
			for _, key := range keys {
				w.link(cmp.Or(sharedTable(m.receiver), m.receiver), key, graph.CacheKey, "", site).Library = m.row.Source
			}
		}
	}
	return w.unknown(m.node)
}

// isLazyGetter reports whether f has no parameter and keeps the one instance that it makes.
//
//	@cache
//	def manager(): return Manager()
func (w *walker) isLazyGetter(f *ir.Func) bool {
	if len(f.Params) > 0 || len(f.Decorators()) == 0 || f.Outer() != nil {
		return false
	}
	w.ReadsFunc(f)
	memoizes := func(row *model.Call) bool { return row.Does == model.Memoize }
	decorator := w.Expr(f.Decorators()[0].Callee())
	if decorator.Kind != resolve.External || !slices.ContainsFunc(decorator.Calls, memoizes) {
		return false
	}
	result := w.resultType(f)
	return result.Kind == resolve.Instance && result.Var == nil
}
