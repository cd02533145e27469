package server

import (
	"errors"
	"strings"

	"unleak/internal/driver"
	"unleak/internal/finding"
	"unleak/internal/mend"
	"unleak/internal/notebook"
	"unleak/parser"
)

// file is a document as the analysis is given it, and what that has found.
type file struct {
	*document
	// drafts has one for each cell.
	drafts []draft
	data   []byte

	outcome driver.Outcome
	marks   []mark
}

type draft struct {
	*mend.Draft
	sound text
}

// newFile takes from an earlier file of the path, which may be nil, what has not changed or does not parse.
func newFile(doc *document, earlier *file) *file {
	if earlier != nil && earlier.document == doc {
		return earlier
	}
	f := &file{document: doc, drafts: make([]draft, len(doc.cells))}
	sources := make([]string, len(doc.cells))
	for i, c := range doc.cells {
		f.drafts[i] = f.draftOf(c, earlier)
		sources[i] = f.drafts[i].Sound
	}
	if doc.notebook {
		f.data = notebook.Compose(sources...)
	} else {
		f.data = parser.Saved(sources[0])
	}
	return f
}

func (f *file) draftOf(c cell, earlier *file) draft {
	source, check := c.Source, checkModule
	if c.prose || c.foreign {
		source = ""
	}
	if f.notebook {
		check = checkCell
	}
	var before draft
	if earlier != nil && earlier.indexOf(c.URI) >= 0 {
		if before = earlier.drafts[earlier.indexOf(c.URI)]; before.Text == source {
			return before
		}
	}
	d := mend.New(source, before.Draft, check)
	if d.Fault != nil && before.Draft == nil && !f.notebook {
		// An editor may open text that is not saved.
		if data, err := parser.ReadFile(f.path); err == nil {
			if saved, err := parser.Decode(data); err == nil {
				d = mend.New(source, mend.New(saved.Source, nil, check), check)
			}
		}
	}
	if d.Sound == c.Source {
		return draft{d, c.text}
	}
	return draft{d, newText(d.Sound)}
}

func checkModule(source string) (fault *parser.Error) {
	tree, err := parser.Parse(parser.Saved(source))
	if !errors.As(err, &fault) {
		tree.Release()
	}
	return fault
}

func checkCell(source string) *parser.Error {
	book, err := notebook.Parse(notebook.Compose(source))
	if err != nil || len(book.Broken) == 0 {
		return nil
	}
	fault := book.Broken[0]
	at := finding.Location{Start: finding.Position{Line: fault.Line, Column: fault.Column}}
	book.Place(&at)
	return &parser.Error{Line: at.InCell(at.Start).Line, Column: at.Start.Column, Message: fault.Message}
}

// cellOf returns the index of the cell that has a location.
func cellOf(at finding.Location) int { return max(0, at.Cell.Number-1) }

// place returns where the editor has a location of the analysed text, and whether it still has its first line.
func (f *file) place(at finding.Location) (where location, kept bool) {
	c, d := f.cells[cellOf(at)], f.drafts[cellOf(at)]
	from := d.sound.find(at.InCell(at.Start))
	start, end, _ := d.Span(from, max(from, d.sound.find(at.InCell(at.End))))
	return location{c.URI, c.span(start, end)}, d.Keeps(from)
}

// rewritten returns the sound text of each cell that edits to the analysed source change, by its index.
func (f *file) rewritten(source string, edits []finding.Edit) map[int]string {
	if !f.notebook {
		// They differ if the text has what its encoding lacks, which an edit would lose.
		if mark, same := strings.CutSuffix(f.drafts[0].Sound, source); same {
			return map[int]string{0: mark + finding.Edited(source, edits)}
		}
		return nil
	}
	book, _ := notebook.Parse(f.data) // It was composed here.
	cells := map[int]string{}
	for number, lines := range book.Edited(edits) {
		old, newline := f.drafts[number-1].Sound, "\n"
		if strings.Contains(old, "\r\n") {
			newline = "\r\n"
		}
		if strings.HasSuffix(old, "\n") {
			lines = append(lines, "")
		}
		cells[number-1] = strings.Join(lines, newline)
	}
	return cells
}
