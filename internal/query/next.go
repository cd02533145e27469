package query

import (
	"cmp"
	"maps"
	"slices"

	"unleak/internal/overlay"
)

// Next returns what this run leaves to the next: its own results, and the earlier ones that a file's check
// still leads to. It comes after all else, and only if the View is not torn.
func (s *Store) Next() (Index, *Graph) {
	e := s.earlier()
	b := &builder{
		earlier: e, next: &Graph{}, carriedFiles: make([]int32, len(s.files)),
		freshOf: make(map[uint64]int32, len(s.fresh)), resultOf: make([]int32, len(e.Key)), carried: make([]int32, len(e.InputFile)),
	}
	b.reserve()
	b.findChanges()
	for i := range s.files {
		old := &s.files[i]
		if !old.Checked {
			continue
		}
		id, stored := e.byKey[checkKey(old.Path)]
		if !stored || s.reports[old.Path] != nil || b.isStale(id) && s.View.Probe(old.Path) == overlay.Absent {
			continue
		}
		b.carry(id)
		f := b.file(old.Path)
		if b.files[f].Checked = true; !b.isStale(id) {
			b.files[f].Report, b.files[f].Settled = old.Report, s.verified[old.Path] || old.Settled && !b.changed
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.reports)) {
		b.result(checkKey(path))
		f := b.file(path)
		b.files[f].Checked, b.files[f].Report, b.files[f].Settled = true, s.reports[path], true
	}
	b.completeComponents()
	return Index{b.files}, b.next
}

// completeComponents adds the other members of each component that has one in the next Graph. A member
// that was computed alone, beside the others as they were recalled, would not be what they refer to.
func (b *builder) completeComponents() {
	var members []uint64
	for key, r := range b.store.fresh {
		if len(r.uses) == 1 {
			if joint, kept := b.freshOf[r.uses[0].Key]; kept && b.next.isJoint(joint) {
				members = append(members, key)
			}
		}
	}
	slices.Sort(members)
	for _, key := range members {
		b.result(key)
	}
	for i := range int32(len(b.Key)) {
		if uses := b.Uses.at(i); len(uses) == 1 && b.resultOf[uses[0]/2] != 0 && b.isJoint(uses[0]/2) {
			b.carry(i)
		}
	}
}

// isJoint reports whether a result stands for a component.
func (g *Graph) isJoint(i int32) bool { return g.Key[i] == ^g.Hash[i] }

// Outdated reports whether Next has anything new: a result, a verified check, or the stamp of a file that was touched.
func (s *Store) Outdated() bool {
	return len(s.fresh) > 0 || len(s.verified) > 0 || slices.ContainsFunc(s.files, func(f File) bool {
		_, seen := s.View.Seen(f.Path)
		return seen.Sum != 0 && seen != f.Version
	})
}

// builder makes the next Index and Graph.
type builder struct {
	*earlier
	next  *Graph
	files []File
	// changed is set if this run has seen any file differ. differs marks the earlier inputs that do.
	changed bool
	differs []bool

	fileOf  map[string]int32
	freshOf map[uint64]int32
	// These have the next index, plus 1, of each earlier result, input and file.
	resultOf, carried, carriedFiles []int32
	room                            []int32
}

// reserve makes room for the largest columns at once.
func (b *builder) reserve() {
	// A fresh result has about this many inputs for each set that it has read.
	const inputsPerSet = 3
	questions, uses, reads := len(b.Question.Items), len(b.Uses.Items), len(b.Reads.Items)
	for _, r := range b.store.fresh {
		questions, uses, reads = questions+len(r.Question), uses+len(r.uses), reads+inputsPerSet*len(r.reads)
	}
	g, results := b.next, len(b.Key)+len(b.store.fresh)
	g.Value, g.Key, g.Hash = make([][]byte, 0, results), make([]uint64, 0, results), make([]uint64, 0, results)
	g.Question.Items, g.Uses.Items, g.Reads.Items = make([]byte, 0, questions), make([]int32, 0, uses), make([]int32, 0, reads)
	g.Question.Lengths, g.Uses.Lengths, g.Reads.Lengths = make([]int32, 0, results), make([]int32, 0, results), make([]int32, 0, results)
	// Most of the earlier inputs and files stay, and few are new.
	inputs := len(b.InputFile) + len(b.InputFile)/8
	g.InputFile, g.InputName, g.InputDigest = make([]int32, 0, inputs), make([]uint64, 0, inputs), make([]uint64, 0, inputs)
	b.files, b.fileOf = make([]File, 0, len(b.store.files)+len(b.store.files)/8), make(map[string]int32, len(b.store.files))
}

// findChanges applies what this run has seen of the files to all the inputs, since the Index has room for one version of each.
func (b *builder) findChanges() {
	probes, texts := make([]bool, len(b.store.files)), make([]bool, len(b.store.files))
	for i, old := range b.store.files {
		found, version := b.store.View.Seen(old.Path)
		probes[i], texts[i] = found != 0 && old.Found != 0 && found != old.Found, version.Sum != 0 && old.Version.Sum != 0 && version.Sum != old.Version.Sum
		b.changed = b.changed || probes[i] || texts[i]
	}
	b.differs = make([]bool, len(b.InputFile))
	for i, file := range b.InputFile {
		if b.InputName[i] == Exists {
			b.differs[i] = probes[file]
		} else {
			b.differs[i] = texts[file] && !b.isSame(int32(i))
		}
	}
}

// isStale reports whether an earlier result has read, or directly used, what has turned out otherwise.
func (b *builder) isStale(i int32) bool {
	dirty := b.changed && slices.ContainsFunc(b.Reads.at(i), func(input int32) bool { return b.differs[input] })
	return b.Stale[i] || dirty || slices.ContainsFunc(b.Uses.at(i), func(use int32) bool {
		fresh := b.store.fresh[b.Key[use/2]]
		return fresh != nil && !b.compare(use/2, fresh).satisfies(use)
	})
}

// result returns the next index of the result with the key, which this run has computed or recalled.
func (b *builder) result(key uint64) int32 {
	fresh := b.store.fresh[key]
	if fresh == nil {
		return b.carry(b.byKey[key])
	}
	if id, done := b.freshOf[key]; done {
		return id
	}
	uses := make([]int32, len(fresh.uses))
	for i, use := range fresh.uses {
		if uses[i] = 2 * b.result(use.Key); use.Exact {
			uses[i]++
		}
	}
	b.store.visits++
	b.room = b.flatten(b.room[:0], fresh.reads)
	b.freshOf[key] = b.add(fresh, b.room, uses, false)
	return b.freshOf[key]
}

// carry returns the next index of an earlier result, or of the one that replaces it.
func (b *builder) carry(i int32) int32 {
	if b.resultOf[i] != 0 {
		return b.resultOf[i] - 1
	}
	if b.store.fresh[b.Key[i]] != nil {
		return b.result(b.Key[i])
	}
	uses := slices.Clone(b.Uses.at(i))
	for j, use := range uses {
		uses[j] = 2*b.carry(use/2) + use%2
	}
	old, stale := Result{Key: b.Key[i], Hash: b.Hash[i], Question: b.Question.at(i)}, b.isStale(i)
	if b.room = b.room[:0]; !stale {
		old.Value = b.Value[i]
		for _, input := range b.Reads.at(i) {
			b.room = append(b.room, b.carryInput(input))
		}
	}
	b.resultOf[i] = b.add(&old, b.room, uses, stale) + 1
	return b.resultOf[i] - 1
}

func (b *builder) add(r *Result, reads, uses []int32, stale bool) int32 {
	g := b.next
	g.Key, g.Hash, g.Stale, g.Value = append(g.Key, r.Key), append(g.Hash, r.Hash), append(g.Stale, stale), append(g.Value, r.Value)
	g.Reads.add(reads)
	g.Uses.add(uses)
	g.Question.add(r.Question)
	return int32(len(g.Key) - 1)
}

// flatten appends the next index of each input in the sets.
func (b *builder) flatten(inputs []int32, sets []*Reads) []int32 {
	for _, r := range sets {
		if r.visit == b.store.visits {
			continue
		}
		if r.visit = b.store.visits; r.input != nil {
			if r.index == 0 {
				r.index = b.addInput(b.file(r.input.Path), r.input.Name, r.input.Digest) + 1
			}
			inputs = append(inputs, r.index-1)
		}
		inputs = b.flatten(inputs, r.below)
	}
	return inputs
}

func (b *builder) carryInput(i int32) int32 {
	if b.carried[i] == 0 {
		file := b.InputFile[i]
		if b.carriedFiles[file] == 0 {
			b.carriedFiles[file] = b.file(b.store.files[file].Path) + 1
		}
		b.carried[i] = b.addInput(b.carriedFiles[file]-1, b.InputName[i], b.InputDigest[i]) + 1
	}
	return b.carried[i] - 1
}

// addInput also has the Index say what the input's file is like. It does not look for an input that is the same,
// since having one twice costs less.
func (b *builder) addInput(file int32, name, digest uint64) int32 {
	if f := &b.files[file]; name == Exists && f.Found == 0 || name != Exists && f.Version.Sum == 0 {
		var old File
		if i, ok := b.store.byPath[f.Path]; ok {
			old = b.store.files[i]
		}
		if found, version := b.store.View.Seen(f.Path); name == Exists {
			f.Found = cmp.Or(found, old.Found)
		} else {
			f.Version = cmp.Or(version, old.Version)
		}
	}
	g := b.next
	g.InputFile, g.InputName, g.InputDigest = append(g.InputFile, file), append(g.InputName, name), append(g.InputDigest, digest)
	return int32(len(g.InputFile) - 1)
}

func (b *builder) file(path string) int32 {
	id, known := b.fileOf[path]
	if !known {
		id = int32(len(b.files))
		b.fileOf[path], b.files = id, append(b.files, File{Path: path})
	}
	return id
}
