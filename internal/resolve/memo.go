package resolve

import (
	"slices"
	"sync"
	"sync/atomic"

	"unleak/internal/ir"
	"unleak/internal/query"
)

// Limits on one question. Real code stays far below them.
const (
	maxDepth = 64
	maxSteps = 20000
)

// question is a Resolver within one call from outside.
type question struct{ *Resolver }

func (r *Resolver) ask() question {
	r.steps, r.cut = 0, false
	return question{r}
}

type answer[T any] struct {
	value T
	reads *query.Reads
	cut   bool
}

// slot keeps the answer to one question.
type slot[T any] = atomic.Pointer[answer[T]]

// answers are those about one module, by the index of what they are about.
type answers struct {
	vars     []slot[*Value]
	results  []slot[*Value]
	accesses []slot[*Member]
	classes  []slot[*Class]
	// madeAtImport has the names of the classes that MadeAtImport is true of.
	madeAtImport slot[map[string]bool]
	// imports has the module for each name in the file's import statements.
	imports    table[string, *Value]
	stars      []star
	starsFound sync.Once
}

func (r *Resolver) about(m *ir.Module) *answers {
	return r.answers.Of(m, func(m *ir.Module) *answers {
		return &answers{
			vars: make([]slot[*Value], len(m.Vars)), results: make([]slot[*Value], len(m.Functions)), accesses: make([]slot[*Member], len(m.Functions)),
			classes: make([]slot[*Class], len(m.Classes)),
		}
	})
}

// remember computes a slot's value once. An answer that depends on where a
// circle was cut is reused only for the same outermost question, so no answer
// depends on which file was checked first.
func remember[T any](q question, in *slot[T], circular T, compute func() T) T {
	depth := len(q.waiting)
	if known := in.Load(); known != nil && (!known.cut || depth == 0) {
		q.Trace.Add(known.reads)
		return known.value
	}
	if q.waitsFor(in) {
		return circular
	}
	if q.steps++; depth > maxDepth || q.steps > maxSteps || slices.Contains(q.waiting, any(in)) {
		q.cut = true
		return circular
	}
	outer, mark := q.cut, q.Trace.Mark()
	q.cut, q.waiting = false, append(q.waiting, in)
	value := compute()
	q.waiting = q.waiting[:depth]
	if !q.cut || depth == 0 {
		in.Store(answerOf(value, q.Trace.Since(mark), q.cut))
	}
	q.cut = q.cut || outer
	return value
}

// The commonest answers, where nothing is traced.
var (
	anythingAnswer = &answer[*Value]{value: Anything}
	plainAnswer    = &answer[*Value]{value: PlainData}
	missingAnswer  = &answer[*Member]{value: missing}
)

func answerOf[T any](value T, reads *query.Reads, cut bool) *answer[T] {
	if reads == nil && !cut {
		switch any(value) {
		case Anything:
			return any(anythingAnswer).(*answer[T])
		case PlainData:
			return any(plainAnswer).(*answer[T])
		case missing:
			return any(missingAnswer).(*answer[T])
		}
	}
	return &answer[T]{value, reads, cut}
}

// waitsFor reports whether the slot is that of the innermost question.
func (q question) waitsFor(in any) bool {
	return len(q.waiting) > 0 && q.waiting[len(q.waiting)-1] == in
}

// table keeps one value for each key. Its zero value is ready, and it is safe for concurrent use.
type table[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// of returns the value for a key. Several goroutines may call create, which runs without the lock, and the first wins.
func (t *table[K, V]) of(key K, create func() V) V {
	t.mu.Lock()
	value, known := t.values[key]
	t.mu.Unlock()
	if known {
		return value
	}
	value = create()
	t.mu.Lock()
	defer t.mu.Unlock()
	if first, known := t.values[key]; known {
		return first
	}
	if t.values == nil {
		t.values = map[K]V{}
	}
	t.values[key] = value
	return value
}
