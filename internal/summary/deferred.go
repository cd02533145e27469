package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// deferred is a library's call that is complete only once its result is called too:
//
//	@receiver(saved, weak=False)        # the rows have the function as `decorated`
//	@partial(lru_cache, maxsize=None)   # the first argument is a library's function
type deferred struct {
	modelled
	partial bool
}

// resume completes the call that has made callee, if that was left open.
func (w library) resume(callee *graph.Object, c call) (result values, resumed bool) {
	w.Spend(len(w.deferred))
	i := slices.IndexFunc(w.deferred, func(d deferred) bool { return d.result[0] == callee })
	if i < 0 {
		return nil, false
	}
	d := w.deferred[i]
	if d.partial {
		return w.callObject(d.args[0].values[0], w.prepend(c, d.args[1:]...)), true
	}
	function := w.argumentFor(c, 0, "")
	function.name = model.Decorated
	d.call = w.prepend(d.call, function)
	for _, hold := range d.row.Holds {
		w.applyHold(d.modelled, hold)
	}
	return function.values, true
}

// postpone notes a call that its result will complete.
func (w library) postpone(m modelled) {
	if len(m.result) != 1 {
		return
	}
	if m.row.Decorates() {
		w.deferred = append(w.deferred, deferred{modelled: m})
	} else if len(m.args) > 0 && len(m.args[0].values) == 1 && m.result[0].Value.Is(model.Callback) && rowsOf(m.args[0].values[0]) != nil {
		w.deferred = append(w.deferred, deferred{m, true})
	}
}

// rowsOf returns the rows for a library's function, or nil for anything else.
func rowsOf(o *graph.Object) []*model.Call {
	if o.Value.Kind != resolve.External {
		return nil
	}
	return o.Value.Calls
}

// undoLater makes at once a call that is put off, if it is one that takes something out:
//
//	stack.callback(logger.removeHandler, self)
func (w library) undoLater(m modelled) {
	if len(m.args) == 0 || !m.args[0].positional() {
		return
	}
	later := m.call
	later.args = m.args[1:]
	for _, o := range m.args[0].values {
		rows := rowsOf(o)
		if o.Method != nil {
			rows = o.Method.Calls
		}
		if slices.ContainsFunc(rows, func(row *model.Call) bool { return len(row.Releases) > 0 }) || w.conventions.Removers.Match(o.Name) {
			w.callObject(o, later)
		}
	}
}
