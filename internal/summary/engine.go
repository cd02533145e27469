// Package summary builds the retention graph of a function by walking its body
// once, and keeps for its callers a summary of that graph: what the function
// stores where, what it releases and what it returns.
package summary

import (
	"slices"
	"sync"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
)

// callDepth is how many calls deep a function's effects are followed. A summary
// is a function of its depth alone, so recursion and import cycles end, and no
// result depends on the order in which files are checked.
const callDepth = 4

// Engine builds graphs for one project. It is safe for concurrent use.
type Engine struct {
	*resolve.Resolver
	arenas sync.Pool
}

// New returns an Engine.
func New(resolver *resolve.Resolver) *Engine {
	return &Engine{Resolver: resolver, arenas: sync.Pool{New: func() any { return new(arena) }}}
}

// Inspect builds the graph of f and passes it to use, which must not keep any
// part of it. It returns the work that both have done, and graph.ErrWork if that
// was too much. The work on callees does not count, since others may have done it.
func (e *Engine) Inspect(f *lower.Func, use func(*graph.Graph)) (work int, err error) {
	w := e.newWalker(f, callDepth, flags{})
	defer w.close()
	err = graph.WithinLimit(func() {
		w.walk()
		w.markOutputs()
		use(w.Graph)
	})
	return w.Done, err
}

// Summary returns what f does for any caller.
func (e *Engine) Summary(f *lower.Func) *Summary { return e.summary(f, callDepth-1, flags{}) }

// flags says, by parameter position, which arguments are known to be true or false.
type flags struct{ known, set uint64 }

type summaries struct {
	sync.Mutex
	known []*Summary
}

func (e *Engine) summary(f *lower.Func, depth int, given flags) *Summary {
	if f.SummaryMemo.Load() == nil {
		f.SummaryMemo.CompareAndSwap(nil, &summaries{})
	}
	table := f.SummaryMemo.Load().(*summaries)
	table.Lock()
	for _, s := range table.known {
		if s.flags == given && (s.depth == depth || !s.truncated && s.height <= depth) {
			table.Unlock()
			return s
		}
	}
	table.Unlock()

	w := e.newWalker(f, depth, given)
	defer w.close()
	var s *Summary
	if graph.WithinLimit(func() { w.walk(); s = w.summarise() }) != nil {
		// To its callers it is then unknown code. Its own file names it as unchecked.
		s = &Summary{flags: given, depth: depth, truncated: true, paramFacts: slices.Repeat([]graph.Fact{graph.Escaped}, len(f.Params))}
	}
	table.Lock()
	defer table.Unlock()
	table.known = append(table.known, s)
	return s
}
