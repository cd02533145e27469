package driver

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/sourcegraph/conc/pool"

	"unleak/internal/analysis"
	"unleak/internal/cache"
	"unleak/internal/finding"
	"unleak/internal/project"
)

// batch is the files of one project.
type batch struct {
	project *analysis.Project
	files   []string
	// cacheFile is empty where no cache is used.
	cacheFile string
}

func (r *run) batches(files []string, cached bool) ([]*batch, error) {
	var batches []*batch
	of := map[*analysis.Project]*batch{}
	for _, file := range files {
		p, err := r.projects.Of(file)
		if err != nil {
			return nil, err
		}
		if of[p] == nil {
			of[p] = &batch{project: p}
			batches = append(batches, of[p])
			if cached {
				folder := cmp.Or(r.CacheFolder, filepath.Join(project.Top(file), cache.FolderName))
				of[p].cacheFile, _ = cache.Locate(folder, p) // With no key there is no cache.
			}
		}
		of[p].files = append(of[p].files, file)
	}
	return batches, nil
}

// check feeds the pool one project after another, so that what an Analyzer has
// loaded is freed once its last file is done. Only files on disk can be cached.
func (r *run) check(files []string, cached bool) ([]finding.Finding, error) {
	batches, err := r.batches(files, cached)
	if err != nil {
		return nil, err
	}
	var done atomic.Int64
	advance := func(n int) {
		if r.Progress != nil && n > 0 {
			r.Progress(int(done.Add(int64(n))), len(files))
		}
	}
	var recalled [][]finding.Finding
	grown := map[string]bool{}
	workers := pool.NewWithResults[[]finding.Finding]().WithMaxGoroutines(max(1, min(r.Jobs, len(files))))
	for _, b := range batches {
		missed := b.files
		var store *cache.Cache
		if b.cacheFile != "" {
			store = cache.Open(b.cacheFile, r.readFile)
			missed = slices.DeleteFunc(slices.Clone(missed), func(file string) bool {
				found, ok := store.Findings(file, r.needsSource(file))
				recalled = append(recalled, found)
				return ok
			})
			advance(len(b.files) - len(missed))
			if len(missed) == 0 {
				_ = store.Save() // A tree that cannot be written is checked all the same.
				continue
			}
			grown[filepath.Dir(b.cacheFile)] = true
		}
		check, err := r.checker(b.project, store, len(missed))
		if err != nil {
			workers.Wait()
			return nil, fmt.Errorf("project %s: %w", b.project.Roots[0], err)
		}
		for _, file := range missed {
			workers.Go(func() []finding.Finding {
				defer advance(1)
				if r.needsSource(file) {
					return check(file)
				}
				return withoutSource(check(file))
			})
		}
	}
	found := slices.Concat(append(recalled, workers.Wait()...)...)
	for folder := range grown {
		cache.Prune(folder)
	}
	return slices.DeleteFunc(found, r.doubtsSuppression), nil
}

func (r *run) needsSource(file string) bool { return !r.OmitSources || r.hasBaseline(file) }

// withoutSource returns a deep copy of the findings. Their lines and names are
// slices of whole files, which they would keep in memory until the run ends.
func withoutSource(found []finding.Finding) []finding.Finding {
	if len(found) == 0 {
		return nil
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].Source = ""
	}
	var encoded bytes.Buffer
	var copied []finding.Finding
	if gob.NewEncoder(&encoded).Encode(found) != nil || gob.NewDecoder(&encoded).Decode(&copied) != nil {
		return found
	}
	return copied
}

// checker returns the function that checks a project's files. If there is a
// store, it is saved after the last of the count.
func (r *run) checker(p *analysis.Project, store *cache.Cache, count int) (func(file string) []finding.Finding, error) {
	readFile := r.readFile
	if store != nil {
		readFile = store.ReadFile
	}
	analyzer, err := analysis.NewReading(*p, readFile)
	if err != nil {
		return nil, err
	}
	analyzer.Expect(r.workspace.Creates)
	r.imports = append(r.imports, analyzer.Imports())
	if store == nil {
		return analyzer.Check, nil
	}
	analyzer.Observe(store)
	var done atomic.Int64
	return func(file string) []finding.Finding {
		found := analyzer.Check(file)
		// What may be incomplete is not kept, so that each run finds that out and says so.
		if !analyzer.Imports().Incomplete(file) {
			store.Put(file, found)
		}
		if int(done.Add(1)) == count {
			_ = store.Save() // A tree that cannot be written is checked all the same.
		}
		return found
	}, nil
}
