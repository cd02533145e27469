package server

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/notebook"
)

// document is an open file or notebook. An edit makes a new one, so a check can keep what it was given.
type document struct {
	uri, path string
	notebook  bool
	// cells has just one for a file.
	cells []cell
}

type cell struct {
	identifier
	text
	// prose is set for Markdown, and foreign for code in another language.
	prose, foreign bool
}

// documents are by their latest edit, the newest first, and are likewise not changed in place.
type documents []*document

func (d documents) named(uri string) (*document, error) {
	if i := slices.IndexFunc(d, func(doc *document) bool { return doc.uri == uri }); i >= 0 {
		return &document{uri, d[i].path, d[i].notebook, slices.Clone(d[i].cells)}, nil
	}
	return nil, fmt.Errorf("%s is not open", uri)
}

// holding returns the document that has a text, or nil.
func (d documents) holding(uri string) *document {
	if i := slices.IndexFunc(d, func(doc *document) bool { return doc.indexOf(uri) >= 0 }); i >= 0 {
		return d[i]
	}
	return nil
}

func (d documents) without(uri string) documents {
	return slices.DeleteFunc(slices.Clone(d), func(doc *document) bool { return doc.uri == uri })
}

func (d documents) with(doc *document) documents {
	return append(documents{doc}, d.without(doc.uri)...)
}

func (doc *document) indexOf(uri string) int {
	return slices.IndexFunc(doc.cells, func(c cell) bool { return c.URI == uri })
}

func (doc *document) change(id identifier, changes []contentChange) error {
	i := doc.indexOf(id.URI)
	if i < 0 {
		return fmt.Errorf("%s is not open", id.URI)
	}
	doc.cells[i].identifier, doc.cells[i].text = id, doc.cells[i].changed(changes)
	return nil
}

func (s *server) didOpen(p didOpenParams) error {
	item := p.TextDocument
	doc := &document{uri: item.URI, path: pathOf(item.URI, s.root), cells: []cell{{identifier: item.identifier, text: newText(item.Text)}}}
	if notebook.Named(doc.path) {
		// An editor that shows a notebook as one script has other text than the file.
		doc.path += ".py"
	}
	s.update(s.open.with(doc))
	return nil
}

func (s *server) didChange(p didChangeParams) error {
	doc, err := s.open.named(p.TextDocument.URI)
	if err == nil {
		err = doc.change(p.TextDocument, p.ContentChanges)
		s.update(s.open.with(doc))
	}
	return err
}

func (s *server) didClose(p didCloseParams) error {
	s.update(s.open.without(p.TextDocument.URI))
	return nil
}

func (s *server) notebookDidOpen(p notebookOpenParams) error {
	doc := &document{uri: p.NotebookDocument.URI, path: pathOf(p.NotebookDocument.URI, s.root), notebook: true}
	if doc.path != "" && !notebook.Named(doc.path) {
		doc.path += ".ipynb"
	}
	doc.cells = doc.cellsFor(p.NotebookDocument.Cells, p.CellTextDocuments)
	s.update(s.open.with(doc))
	return nil
}

// cellsFor gives cells their text. One that was moved has it already.
func (doc *document) cellsFor(listed []notebookCell, opened []textItem) []cell {
	cells := make([]cell, len(listed))
	for i, entry := range listed {
		cells[i] = cell{identifier: identifier{URI: entry.Document}, text: newText("")}
		if j := slices.IndexFunc(opened, func(item textItem) bool { return item.URI == entry.Document }); j >= 0 {
			item := opened[j]
			cells[i] = cell{identifier: item.identifier, text: newText(item.Text), foreign: !strings.Contains(item.LanguageID, "python")}
		} else if j := doc.indexOf(entry.Document); j >= 0 {
			cells[i] = doc.cells[j]
		}
		cells[i].prose = entry.Kind != codeCell
	}
	return cells
}

func (s *server) notebookDidChange(p notebookChangeParams) error {
	doc, err := s.open.named(p.NotebookDocument.URI)
	if err != nil {
		return err
	}
	change := p.Change.Cells
	splice := change.Structure.Array
	if splice.Start < 0 || splice.DeleteCount < 0 || splice.DeleteCount > len(doc.cells)-splice.Start {
		return fmt.Errorf("%s has %d cells, so %d cannot go from index %d", doc.uri, len(doc.cells), splice.DeleteCount, splice.Start)
	}
	doc.cells = slices.Replace(doc.cells, splice.Start, splice.Start+splice.DeleteCount, doc.cellsFor(splice.Cells, change.Structure.DidOpen)...)
	for _, entry := range change.Data {
		if i := doc.indexOf(entry.Document); i >= 0 {
			doc.cells[i].prose = entry.Kind != codeCell
		}
	}
	for _, content := range change.TextContent {
		if err := doc.change(content.Document, content.Changes); err != nil {
			return err
		}
	}
	s.update(s.open.with(doc))
	return nil
}

func (s *server) notebookDidClose(p notebookCloseParams) error {
	s.update(s.open.without(p.NotebookDocument.URI))
	return nil
}
