package main

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// askForHugePages marks the addresses that the heap will grow into first. A short run spends a third of its
// time on page faults otherwise, since many systems give huge pages only on request, and Go makes none.
func askForHugePages() {
	_ = unix.Madvise(make([]byte, comfortableHeap), unix.MADV_HUGEPAGE) // Without them the run is only slower.
	debug.FreeOSMemory()
}
