package fix_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"unleak/internal/analysis"
)

// BenchmarkManyClasses reports as its ratio how much longer a file takes that has ten times the classes,
// each with a finding on an attribute of the same name. Work that is linear gives 10.
func BenchmarkManyClasses(b *testing.B) {
	sizes := [...]int{300, 3000}
	var paths [len(sizes)]string
	for i, size := range sizes {
		var source strings.Builder
		for class := range size {
			fmt.Fprintf(&source, "class K%d:\n  def __init__(self):\n    self.data = bytearray(10)\n    self.cb = self.m\n  def m(self): pass\n", class)
		}
		paths[i] = filepath.Join(b.TempDir(), "classes.py")
		if err := os.WriteFile(paths[i], []byte(source.String()), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	var spent [len(sizes)]time.Duration
	for b.Loop() {
		for i, size := range sizes {
			start := time.Now()
			if findings := check(analysis.Project{}, paths[i:i+1]); len(findings) != size {
				b.Fatalf("%d findings in %d classes", len(findings), size)
			}
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(spent[1].Seconds()/spent[0].Seconds(), "ratio")
}
