package analysis

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"sync"

	"unleak/internal/finding"
	"unleak/internal/notebook"
	"unleak/parser"
)

// notebooks lets the other stages take a notebook for a module.
type notebooks struct {
	// opened maps a path to its *notebook.Notebook.
	opened sync.Map
	// editable says that the caller can edit cells.
	editable bool
}

// python returns the Python in a file's bytes.
func (n *notebooks) python(path string, data []byte) ([]byte, error) {
	if !notebook.Named(path) {
		return data, nil
	}
	book, err := notebook.Parse(slices.Clone(data))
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

// place gives a notebook's findings their cells. Their edits are to a module that is in no
// file, so a fix becomes advice unless the caller can make it in the cells.
func (n *notebooks) place(path string, findings []finding.Finding) {
	opened, ok := n.opened.Load(path)
	if !ok {
		return
	}
	for i := range findings {
		f := &findings[i]
		for at := range locations(f) {
			if at.Path == path {
				opened.(*notebook.Notebook).Place(at)
			}
		}
		for j := range f.Suggestions {
			n.demote(opened.(*notebook.Notebook), &f.Suggestions[j])
		}
		f.Digest = [len(f.Digest)]byte{}
	}
}

// demote leaves no fix safe, since what was proven of the module need not hold for the kernel.
func (n *notebooks) demote(book *notebook.Notebook, s *finding.Suggestion) {
	s.Shared = nil
	if n.editable && len(book.Edited(s.Edits)) > 0 {
		s.Level, s.Caveat = finding.Unsafe, cmp.Or(s.Caveat, "a magic, or a cell that has run and is gone, may rely on the old code")
	} else {
		s.Level, s.Edits = finding.Advice, nil
	}
}

// locations returns the place of a finding, and each on its chain.
func locations(f *finding.Finding) iter.Seq[*finding.Location] {
	all := []*finding.Location{&f.Location}
	if f.Repeats.Reason != "" {
		all = append(all, &f.Repeats.Location)
	}
	for i := range f.Chain {
		all = append(all, &f.Chain[i].Location)
		for j := range f.Chain[i].Through {
			all = append(all, &f.Chain[i].Through[j])
		}
	}
	return slices.Values(all)
}
