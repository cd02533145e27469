// Package query remembers what each result has read, so that a later run recomputes only what an edit
// has reached. There are two kinds of result, a function's summary and a file's findings. Each rests on inputs,
// which are parts of files, and on the summaries that it has used. A summary that is recomputed to the
// same hash stops the edit there.
package query

import "slices"

// Input is a part of a file, as a run has seen it.
type Input struct {
	Path string
	// Name is Exists, Text, or that of a part in the file's outline.
	Name, Digest uint64
}

// The inputs that are no part of an outline.
const (
	// Exists is what is at the path, and Text all of the file.
	Exists uint64 = iota
	Text
)

// Reads is a set of inputs. The resolver keeps one with each answer, and they share their subsets. Nil is the empty set.
type Reads struct {
	input *Input
	below []*Reads
	// unread is set if an input is a file that could not be read or parsed.
	unread bool

	// These are the Store's, under its lock.
	visit, index int32
}

// Read returns the set of one input, and of those without which it would be another.
func Read(input Input, below *Reads) *Reads {
	// One allocation, since a large project has several hundred thousand.
	all := &struct {
		Reads
		input Input
		below [1]*Reads
	}{input: input, below: [1]*Reads{below}}
	if all.Reads.input = &all.input; below != nil {
		all.Reads.below = all.below[:]
	}
	return &all.Reads
}

// Unread returns the set of a file that an import has led to, and that cannot be read or parsed.
func Unread(path string, sum uint64) *Reads {
	return &Reads{input: &Input{path, Text, sum}, unread: true}
}

// Trace gathers what one computation reads. It is not safe for concurrent use.
type Trace struct {
	reads []*Reads
	// marked is the latest mark, and unread is set if any of reads is.
	marked int
	unread bool
}

// Add notes a set that was read.
func (t *Trace) Add(r *Reads) {
	if r != nil {
		t.add(r)
	}
}

// add leaves out most repeats. What was read before a mark has to be there again after it.
func (t *Trace) add(r *Reads) {
	const recent = 16
	if slices.Contains(t.reads[max(t.marked, len(t.reads)-recent):], r) {
		return
	}
	if t.reads == nil {
		t.reads = make([]*Reads, 0, recent/2)
	}
	t.reads, t.unread = append(t.reads, r), t.unread || r.unread
}

// Mark returns the point at which the trace stands.
func (t *Trace) Mark() int {
	t.marked = len(t.reads)
	return t.marked
}

// Since returns all that was read after a mark as one set, which takes their place in the trace.
func (t *Trace) Since(mark int) *Reads {
	read := t.reads[mark:]
	if len(read) == 0 {
		return nil
	}
	joined := read[0]
	if len(read) > 1 {
		joined = &Reads{below: slices.Clone(read), unread: t.unread && slices.ContainsFunc(read, func(r *Reads) bool { return r.unread })}
	}
	t.reads, t.marked = append(t.reads[:mark], joined), mark
	return joined
}

// Inputs returns those that were read after a mark.
func (t *Trace) Inputs(mark int) []Input {
	return inputs(t.reads[mark:], func(*Reads) bool { return true })
}

// Unread returns the paths of the files that were wanted and could not be read or parsed.
func (t *Trace) Unread() (paths []string) {
	if !t.unread {
		return nil
	}
	for _, input := range inputs(t.reads, func(r *Reads) bool { return r.unread }) {
		paths = append(paths, input.Path)
	}
	return paths
}

func inputs(sets []*Reads, wanted func(*Reads) bool) (found []Input) {
	met := map[*Reads]bool{}
	for pending := slices.Clone(sets); len(pending) > 0; pending = pending[1:] {
		if r := pending[0]; !met[r] && wanted(r) {
			if met[r], pending = true, append(pending, r.below...); r.input != nil {
				found = append(found, *r.input)
			}
		}
	}
	return found
}
