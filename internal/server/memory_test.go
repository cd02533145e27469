package server

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The large functions leave megabytes in the workspaces of the parser, the walks and the search for growth.
func TestARestLeavesNothingOfEarlierText(t *testing.T) {
	const small, slack = "def f(): pass\n", 1 << 20
	var large strings.Builder
	large.WriteString("ROWS = []\ndef f(self, a):\n    while True:\n")
	for i := range 3000 {
		fmt.Fprintf(&large, "        ROWS.append([a, {'k%d': (a.b, lambda: self)}])\n", i)
	}
	e := start(t, nil)
	e.open("m.py", small)
	e.diagnostics("m.py")
	giveBack()
	before := liveBytes()
	// Without a collection before it, a rest finds the workspaces as the last check has left them.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, text := range []string{large.String(), small} {
		e.open("m.py", text)
		e.diagnostics("m.py")
	}
	e.mu.Lock()
	e.published = nil
	e.mu.Unlock()
	giveBack()
	if grown := liveBytes() - before; grown > slack {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
}
