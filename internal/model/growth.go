package model

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Entry describes functions that a framework calls again and again.
type Entry struct {
	// Each completes "it runs for each ...".
	Each string `toml:"each"`
	// Decorators make the function under them an entry point, and Registrars the callables that they are given.
	Decorators Names `toml:"decorators"`
	Registrars Names `toml:"registrars"`
	// Methods are entry points in a subclass of one of the Classes.
	Classes Names    `toml:"classes"`
	Methods Patterns `toml:"methods"`
	// Parameter is the name of an entry point's first argument, in a file that imports one of the Imports.
	Parameter string `toml:"parameter"`
	// Signature has the names of all the arguments of an entry point, in any file: a function or a __call__.
	// MadeWith is a parameter that the function around it, or its class's constructor, must have.
	Signature []string `toml:"signature"`
	MadeWith  string   `toml:"made-with"`
	// Imports are top-level packages. In a file that imports one, a decorator's or registrar's last name is enough.
	Imports []string `toml:"imports"`

	// Inputs says what the arguments are.
	Inputs Inputs `toml:"inputs"`
	// Lasting are the attributes of an argument that lead to the application.
	Lasting []string `toml:"lasting"`
	// Ends is set when the calls come to an end, and Collects when a program may then want what they have stored.
	Ends     bool `toml:"ends"`
	Collects bool `toml:"collects"`
	// Recurring, if it is set, names the signals that come again and again. Any other may come once.
	Recurring Patterns `toml:"recurring"`
	// Rarely are the methods that the framework calls only once in many calls of this one.
	Rarely Patterns `toml:"rarely"`
	// NoGrad is set when the framework turns autograd off for the call.
	NoGrad bool `toml:"no-grad"`
	// NewInstance is set when each call of a method has an instance of its own.
	NewInstance bool `toml:"new-instance"`
}

// Inputs says what an entry point is given.
type Inputs string

// The inputs.
const (
	// FromClients are as varied as a client likes.
	FromClients Inputs = "from-clients"
	// Activation is a tensor with its graph, as the first argument. LastActivation is that as the last.
	Activation     Inputs = "activation"
	LastActivation Inputs = "last-activation"
)

func (e *Entry) validate() error {
	switch {
	case e.Each == "":
		return errors.New("an entry needs `each`")
	case len(e.Decorators)+len(e.Registrars)+len(e.Classes)+len(e.Parameter)+len(e.Signature) == 0:
		return fmt.Errorf("the entry for each %s needs `decorators`, `registrars`, `classes`, `parameter` or `signature`", e.Each)
	case (len(e.Classes) == 0) != (len(e.Methods) == 0):
		return fmt.Errorf("the entry for each %s needs both `classes` and `methods`, or neither", e.Each)
	case e.Parameter != "" && len(e.Imports) == 0:
		return fmt.Errorf("the entry for each %s needs `imports` for its `parameter`", e.Each)
	case e.MadeWith != "" && len(e.Signature) == 0:
		return fmt.Errorf("the entry for each %s needs a `signature` for its `made-with`", e.Each)
	case !slices.Contains([]Inputs{"", FromClients, Activation, LastActivation}, e.Inputs):
		return fmt.Errorf("unknown inputs %q", e.Inputs)
	}
	return checkBraces(slices.Concat(e.Decorators, e.Registrars, e.Classes))
}

// Adds says that each call leaves one more thing with a holder.
type Adds struct {
	// What names the thing, with its article.
	What string `toml:"what"`
	// Holder and Via are as in a Hold. A Release with that Via undoes the addition.
	Holder string `toml:"holder"`
	Via    string `toml:"via"`
	// Key is an operand. If the call passes it, only a new value of it adds anything. With NeedsKey, a call without it adds nothing.
	Key      string `toml:"key"`
	NeedsKey bool   `toml:"needs-key"`
	// Unless names a parameter with which the call adds nothing to this holder.
	Unless string `toml:"unless"`
	// HolderType lets any argument of that type be the holder, as a Qt parent can stand in several positions.
	HolderType string `toml:"holder-type"`
	// UndoneBy are the methods of the result, or the arguments of one, that take it out again.
	UndoneBy []string `toml:"undone-by"`
	// Advice says what to do instead.
	Advice string `toml:"advice"`
	// PerCell is set if a notebook undoes it when a cell ends.
	PerCell bool `toml:"per-cell"`
	// Small is set for what takes little memory.
	Small bool `toml:"small"`
}

// Growth lists the library code that tells how often something runs and how varied a value is. An entry
// is a qualified name, and may start or end with "*". docs/models.md says what each list is for.
type Growth struct {
	Novel           Patterns `toml:"novel"`
	Spellings       Patterns `toml:"spellings"`
	Ranges          Patterns `toml:"ranges"`
	Endless         Patterns `toml:"endless"`
	Batches         Patterns `toml:"batches"`
	Streams         Patterns `toml:"streams"`
	Iterators       Patterns `toml:"iterators"`
	Replayers       Patterns `toml:"replayers"`
	Joiners         Patterns `toml:"joiners"`
	Drainers        Patterns `toml:"drainers"`
	Discrete        Patterns `toml:"discrete"`
	Futures         Patterns `toml:"futures"`
	Waiters         Patterns `toml:"waiters"`
	Transients      Patterns `toml:"transients"`
	Networks        Patterns `toml:"networks"`
	TensorPackages  []string `toml:"tensor-packages"`
	GradSwitches    Patterns `toml:"grad-switches"`
	TensorTests     Patterns `toml:"tensor-tests"`
	Differentiators Patterns `toml:"differentiators"`
}

// addLists appends each list in more to the same one in lists, which points to a struct of them.
func addLists(lists, more any) {
	to, from := reflect.ValueOf(lists).Elem(), reflect.ValueOf(more)
	for i := range to.NumField() {
		to.Field(i).Set(reflect.AppendSlice(to.Field(i), from.Field(i)))
	}
}

// HasLastName reports whether one of the qualified names ends in that one.
func (p Patterns) HasLastName(name string) bool {
	return slices.ContainsFunc(p, func(qualified string) bool { return LastName(qualified) == name })
}

// LastName returns the last part of a qualified name.
func LastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func (s *Set) addEntry(entry *Entry) {
	s.Entries = append(s.Entries, entry)
	for _, name := range entry.Registrars {
		s.registrars[LastName(name)] = append(s.registrars[LastName(name)], entry)
	}
	for _, name := range entry.Decorators {
		s.decorators[LastName(name)] = append(s.decorators[LastName(name)], entry)
	}
}

// indexGrowth notes under its last name whether a call adds to a library's table, or takes from one.
func (s *Set) indexGrowth(name string, call *Call) {
	if call.Adds != nil || slices.ContainsFunc(call.Holds, func(h Hold) bool { return h.As == AsHook }) {
		s.adders[LastName(name)] = true
	}
	if call.Decorates() {
		s.decorating[LastName(name)] = true
	}
	for _, release := range call.Releases {
		s.undoers[release.Via] = append(s.undoers[release.Via], name)
	}
}

// Registrars returns the entries that have a registrar with that last name.
func (s *Set) Registrars(name string) []*Entry { return s.registrars[name] }

// Decorators returns the entries that have a decorator with that last name.
func (s *Set) Decorators(name string) []*Entry { return s.decorators[name] }

// MayAdd reports whether a call with that last name can add to a library's table.
func (s *Set) MayAdd(name string) bool { return s.adders[name] }

// MayDecorate reports whether a call with that last name can make a decorator that registers its function.
func (s *Set) MayDecorate(name string) bool { return s.decorating[name] }

// Undoers returns the functions and methods that take something out of the tables of that name.
func (s *Set) Undoers(via string) []string { return s.undoers[via] }
