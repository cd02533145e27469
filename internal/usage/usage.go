// Package usage answers what a file does with a value beyond the one call that a retention
// graph shows: whether it escapes, is called later, is copied, or is read through a frame.
// A fix asks these questions to learn whether the program could notice it.
//
// The answers ignore the order of calls, and look into other files only through what the
// resolver returns. Only Confine proves something; the others report signs.
package usage

import (
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/internal/summary"
)

// File answers for one module, and keeps what it has worked out. It is not safe for concurrent use.
type File struct {
	engine *summary.Engine
	module *ir.Module
	uses   *model.Uses

	// parents has, for each instruction of a module, the index of the one around it.
	parents map[*ir.Module][]int32
	index   *index
	origins map[*ir.Var][]ir.Op
	stores  map[string][]ir.Op
	left    map[*ir.Func][]ir.Op
	callees map[*ir.Func][]*ir.Func
	signs   map[sighting]bool
	copied  *copies
	// finalized has the answers of hasFinalizedPart.
	finalized map[*resolve.Value]bool
	// accessed has the answers of accessesTo, and introspected those of IsIntrospected.
	accessed     map[string]*accesses
	introspected map[string]bool
	// traces counts the calls of trace, and met has the last that came to each operation.
	traces int
	met    map[ir.Op]int
	// queue is the room that one trace leaves to the next.
	queue []ir.Op
}

// NewFile returns a File that reads through the engine. It does no work until it is asked.
func NewFile(engine *summary.Engine, module *ir.Module) *File {
	return &File{
		engine: engine, module: module, uses: &engine.Models.Uses,
		parents: map[*ir.Module][]int32{}, origins: map[*ir.Var][]ir.Op{}, stores: map[string][]ir.Op{},
		left: map[*ir.Func][]ir.Op{}, callees: map[*ir.Func][]*ir.Func{}, signs: map[sighting]bool{},
		finalized: map[*resolve.Value]bool{}, accessed: map[string]*accesses{}, introspected: map[string]bool{}, met: map[ir.Op]int{},
	}
}

// Subject answers for the object that a chain keeps, and for the other instances of its class.
// It is as short-lived as the chain.
type Subject struct {
	*File
	chain *retention.Chain
}

// Subject returns that of a chain which is reported in the file.
func (f *File) Subject(chain *retention.Chain) Subject { return Subject{f, chain} }

// Risk is a way in which a program may notice that a variable is cleared. The greater is the more definite.
type Risk uint8

// The risks.
const (
	NoRisk Risk = iota
	// ReadThroughFrame is code that can get at a function's variables without naming them.
	ReadThroughFrame
	// UnknownDies is an object from unknown code, which may have a finalizer.
	UnknownDies
	// CalledLater is a nested function that goes to code which usually does not keep it.
	CalledLater
	// DeathWatched is a finalizer or a weak container nearby.
	DeathWatched
	// FinalizedDies is an object that is known to have a finalizer.
	FinalizedDies
)
