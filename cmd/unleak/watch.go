package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"unleak/internal/project"
	"unleak/internal/report"
	"unleak/internal/settings"
)

const (
	// An editor's problem matcher tells one check from the next by these lines.
	watchBegins = "Checking..."
	watchEnds   = "Watching for changes; Ctrl-C stops."

	pollInterval = 200 * time.Millisecond
	// coarsestClock is the longest that a file system gives two changes one time.
	coarsestClock = 2 * time.Second
)

// watch calls once, and again after each change, until it is interrupted. It polls,
// since change events do not cross network and container mounts.
func watch(cmd *cobra.Command, paths []string, isOutput func(path string) bool, once func() (inputs []string, err error)) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first interrupt lets a check finish its log. A second does not wait.
	context.AfterFunc(ctx, stop)

	log := cmd.Flag("output-file").Value.String()
	w := watcher{isOutput: isOutput, trees: map[string]bool{}, files: map[string]bool{}}
	for first := true; ; first = false {
		if err := w.aim(cmd, paths); err != nil {
			return err
		}
		// What is saved during the check differs from this, and so is checked next.
		checked, started := w.scan(), time.Now()
		cmd.PrintErrln(watchBegins)
		inputs, err := once()
		w.learn(inputs, checked, started)
		if err != nil && !errors.Is(err, errFindings) {
			// There is no log to keep yet, and no edit mends a wrong flag.
			if first {
				return err
			}
			for line := range strings.SplitSeq("unleak: "+err.Error(), "\n") {
				cmd.PrintErrln(report.Printable(line))
			}
		}
		logged := exists(log)
		cmd.PrintErrln(watchEnds)
		for pause := pollInterval; ; {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(pause):
			}
			began := time.Now()
			if !maps.Equal(checked, w.scan()) || logged && !exists(log) {
				break
			}
			// However large the tree, waiting takes a tenth of a core at most.
			pause = max(pollInterval, 9*time.Since(began))
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// watcher looks at the files that a check can depend on.
type watcher struct {
	isOutput func(path string) bool
	// trees are watched to any depth, and files whatever they are called.
	trees, files map[string]bool
	listings     map[string]listing
}

// listing spares reading a folder of data again and again.
type listing struct {
	modified        time.Time
	folders, inputs []string
}

// revision changes when a file is saved.
type revision struct {
	size, modified int64
	mode           fs.FileMode
}

func revisionOf(info fs.FileInfo) revision {
	return revision{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// aim adds where the paths' imports and settings may be. Settings that are broken
// add nothing, and the check reports them.
func (w *watcher) aim(cmd *cobra.Command, paths []string) error {
	flags := settings.Flags{Config: cmd.Flag("config").Value.String(), Baseline: cmd.Flag("baseline").Value.String(), Paths: paths}
	w.files[flags.Config] = true
	for _, named := range paths {
		path, err := filepath.Abs(named)
		if err != nil {
			return fmt.Errorf("cannot watch %q: %w", named, err)
		}
		folder := filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folder = path
		} else {
			w.files[path] = true
		}
		w.trees[folder] = true
		for above := folder; above != filepath.Dir(above); above = filepath.Dir(above) {
			for _, name := range []string{settings.OwnFile, settings.SharedFile, ".gitignore"} {
				w.files[filepath.Join(above, name)] = true
			}
		}
		finder, err := settings.NewFinder(flags)
		if err != nil {
			continue
		}
		if s, err := finder.In(folder); err == nil {
			w.files[s.Baseline] = true
		}
		if p, err := project.NewFinder(finder).Of(filepath.Join(folder, "__init__.py")); err == nil {
			for _, root := range p.Roots {
				w.trees[root] = true
			}
		}
	}
	return nil
}

// learn adds files that a check has just read. It counts those as checked that were
// not saved since it started.
func (w *watcher) learn(inputs []string, checked map[string]revision, started time.Time) {
	for _, path := range inputs {
		_, scanned := checked[path]
		if info, err := os.Stat(path); err == nil && !scanned && !w.files[path] && info.ModTime().Before(started) {
			checked[path] = revisionOf(info)
		}
		w.files[path] = true
	}
}

// scan returns the revision of each watched file that exists.
func (w *watcher) scan() map[string]revision {
	revisions, listings := map[string]revision{}, map[string]listing{}
	look := func(path string) {
		if info, err := os.Stat(path); err == nil && !w.isOutput(path) {
			revisions[path] = revisionOf(info)
		}
	}
	for path := range w.files {
		look(path)
	}
	for pending := slices.Collect(maps.Keys(w.trees)); len(pending) > 0; {
		folder := pending[0]
		pending = pending[1:]
		if _, seen := listings[folder]; !seen {
			listings[folder] = w.list(folder)
			pending = append(pending, listings[folder].folders...)
			for _, path := range listings[folder].inputs {
				look(path)
			}
		}
	}
	w.listings = listings
	return revisions
}

func (w *watcher) list(folder string) (l listing) {
	info, err := os.Stat(folder)
	if err != nil {
		return l
	}
	if known := w.listings[folder]; known.modified.Equal(info.ModTime()) {
		return known
	}
	if time.Since(info.ModTime()) > coarsestClock {
		l.modified = info.ModTime()
	}
	entries, _ := os.ReadDir(folder) // The check reports a folder that cannot be read.
	for _, entry := range entries {
		switch name := entry.Name(); {
		case (name == "pyvenv.cfg" || name == "conda-meta") && !w.trees[folder]:
			return listing{modified: l.modified}
		case strings.HasPrefix(name, ".") && name != ".gitignore" || name == "node_modules":
		case entry.IsDir():
			l.folders = append(l.folders, filepath.Join(folder, name))
		case slices.Contains([]string{".py", ".ipynb", ".toml", ".cfg", ".gitignore"}, filepath.Ext(name)),
			filepath.Ext(name) == ".txt" && strings.HasPrefix(name, "requirements"):
			l.inputs = append(l.inputs, filepath.Join(folder, name))
		}
	}
	return l
}
