// Package model holds what libraries retain, release, return and hide from the
// collector. The knowledge is data: rows in TOML files, described in
// docs/models.md.
package model

import "slices"

// File is one model file.
type File struct {
	// Format is the version of the file format.
	Format int `toml:"format"`
	// Library is the distribution whose declared version selects rows.
	Library string `toml:"library"`
	// Checked names the versions that the rows were checked against.
	Checked     string      `toml:"checked"`
	Types       []*Type     `toml:"type"`
	Calls       []*Call     `toml:"call"`
	Conventions Conventions `toml:"conventions"`
	Uses        Uses        `toml:"uses"`
	Entries     []*Entry    `toml:"entry"`
	Growth      Growth      `toml:"growth"`
}

// Type describes a library class, or several that behave alike.
type Type struct {
	// Names are qualified. Rows for methods and bases use the first.
	Names    []string `toml:"names"`
	Versions string   `toml:"versions"`
	Bases    []string `toml:"bases"`
	Traits   []string `toml:"traits"`
	// Costly says what an instance is, when keeping one alive matters.
	Costly string `toml:"costly"`
	// Methods are plain methods, which bind the instance when they are read.
	Methods []string `toml:"methods"`
	// Attributes maps an attribute to the name of its type.
	Attributes map[string]string `toml:"attributes"`
	// Items is the type of what iterating or indexing gives.
	Items string `toml:"items"`
	// Closers are the methods that the library calls when it is done with an instance.
	Closers []string `toml:"closers"`
	// Instances are the library's own variables that hold one, which lasts as long as the process.
	Instances []string `toml:"instances"`
	// PerInstance is the type of what each instance of a class gets for one of these in its body.
	PerInstance string `toml:"per-instance"`

	// Source names the library, with the row's versions if it has any.
	Source  string `toml:"-"`
	traits  Trait
	bases   []*Type
	members map[string]*Member
}

// Call describes a function, constructor or method.
type Call struct {
	Names    []string `toml:"names"`
	Versions string   `toml:"versions"`
	// Params names the positional parameters, without the receiver.
	Params []string `toml:"params"`
	// PositionalOnly counts the first of the Params that a keyword of their name does not reach.
	PositionalOnly int `toml:"positional-only"`
	// Given names a parameter. The row's Returns counts only if the call passes that, and not as None.
	Given string `toml:"given"`
	// KeyedBy names the parameters of a Memoize that list the only arguments which are keys.
	KeyedBy []string `toml:"keyed-by"`
	// Distinctive says when the method's name alone shows the receiver's type:
	// "always", or "imported" for files that import the library.
	Distinctive string `toml:"distinctive"`
	// Returns is the name of the result's type.
	Returns string `toml:"returns"`
	// Gives lists operands that are returned as they are.
	Gives []string `toml:"gives"`
	// Does names a behaviour that the analysis knows.
	Does     Action    `toml:"does"`
	Holds    []Hold    `toml:"holds"`
	Releases []Release `toml:"releases"`
	Adds     *Adds     `toml:"adds"`

	// Source names the library, with the row's versions if it has any.
	Source string `toml:"-"`
}

// Decorates reports whether the call makes a decorator, and the row says what becomes of the function under that.
func (c *Call) Decorates() bool {
	return slices.ContainsFunc(c.Holds, func(hold Hold) bool { return hold.Value == Decorated })
}

// Hold is one reference that a call leaves behind. An operand is a parameter's
// name, "self", "result", "*" for the arguments that Params does not name, or
// any of these followed by "[]" for its items. Holder can also be "process".
type Hold struct {
	Holder string `toml:"holder"`
	Value  string `toml:"value"`
	As     Role   `toml:"as"`
	// Via names the place inside the holder, such as "forward hooks".
	Via string `toml:"via"`
	// Hidden is set when the collector cannot follow the reference.
	Hidden bool `toml:"hidden"`
	// Unproven is set when the reference is kept in some runs only.
	Unproven bool `toml:"unproven"`
	// Handle is set when the result can undo the reference.
	Handle bool `toml:"handle"`
	// While is an operand whose death ends the reference.
	While string `toml:"while"`
	// When and Unless name a parameter that must be, or must not be, true.
	When   string `toml:"when"`
	Unless string `toml:"unless"`
	// WhenFalse names a parameter that must be passed as False.
	WhenFalse string `toml:"when-false"`
	// UnlessMethod is set when a bound method is held weakly instead.
	UnlessMethod bool `toml:"unless-method"`
	// PerTask is set when the reference ends with the asyncio task that made it.
	PerTask bool `toml:"per-task"`
	// PassesHolder is set when a hook is called with its holder as the first argument.
	PassesHolder bool `toml:"passes-holder"`
	// Attributes are where the holder has the place, so that emptying one of them is a release.
	Attributes []string `toml:"attributes"`
	// Until are the methods, or the constants passed to one, by which the library destroys the holder or an owner of it.
	Until []string `toml:"until"`
}

// Release ends what Holder keeps under Via, or all it keeps if Via is empty.
type Release struct {
	Holder string `toml:"holder"`
	Via    string `toml:"via"`
	// All is set when the call empties the place, and does not pick from it.
	All bool `toml:"all"`
	// WhenNone names a parameter that must be passed as None.
	WhenNone string `toml:"when-none"`
}

// Operands with a fixed meaning.
const (
	Self    = "self"
	Result  = "result"
	Process = "process"
	Rest    = "*"
	// Decorated is the function that the result is applied to.
	Decorated = "decorated"
)

// Role says how a holder keeps a value.
type Role string

// The roles. A hold without one is AsPart.
const (
	AsPart       Role = "part"
	AsItem       Role = "item"
	AsKey        Role = "key"
	AsHook       Role = "hook"
	AsCacheKey   Role = "cache-key"
	AsSlot       Role = "slot"
	AsWrapped    Role = "wrapped"
	AsArgument   Role = "argument"
	AsTarget     Role = "target"
	AsFinalizer  Role = "finalizer"
	AsWeak       Role = "weak"
	AsWeakMethod Role = "weak-method"
)

var roles = []Role{
	"", AsPart, AsItem, AsKey, AsHook, AsCacheKey, AsSlot, AsWrapped, AsArgument,
	AsTarget, AsFinalizer, AsWeak, AsWeakMethod,
}

// Action is a behaviour that holds and releases cannot express.
type Action string

// The actions.
const (
	GetAttribute      Action = "get-attribute"
	SetAttribute      Action = "set-attribute"
	DeleteAttribute   Action = "delete-attribute"
	Attributes        Action = "attributes"
	TypeOf            Action = "type-of"
	TestsClass        Action = "tests-class"
	TestsInstance     Action = "tests-instance"
	MakesClass        Action = "makes-class"
	Allocate          Action = "allocate"
	Super             Action = "super"
	Bind              Action = "bind"
	Zip               Action = "zip"
	Enumerate         Action = "enumerate"
	Pairs             Action = "pairs"
	SetDefault        Action = "set-default"
	Update            Action = "update"
	Locals            Action = "locals"
	Frame             Action = "frame"
	Stack             Action = "stack"
	Exception         Action = "exception"
	Task              Action = "task"
	Memoize           Action = "memoize"
	Execute           Action = "execute"
	Start             Action = "start"
	Defer             Action = "defer"
	CallsLater        Action = "calls-later"
	Visit             Action = "visit"
	Packs             Action = "packs"
	Derive            Action = "derive"
	Convert           Action = "convert"
	Detach            Action = "detach"
	DetachInPlace     Action = "detach-in-place"
	Select            Action = "select"
	Backward          Action = "backward"
	Apply             Action = "apply"
	SavesTensors      Action = "saves-tensors"
	MarksDirty        Action = "marks-dirty"
	NonDifferentiable Action = "non-differentiable"
)

var actions = []Action{
	"", GetAttribute, SetAttribute, DeleteAttribute, Attributes, TypeOf, TestsClass, TestsInstance, MakesClass,
	Allocate, Super, Bind, Zip, Enumerate, Pairs, SetDefault, Update, Locals, Frame, Stack, Exception, Task, Memoize,
	Execute, Start, Defer, CallsLater, Visit, Packs, Derive, Convert, Detach, DetachInPlace, Select, Backward, Apply, SavesTensors, MarksDirty, NonDifferentiable,
}

// Trait is a set of properties of a type. Subclasses inherit them.
type Trait uint32

// The traits.
const (
	Plain Trait = 1 << iota
	Sequence
	Mapping
	Unordered
	WeakKeys
	WeakValues
	WeakReference
	WeakProxy
	HidesItems
	HidesAttributes
	Immortal
	Metaclass
	Callback
	FrameType
	Record
	Property
	CachedProperty
	StaticMethod
	ClassMethod
	Tensor
	GraphNode
	Differentiable
	Trainable
	AutogradFunction
	AutogradContext
	NoGrad
	Optional
	ClassVariable
	Finalized
	Stateless
	Bounded
	Counts
)

var traitNames = map[string]Trait{
	"plain": Plain, "sequence": Sequence, "mapping": Mapping, "set": Unordered,
	"weak-keys": WeakKeys, "weak-values": WeakValues, "weak-reference": WeakReference, "weak-proxy": WeakProxy,
	"hides-items": HidesItems, "hides-attributes": HidesAttributes, "immortal": Immortal,
	"metaclass": Metaclass, "callback": Callback, "frame": FrameType, "record": Record,
	"property": Property, "cached-property": CachedProperty, "static-method": StaticMethod,
	"class-method": ClassMethod, "tensor": Tensor, "graph-node": GraphNode,
	"differentiable": Differentiable, "trainable": Trainable, "autograd-function": AutogradFunction,
	"autograd-context": AutogradContext, "no-grad": NoGrad, "union": Optional, "class-variable": ClassVariable,
	"finalized": Finalized, "stateless": Stateless, "bounded": Bounded, "counts": Counts,
}

// Container is any of the traits that make a type hold items.
const Container = Sequence | Mapping | Unordered

// Member is what a model knows about one attribute of a type.
type Member struct {
	// Owner is the type that declares the member.
	Owner *Type
	Name  string
	// Method is set for a method; Calls then says what calling it does.
	Method bool
	Calls  []*Call
	// Type is the type of a data attribute.
	Type *Type
}

// Is reports whether t has any of the traits. A nil Type has none.
func (t *Type) Is(traits Trait) bool { return t != nil && t.traits&traits != 0 }

// Member returns what t or its bases declare under name, or nil.
func (t *Type) Member(name string) *Member {
	if t == nil {
		return nil
	}
	if member := t.members[name]; member != nil {
		return member
	}
	for _, base := range t.bases {
		if member := base.Member(name); member != nil {
			return member
		}
	}
	return nil
}

// Releasers returns the methods of t that let go of all that an instance keeps, sorted.
func (t *Type) Releasers() (names []string) {
	for name, member := range t.members {
		if slices.ContainsFunc(member.Calls, func(c *Call) bool { return slices.Contains(c.Releases, Release{Holder: Self}) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Adds reports whether the row only adds to what the class's source says. One with a trait
// describes what the source cannot show, and stands for all of the class.
func (t *Type) Adds() bool { return !t.Is(^Finalized) && len(t.bases) == 0 }

// PassesHolder reports whether the hooks that a method of t or its bases keeps under via get the instance as their first argument.
func (t *Type) PassesHolder(via string) bool {
	for _, member := range t.members {
		for _, call := range member.Calls {
			if slices.ContainsFunc(call.Holds, func(hold Hold) bool { return hold.PassesHolder && hold.Holder == Self && hold.Via == via }) {
				return true
			}
		}
	}
	return slices.ContainsFunc(t.bases, func(base *Type) bool { return base.PassesHolder(via) })
}
