package summary

import (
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
		if slices.Contains(m.row.Params, keyParam) && w.operand(m, keyParam).node.Present() {
			cache.Facts |= graph.Empty // what the caller's key function keeps is not known
		}
		if len(function.values) == 0 || len(m.row.Params) > 0 && !w.isFunction(function) {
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
	wrapper.Facts = m.receiver.Facts & (graph.Empty | graph.Bounded)
	w.contain(wrapper, function.values, graph.Wrapped, "", function.node)
	return w.one(wrapper)
}

// The parameters of a memoize row that bound the cache, and that make its keys.
const sizeParam, keyParam = "maxsize", "key"

// isFunction tells `lru_cache(function)` from `lru_cache(size)`.
func (w library) isFunction(arg argument) bool {
	o := arg.values[0]
	return !arg.node.Present() || o.IsCallback() || o.Has(graph.Callable) || o.Value.Kind == resolve.Function
}

func (w library) callCached(m modelled) values {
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
				w.link(m.receiver, key, graph.CacheKey, "", site).Library = m.row.Source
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
