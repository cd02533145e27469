// Package growth says how often a store runs, and how long its holder lasts. A summary cannot: both depend
// on the callers. So this package goes the other way, from where a file shows a run to start, down
// through the calls. Each loop gets one turn, and a clock tells what was there before that turn.
// The result is a list of additions, of which rules ask their questions.
package growth

import (
	"context"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// run is the state of the survey of one file.
type run struct {
	*resolve.Resolver
	*memory
	ctx         context.Context
	module      *ir.Module
	conventions *model.Conventions
	lists       *model.Growth

	// clock orders all that happens.
	clock int32
	// outside has the variables that belong to no call in progress, and receivers the instance that stands for all of a class.
	outside   map[*ir.Var]*cell
	receivers map[*ir.Class]*value
	tables    map[string]*value
	// visits says of each function that was called whether every call of it was followed.
	visits map[*ir.Func]visit
	// missed has the names of the methods that were called on objects of unknown class.
	missed map[string]bool

	position
	start *start
	// pending are the entry points that have been registered, and closures the functions whose definitions have run.
	pending    []*start
	closures   map[*ir.Func]*value
	registered []*ir.Func

	// journal has the writes in the branches that are open, so that the next can start from the same state.
	journal []change
	// testing collects what the condition in progress reads.
	testing *guard
	// gradOff is set once a statement has turned autograd off for good.
	gradOff bool

	additions []*Addition
	repeated  map[*ir.Func]*Repeat
	releases  map[string][]release
	backwards []backward
	hooks     []*hook
	// escaped are the values that code out of sight has been given.
	escaped []*value
	// searches numbers the searches among values, so that each can mark what it has met.
	searches int32
	indexes  map[*ir.Module]*index
	// heirs has the classes of the file that name each of its others as a base.
	heirs map[*ir.Class][]*ir.Class
}

// position is where the run is. A call puts it back when it returns.
type position struct {
	frame  *frame
	repeat *Repeat
	guard  *guard
	grad   gradMode
	// gone is set after a return, raise, break or continue.
	gone ir.Code
	// branches counts the open branches, and recalling the values in progress that were made before the run.
	branches, recalling int
	// born, while recalling, is when those were made.
	born int32
	// background is set in what another thread or task runs, and inNetwork inside a network's forward pass.
	background, inNetwork bool
}

type visit uint8

const (
	followed visit = 1 << iota
	skipped
	// fromEntry is set when an entry point has led to it.
	fromEntry
	// inEarnest is set when a start that is known to run has.
	inEarnest
)

// isSeen reports whether the run has been through every call of f that it has met, and has met one.
func (r *run) isSeen(f *ir.Func) bool { return r.visits[f]&(followed|skipped) == followed }

// Result is what the survey of a module has found. No part of it may be kept after Close.
type Result struct {
	// Additions are what the module's code adds to things that outlast the addition.
	Additions []*Addition
	// Repeated has, for those of its functions that run again and again, what makes them.
	Repeated map[*ir.Func]*Repeat

	run *run
}

// Close gives the survey's memory to the next.
func (s Result) Close() {
	if s.run != nil {
		s.run.free()
	}
}

// Survey runs a module from each of its starts. It panics with the error of a ctx that is done.
func Survey(ctx context.Context, resolver *resolve.Resolver, module *ir.Module) Result {
	r := &run{Resolver: resolver, ctx: ctx, module: module, conventions: &resolver.Models.Conventions, lists: &resolver.Models.Growth}
	r.repeated = map[*ir.Func]*Repeat{}
	starts := r.findStarts()
	if len(starts) == 0 {
		return Result{Repeated: r.repeated}
	}
	r.memory = memories.Get().(*memory)
	r.outside, r.receivers, r.tables = map[*ir.Var]*cell{}, map[*ir.Class]*value{}, map[string]*value{}
	r.visits, r.closures, r.releases = map[*ir.Func]visit{}, map[*ir.Func]*value{}, map[string][]release{}
	r.missed = map[string]bool{}
	for _, s := range starts {
		r.begin(s)
		for len(r.pending) > 0 {
			next := r.pending[0]
			r.pending = r.pending[1:]
			r.begin(next)
		}
	}
	r.runIdleHooks()
	if len(r.additions) > 0 {
		r.markUses()
	}
	return Result{r.additions, r.repeated, r}
}

func (r *run) tick() int32 {
	r.clock++
	return r.clock
}
