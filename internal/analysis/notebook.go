package analysis

import (
	"errors"
	"sync"

	"unleak/internal/finding"
	"unleak/internal/notebook"
	"unleak/parser"
)

// notebooks lets the other stages take a notebook for a module.
type notebooks struct {
	readFile func(path string) ([]byte, error)
	// opened maps a path to its *notebook.Notebook.
	opened sync.Map
}

// read returns the Python in a file.
func (n *notebooks) read(path string) ([]byte, error) {
	data, err := n.readFile(path)
	if err != nil || !notebook.Named(path) {
		return data, err
	}
	book, err := notebook.Parse(data)
	if broken := (*notebook.Error)(nil); errors.As(err, &broken) {
		return nil, &parser.Error{Line: broken.At.Line, Column: broken.At.Column, Message: broken.Error()}
	}
	n.opened.Store(path, book)
	return book.Source, nil
}

// brokenCells returns a finding for each cell of a notebook that does not parse.
func (n *notebooks) brokenCells(path string) (findings []finding.Finding) {
	if opened, ok := n.opened.Load(path); ok {
		for _, cause := range opened.(*notebook.Notebook).Broken {
			skipped := unreadable(path, cause)
			skipped.Message += "; only this cell is left out"
			findings = append(findings, skipped)
		}
	}
	return findings
}

// place gives a notebook's findings their cells, and makes their fixes advice:
// the edits are to a module that is in no file.
func (n *notebooks) place(path string, findings []finding.Finding) {
	opened, ok := n.opened.Load(path)
	if !ok {
		return
	}
	place := func(at *finding.Location) {
		if at.Path == path {
			opened.(*notebook.Notebook).Place(at)
		}
	}
	for i := range findings {
		f := &findings[i]
		place(&f.Location)
		for j := range f.Chain {
			place(&f.Chain[j].Location)
			for k := range f.Chain[j].Through {
				place(&f.Chain[j].Through[k])
			}
		}
		for j := range f.Suggestions {
			f.Suggestions[j].Level, f.Suggestions[j].Edits, f.Suggestions[j].Shared = finding.Advice, nil, nil
		}
		f.Digest = [len(f.Digest)]byte{}
	}
}
