package summary

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/resolve"
)

// A sample is a project in memory, as one run sees it.
type sample struct {
	*testing.T
	*Engine
	loader *resolve.Loader
	dir    string
	files  []txtar.File
}

func (s *sample) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// newSample returns the project of an archive's text, with no Store.
func newSample(t *testing.T, archive string) *sample {
	return (&sample{T: t, dir: t.TempDir(), files: txtar.Parse([]byte(archive)).Files}).again()
}

// again returns the sample in a run that has seen nothing.
func (s *sample) again() *sample {
	var rows []*model.File
	if text, ok := s.text(filepath.Join(s.dir, "rows.toml")); ok {
		file, err := model.Decode(text)
		s.must(err)
		rows = append(rows, file)
	}
	models, err := model.Load(nil, rows...)
	s.must(err)
	next := &sample{T: s.T, loader: resolve.NewLoader(nil), dir: s.dir, files: slices.Clone(s.files)}
	next.loader.View, next.Engine = overlay.New(next.text), New(resolve.New(next.loader, models))
	next.Notable = func(_ *Engine, g *graph.Graph) bool {
		return slices.ContainsFunc(g.Edges, func(e *graph.Edge) bool { return !e.Loaded })
	}
	return next
}

// stored returns the sample in a run that has a Store, with what the earlier run has left if that had one.
func (s *sample) stored() *sample {
	next, index, results := s.again(), query.Index{}, &query.Graph{}
	if s.Store != nil {
		index, results = s.Store.Next()
	}
	next.Store = query.NewStore(next.loader.View, index, func() *query.Graph { return results })
	next.loader.Traces, next.Store.Digest = true, next.loader.Digest
	return next
}

func (s *sample) text(path string) ([]byte, bool) {
	for _, file := range s.files {
		if filepath.Join(s.dir, file.Name) == path {
			return file.Data, true
		}
	}
	return nil, false
}

func (s *sample) load(name string) *ir.Module {
	s.Helper()
	loaded, err := s.loader.Load(filepath.Join(s.dir, name))
	s.must(err)
	return loaded.Module
}

func (s *sample) funcs() (all []*ir.Func) {
	for _, file := range s.files {
		if strings.HasSuffix(file.Name, ".py") {
			all = append(all, s.load(file.Name).Funcs...)
		}
	}
	return all
}

// find returns the function of m.py with that dotted name.
func (s *sample) find(name string) *ir.Func {
	funcs := s.load("m.py").Funcs
	return funcs[slices.IndexFunc(funcs, func(f *ir.Func) bool { return f.Scope.Path() == name })]
}

// eachSample runs a test on each archive in testdata, without its expectations.
func eachSample(t *testing.T, test func(s *sample, path, archive string)) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(newSample(t, expectation.ReplaceAllString(string(archive), "")), path, string(archive))
		})
	}
}
