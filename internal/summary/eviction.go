package summary

import (
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

// isFull reports whether the code runs because a container has reached its limit.
//
//	while len(self.entries) > self.limit: ...
func (w *releaser) isFull() bool {
	for b := w.branch; b != nil && w.cleanup == 0; b = b.Parent {
		if !b.Negated && b.Test.Contains(exceedsLimit) {
			return true
		}
	}
	return false
}

func exceedsLimit(n ir.Op) bool {
	if !n.Is(ir.Compare) {
		return false
	}
	size, limit := n.Arg(0), n.Arg(1)
	if strings.HasPrefix(n.Name(), "<") {
		size, limit = limit, size
	} else if !strings.HasPrefix(n.Name(), ">") {
		return false
	}
	// A local variable is more often the depth to which a stack is unwound.
	lasting := limit.Is(ir.Attr) || limit.Is(ir.Load) && limit.Var().Scope.Func == nil || limit.Is(ir.Number) && limit.Name() != "0" && limit.Name() != "1"
	return lasting && size.Is(ir.Call) && size.Arg(0).Name() == "len"
}

// evict takes some entry out of a container, which leaves the newest in it.
func (w *releaser) evict(holder *graph.Object) {
	holder.Facts |= graph.Bounded
	for _, e := range holder.Scan() {
		if e.Step() == graph.Items && !e.Loaded && w.undoes(e) {
			e.Ending = graph.Evicted
		}
	}
	w.record(holder, graph.Items, graph.Evicts)
}
