package query

import (
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"unleak/internal/overlay"
)

// Store has what an earlier run has left, and gathers what this one computes. It is safe for concurrent use.
type Store struct {
	View *overlay.View
	// Digest returns that of a part of a file's outline as it is now. It is set before anything but Settled is called.
	Digest func(path string, name uint64) uint64

	files  []File
	byPath map[string]int32
	// unchanged looks at every file, and earlier loads the Graph.
	unchanged func() bool
	earlier   func() *earlier

	mu      sync.Mutex
	fresh   map[uint64]*Result
	reports map[string]*Report
	// verified are the files whose earlier Report was found to stand, by way of the Graph.
	verified map[string]bool
	// visits numbers the passes over sets of Reads, so that each can mark those that it has met.
	visits int32
	room   []*Reads
}

// NewStore returns a Store over what Next has given earlier, or over nothing. It calls graph at most once,
// and takes nil for a Graph that is lost.
func NewStore(view *overlay.View, index Index, graph func() *Graph) *Store {
	s := &Store{
		View: view, files: index.Files, byPath: make(map[string]int32, len(index.Files)),
		fresh: map[uint64]*Result{}, reports: map[string]*Report{}, verified: map[string]bool{},
	}
	for i := range s.files {
		s.byPath[s.files[i].Path] = int32(i)
	}
	s.earlier = sync.OnceValue(func() *earlier { return newEarlier(s, graph) })
	s.unchanged = sync.OnceValue(func() bool {
		unchanged := true
		for i := range s.files {
			f := &s.files[i]
			// Looking at them all lets Next bring each up to date.
			probe, text := f.Found == 0 || view.Probe(f.Path) == f.Found, f.Version.Sum == 0 || view.Is(f.Path, f.Version)
			unchanged = unchanged && probe && text
		}
		return unchanged
	})
	return s
}

// IsNew reports whether there is nothing to recall.
func (s *Store) IsNew() bool { return len(s.files) == 0 }

// Unchanged reports whether every file is as the earlier run has seen it.
func (s *Store) Unchanged() bool { return s.unchanged() }

// Key returns the key of a question, or the hash of a value.
func Key(name []byte) uint64 { return xxhash.Sum64(name) }

func checkKey(path string) uint64 { return xxhash.Sum64String("check " + path) }

// PathKey stands for a path in a stored value.
func PathKey(path string) uint64 { return xxhash.Sum64String(path) }

// Path returns the path that a stored value means, or "".
func (s *Store) Path(key uint64) string { return s.earlier().paths[key] }

// Settled returns a file's earlier Report if nothing at all has changed since, and else nil.
func (s *Store) Settled(path string) *Report {
	if i, ok := s.byPath[path]; ok && s.files[i].Settled && s.View.Is(path, s.files[i].Version) && s.unchanged() {
		return s.files[i].Report
	}
	return nil
}

// Verify returns a file's earlier Report if it still stands, and else nil. On the way it brings
// the summaries that the check has used up to date, so that a new check finds them. For that it
// calls recompute, which is to Keep the answer to a stored question if that still has one.
func (s *Store) Verify(path string, recompute func(question []byte)) *Report {
	e := s.earlier()
	i, ok := e.byKey[checkKey(path)]
	if !ok || e.outcomeOf(i, recompute) != identical {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.verified[path] = true
	return s.files[s.byPath[path]].Report
}

// Recall returns the earlier value for a key, if that is known to stand. It recomputes nothing. One that this
// run has computed does not stand, although what it uses may: an edit can have made it part of a recursion.
func (s *Store) Recall(key uint64) (value []byte, ok bool) {
	e := s.earlier()
	if i, ok := e.byKey[key]; ok && e.stands(i) && s.computed(key) == nil {
		return e.Value[i], true
	}
	return nil, false
}

// Result is a summary that this run has computed.
type Result struct {
	Key             uint64
	Question, Value []byte
	// Hash covers what a caller can tell of the value without looking up a place in it.
	Hash uint64

	uses  []Use
	reads []*Reads
}

// Use is the key of a summary that was read. It is Exact if a place in it was looked up.
type Use struct {
	Key   uint64
	Exact bool
}

// Keep stores the summaries of one strongly connected component, with what they have read and the others that they have used.
func (s *Store) Keep(results []*Result, traces []*Trace, uses []Use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reads := s.distinct(traces...)
	if len(results) > 1 {
		// They stand or fall together, so they rest on one result that stands for the component.
		least := slices.Min(keys(results))
		joint := &Result{Key: ^least, Hash: least, uses: uses, reads: reads}
		s.fresh[joint.Key], uses, reads = joint, []Use{{Key: joint.Key}}, nil
	}
	for _, r := range results {
		r.uses, r.reads, s.fresh[r.Key] = uses, reads, r
	}
}

func keys(results []*Result) (all []uint64) {
	for _, r := range results {
		all = append(all, r.Key)
	}
	return all
}

// KeepReport stores the result of a file's check.
func (s *Store) KeepReport(path string, report *Report, trace *Trace, uses []Use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := checkKey(path)
	s.fresh[key], s.reports[path] = &Result{Key: key, uses: uses, reads: s.distinct(trace)}, report
}

func (s *Store) distinct(traces ...*Trace) []*Reads {
	s.visits++
	s.room = s.room[:0]
	for _, trace := range traces {
		for _, r := range trace.reads {
			if r.visit != s.visits {
				r.visit, s.room = s.visits, append(s.room, r)
			}
		}
	}
	return slices.Clone(s.room)
}

func (s *Store) computed(key uint64) *Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fresh[key]
}

// Checked reports whether this run has analysed the file, and not recalled its Report.
func (s *Store) Checked(path string) bool { return s.computed(checkKey(path)) != nil }

// Effort counts the results that this run has computed, the checks that it has verified, and the results of the earlier run.
func (s *Store) Effort() (computed, verified, stored int) {
	return len(s.fresh), len(s.verified), len(s.earlier().Key)
}
