package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// The IR and the summaries are most of the heap and live long. Go's own pace collects a small heap too often and
// lets a large one double, and under a memory limit it starts early and slows the work that goes on meanwhile. So
// the workers collect when they come to a file, and wait for that. The heap's size takes in the gaps between its
// objects, since in a full one those that are too small to use add up.
const (
	// firstHeap is when the first collection comes, which a run on a few files does not reach.
	firstHeap = 128 << 20
	// Up to comfortableHeap the heap may grow to four times what is live. A run that keeps track of what each result
	// has read gets cacheShare more.
	comfortableHeap, cacheShare = 336 << 20, 120 << 20
	// Past that it may grow by leastRoom, and in a far larger project by up to half.
	leastRoom = 28 << 20
)

// collector says when the heap is next collected: once both it and its objects have these sizes. They are 0 if the
// user has chosen a policy.
var collector struct {
	sync.Mutex
	heap, objects uint64
	// extra is cacheShare in a run that uses the cache.
	extra uint64
	// looked is when the heap was last measured.
	looked time.Time
}

// paceCollector sets that policy, unless the user has chosen one.
func paceCollector(hugePages bool) {
	if !userPaces() {
		if debug.SetGCPercent(-1); hugePages {
			askForHugePages()
		}
		afterCollection(struct{}{})
	}
}

func userPaces() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// paceServer sets the policy of a process that lasts, unless the user has chosen one. Go collects by itself there.
func paceServer() {
	if !userPaces() {
		repace(struct{}{})
	}
}

// repace is called after each collection.
func repace(struct{}) {
	debug.SetGCPercent(serverPercent(liveHeap()))
	runtime.AddCleanup(new(*byte), repace, struct{}{})
}

// serverPercent is by how much a heap may grow. Letting it double would add the workspaces of the largest
// check to the peak twice, whenever a collection falls in the middle of one.
func serverPercent(live uint64) int {
	const serverHeap, least, most = 280 << 20, 35, 200
	return min(max(int(100*serverHeap/max(live, 1<<20))-100, least), most)
}

func liveHeap() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// afterCollection is called after each, also one of Go's own.
func afterCollection(struct{}) {
	collector.Lock()
	defer collector.Unlock()
	schedule()
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

// schedule also sets a limit at which Go collects by itself, for what is allocated for one file or outside a check.
func schedule() {
	live := liveHeap()
	// Pages that an earlier project has needed are there anyway.
	collector.heap = max(firstHeap, min(max(4*live, collector.heap), comfortableHeap+collector.extra))
	collector.objects = live + max(leastRoom, (max(live, comfortableHeap)-comfortableHeap)/2)
	debug.SetMemoryLimit(int64(max(collector.heap, collector.objects)/2*3 + firstHeap))
}

// pacing returns what each worker of a run calls when it comes to a file.
func pacing(cached bool) func() {
	collector.Lock()
	defer collector.Unlock()
	if collector.extra = 0; cached {
		collector.extra = cacheShare
	}
	return collectIfDue
}

// collectAfterRun frees what a large run has kept, so that a long report takes its place. Little is left to mark.
func collectAfterRun(findings int) {
	const many = 200
	if findings >= many {
		runtime.GC()
	}
}

func collectIfDue() {
	collector.Lock()
	defer collector.Unlock()
	// A measurement costs as much as a small file does, and the heap grows little in this time.
	if time.Since(collector.looked) < 5*time.Millisecond {
		return
	}
	collector.looked = time.Now()
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(samples)
	objects, gaps := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	if collector.heap != 0 && objects > collector.objects && objects+gaps > collector.heap {
		runtime.GC()
		schedule()
	}
}
