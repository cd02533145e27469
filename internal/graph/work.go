package graph

import "errors"

// MaxWork bounds the work on one function's graph. A unit is about one look at
// an edge. Work is counted, not timed, so that every machine stops at the same place.
const MaxWork = 300_000_000

// ErrWork is what Spend panics with. The walk and the search are deeply
// recursive, and have nothing to do with it but to pass it up.
var ErrWork = errors.New("it needs more analysis than the limit allows")

// Work counts the work done on one graph.
type Work struct {
	Done int
	// searches numbers the searches, so that each can mark what it has met.
	searches int32
}

// Spend counts n units, and panics with ErrWork once there are too many.
func (w *Work) Spend(n int) {
	if w.Done += n; w.Done > MaxWork {
		panic(ErrWork)
	}
}

// Scan returns the edges from o, and counts a look at each.
func (o *Object) Scan() []*Edge {
	o.Work.Spend(len(o.Out))
	return o.Out
}

// WithinLimit calls do, and returns ErrWork if that ran out of work.
func WithinLimit(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.Is(err, ErrWork) {
				panic(cause)
			}
		}
	}()
	do()
	return nil
}
