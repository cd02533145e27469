package driver

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/heap"
	"unleak/internal/project"
	"unleak/internal/settings"
	"unleak/internal/stores"
)

// Locator finds the lines that add to the holders of a running program. It reads no file before it is asked.
type Locator struct {
	// Root is the project's folder, and Findings those that a holder may name.
	Root     string
	Findings []finding.Finding

	// index has the stores of files.
	files []string
	index *stores.Index
	// known spares a large project a search for each holder after each snapshot.
	known map[string]located
}

type located struct {
	lines    []finding.Location
	explains *finding.Finding
}

// keyOf changes when a holder has been seen under a new name, or with new contents.
func keyOf(h heap.Holder) string {
	key := []string{fmt.Sprint(len(h.Paths), len(h.Contents), h.Calls), h.Paths[0][0].Root.File}
	for _, step := range h.Paths[0] {
		key = append(key, step.Name)
	}
	return strings.Join(key, "\x00")
}

// Locate returns the lines of the files that add to a holder, likeliest first, and the finding that explains it or nil.
// The files are real paths under the root, and running has the lines that the program was seen at.
func (l *Locator) Locate(h heap.Holder, files []string, running []heap.Definition) (lines []finding.Location, explains *finding.Finding, err error) {
	// The run may have taken hours, and its report is worth having without the lines.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	// Workers have much the same files, and one index serves for all.
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.files, files))))
	if len(all) == 0 {
		return nil, nil, nil
	}
	if len(all) > len(l.files) {
		if l.index, err = l.read(all); err != nil {
			return nil, nil, err
		}
		l.files, l.known = all, map[string]located{}
	}
	found, known := l.known[keyOf(h)]
	if !known {
		found.lines, found.explains = l.index.Find(h, running, l.Findings)
		l.known[keyOf(h)] = found
	}
	return found.lines, found.explains, nil
}

func (l *Locator) read(files []string) (*stores.Index, error) {
	resolved, err := filepath.EvalSymlinks(l.Root)
	if err != nil {
		return nil, err
	}
	// Findings and reports know a file by the root's own spelling.
	names := map[string]string{}
	var path string
	for _, file := range files {
		relative, err := filepath.Rel(resolved, file)
		if err != nil {
			return nil, err
		}
		path = filepath.Join(l.Root, relative)
		names[path] = file
	}
	finder, err := settings.NewFinder(settings.Flags{Paths: []string{l.Root}})
	if err != nil {
		return nil, err
	}
	p, err := project.NewFinder(finder).Of(path)
	if err != nil {
		return nil, err
	}
	analyzer, err := analysis.New(*p)
	if err != nil {
		return nil, err
	}
	return analyzer.Stores(names), nil
}
