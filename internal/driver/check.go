package driver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/sourcegraph/conc/pool"

	"unleak/internal/analysis"
	"unleak/internal/cache"
	"unleak/internal/finding"
	"unleak/internal/overlay"
	"unleak/internal/project"
	"unleak/internal/query"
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

// largeProject is the number of files from which a project is finished before the next begins, so that memory has only one of them.
const largeProject = 500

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
	reports, grown := map[string]*query.Report{}, map[string]bool{}
	newPool := func() *pool.Pool { return pool.New().WithMaxGoroutines(max(1, min(r.Jobs, len(files)))) }
	workers := newPool()
	for _, b := range batches {
		view, missed := overlay.New(r.unsaved), b.files
		view.Unstamped, view.Pause = b.cacheFile == "", r.pause
		var stored *cache.Cache
		for _, file := range b.files {
			reports[file] = &query.Report{}
		}
		if b.cacheFile != "" {
			stored = cache.Open(b.cacheFile, view)
			missed = slices.DeleteFunc(slices.Clone(missed), func(file string) bool {
				settled := stored.Settled(file)
				if settled != nil {
					*reports[file] = analysis.Restore(view, file, settled, r.needsSource(file))
				}
				return settled != nil
			})
			advance(len(b.files) - len(missed))
			if len(missed) == 0 {
				_ = stored.Save() // A tree that cannot be written is checked all the same.
				continue
			}
			grown[filepath.Dir(b.cacheFile)] = true
		}
		check, err := r.checker(b.project, view, stored, len(missed))
		if err != nil {
			workers.Wait()
			return nil, fmt.Errorf("project %s: %w", b.project.Roots[0], err)
		}
		for _, file := range largestFirst(missed) {
			report := reports[file]
			workers.Go(func() {
				r.pause()
				*report = check(file)
				advance(1)
			})
		}
		if len(missed) >= largeProject {
			workers.Wait()
			workers = newPool()
		}
	}
	workers.Wait()
	for folder := range grown {
		cache.Prune(folder)
	}
	var found []finding.Finding
	for _, file := range files {
		found, r.unread[file] = append(found, reports[file].Findings...), reports[file].Unread
	}
	return slices.DeleteFunc(found, r.doubtsSuppression), nil
}

// largestFirst moves the few large files of a large project to the front. Their checks make the most garbage, which
// costs least while little else is kept. The others stay in order, since neighbours share their imports.
func largestFirst(files []string) []string {
	const largeFile = 64 << 10
	if len(files) < largeProject {
		return files
	}
	sizes := map[string]int64{}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Size() > largeFile {
			sizes[file] = info.Size()
		}
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
}

func (r *run) needsSource(file string) bool {
	return !r.OmitSources || r.Mode == AddIgnores || r.hasBaseline(file)
}

// checker returns the function that checks a project's files. If there is a
// cache, it is saved after the last of the count.
func (r *run) checker(p *analysis.Project, view *overlay.View, stored *cache.Cache, count int) (func(file string) query.Report, error) {
	var store *query.Store
	if stored != nil {
		store = stored.Store
	}
	analyzer, err := analysis.NewOver(*p, view, store)
	var done atomic.Int64
	return func(file string) query.Report {
		report, _ := analyzer.Report(context.Background(), file, r.needsSource(file)) // It fails only if it is cancelled.
		if int(done.Add(1)) == count && stored != nil {
			// What is saved is put together in the memory that the IR and the summaries have had.
			if store.IsNew() && count >= largeProject {
				analyzer, store.Digest = nil, nil
				runtime.GC()
			}
			_ = stored.Save() // A tree that cannot be written is checked all the same.
		}
		return report
	}, err
}
