package apply

import (
	"unleak/internal/finding"
	"unleak/internal/notebook"
	"unleak/parser"
)

// Insert adds text to a module or a notebook that has no edits yet, provided that its
// Python is still the source that was analysed. Each insertion counts as a fix.
func (w *Workspace) Insert(path, analysed string, edits []finding.Edit) {
	w.prepare()
	target := resolved(path)
	if w.changes[target] != nil || w.failed[target] != nil {
		return
	}
	change := &Change{Path: target, Fixes: len(edits)}
	w.changes[target] = change
	insert := insertInModule
	if notebook.Named(path) {
		insert = insertInNotebook
	}
	var err error
	if change.Before, err = parser.ReadFile(target); err == nil {
		change.After, err = insert(change.Before, analysed, edits)
	}
	if err != nil {
		w.abandon(target, err)
	}
}

func insertInModule(data []byte, analysed string, edits []finding.Edit) ([]byte, error) {
	if file, err := parser.Parse(data); err != nil || file.Source != analysed {
		return nil, errChanged
	}
	return rewrite(data, edits)
}

func insertInNotebook(data []byte, analysed string, edits []finding.Edit) ([]byte, error) {
	book, err := notebook.Parse(data)
	if err != nil || string(book.Source) != analysed {
		return nil, errChanged
	}
	return book.Insert(data, edits)
}
