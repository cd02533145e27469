package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Syntax trees are most of the heap and live long, so the default pace collects
// a small heap too often and lets a large one double. Instead the heap may grow
// freely up to comfortableHeap, and past that by half of what is live.
const (
	comfortableHeap = 800 << 20
	growthPercent   = 400
	// firstPercent puts the first collection at 128 MiB, which a run on a few files does not reach.
	firstPercent = 3200
)

// paceCollector sets that policy, unless the user has chosen one.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, growthPercent)
	limitHeap(struct{}{})
}

// limitHeap sets the limit from the live heap, now and after each collection.
func limitHeap(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(comfortableHeap, int64(live[0].Value.Uint64()/2*3)))
	runtime.AddCleanup(new(*byte), limitHeap, struct{}{})
}
