package heap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const mib = 1 << 20

// The classes of a sketch, by their addresses.
const (
	aDict uint64 = 1 + iota
	aList
	aBytes
	aTensor
	aNode
	onGPU
)

var classes = map[uint64]*Type{
	aDict: {Name: "dict", Sort: "container"}, aList: {Name: "list", Sort: "container"}, aBytes: {Name: "bytes"},
	aTensor: {Name: "Tensor", Sort: "tensor"}, aNode: {Name: "Backward", Sort: "node"}, onGPU: {Sort: "memory", Device: "cuda:0"},
}

// sketch is a heap that a test draws, as the probe would dump it.
type sketch struct {
	addresses, kinds, sizes, degrees, edges []uint64
	// outside has the references from native code.
	outside map[uint64]uint64
	names   map[[2]uint64]string
	roots   []Root
}

func newSketch() *sketch { return &sketch{outside: map[uint64]uint64{}, names: map[[2]uint64]string{}} }

func (s *sketch) at(address, kind, size uint64, holds ...uint64) uint64 {
	s.addresses, s.kinds, s.sizes = append(s.addresses, address), append(s.kinds, kind), append(s.sizes, size)
	s.degrees, s.edges = append(s.degrees, uint64(len(holds))), append(s.edges, holds...)
	return address
}

func (s *sketch) add(kind, size uint64, holds ...uint64) uint64 {
	return s.at(1<<30+16*uint64(len(s.addresses)), kind, size, holds...)
}

// list adds a list of so many MiB, in as many items.
func (s *sketch) list(address uint64, size int) uint64 {
	var items []uint64
	for range size {
		items = append(items, s.add(aBytes, mib))
	}
	return s.at(address, aList, 0, items...)
}

func (s *sketch) root(name, variable string, value uint64) {
	dict := s.add(aDict, 0, value)
	s.names[[2]uint64{dict, value}] = variable
	s.roots = append(s.roots, Root{Definition: Definition{Name: name, File: "main.py"}, Address: dict, Sort: "call"})
}

func (s *sketch) dump() []byte {
	counts := make([]uint64, len(s.addresses))
	for i, address := range s.addresses {
		counts[i] = s.outside[address]
		for _, to := range s.edges {
			if to == address {
				counts[i]++
			}
		}
	}
	n := uint64(len(counts))
	data, _ := binary.Append(nil, binary.NativeEndian, slices.Concat([]uint64{n}, counts, []uint64{n, n, uint64(len(s.edges))}, s.addresses, s.kinds, s.sizes, s.degrees, s.edges))
	return data
}

func (s *sketch) outline(t *testing.T) *Snapshot {
	t.Helper()
	data := s.dump()
	g, err := Read(bytes.NewReader(data), int64(len(data)), Legend{Types: classes, Roots: s.roots})
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := g.Outline(func(pairs []uint64) (names []string, _ error) {
		for pair := range slices.Chunk(pairs, 2) {
			name, known := s.names[[2]uint64(pair)]
			if !known {
				name = Item
			}
			names = append(names, name)
		}
		return names, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// watch draws a heap for each of so many snapshots, ten seconds apart, and tells the holders.
func watch(t *testing.T, snapshots int, draw func(s *sketch, number int)) ([]Holder, string) {
	t.Helper()
	var h History
	for number := range snapshots {
		s := newSketch()
		draw(s, number)
		h.Add(s.outline(t), Moment{At: time.Duration(number) * 10 * time.Second})
	}
	var told []string
	for _, holder := range h.Holders() {
		var paths []string
		for _, path := range holder.Paths {
			paths = append(paths, path[0].Name+"."+path[len(path)-1].Name)
		}
		told = append(told, fmt.Sprintf("%s %d %s", strings.Join(paths, "="), holder.Growth()/mib, holder.Trend))
	}
	return h.Holders(), strings.Join(told, "; ")
}

func TestWhatCountsAsGrowth(t *testing.T) {
	for want, sizes := range map[string][][]int{
		"f.a 30 growing":                 {{10, 20, 30, 40}},
		"":                               {{0, 0, 50, 50}, {50, 50, 50, 50}, {10, 40, 10, 40}, {40, 30, 25, 22}},
		"f.b 3 growing; f.a 60 levelled": {{10, 70, 70, 70}, {1, 2, 3, 4}},
		"f.b 3 growing; f.a 60 freed":    {{10, 70, 0, 0}, {1, 2, 3, 4}},
		"f.a 60 growing":                 {{10, 30, 70, 1}},
		"f.b 9 growing; f.a 3 growing":   {{1, 2, 3, 4}, {3, 6, 9, 12}},
	} {
		if _, got := watch(t, 4, func(s *sketch, number int) {
			for i, series := range sizes {
				s.root("f", string(rune('a'+i)), s.list(uint64(16+16*i), series[number]))
			}
		}); got != want {
			t.Errorf("%v: got %q, want %q", sizes, got, want)
		}
	}
}

func TestAListIsFollowedThroughItsNames(t *testing.T) {
	_, got := watch(t, 3, func(s *sketch, number int) {
		s.root([]string{"train", "train", "main"}[number], []string{"history", "history", "curves"}[number], s.list(16, 10+10*number))
	})
	if want := "train.history=main.curves 20 growing"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAListThatGetsItsFirstNameIsFollowed(t *testing.T) {
	_, got := watch(t, 2, func(s *sketch, number int) {
		if built := s.list(16, 20+20*number); number == 0 {
			s.outside[built] = 1
		} else {
			s.root("main", "rows", built)
		}
		s.outside[s.list(32, 1)] = 1
	})
	if want := "main.rows=<unnamed>.list 19 growing"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestASharedGraphGoesToTheListAndKeepsItsDevice(t *testing.T) {
	holders, got := watch(t, 3, func(s *sketch, number int) {
		var outputs []uint64
		sum := s.add(aNode, 0)
		for range 4 + 4*number {
			step := s.add(aNode, 0, s.add(aTensor, 0, s.add(onGPU, 2*mib)), s.add(aBytes, mib))
			outputs, sum = append(outputs, s.add(aTensor, 0, s.add(aNode, 0, s.add(aNode, 0, step)))), s.add(aNode, 0, sum, step)
		}
		s.root("f", "total", s.add(aTensor, 0, sum))
		s.root("f", "outputs", s.at(16, aList, 0, outputs...))
	})
	if got != "f.outputs 24 growing" {
		t.Fatalf("got %q", got)
	}
	if last := holders[0].Series[2]; last.Devices["cuda:0"] != 24*mib || last.OnHost() != 12*mib {
		t.Errorf("got %+v", last)
	}
}

func TestGarbageIsKeptApartFromWhatNativeCodeHolds(t *testing.T) {
	var garbage int64
	_, got := watch(t, 3, func(s *sketch, number int) {
		s.outside[s.list(16, 5+5*number)] = 1
		s.at(32, aDict, 0, 32, s.list(48, 7+7*number))
		garbage = s.outline(t).Garbage
	})
	if got != "<unnamed>.list 10 growing" || garbage != 21*mib {
		t.Errorf("got %q and %d bytes of garbage", got, garbage)
	}
}

func TestADamagedDumpIsAnError(t *testing.T) {
	s := newSketch()
	s.root("f", "a", s.list(16, 3))
	whole := s.dump()
	counts := 8 * (1 + len(s.addresses))
	for cut := 0; cut < len(whole); cut += 8 {
		if _, err := Read(bytes.NewReader(whole[:cut]), int64(cut), Legend{}); err == nil && cut != counts {
			t.Errorf("no error for the first %d bytes", cut)
		}
	}
	for _, at := range []int{0, counts, counts + 8, counts + 16, len(whole) - 8*len(s.edges) - 8} {
		data := slices.Clone(whole)
		binary.NativeEndian.PutUint64(data[at:], 1<<62)
		if _, err := Read(bytes.NewReader(data), int64(len(data)), Legend{}); err == nil {
			t.Errorf("no error for a wild length at %d", at)
		}
	}
}
