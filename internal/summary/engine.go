// Package summary builds the retention graph of a function by walking its operations, and
// keeps for its callers a summary of that graph: what the function stores where, what it
// releases and what it returns.
package summary

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/query"
	"unleak/internal/resolve"
)

// Engine builds graphs for one computation, such as a file's check, and keeps track of what that has read.
// It is not safe for concurrent use, but shares its summaries with those that Fork returns.
type Engine struct {
	*resolve.Resolver
	*project
	ctx context.Context
	// used has the keys of the summaries that were read, with true if a place in one was looked up. It is nil in the Engine of a summary.
	used map[uint64]bool
	// unread are the files that those lack.
	unread []string
}

type project struct {
	// Notable reports whether a rule could find something in the graph. It asks the Engine for no summary.
	Notable func(*Engine, *graph.Graph) bool
	// Store, unless it is nil, has the summaries of an earlier run and gets those of this one. It needs a Loader that Traces.
	Store *query.Store

	tables          ir.PerModule[table]
	specialisations sync.Map // specialisation -> *specialisation
	// publishing is held while the summaries of one strongly connected component go into the tables.
	publishing sync.Mutex
}

// table has the summaries of one module's functions.
type table struct {
	general     []atomic.Pointer[Summary]
	specialised sync.Map // key -> *Summary
}

// New returns the first Engine of a project.
func New(resolver *resolve.Resolver) *Engine {
	p := &project{Notable: func(*Engine, *graph.Graph) bool { return true }}
	return &Engine{Resolver: resolver, project: p, ctx: context.Background(), used: map[uint64]bool{}}
}

// Fork returns an Engine of the same project that has read nothing. Once ctx is done, its methods panic with that error.
func (e *Engine) Fork(ctx context.Context) *Engine {
	resolver := e.Resolver.Fork()
	return &Engine{Resolver: &resolver, project: e.project, ctx: ctx, used: map[uint64]bool{}}
}

// Context returns the context that the Engine was forked with.
func (e *Engine) Context() context.Context { return e.ctx }

// Forget drops the summaries of a module that the Loader no longer keeps.
func (e *Engine) Forget(m *ir.Module) {
	e.Resolver.Forget(m)
	e.tables.Forget(m)
}

func (p *project) table(f *ir.Func) *table {
	return p.tables.Of(f.Module(), func(m *ir.Module) *table { return &table{general: make([]atomic.Pointer[Summary], len(m.Functions))} })
}

func (p *project) published(k key) *Summary {
	if k.specialisation == nil {
		return p.table(k.f).general[k.f.Index].Load()
	}
	known, _ := p.table(k.f).specialised.Load(k)
	s, _ := known.(*Summary)
	return s
}

// publish returns the summary that is then in the table, which is s unless another was there.
func (p *project) publish(s *Summary) *Summary {
	if s.specialisation == nil {
		p.table(s.f).general[s.f.Index].CompareAndSwap(nil, s)
	} else {
		p.table(s.f).specialised.LoadOrStore(s.key, s)
	}
	return p.published(s.key)
}

// Inspect builds the graph of f and passes it to use, which must not keep any
// part of it. It returns the work that both have done, and graph.ErrWork if that
// was too much. The work on callees does not count, since others may have done it.
func (e *Engine) Inspect(f *ir.Func, use func(*graph.Graph)) (work int, err error) {
	return e.InspectOn(f, nil, use)
}

// InspectOn is Inspect for a method whose receiver is an instance of a class that inherits it. The class may be nil.
func (e *Engine) InspectOn(f *ir.Func, heir *ir.Class, use func(*graph.Graph)) (work int, err error) {
	return e.inspect(f, func(w *walker) {
		if heir != nil {
			w.specialisation = &specialisation{seeds: [maxSeeds]seed{{input: input{variable: f.First()}, class: heir}}}
		}
		w.walk()
		w.autograd().markOutputs()
		w.graft()
		use(w.Graph)
	})
}

// Quiet reports whether f is known to have no graph that is Notable, so that it needs no inspection. A function
// that its module calls will be summarised anyway, so that is done first, and one walk may serve for both.
// For any other, a Store gets the verdict, so that an edit elsewhere in the file does not have it walked again.
func (e *Engine) Quiet(f *ir.Func) bool {
	k := key{f: f}
	switch known := e.published(k); {
	case known != nil:
		return known.quiet && e.use(known) != nil
	case e.recallQuiet(k):
		return true
	case f.Called:
		return e.summary(k).quiet
	case e.Store == nil || f.IsBody():
		return false
	}
	k = e.keyOf(f, specialisation{verdict: true})
	return e.recallQuiet(k) || e.summary(k).quiet
}

func (e *Engine) inspect(f *ir.Func, run func(*walker)) (work int, err error) {
	e.ReadsCode(f.Module())
	s := solvers.Get().(*solver)
	w := s.newWalker(e, key{f: f}, nil)
	err = graph.WithinLimit(func() { run(w) })
	work = w.Done
	w.close()
	solvers.Put(s)
	return work, err
}

// Summary returns what f does for any caller.
func (e *Engine) Summary(f *ir.Func) *Summary { return e.summary(key{f: f}) }

func (e *Engine) summary(k key) *Summary {
	if known := e.published(k); known != nil {
		return e.use(known)
	}
	s := solvers.Get().(*solver)
	result := s.summaryFor(e, nil, k)
	solvers.Put(s)
	return e.use(result)
}

// use notes that a summary, which may be nil, is read.
func (e *Engine) use(s *Summary) *Summary {
	if s == nil {
		return nil
	}
	e.Trace.Add(s.mentions)
	for _, path := range s.unread {
		if !slices.Contains(e.unread, path) {
			e.unread = append(e.unread, path)
		}
	}
	if e.Store != nil && e.used != nil && !e.used[s.id] {
		e.used[s.id] = false
	}
	return s
}

// Unread returns the imported files that could not be read or parsed for the Engine's answers, sorted.
func (e *Engine) Unread() []string {
	paths := append(e.Trace.Unread(), e.unread...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Uses returns the summaries that the Engine has read, if it has a Store.
func (e *Engine) Uses() []query.Use {
	uses := make([]query.Use, 0, len(e.used))
	for id, exact := range e.used {
		uses = append(uses, query.Use{Key: id, Exact: exact})
	}
	return uses
}
