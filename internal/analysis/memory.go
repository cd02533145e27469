package analysis

import (
	"context"
	"slices"

	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/resolve"
)

// shelfRoom is how many instructions of IR a Memory keeps.
const shelfRoom = 3 << 20

// Memory checks an editor's open files of one project again and again, and keeps between
// the checks what a cache would, and the IR of their imports. It is not safe for concurrent use.
type Memory struct {
	project Project
	index   query.Index
	graph   *query.Graph
	shelf   resolve.Shelf
	// open are the files of the latest Check.
	open []string
	// torn says that a file changed during the latest Check, which has therefore left nothing.
	torn bool
}

// NewMemory returns a Memory that has checked nothing.
func NewMemory(project Project) *Memory { return &Memory{project: project} }

func (m *Memory) store(unsaved overlay.Unsaved) *query.Store {
	view := overlay.New(unsaved)
	view.Open = m.open
	return query.NewStore(view, m.index, func() *query.Graph { return m.graph })
}

// Check passes the report of each file to done, in order, and forgets the files that are not named. Fixes
// in a notebook keep the edits that its cells can take. What is done before ctx ends it stays done.
func (m *Memory) Check(ctx context.Context, paths []string, unsaved overlay.Unsaved, done func(path string, report query.Report)) error {
	m.open = paths
	for i := range m.index.Files {
		if f := &m.index.Files[i]; !slices.Contains(paths, f.Path) {
			f.Checked = false
		}
	}
	defer m.shelf.Tidy(shelfRoom)
	store, finished := m.store(unsaved), false
	err := m.each(ctx, store, paths, func(path string, report query.Report) {
		finished = true
		done(path, report)
	})
	if m.torn = store.View.Torn(); finished && !m.torn {
		m.index, m.graph = store.Next()
	}
	return err
}

// Try returns the report of a file in a state that may never come, and keeps no result.
func (m *Memory) Try(ctx context.Context, path string, unsaved overlay.Unsaved) (report query.Report, err error) {
	defer m.shelf.Tidy(shelfRoom)
	err = m.each(ctx, m.store(unsaved), []string{path}, func(_ string, r query.Report) { report = r })
	return report, err
}

func (m *Memory) each(ctx context.Context, store *query.Store, paths []string, done func(string, query.Report)) error {
	a, err := NewOver(m.project, store.View, store)
	if err != nil {
		return err
	}
	a.loader.Shelf, a.books.editable = &m.shelf, true
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		report, err := a.Report(ctx, path, true)
		if err != nil {
			return err
		}
		done(path, report)
	}
	return nil
}

// Outdated reports whether a file that the latest Check rests on has changed.
func (m *Memory) Outdated(unsaved overlay.Unsaved) bool {
	return m.torn || !m.store(unsaved).Unchanged()
}
