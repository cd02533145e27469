package slab

import (
	"slices"
	"testing"
)

func TestASlabGivesZeroedMemoryAgain(t *testing.T) {
	var s Slab[int64]
	if s.Take(0) == nil {
		t.Error("no elements are nil")
	}
	kept := s.Take(3)
	kept[0] = 7
	start := s.Position()
	fill := func() {
		for _, n := range slices.Repeat([]int{1, 1000, 30}, 20) {
			taken := s.Take(n)
			if len(taken) != n || cap(taken) != n || slices.Max(taken) != 0 {
				t.Fatalf("%d elements are %d of %d, up to %d", n, len(taken), cap(taken), slices.Max(taken))
			}
			taken[0], taken[n-1] = 1, 1
		}
		var list []int64
		for i := range int64(100) {
			list = s.Push(list, i)
		}
		if s.Rewind(start); s.Position() != start {
			t.Fatal("it is not rewound")
		}
	}
	if allocations := testing.AllocsPerRun(3, fill); allocations > 1 || kept[0] != 7 || len(s.Take(chunkBytes)) != chunkBytes {
		t.Errorf("%v allocations, and %v is kept", allocations, kept)
	}
}
