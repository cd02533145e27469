// Package graph is the retention graph: the objects that one call of a function
// deals with, and the references between them.
package graph

import (
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// Origin says where an object comes from.
type Origin uint8

// The origins.
const (
	// Made is created during the call.
	Made Origin = iota
	// Param is an argument, and Captured the value of an enclosing function's variable.
	Param
	Captured
	// Loaded is what Parent held under Name before the call.
	Loaded
	// Root lives as long as the process: a module or class variable, a
	// decorator's state, or a table inside a library.
	Root
	// Fixed is a module, or a function or class that is made once.
	Fixed
)

// Shape says what sort of thing a Made object is.
type Shape uint8

// The shapes.
const (
	Other Shape = iota
	BoundMethod
	Closure
	// Generator is a generator or coroutine that has not finished.
	Generator
	Class
	Exception
	Frame
	// Locals is the dict that locals() returns, and Attributes an object's __dict__.
	Locals
	Attributes
	// Super is what super() returns.
	Super
	// Variables stands for all that the variables of another call hold.
	Variables
)

// Fact is a set of things that were seen about an object.
type Fact uint32

// The facts.
const (
	// Receiver is the instance that a method was called on.
	Receiver Fact = 1 << iota
	// IsClass covers a class and a tuple of classes.
	IsClass
	// NewClass is a class that is being created, or was made by this call.
	NewClass
	Callable
	// Used is set when an attribute was read, which plain data rarely sees.
	Used
	// Textual is set when a method that only plain data has was called.
	Textual
	IsTensor
	// HasGraph is a tensor that is known to have an autograd graph.
	HasGraph
	// Detached is a tensor that has none.
	Detached
	Dirty
	Output
	// Weakened is set when the function takes a weak reference to the object,
	// and Unbound when it takes a bound method apart.
	Weakened
	Unbound
	// Escaped is set when the object is returned or given to unknown code.
	Escaped
	// Named is set when a variable holds the object.
	Named
	// Served is the instance that a descriptor was reached through.
	Served
	// Pending is a caching decorator that has not met its function, and Empty
	// one that stores nothing.
	Pending
	Empty
	// Bounded is a cache that evicts.
	Bounded
	// Consulted is a container that the function looks things up in.
	Consulted
	// Shared is a class variable that was reached through an instance.
	Shared
	// Decorates marks a root that a decorator made.
	Decorates
	// Pinned is set when a callee or a global variable has made the object long-lived.
	Pinned
	// Guarded marks an object that is made only for some classes of argument.
	Guarded
	// Dropped is set when the code is seen to let go of an object that it made: it
	// deletes or rebinds the last variable that holds it, or makes it in a loop.
	Dropped
	// Overflow stands for the values of a variable that there was no room for.
	Overflow
	// Bulk is plain data of which the source spells out that there is much.
	Bulk
	// TakesFirst is a partial that has frozen just one argument, by position, or a compiler that is keyed by its first.
	TakesFirst
	// IsItem is Object.Item in a summary.
	IsItem
)

// Object is one object, or all that one expression can stand for.
type Object struct {
	Origin Origin
	Shape  Shape
	Facts  Fact
	// Name is a variable, attribute or method name, or a library's table.
	Name string
	// Alias is the first variable that held a Loaded object, and Home the first
	// store of a Made one.
	Alias string
	Home  *Edge
	Value *resolve.Value
	// Parent holds a Loaded object; Item says that it does so as a container.
	Parent *Object
	Item   bool
	// Var is the variable of a Param, a Captured or a Root.
	Var *ir.Var
	// Func is the code of a Closure, BoundMethod, Generator or Frame.
	Func *ir.Func
	// Decorated is the function for which a decorator has made this Root, and Ordinal tells those of one function apart.
	Decorated *ir.Func
	Ordinal   int32
	// Method is the model of a BoundMethod.
	Method *model.Member
	Site   Site
	Out    []*Edge
	// Maker is the same for the objects that one operation of a callee makes, and else 0.
	Maker uint32
	// ID is the object's index in its graph.
	ID int
	// Work is that of its graph, and nil in a summary.
	Work *Work

	metBy int32
}

// Has reports whether any of the facts was seen.
func (o *Object) Has(facts Fact) bool { return o.Facts&facts != 0 }

// Base returns the object that o was loaded from, through any number of steps.
func (o *Object) Base() *Object {
	for o.Origin == Loaded {
		o = o.Parent
	}
	return o
}

// Depth counts the steps from its base to o.
func (o *Object) Depth() (steps int) {
	for ; o.Origin == Loaded; o = o.Parent {
		steps++
	}
	return steps
}

// Rooted reports whether o lives as long as the process.
func (o *Object) Rooted() bool { base := o.Base(); return base.Origin == Root || base.Origin == Fixed }

// IsCallback reports whether o is a bound method, a closure or a wrapper around a callable.
func (o *Object) IsCallback() bool {
	return o.Origin != Fixed && (o.Shape == BoundMethod || o.Shape == Closure || o.Shape == Other && o.Target(Wrapped) != nil)
}

// IsSubject reports whether o is of a sort that no long-lived holder should
// keep: the instance that a method runs on, a class that varies, or a frame.
func (o *Object) IsSubject() bool {
	if o.Rooted() || o.Has(Textual) {
		return false
	}
	return o.Has(Receiver|Served|IsClass) || o.Shape == Frame || o.Value.Is(model.FrameType)
}

// IsDeclaredCallback reports whether o is an argument that is annotated as a callable.
func (o *Object) IsDeclaredCallback() bool { return o.Origin == Param && o.Value.Is(model.Callback) }

// Incomplete reports whether o lacks the object that its shape is a view of. A
// summary leaves that out if it is plain data, or means nothing to a caller.
func (o *Object) Incomplete() bool {
	return o.Shape == Attributes && o.Target(Referent) == nil || (o.Shape == BoundMethod || o.Shape == Super) && o.Target(Self) == nil
}

// Target returns the first object that o refers to in the role, or nil.
func (o *Object) Target(role Role) *Object {
	for _, e := range o.Out {
		if e.Role == role {
			return e.To
		}
	}
	return nil
}

// Role says how one object holds another.
type Role uint8

// The roles.
const (
	Attribute Role = iota
	// Item is a container's element or value, and Key a dict key or set member.
	Item
	Key
	// Hook is a callback in a library's table, and Slot one that the next replaces.
	Hook
	Slot
	CacheKey
	// Part is anything else that a library object keeps.
	Part
	// Wrapped is the callable inside a wrapper, and Argument a value frozen in with it.
	Wrapped
	Argument
	// Target is what a thread or task will run, and Running the same once it never ends.
	Target
	Running
	Finalizer
	// Self ties a bound method to its object.
	Self
	// Capture is a closure cell, a default value, or a generator's variable.
	Capture
	// InstanceOf leads from an object to its class.
	InstanceOf
	// Traceback leads from an exception to a frame, Local from a frame to a
	// variable's value, and Caller to the frame below.
	Traceback
	Local
	Caller
	// GradFn leads from an output to its context, and Derived from a tensor to
	// one that it was computed from. The second keeps only that tensor's graph.
	GradFn
	Derived
	// Referent is the target of a weak reference, and WeakMethod that of one
	// that copes with bound methods.
	Referent
	WeakMethod
	// Variable leads from a module or class variable to the value that the function assigns to it.
	Variable
)

// Strength says whether an edge keeps its target alive.
type Strength uint8

// The strengths. Unknown is never read as absent or as strong.
const (
	Strong Strength = iota
	Unknown
	Weak
)

// Ending qualifies a release.
type Ending uint8

// The endings.
const (
	// Evicted is a live entry of a container that drops others when it is full.
	Evicted Ending = iota + 1
	// Skippable is a Dead edge whose release an exception or a return can skip.
	Skippable
	// Rescued is an edge that an except or finally clause releases.
	Rescued
)

// Edge is one reference.
type Edge struct {
	From, To *Object
	Role     Role
	Strength Strength
	// Label is the attribute, the index, the variable, or a library's word for the place.
	Label string
	// Library names the model that vouches for the edge.
	Library string
	// Loaded is set when the reference existed before the call.
	Loaded bool
	// Initial is set when From was made with the reference in it.
	Initial bool
	// Hidden is set when the collector cannot follow the reference.
	Hidden bool
	// Dead is set when the function has undone the reference.
	Dead bool
	// Ambiguous is set when the store has other possible holders.
	Ambiguous bool
	// Settled is set when a callee has reported the chain that starts here.
	Settled bool
	// Conditions counts the callees, one within the next, that make the edge on only some of their paths.
	Conditions uint8
	// Side is a bit for an edge that a callee makes on only some paths. OtherSides has those of the call's edges that no run makes with it.
	Side, OtherSides uint16
	// Ending says how the function's releases bear on the edge, where Dead does not say all.
	Ending Ending
	// While is an object whose death ends the reference: a weak key, or what a
	// finalizer watches.
	While *Object
	// Handle is an object that can undo the reference.
	Handle *Object
	Site   Site
	Branch *Branch
	// Order counts edges in the order in which they are made.
	Order int

	metBy int32
}

// Graph is the retention graph of one function.
type Graph struct {
	Func    *ir.Func
	Objects []*Object
	Edges   []*Edge
	// Params has an entry for each parameter; nil stands for plain data.
	Params   []*Object
	Returns  []*Object
	Releases []Release
	Work
}
