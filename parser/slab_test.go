package parser

import (
	"strings"
	"testing"

	"unleak/internal/specimen"
)

func TestReleaseLeavesOtherTreesAlone(t *testing.T) {
	sources := []string{"[" + strings.Repeat("a, ", 1000) + "]\n"}
	for _, path := range specimen.Files(t, samples) {
		sources = append(sources, string(read(t, path)))
	}
	kept, trees := map[string]*File{}, map[string]string{}
	for _, source := range sources {
		kept[source] = mustParse(t, source)
		trees[source] = dump(kept[source])
	}
	for range 3 {
		for _, source := range sources {
			f := mustParse(t, source)
			if dump(f) != trees[source] || dump(kept[source]) != trees[source] {
				t.Fatalf("%.60q: the tree changed after a release", source)
			}
			f.Release()
			f.Release()
			if f.Root != nil || f.Source != source {
				t.Fatalf("%.60q: a released file must keep its source and no root", source)
			}
		}
	}
}
