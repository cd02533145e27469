package resolve

import (
	"slices"

	"unleak/internal/lower"
)

// Limits on one question. Real code stays far below them.
const (
	maxDepth = 64
	maxSteps = 20000
)

// query is one question, with the questions that it is waiting for.
type query struct {
	*Resolver
	waiting []*lower.Memo
	steps   int
	// cut is set when an answer was left out to end a circular definition.
	cut bool
}

type answer[T any] struct {
	value T
	cut   bool
}

// remember computes a slot's value once. An answer that depends on where a
// circle was cut is reused only for the same outermost question, so no answer
// depends on which file was checked first.
func remember[T any](q *query, slot *lower.Memo, circular T, compute func() T) T {
	depth := len(q.waiting)
	if known, ok := slot.Load().(*answer[T]); ok && (!known.cut || depth == 0) {
		return known.value
	}
	if depth > 0 && q.waiting[depth-1] == slot {
		return circular
	}
	if q.steps++; depth > maxDepth || q.steps > maxSteps || slices.Contains(q.waiting, slot) {
		q.cut = true
		return circular
	}
	outer := q.cut
	q.cut, q.waiting = false, append(q.waiting, slot)
	value := compute()
	q.waiting = q.waiting[:depth]
	if !q.cut || depth == 0 {
		slot.Store(&answer[T]{value, q.cut})
	}
	q.cut = q.cut || outer
	return value
}
