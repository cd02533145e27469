package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/parser"
)

// source is the checked file, with what its fixes have looked up in it.
type source struct {
	Options
	module *lower.Module
	byText map[string][]use
	givens map[*lower.Var][]term
}

// named returns the variables and attributes of that name, wherever they stand in the file.
func (s *source) named(name string) []use {
	uses, ok := s.byText[name]
	if !ok {
		uses = find(s.module.File.Root, func(n *parser.Node) bool {
			return n.Text == name && (n.Kind == parser.Name || n.Kind == parser.Attribute)
		})
		s.byText[name] = uses
	}
	return slices.Clone(uses)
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
