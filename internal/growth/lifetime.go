package growth

import (
	"slices"

	"unleak/internal/ir"
)

// Lifetime says how long a holder lasts.
type Lifetime uint8

// The lifetimes.
const (
	// Call is that of a function's variables.
	Call Lifetime = iota
	// Owner is that of an object that was there before the call.
	Owner
	Process
)

// Lifetime says how long the holder lasts.
func (a *Addition) Lifetime() Lifetime {
	top := a.cell
	if lineage := a.lineage(); len(lineage) > 0 {
		last := lineage[len(lineage)-1]
		switch top = last.home; {
		case last.is(isImmortal) || last.static.Fixed():
			return Process
		case last.is(isReceiver | isGuess):
			return Owner
		}
	}
	switch {
	case top == nil || top.isLocal():
		return Call
	case top.variable != nil && (top.variable.Scope.Func == nil || top.value.is(isDefault)):
		return Process
	}
	return Owner
}

// IsMadeFor reports whether the call that has the loop has made the holder, wherever its result goes afterwards.
func (a *Addition) IsMadeFor(p *Repeat) bool {
	return p.frame.source() != nil && a.holder.born > p.frame.born
}

// IsInTransient reports whether the holder is, or is part of, an object that mostly serves one use.
func (a *Addition) IsInTransient() bool {
	transient := a.run.lists.Transients.Match
	return slices.ContainsFunc(a.lineage(), func(v *value) bool {
		return transient(v.path) || v.class() != nil && slices.ContainsFunc(a.run.libraryBases(v.class()), transient)
	})
}

// IsInSingleton reports whether the holder is part of a method's object, and the module makes the objects of that class for its own variables.
func (a *Addition) IsInSingleton() bool {
	lineage := a.lineage()
	if len(lineage) == 0 {
		return false
	}
	owner := lineage[len(lineage)-1]
	return owner.is(isReceiver) && a.run.MadeAtImport(owner.class())
}

// PosesAsOwn reports whether the container is shared although it looks like one instance's or one call's own.
func (a *Addition) PosesAsOwn() bool {
	f, holder := a.frame.function, a.at.holder.Source()
	throughSelf := holder.Is(ir.Attr) && f.Class != nil && holder.Arg(0).Source().Var() == f.First() && a.frame.cells[0].value.class() != nil
	return a.holder.is(isDefault) || a.holder.is(viaInstance) && throughSelf
}
