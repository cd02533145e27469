package growth

import (
	"slices"

	"unleak/internal/ir"
)

// IsUsed reports whether the program uses what has been collected: it reads all of it, looks an entry up after p, or hands it out.
func (a *Addition) IsUsed(p *Repeat) bool {
	for _, v := range a.holder.lineage() {
		if v.is(isHandedOut) || v.contents != nil && (anyBetween(v.reads, p.start, never) || anyBetween(v.lookUps, p.end, never)) {
			return true
		}
	}
	if slices.ContainsFunc(a.run.releases[byObject], func(later release) bool { return later.holder == a.holder && later.clock > p.end && !later.evicts }) {
		return true // It is drained after the loop.
	}
	// Code that the run has not been through may read it too.
	return slices.ContainsFunc(a.modules(), func(m *ir.Module) bool {
		return slices.ContainsFunc(a.names(), func(name string) bool {
			return slices.ContainsFunc(a.run.index(m).uses[name], func(u use) bool {
				return !a.run.isSeen(u.in) && !isSetUp(u.in) && !u.in.IsBody() && (!a.IsInScript() || a.run.mayBeCalled(u.in, a.modules()))
			})
		})
	})
}

// IsUsedAfter reports whether the program reads the container once the loop has ended, as one can by an exception.
func (a *Addition) IsUsedAfter(p *Repeat) bool {
	return a.holder.is(isHandedOut) || anyBetween(slices.Concat(a.holder.reads, a.holder.lookUps), p.end, never)
}

// IsSeries reports whether each turn adds a computed number, in a loop that is told when to stop, for the program to use then.
//
//	while self.running: self.seconds.append(time() - start)
func (a *Addition) IsSeries(p *Repeat) bool {
	return p.IsLoop() && !p.Op.IsConstant() && a.key == nil && a.value.op.Is(ir.Operate) && !a.value.is(isText) && a.value.contents == nil && a.IsUsed(p)
}

// IsConsulted reports whether the program looks entries up in the container.
func (a *Addition) IsConsulted() bool { return a.holder.contents != nil && len(a.holder.lookUps) > 0 }

// IsHandedOut reports whether code out of sight gets what is added.
func (a *Addition) IsHandedOut() bool { return a.value.is(isHandedOut) }

// IsOpenToOthers reports whether the container is an attribute that code of another file than its class's stores into.
// Then any file may take entries out, too.
func (a *Addition) IsOpenToOthers() bool {
	owner := a.holder.owner()
	return owner != nil && owner.class() != nil && !a.holder.home.isItem && owner.class().Def.Scope.Module != a.at.place.Module && a.frame.function.Class == nil
}

// MayBeReset reports whether the place is an attribute of an object of unknown class, which that object's own methods have set.
func (a *Addition) MayBeReset() bool {
	return a.old.is(isGuess) && a.cell.owner != nil && !a.cell.isItem && a.cell.owner.class() == nil
}

// IsPrivate reports whether the container's names keep other files away from it.
func (a *Addition) IsPrivate() bool {
	names := a.names()
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return name[0] != '_' })
}

// IsDirect reports whether the store stands in the function that has the loop.
func (a *Addition) IsDirect(p *Repeat) bool { return p.frame == a.frame }

// IsInScript reports whether the run has come from a script's statements, so that it has seen all that the program does with its own objects.
func (a *Addition) IsInScript() bool { return a.start.function.IsBody() && !a.start.shallow }

// IsInMain reports whether the store is below a script's main guard or in a function, and not what any import of the file runs.
func (a *Addition) IsInMain() bool {
	return a.frame.caller != nil || a.run.module.Body.Op.Any(func(n ir.Op) bool { return isMainGuard(n) && a.statement.Within(n) })
}

// IsFromEntry reports whether the run has come from an entry point.
func (a *Addition) IsFromEntry() bool { return a.start.entry != nil }

// SetsMode reports whether the run puts a network in training or evaluation mode, as the code that is in charge of a pass does.
func (a *Addition) SetsMode() bool { return a.start.setsMode }
