package model

import (
	"slices"
	"strings"
)

// Conventions are names that usually mean something. They count only where no
// other evidence exists.
type Conventions struct {
	// Classes and Callbacks name parameters that hold a class or a callable.
	Classes   Patterns `toml:"classes"`
	Callbacks Patterns `toml:"callbacks"`
	// Receivers name the first parameter of a function that is to be a method.
	Receivers Patterns `toml:"receivers"`
	// Losses name parameters that hold a tensor with its graph.
	Losses Patterns `toml:"losses"`
	// Namespaces name parameters that hold a module or a class to patch.
	Namespaces Patterns `toml:"namespaces"`
	// ClassAttributes are attributes that only classes have.
	ClassAttributes Patterns `toml:"class-attributes"`
	// Closers name methods that ordinary use calls to end an object's work.
	Closers Patterns `toml:"closers"`
	// Registrars name methods that probably keep a callback.
	Registrars Patterns `toml:"registrars"`
	// Enrollers name those that probably keep any object, as a listener, and Signals those that mostly hold a bound method weakly.
	Enrollers Patterns `toml:"enrollers"`
	Signals   Patterns `toml:"signals"`
	// Removers name methods that probably let go of something.
	Removers Patterns `toml:"removers"`
	// Properties name decorators that probably make a property.
	Properties Patterns `toml:"properties"`
	// WeakFlags name keywords that ask a callee to hold weakly.
	WeakFlags Patterns `toml:"weak-flags"`
	// GradientFlags name keywords that make a tensor record its graph.
	GradientFlags Patterns `toml:"gradient-flags"`
	// Singletons name, in lower case, the bases, decorators and metaclasses that let a class have one instance.
	Singletons Patterns `toml:"singletons"`
	// Tracebacks name the fields that keep one.
	Tracebacks Patterns `toml:"tracebacks"`
	// InputErrors name the exceptions by which a function refuses its arguments.
	InputErrors Patterns `toml:"input-errors"`
	// Scalars name what is, or gives, a flag, a number or a short text. ArrayAttributes are those that only arrays have.
	Scalars         Patterns `toml:"scalars"`
	ArrayAttributes Patterns `toml:"array-attributes"`

	// Loaders name what gives batches, Streams what gives messages or files, and Counts a large number of turns.
	Loaders Patterns `toml:"loaders"`
	Streams Patterns `toml:"streams"`
	Counts  Patterns `toml:"counts"`
	// RunFlags name what a loop tests in order to run until it is stopped, and Waits the calls in which it waits for work.
	RunFlags Patterns `toml:"run-flags"`
	Waits    Patterns `toml:"waits"`
	// Exhaustions name the exceptions which say that no work is left.
	Exhaustions Patterns `toml:"exhaustions"`
	// Runners name calls that run the callable which they are given.
	Runners Patterns `toml:"runners"`
	// Placers name methods that make their argument a lasting part of their object.
	Placers Patterns `toml:"placers"`
	// Adopters name the calls by which a network gains a part.
	Adopters Patterns `toml:"adopters"`
	// Queues name, in lower case, the containers that one part of a program fills for another to empty.
	Queues Patterns `toml:"queues"`
	// Resets name the methods by which a network forgets one sequence before the next.
	Resets Patterns `toml:"resets"`
	// Batchers name those of the Loaders that make each batch when it is asked for, and keep none.
	Batchers Patterns `toml:"batchers"`
	// Taggers name the parts of a network that find the best sequence of labels, which has no graph.
	Taggers Patterns `toml:"taggers"`
	// Logs name the lists that record what has happened, and that nothing depends on.
	Logs Patterns `toml:"logs"`
	// Takers name a library's calls that take over what they are given, and may close it.
	Takers Patterns `toml:"takers"`
	// Requests name the argument that is the whole request, with what the application has added to it.
	Requests Patterns `toml:"requests"`
	// FewValued name the parts of a request that have few values, and Identifiers the parts of a record that are its own.
	FewValued   Patterns `toml:"few-valued"`
	Identifiers Patterns `toml:"identifiers"`
	// Memoizers name decorators and base classes under which code runs once.
	Memoizers Patterns `toml:"memoizers"`
	// Networks name what has parameters, NetworkMethods what only that has, Parameters the methods that list them, and
	// LossFunctions what computes from its arguments alone.
	Networks       Patterns `toml:"networks"`
	NetworkMethods Patterns `toml:"network-methods"`
	Parameters     Patterns `toml:"parameters"`
	LossFunctions  Patterns `toml:"loss-functions"`
	// Backwards name calls that differentiate their arguments, and NoGrads decorators and managers that turn autograd off.
	Backwards Patterns `toml:"backwards"`
	NoGrads   Patterns `toml:"no-grads"`
	// Reductions name what makes one number of a tensor.
	Reductions Patterns `toml:"reductions"`
	// RetainFlags name keywords that keep a graph for another backward pass.
	RetainFlags Patterns `toml:"retain-flags"`
}

// Patterns are names that may start or end with "*".
type Patterns []string

// Match reports whether name, without its leading underscores, fits a pattern.
func (p Patterns) Match(name string) bool {
	if !strings.HasSuffix(name, "__") {
		name = strings.TrimLeft(name, "_")
	}
	if name == "" {
		return slices.ContainsFunc(p, func(pattern string) bool { return pattern == "*" || pattern == "**" })
	}
	first, last := name[0], name[len(name)-1]
	for _, pattern := range p {
		// Most differ in their first or their last byte.
		if n := len(pattern); n > 0 && (pattern[0] == first || pattern[0] == '*') && (pattern[n-1] == last || pattern[n-1] == '*') && fits(name, pattern) {
			return true
		}
	}
	return false
}

func fits(name, pattern string) bool {
	suffix, anyStart := strings.CutPrefix(pattern, "*")
	core, anyEnd := strings.CutSuffix(suffix, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, core)
	case anyStart:
		return strings.HasSuffix(name, core)
	case anyEnd:
		return strings.HasPrefix(name, core)
	}
	return name == core
}
