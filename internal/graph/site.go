package graph

import "unleak/internal/ir"

// Site is the place that makes an object or an edge.
type Site struct {
	Func *ir.Func
	// Statement encloses Op, which is the call, the place that is assigned or the definition.
	Statement, Op ir.Op
	// Value is what is stored, if an operation gives that.
	Value ir.Op
	// Inner is the place inside a callee, when Op is a call.
	Inner *Inner
}

// Inner is a place in a callee. It is looked up only for a finding, since that may read the callee's file.
type Inner struct {
	Callee Callee
	Index  int32

	site *Site
}

// Callee is a summary as one call has applied it.
type Callee interface {
	// Site returns one of the summary's places.
	Site(index int32) *Site
}

// Site returns the place, or nil if i is nil.
func (i *Inner) Site() *Site {
	if i == nil {
		return nil
	}
	if i.site == nil {
		i.site = i.Callee.Site(i.Index)
	}
	return i.site
}

// Innermost returns the site at the end of the calls.
func (s *Site) Innermost() *Site {
	for s.Inner != nil {
		s = s.Inner.Site()
	}
	return s
}
