package resolve

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"unleak/internal/ir"
	"unleak/internal/outline"
	"unleak/internal/overlay"
)

// lowered is what follows from a file's bytes and its dotted name alone.
type lowered struct {
	module *ir.Module
	marked bool
	// outline is set if the Loader Traces.
	outline *outline.Outline
}

// Shelf passes the lowered modules of one Loader on to later ones that Trace, which then parse only what has
// changed. A module belongs to one Loader at a time, so Tidy comes between them. Its zero value is ready.
type Shelf struct {
	mu    sync.Mutex
	files map[string]shelved
	// loaders counts the calls of Tidy.
	loaders int
}

type shelved struct {
	lowered
	version overlay.Version
	// loader is the latest that has used it.
	loader int
}

// take returns the module at the path, if the view has the bytes that it was lowered from.
func (s *Shelf) take(view *overlay.View, path string) (found lowered, ok bool) {
	if s == nil {
		return lowered{}, false
	}
	s.mu.Lock()
	kept, ok := s.files[path]
	s.mu.Unlock()
	return kept.lowered, ok && view.Is(path, kept.version)
}

// put leaves out what cannot be imported, such as a notebook, of which the IR is not all that is read.
func (s *Shelf) put(view *overlay.View, path string, file lowered) {
	if s == nil || filepath.Ext(path) != ".py" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]shelved{}
	}
	_, version := view.Seen(path)
	s.files[path] = shelved{file, version, s.loaders}
}

// Tidy lets go of the latest Loader, and keeps the most recently used modules that have so many instructions in all.
func (s *Shelf) Tidy(instructions int) {
	s.loaders++
	latestFirst := func(a, b shelved) int { return b.loader - a.loader }
	for _, file := range slices.SortedFunc(maps.Values(s.files), latestFirst) {
		file.module.Text = nil
		if instructions -= len(file.module.Code); instructions < 0 {
			delete(s.files, file.module.Path)
		}
	}
}
