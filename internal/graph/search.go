package graph

import (
	"slices"
	"sync"
)

// Holds reports whether e keeps its target alive for as long as its holder
// lives, or may do so.
func (e *Edge) Holds() bool { return !e.Dead && e.Strength != Weak && e.While == nil }

// follows reports whether next can come after e on a chain. A tensor keeps the
// graph of those it was computed from, but not their attributes.
func (e *Edge) follows(next *Edge) bool {
	if e.Role == Derived {
		return next.Role == Derived || next.Role == GradFn || next.Role == Hook
	}
	return true
}

// Path returns the shortest chain that starts with first and ends at an object
// that goal accepts, or nil. A chain with only proven links wins, and no chain
// passes through an object that lives for ever anyway.
func Path(first *Edge, goal func(*Object) bool) []*Edge {
	path, doubted := search(first, goal, Strong)
	if path == nil && doubted {
		path, _ = search(first, goal, Unknown)
	}
	return path
}

// PathTo is Path to one object.
func PathTo(first *Edge, goal *Object) []*Edge {
	return Path(first, func(o *Object) bool { return o == goal })
}

// step is an edge that a search has taken, after the step with another index.
type step struct {
	edge     *Edge
	previous int
}

var stepRooms = sync.Pool{New: func() any { return new([]step) }}

func search(first *Edge, goal func(*Object) bool, weakest Strength) (path []*Edge, doubted bool) {
	work := first.To.Work
	work.searches++
	room := stepRooms.Get().(*[]step)
	steps := (*room)[:0]
	defer func() {
		clear(steps)
		*room = steps
		stepRooms.Put(room)
	}()
	take := func(e *Edge, previous int) {
		steps, e.metBy = append(steps, step{e, previous}), work.searches
		// An object that was met through Derived has had only some of its edges tried.
		if e.Role != Derived {
			e.To.metBy = work.searches
		}
	}
	take(first, -1)
	for i := 0; i < len(steps); i++ {
		last := steps[i].edge
		if goal(last.To) {
			for ; i >= 0; i = steps[i].previous {
				path = append(path, steps[i].edge)
			}
			slices.Reverse(path)
			return path, doubted
		}
		if last.To.Rooted() {
			continue
		}
	edges:
		for _, e := range last.To.Scan() {
			if !e.Holds() || !last.follows(e) {
				continue
			}
			if e.Strength > weakest {
				doubted = true
				continue
			}
			if e.To.metBy == work.searches || e.metBy == work.searches {
				continue
			}
			for j := i; j >= 0; j = steps[j].previous {
				work.Spend(1 + e.Branch.Depth())
				if !e.Coexists(steps[j].edge) {
					continue edges
				}
			}
			take(e, i)
		}
	}
	return nil, doubted
}

// Cycle returns the shortest cycle that starts with e, or nil.
func Cycle(e *Edge) []*Edge {
	cycle := PathTo(e, e.From)
	if cycle == nil || !cycle[len(cycle)-1].follows(e) {
		return nil
	}
	return cycle
}

// Components numbers the objects, by their IDs, so that two have the same number exactly when each reaches the other.
// It takes its memory from zeros, which gives so many of them.
func (g *Graph) Components(zeros func(n int) []int32) []int32 {
	n := len(g.Objects)
	buffer := zeros(4 * n)
	t := tarjan{component: buffer[:n], index: buffer[n : 2*n], low: buffer[2*n : 3*n], stack: buffer[3*n:]}
	for _, o := range g.Objects {
		if t.index[o.ID] == 0 {
			t.visit(o)
		}
	}
	return buffer[:n]
}

// tarjan is the state of Tarjan's algorithm for strongly connected components.
type tarjan struct {
	component, index, low, stack []int32
	count, height                int32
}

func (t *tarjan) visit(o *Object) {
	t.count++
	t.index[o.ID], t.low[o.ID] = t.count, t.count
	t.stack[t.height] = int32(o.ID)
	t.height++
	for _, e := range o.Scan() {
		if !e.Holds() || e.To.Rooted() {
			continue
		}
		if t.index[e.To.ID] == 0 {
			t.visit(e.To)
		}
		if t.component[e.To.ID] == 0 {
			t.low[o.ID] = min(t.low[o.ID], t.low[e.To.ID])
		}
	}
	for t.low[o.ID] == t.index[o.ID] && t.component[o.ID] == 0 {
		t.height--
		t.component[t.stack[t.height]] = t.index[o.ID]
	}
}

// SubjectPath returns the chain from e to an object that no long-lived holder
// should keep, or nil. Every object holds its class, so a class counts only if
// it is stored itself, bare or in a tuple.
func (e *Edge) SubjectPath() []*Edge {
	if path := Path(e, func(o *Object) bool { return o.IsSubject() && !o.Has(IsClass) }); path != nil {
		return path
	}
	path := Path(e, (*Object).IsSubject)
	if path == nil || slices.ContainsFunc(path[1:], func(step *Edge) bool { return step.Role != Item && step.Role != Key }) {
		return nil
	}
	return path
}

// HeldStrongly reports whether a reference that is not weak leads, or has led, to o.
func (g *Graph) HeldStrongly(o *Object) bool {
	g.Spend(len(g.Edges))
	return slices.ContainsFunc(g.Edges, func(e *Edge) bool { return e.To == o && e.Strength != Weak })
}

// IsGuessed reports whether e is a registration that only the name of a call suggests.
func (e *Edge) IsGuessed() bool { return e.Role == Hook && e.Strength == Unknown && e.Library == "" }

// Grows reports whether making e again adds a reference instead of replacing
// one. A library's slot counts too, since its user cannot see what stays there.
func (e *Edge) Grows() bool {
	switch e.Role {
	case Key, Hook, CacheKey, Running:
		return true
	case Item:
		return e.Label == "" || e.Label[0] == '?' || e.Label == "*"
	case Part, Slot:
		return e.Library != ""
	}
	return false
}
