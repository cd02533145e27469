package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/reflow"
	"unleak/parser"
)

// source is the checked file, with what its fixes have looked up in it.
type source struct {
	Options
	module *lower.Module
	// places are the nodes of the file, and byText the indexes of its variables and attributes.
	places  []place
	byText  map[string][]int32
	uses    map[string][]use
	givens  map[*lower.Var][]term
	laidOut map[string]string
	used    map[*lower.Func][]*lower.Func
	// passedTo has the operands of functions, by their names.
	passedTo map[string][]term
	// inherited has the chains that methods in other files make.
	inherited map[*lower.Func][]*leak
}

func newSource(module *lower.Module, options Options) source {
	return source{
		Options: options, module: module, uses: map[string][]use{}, givens: map[*lower.Var][]term{}, laidOut: map[string]string{},
		used: map[*lower.Func][]*lower.Func{}, passedTo: map[string][]term{}, inherited: map[*lower.Func][]*leak{},
	}
}

// place is a node, with the index of the one around it.
type place struct {
	node   *parser.Node
	parent int32
}

func (s *source) index(n *parser.Node, parent int32) {
	at := int32(len(s.places))
	if n.Kind == parser.Name || n.Kind == parser.Attribute {
		s.byText[n.Text] = append(s.byText[n.Text], at)
	}
	s.places = append(s.places, place{n, parent})
	for _, kid := range n.Kids {
		if kid != nil {
			s.index(kid, at)
		}
	}
}

// named returns the variables and attributes of that name, wherever they stand in the file.
func (s *source) named(name string) []use {
	uses, ok := s.uses[name]
	if !ok {
		uses = s.namedIn(name, s.module.File.Root)
		s.uses[name] = uses
	}
	return slices.Clone(uses)
}

// namedIn is named for a part of the file.
func (s *source) namedIn(name string, part *parser.Node) (uses []use) {
	if s.byText == nil {
		s.byText = map[string][]int32{}
		s.index(s.module.File.Root, -1)
	}
	for _, at := range s.byText[name] {
		if u := (use{Node: s.places[at].node}); within(u.Node, part) {
			for at = s.places[at].parent; at >= 0; at = s.places[at].parent {
				u.around = append(u.around, s.places[at].node)
			}
			slices.Reverse(u.around)
			uses = append(uses, u)
		}
	}
	return uses
}

// style returns that of the project, completed from the file.
func (s *source) style() reflow.Style {
	if s.Style.Width == 0 {
		s.Style = s.Style.In(s.module.File)
	}
	return s.Style
}

// like lays out new top-level code in the manner of the file.
func (s *source) like(code string) string {
	if s.laidOut[code] == "" {
		s.laidOut[code] = reflow.Like(s.module.File, code, s.style())
	}
	return s.laidOut[code]
}

func (s *source) attributes(name string) []use {
	return slices.DeleteFunc(s.named(name), func(u use) bool { return u.Kind != parser.Attribute })
}

// definitions returns the functions of that name, in whatever class.
func (s *source) definitions(name string) []*lower.Func {
	return slices.DeleteFunc(slices.Clone(s.module.Funcs), func(f *lower.Func) bool { return f.Name != name })
}

// quoted reports whether a string in the file is just that name, as for getattr and hasattr.
func (s *source) quoted(name string) bool {
	return strings.Contains(s.module.File.Source, `"`+name+`"`) || strings.Contains(s.module.File.Source, "'"+name+"'")
}
