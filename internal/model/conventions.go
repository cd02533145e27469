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
	// Removers name methods that probably let go of something.
	Removers Patterns `toml:"removers"`
	// Properties name decorators that probably make a property.
	Properties Patterns `toml:"properties"`
	// WeakFlags name keywords that ask a callee to hold weakly.
	WeakFlags Patterns `toml:"weak-flags"`
	// GradientFlags name keywords that make a tensor record its graph.
	GradientFlags Patterns `toml:"gradient-flags"`
}

func (c *Conventions) add(other Conventions) {
	c.Classes = append(c.Classes, other.Classes...)
	c.Callbacks = append(c.Callbacks, other.Callbacks...)
	c.Receivers = append(c.Receivers, other.Receivers...)
	c.Losses = append(c.Losses, other.Losses...)
	c.Namespaces = append(c.Namespaces, other.Namespaces...)
	c.ClassAttributes = append(c.ClassAttributes, other.ClassAttributes...)
	c.Closers = append(c.Closers, other.Closers...)
	c.Registrars = append(c.Registrars, other.Registrars...)
	c.Removers = append(c.Removers, other.Removers...)
	c.Properties = append(c.Properties, other.Properties...)
	c.WeakFlags = append(c.WeakFlags, other.WeakFlags...)
	c.GradientFlags = append(c.GradientFlags, other.GradientFlags...)
}

// Patterns are names that may start or end with "*".
type Patterns []string

// Match reports whether name, without its leading underscores, fits a pattern.
func (p Patterns) Match(name string) bool {
	if !strings.HasSuffix(name, "__") {
		name = strings.TrimLeft(name, "_")
	}
	return slices.ContainsFunc(p, func(pattern string) bool {
		if pattern == "" || name != "" && pattern[0] != '*' && pattern[0] != name[0] {
			return false // as most do
		}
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
	})
}
