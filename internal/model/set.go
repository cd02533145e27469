package model

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"
)

// FormatVersion is the version of the model file format.
const FormatVersion = 1

//go:embed data/*.toml
var data embed.FS

// Set is the rows that apply to one project. It is immutable.
type Set struct {
	Conventions Conventions
	Uses        Uses
	Entries     []*Entry
	Growth      Growth

	types           map[string]*Type
	calls           map[string][]*Call
	namespaces      map[string]bool
	distinctive     map[string][]Guess
	principal       map[Trait]*Type
	methods         map[string]bool
	releasers       map[string][]string
	instances       map[string]*Type
	places, endings map[string][]string

	registrars, decorators map[string][]*Entry
	adders, decorating     map[string]bool
	undoers                map[string][]string
}

// Guess is a type that a method's name points to.
type Guess struct {
	Type *Type
	// Import is a top-level package that the file must import, if any.
	Import string
}

// Decode reads one model file and checks what can be checked without the others.
func Decode(text []byte) (*File, error) {
	var file File
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, err
	}
	file.expandBraces()
	return &file, file.validate()
}

var builtIn = sync.OnceValues(func() ([]*File, error) {
	entries, err := data.ReadDir("data")
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, entry := range entries {
		text, err := data.ReadFile("data/" + entry.Name())
		if err != nil {
			return nil, err
		}
		file, err := Decode(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		files = append(files, file)
	}
	return files, nil
})

// Load returns the built-in and extra rows whose versions overlap those that
// requires declares for their library.
func Load(requires map[string]string, extra ...*File) (*Set, error) {
	files, err := builtIn()
	if err != nil {
		return nil, err
	}
	files = slices.Concat(files, extra)
	s := &Set{
		types: map[string]*Type{}, calls: map[string][]*Call{},
		namespaces: map[string]bool{}, distinctive: map[string][]Guess{}, principal: map[Trait]*Type{},
		methods: map[string]bool{}, releasers: map[string][]string{},
		instances: map[string]*Type{}, places: map[string][]string{}, endings: map[string][]string{},
		registrars: map[string][]*Entry{}, decorators: map[string][]*Entry{}, adders: map[string]bool{}, decorating: map[string]bool{},
		undoers: map[string][]string{},
	}
	applies := func(file *File, versions string) bool {
		if versions == "" {
			return true
		}
		row, _ := ParseRange(versions) // Decode has checked it
		return row.Overlaps(declaredRange(requires[pypi.CanonPackageName(file.Library)]))
	}
	for _, file := range files {
		addLists(&s.Conventions, file.Conventions)
		addLists(&s.Uses, file.Uses)
		addLists(&s.Growth, file.Growth)
		for _, entry := range file.Entries {
			s.addEntry(entry)
		}
		for _, row := range file.Types {
			if applies(file, row.Versions) {
				s.addType(file, row)
			}
		}
	}
	for _, file := range files {
		for _, row := range file.Calls {
			if applies(file, row.Versions) {
				s.addCall(file, row)
			}
		}
	}
	return s, s.link()
}

// Names returns the qualified name of each type and function that a row describes.
func (s *Set) Names() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Sorted(maps.Keys(s.types)), maps.Keys(s.calls)))
}

func source(file *File, versions string) string {
	return strings.TrimSpace(file.Library + " " + versions)
}

// addType merges row into the type of the same first name, so that a row with
// a version range can add to one without.
func (s *Set) addType(file *File, row *Type) {
	t := s.types[row.Names[0]]
	if t == nil {
		t = &Type{Names: row.Names, Attributes: map[string]string{}, members: map[string]*Member{}}
	}
	t.Source = source(file, row.Versions)
	t.Bases = append(t.Bases, row.Bases...)
	t.Closers = append(t.Closers, row.Closers...)
	t.Instances = append(t.Instances, row.Instances...)
	t.PerInstance = cmp.Or(row.PerInstance, t.PerInstance)
	for _, name := range row.Instances {
		s.instances[name] = t
		s.addNamespaces(name)
	}
	maps.Copy(t.Attributes, row.Attributes)
	if row.Costly != "" {
		t.Costly = row.Costly
	}
	if row.Items != "" {
		t.Items = row.Items
	}
	for _, trait := range row.Traits {
		t.traits |= traitNames[trait]
		if s.principal[traitNames[trait]] == nil {
			s.principal[traitNames[trait]] = t
		}
	}
	for _, method := range row.Methods {
		t.members[method] = &Member{Owner: t, Name: method, Method: true}
		s.methods[method] = true
	}
	for _, name := range row.Names {
		s.types[name] = t
		s.addNamespaces(name)
	}
}

func (s *Set) addCall(file *File, row *Call) {
	call := *row
	call.Source = source(file, row.Versions)
	for _, hold := range call.Holds {
		for _, attribute := range hold.Attributes {
			s.places[attribute] = append(s.places[attribute], hold.Via)
		}
		if hold.Until != nil {
			s.endings[hold.Via] = append(s.endings[hold.Via], hold.Until...)
		}
	}
	for _, name := range call.Names {
		s.indexGrowth(name, &call)
		dot := max(strings.LastIndexByte(name, '.'), 0)
		owner, method := s.types[name[:dot]], name[dot+1:]
		if owner == nil {
			s.calls[name] = append(s.calls[name], &call)
			s.addNamespaces(name)
			if len(call.Holds) == 0 && len(call.Releases) == 1 && call.Releases[0].Holder == Process && !call.Releases[0].All {
				s.releasers[call.Releases[0].Via] = append(s.releasers[call.Releases[0].Via], name)
			}
			continue
		}
		if owner.members[method] == nil {
			owner.members[method] = &Member{Owner: owner, Name: method, Method: true}
		}
		owner.members[method].Calls = append(owner.members[method].Calls, &call)
		switch call.Distinctive {
		case "always":
			s.distinctive[method] = append(s.distinctive[method], Guess{Type: owner})
		case "imported":
			top, _, _ := strings.Cut(name, ".")
			s.distinctive[method] = append(s.distinctive[method], Guess{Type: owner, Import: top})
		}
	}
}

func (s *Set) addNamespaces(name string) {
	for i := range name {
		if name[i] == '.' {
			s.namespaces[name[:i]] = true
		}
	}
}

// link resolves the type names in every row, and passes traits down from bases.
func (s *Set) link() error {
	state := map[*Type]int{}
	for _, name := range slices.Sorted(maps.Keys(s.types)) {
		if err := s.linkType(s.types[name], state); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.calls)) {
		if err := s.checkResults(s.calls[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) checkResults(calls []*Call) error {
	for _, call := range calls {
		if call.Returns != "" && s.types[call.Returns] == nil {
			return fmt.Errorf("%s returns %q, which no model describes", call.Names[0], call.Returns)
		}
	}
	return nil
}

func (s *Set) linkType(t *Type, state map[*Type]int) error {
	const linking, linked = 1, 2
	switch state[t] {
	case linking:
		return fmt.Errorf("%s is its own base", t.Names[0])
	case linked:
		return nil
	}
	state[t] = linking
	for _, name := range slices.Concat(t.Bases, slices.Sorted(maps.Values(t.Attributes)), []string{t.Items, t.PerInstance}) {
		if name != "" && s.types[name] == nil {
			return fmt.Errorf("%s names the type %q, which no model describes", t.Names[0], name)
		}
	}
	for _, name := range t.Bases {
		base := s.types[name]
		if err := s.linkType(base, state); err != nil {
			return err
		}
		t.bases = append(t.bases, base)
		t.traits |= base.traits
		t.Closers = append(t.Closers, base.Closers...)
		if t.Costly == "" {
			t.Costly = base.Costly
		}
		if t.Items == "" {
			t.Items = base.Items
		}
	}
	for _, member := range t.members {
		if err := s.checkResults(member.Calls); err != nil {
			return err
		}
	}
	for attribute, name := range t.Attributes {
		t.members[attribute] = &Member{Owner: t, Name: attribute, Type: s.types[name]}
	}
	state[t] = linked
	return nil
}

// Type returns the type of that qualified name, or nil.
func (s *Set) Type(name string) *Type { return s.types[name] }

// Instance returns the type of the library's variable of that qualified name, or nil.
func (s *Set) Instance(name string) *Type { return s.instances[name] }

// Places returns the places, by their Via, that some library keeps in an attribute of that name.
func (s *Set) Places(attribute string) []string { return s.places[attribute] }

// Endings returns the Until of the holds with that Via.
func (s *Set) Endings(via string) []string { return s.endings[via] }

// Calls returns the rows for the function or constructor of that qualified name.
func (s *Set) Calls(name string) []*Call { return s.calls[name] }

// Describes reports whether a row has that qualified name.
func (s *Set) Describes(name string) bool { return s.types[name] != nil || s.calls[name] != nil }

// IsNamespace reports whether name is a module that has described members.
func (s *Set) IsNamespace(name string) bool { return s.namespaces[name] }

// Guesses returns the types for which the method's name is distinctive.
func (s *Set) Guesses(method string) []Guess { return s.distinctive[method] }

// Principal returns the first type that declares the trait.
func (s *Set) Principal(trait Trait) *Type { return s.principal[trait] }

// IsMethod reports whether some type lists name among its plain methods.
func (s *Set) IsMethod(name string) bool { return s.methods[name] }

// Releaser returns the function that takes one entry out of a table of the process, or "" unless there is just one.
func (s *Set) Releaser(via string) string {
	if names := s.releasers[via]; len(names) == 1 {
		return names[0]
	}
	return ""
}
