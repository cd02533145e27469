package query

import (
	"bytes"
	"slices"
	"sync/atomic"
)

// earlier is the Graph of the last run, with what this one has found out about it. Two goroutines
// may work out the same answer, and none waits for another.
type earlier struct {
	*Graph
	store *Store
	byKey map[uint64]int32
	paths map[uint64]string

	// sameInput and clean are about the inputs alone, and intact about those of a result and of all that it uses.
	sameInput, clean, intact []verdict
	outcomes                 []atomic.Int32
}

func newEarlier(s *Store, load func() *Graph) *earlier {
	var g *Graph
	if len(s.files) > 0 {
		g = load()
	}
	if g == nil {
		g = &Graph{}
	}
	g.Reads.prepare()
	g.Uses.prepare()
	g.Question.prepare()
	e := &earlier{
		Graph: g, store: s, byKey: make(map[uint64]int32, len(g.Key)), paths: make(map[uint64]string, len(s.files)),
		sameInput: make([]verdict, len(g.InputFile)), clean: make([]verdict, len(g.Key)),
		intact: make([]verdict, len(g.Key)), outcomes: make([]atomic.Int32, len(g.Key)),
	}
	for i, key := range g.Key {
		e.byKey[key] = int32(i)
	}
	for i := range s.files {
		e.paths[PathKey(s.files[i].Path)] = s.files[i].Path
	}
	return e
}

// verdict remembers a yes or a no.
type verdict struct{ state atomic.Int32 }

func (v *verdict) or(decide func() bool) bool {
	const no, yes = 1, 2
	if v.state.Load() == 0 {
		if decide() {
			v.state.Store(yes)
		} else {
			v.state.Store(no)
		}
	}
	return v.state.Load() == yes
}

func (e *earlier) isSame(input int32) bool {
	return e.sameInput[input].or(func() bool {
		file, name := &e.store.files[e.InputFile[input]], e.InputName[input]
		if name == Exists {
			return e.store.View.Probe(file.Path) == file.Found
		}
		return e.store.View.Is(file.Path, file.Version) || name != Text && e.store.Digest(file.Path, name) == e.InputDigest[input]
	})
}

// isClean reports whether the inputs of a result are as they were.
func (e *earlier) isClean(i int32) bool {
	return !e.Stale[i] && e.clean[i].or(func() bool {
		return !slices.ContainsFunc(e.Reads.at(i), func(input int32) bool { return !e.isSame(input) })
	})
}

func (e *earlier) isIntact(i int32) bool {
	return e.intact[i].or(func() bool {
		return e.isClean(i) && !slices.ContainsFunc(e.Uses.at(i), func(use int32) bool { return !e.isIntact(use / 2) })
	})
}

// outcome says how a result of this run compares with the earlier one. It is 0 while that is not known.
type outcome int32

const (
	different outcome = iota + 1
	// equivalent has the same hash.
	equivalent
	identical
)

func (o outcome) satisfies(use int32) bool { return o == identical || o == equivalent && use%2 == 0 }

// stands reports whether a result is known to be what it was, without recomputing anything.
func (e *earlier) stands(i int32) bool {
	return e.isClean(i) && !slices.ContainsFunc(e.Uses.at(i), func(use int32) bool {
		return !outcome(e.outcomes[use/2].Load()).satisfies(use) && !e.isIntact(use/2)
	})
}

// outcomeOf settles what a result uses, and then recomputes it unless it stands.
func (e *earlier) outcomeOf(i int32, recompute func(question []byte)) outcome {
	if known := outcome(e.outcomes[i].Load()); known != 0 {
		return known
	}
	result := identical
	if !e.isIntact(i) {
		for _, use := range e.Uses.at(i) {
			e.outcomeOf(use/2, recompute)
		}
		// One that stands has been computed all the same if an edit has made it part of a recursion.
		stands := e.stands(i)
		if question := e.Question.at(i); !stands && len(question) > 0 {
			recompute(question)
		}
		if fresh := e.store.computed(e.Key[i]); fresh != nil || !stands {
			result = e.compare(i, fresh)
		}
	}
	e.outcomes[i].Store(int32(result))
	return result
}

// compare takes a result that has no value, as a check and a component have not, for different.
func (e *earlier) compare(i int32, fresh *Result) outcome {
	switch {
	case fresh == nil, fresh.Value == nil, fresh.Hash != e.Hash[i]:
		return different
	case bytes.Equal(fresh.Value, e.Value[i]):
		return identical
	}
	return equivalent
}
