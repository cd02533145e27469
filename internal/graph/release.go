package graph

import (
	"strings"
	"sync"
)

// Release says that a function lets go of what a holder keeps. Path leads from Base to that holder.
type Release struct {
	Base *Object
	Path AccessPath
	// Label limits the release to one attribute or library table. Items is
	// that of a container's contents, and "" means everything.
	Label string
	Kind  ReleaseKind
	// Always is set if the function's own code empties the holder on every path. A summary leaves it out.
	Always bool
}

// The labels of a release that are no attribute.
const (
	// Items takes things out of a container. It is also the step to any one of them.
	Items = "[]"
	// Cell clears the enclosing function's variable for the holder.
	Cell = "(cell)"
	// Computed ends an attribute whose name is not known.
	Computed = "(computed)"
)

// ReleaseKind says how sure a release is.
type ReleaseKind uint8

// The kinds of release.
const (
	// Removes takes out one thing or sets an attribute to None.
	Removes ReleaseKind = iota
	// Clears empties a container.
	Clears
	// Replaces stores something else in an attribute.
	Replaces
	// Calls calls the holder, which undoes a registration if it is a handle.
	Calls
	// Evicts takes some entry out of a container that is full.
	Evicts
)

// AccessPath is the attributes and items between two objects, each ended by a dot: "hooks.[]." for `self.hooks[i]`.
type AccessPath string

// AnySteps is the step that stands for one or more of any kind.
const AnySteps = "**"

// Shortened returns p with at most so many steps, which are at least 3. It leaves out the middle.
func (p AccessPath) Shortened(most int) AccessPath {
	if p.Len() <= most {
		return p
	}
	steps := strings.SplitAfter(string(p), ".") // The last is empty.
	tail := most / 2
	return AccessPath(strings.Join(steps[:most-tail-1], "") + AnySteps + "." + strings.Join(steps[len(steps)-1-tail:], ""))
}

// Len counts the steps.
func (p AccessPath) Len() int { return strings.Count(string(p), ".") }

// First returns the first step and the rest.
func (p AccessPath) First() (step string, rest AccessPath) {
	step, after, _ := strings.Cut(string(p), ".")
	return step, AccessPath(after)
}

// Last returns the last step and those before it. The step is "" if there is none.
func (p AccessPath) Last() (before AccessPath, step string) {
	steps := strings.TrimSuffix(string(p), ".")
	start := strings.LastIndexByte(steps, '.') + 1
	return p[:start], steps[start:]
}

// AccessPath returns the steps from the base of o to o.
func (o *Object) AccessPath() AccessPath {
	switch {
	case o.Origin != Loaded:
		return ""
	case o.Item:
		return o.Parent.AccessPath() + Items + "."
	}
	return o.Parent.AccessPath() + AccessPath(o.Name) + "."
}

// Step returns the step of an access path that e is.
func (e *Edge) Step() string {
	switch {
	case e.Role == Item || e.Role == Key || e.Role == CacheKey || e.Role == Variable:
		return Items
	case e.Role == Attribute && e.Label == "":
		return Computed
	}
	return e.Label
}

// Follow returns the objects that the path leads to from o, along the edges that the graph has.
func (o *Object) Follow(path AccessPath) []*Object {
	// What each step leads to is put behind what the one before has led to, which starts at level.
	room := objectRooms.Get().(*[]*Object)
	met, level := (*room)[:0], 0
	met = append(met, o)
	for path != "" && level < len(met) {
		var step string
		step, path = path.First()
		o.Work.searches++
		next := len(met)
		for i := level; i < next || step == AnySteps && i < len(met); i++ {
			for _, e := range met[i].Scan() {
				if !e.Dead && e.Role != Self && e.To.metBy != o.Work.searches && (step == AnySteps || e.Step() == step) {
					e.To.metBy, met = o.Work.searches, append(met, e.To)
				}
			}
		}
		level = next
	}
	objects := append([]*Object(nil), met[level:]...)
	clear(met)
	*room = met
	objectRooms.Put(room)
	return objects
}

var objectRooms = sync.Pool{New: func() any { return new([]*Object) }}
