package main

import "testing"

func TestAServersHeapGrowsByLessTheLargerItIs(t *testing.T) {
	for live, want := range map[uint64]uint64{0: 0, 10: 30, 100: 280, 200: 280, 1000: 1350} {
		if got := live + live*uint64(serverPercent(live<<20))/100; got != want {
			t.Errorf("%d MiB may grow to %d, want %d", live, got, want)
		}
	}
}
