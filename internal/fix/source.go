package fix

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/lower"
	"unleak/internal/reflow"
	"unleak/internal/summary"
	"unleak/internal/usage"
	"unleak/parser"
)

// source is the checked file, with what its fixes have looked up in it.
type source struct {
	Options
	module *ir.Module
	file   *parser.File
	syntax *lower.Syntax
	// program answers what the file does with its values.
	program *usage.File
	shown   *reflow.Manner
	laidOut memo[string]
	// inherited has the chains that methods in other files make.
	inherited map[*ir.Func][]*leak

	// These keep each fix from going through the whole file.
	spellings memo[[]use]
	quotes    memo[bool]
	functions map[string][]*ir.Func
	// importedVars are the variables of the module that an import binds first, and helperVars those named like the weak callback.
	importedVars, helperVars []*ir.Var
	hasAnnotations           bool
	// homeModule and homePath are the results of home.
	homeModule, homePath string
}

// memo keeps an answer for each text.
type memo[V any] map[string]V

func (m memo[V]) of(text string, compute func() V) V {
	value, known := m[text]
	if !known {
		value = compute()
		m[text] = value
	}
	return value
}

// open takes the tree of the file, and looks up what most fixes ask about.
func (s *source) open(file *parser.File, engine *summary.Engine) {
	s.file, s.syntax, s.program = file, lower.NewSyntax(s.module, file), usage.NewFile(engine, s.module)
	s.laidOut, s.spellings, s.quotes = memo[string]{}, memo[[]use]{}, memo[bool]{}
	s.inherited, s.functions = map[*ir.Func][]*leak{}, map[string][]*ir.Func{}
	for _, f := range s.module.Funcs {
		s.functions[f.Name] = append(s.functions[f.Name], f)
	}
	for _, v := range s.module.Scope.Vars {
		if v.Bindings[0].Kind == ir.Imported {
			s.importedVars = append(s.importedVars, v)
		}
		if isNamedLikeHelper(v) {
			s.helperVars = append(s.helperVars, v)
		}
	}
	s.hasAnnotations = slices.ContainsFunc(s.module.Funcs, annotated)
	s.homeModule, s.homePath = s.home()
}

func (s *source) text(n *parser.Node) string { return s.file.Source[n.Start:n.End] }

// manner returns the style of the project, completed from the file.
func (s *source) manner() *reflow.Manner {
	if s.shown == nil {
		s.shown = reflow.MannerOf(s.file, s.Style)
	}
	return s.shown
}

// like lays out new top-level code in the manner of the file.
func (s *source) like(code string) string {
	return s.laidOut.of(code, func() string { return s.manner().Like(code) })
}

// named returns the variables and attributes of that name, wherever they stand in the file.
func (s *source) named(name string) []use {
	return slices.DeleteFunc(slices.Clone(s.spelling(name)), func(u use) bool { return u.Kind != parser.Name && u.Kind != parser.Attribute })
}

// spelling returns the nodes of the file that have the name as their text. The caller must not change them.
func (s *source) spelling(name string) []use {
	return s.spellings.of(name, func() []use {
		if !strings.Contains(s.file.Source, name) {
			return nil
		}
		return find(s.file.Root, func(n *parser.Node) bool { return n.Text == name })
	})
}

// attributes returns the places where the file reads or writes an attribute of that name.
func (s *source) attributes(name string) []use { return s.attributeUses(s.program.Attributes(name)) }

func (s *source) attributeUses(ops []ir.Op) (uses []use) {
	for _, op := range ops {
		// One in a quoted annotation has no node of its own.
		if u := s.useOf(op); u.Kind == parser.Attribute {
			uses = append(uses, u)
		}
	}
	return uses
}

// usesOf returns the places in the file that name a variable of the module.
func (s *source) usesOf(v *ir.Var) []use {
	return slices.DeleteFunc(s.named(v.Name), func(u use) bool { return u.Kind != parser.Name || u.scope(s, s.module.Scope).Lookup(v.Name) != v })
}

// definitions returns the functions of that name, in whatever class. The caller must not change them.
func (s *source) definitions(name string) []*ir.Func { return s.functions[name] }

// quoted reports whether a string in the file is just that name, as for getattr and hasattr.
func (s *source) quoted(name string) bool {
	return s.quotes.of(name, func() bool {
		return strings.Contains(s.file.Source, `"`+name+`"`) || strings.Contains(s.file.Source, "'"+name+"'")
	})
}
