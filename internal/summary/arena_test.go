package summary

import (
	"slices"
	"testing"
)

func TestASlabGivesZeroedMemoryAgain(t *testing.T) {
	var s slab[int64]
	if s.take(0) == nil {
		t.Error("no elements are nil")
	}
	kept := s.take(3)
	kept[0] = 7
	start := s.position()
	fill := func() {
		for _, n := range slices.Repeat([]int{1, 1000, 30}, 20) {
			taken := s.take(n)
			if len(taken) != n || cap(taken) != n || slices.Max(taken) != 0 {
				t.Fatalf("%d elements are %d of %d, up to %d", n, len(taken), cap(taken), slices.Max(taken))
			}
			taken[0], taken[n-1] = 1, 1
		}
		var list []int64
		for i := range int64(100) {
			list = s.push(list, i)
		}
		if s.rewind(start); s.position() != start {
			t.Fatal("it is not rewound")
		}
	}
	if allocations := testing.AllocsPerRun(3, fill); allocations > 1 || kept[0] != 7 || len(s.take(chunkBytes)) != chunkBytes {
		t.Errorf("%v allocations, and %v is kept", allocations, kept)
	}
}
