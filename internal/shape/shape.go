// Package shape says which methods of a class, or functions of a module, let go of what. It indexes
// their summaries, and asks for a summary only once a question needs it.
package shape

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// Shapes has the shapes that the check of one file has asked for. It is not safe for concurrent use.
type Shapes struct {
	engine *summary.Engine
	known  map[key]*Shape
	// Work counts the functions, operations and releases that have been looked at.
	Work int
}

// key says what a shape is of: a module, a class, or the part of either that a selector and a name pick.
type key struct {
	of       any
	selector selector
	name     string
}

type selector uint8

const (
	all selector = iota
	closers
	removers
	mentioning
	calling
)

// Shape is a list of functions, and what they let go of.
type Shape struct {
	shapes    *Shapes
	funcs     []*ir.Func
	questions int
	// Each index is nil until it is needed.
	uses     map[use][]*ir.Func
	releases *releases
}

// use is a name in a function's code.
type use struct {
	selector selector
	name     string
}

// New returns Shapes that read through the engine.
func New(engine *summary.Engine) *Shapes { return &Shapes{engine: engine} }

func (s *Shapes) shape(k key, funcs func() []*ir.Func) *Shape {
	known := s.known[k]
	if known == nil {
		known = &Shape{shapes: s, funcs: funcs()}
		if s.known == nil {
			s.known = map[key]*Shape{}
		}
		s.known[k] = known
	}
	return known
}

func (s *Shapes) where(funcs []*ir.Func, match func(name string) bool) (matching []*ir.Func) {
	s.Work += len(funcs)
	for _, f := range funcs {
		if match(f.Name) {
			matching = append(matching, f)
		}
	}
	return matching
}

// untimely are the methods whose releases come before the object is in use, or once it is free anyway.
var untimely = []string{"__init__", "__new__", "__del__", "__setstate__", "__post_init__", resolve.Backward}

func isTimely(name string) bool { return !slices.Contains(untimely, name) }

// Class returns the shape of the methods that a class defines itself, and that can run while an instance is in use.
func (s *Shapes) Class(def *ir.Class) *Shape {
	return s.shape(key{of: def}, func() []*ir.Func {
		return slices.DeleteFunc(s.where(def.Methods, isTimely), func(f *ir.Func) bool { return f.SetsUp })
	})
}

// Closers returns the shape of the methods, inherited too, that ordinary use calls when it is done with an instance.
func (s *Shapes) Closers(class *resolve.Class) *Shape {
	return s.shape(key{of: class.Def, selector: closers}, func() (funcs []*ir.Func) {
		for _, def := range class.MRO {
			funcs = append(funcs, s.where(s.Class(def).funcs, func(name string) bool { return s.engine.IsCloser(class, name) })...)
		}
		return funcs
	})
}

// Module returns the shape of all the functions in a module, with its methods and its body.
func (s *Shapes) Module(m *ir.Module) *Shape {
	return s.shape(key{of: m}, func() []*ir.Func {
		s.engine.ReadsCode(m)
		return m.Funcs
	})
}

// Funcs returns the functions, in the order of their definitions.
func (s *Shape) Funcs() []*ir.Func { return s.funcs }

// Removers narrows the shape to the functions that are named for taking something out.
func (s *Shape) Removers() *Shape {
	return s.shapes.shape(key{of: s, selector: removers}, func() []*ir.Func {
		return s.shapes.where(s.funcs, s.shapes.engine.Models.Conventions.Removers.Match)
	})
}

// Mentioning narrows the shape to the functions that have a variable, an attribute or a key of that name. What is
// in a nested function counts for those around it too, but not for the module's body.
func (s *Shape) Mentioning(name string) *Shape { return s.using(use{mentioning, name}) }

// Calling is Mentioning for what is called.
func (s *Shape) Calling(name string) *Shape { return s.using(use{calling, name}) }

// fewQuestions is how many a shape answers by going through its code. An index costs about as much as that.
const fewQuestions = 4

func (s *Shape) using(u use) *Shape {
	return s.shapes.shape(key{s, u.selector, u.name}, func() (users []*ir.Func) {
		if s.questions++; s.questions <= fewQuestions {
			s.scan(func(f *ir.Func, found use) {
				if found == u {
					users = appendOnce(users, f)
				}
			})
			return users
		}
		if s.uses == nil {
			s.uses = map[use][]*ir.Func{}
			s.scan(func(f *ir.Func, found use) { s.uses[found] = appendOnce(s.uses[found], f) })
		}
		return s.uses[u]
	})
}

func appendOnce(users []*ir.Func, f *ir.Func) []*ir.Func {
	if len(users) > 0 && users[len(users)-1] == f {
		return users
	}
	return append(users, f)
}

func (s *Shape) scan(visit func(*ir.Func, use)) {
	for _, f := range s.funcs {
		s.shapes.engine.ReadsCode(f.Module())
		f.Op.Walk(func(n ir.Op) bool {
			s.shapes.Work++
			u := use{mentioning, n.Callee().Key()}
			if n.Is(ir.Call) {
				u.selector = calling
			}
			if u.name != "" {
				visit(f, u)
			}
			return !f.IsBody() || !n.Is(ir.Define)
		})
	}
}
