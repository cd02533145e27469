package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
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
	return a.hasUnseenReader()
}

// hasUnseenReader reports whether code that the run has not been through names the container.
func (a *Addition) hasUnseenReader() bool {
	return slices.ContainsFunc(a.modules(), func(m *ir.Module) bool {
		return slices.ContainsFunc(a.names(), func(name string) bool {
			return slices.ContainsFunc(a.run.index(m).uses[name], func(u use) bool {
				return !a.run.isSeen(u.in) && !isSetUp(u.in) && !u.in.IsBody() && (!a.IsInScript() || a.run.mayBeCalled(u.in, a.modules()))
			})
		})
	})
}

// IsReadWhole reports whether the program reads all of the container while it serves. A script's last words do not count.
func (a *Addition) IsReadWhole() bool { return a.holder.is(isReadInService) }

// MayBeRead reports whether code that the run has not been through gets at the container.
func (a *Addition) MayBeRead() bool { return a.Lifetime() != Call && a.hasUnseenReader() }

// IsUsedAfter reports whether the program reads the container once the loop has ended, as one can by an exception.
func (a *Addition) IsUsedAfter(p *Repeat) bool {
	return a.holder.is(isHandedOut) || anyBetween(slices.Concat(a.holder.reads, a.holder.lookUps), p.end, never)
}

// IsStacked reports whether the entries are tensors, of which one is made once the loop has ended.
func (a *Addition) IsStacked(p *Repeat) bool {
	return a.holder.is(isStacked) && a.IsUsedAfter(p) && a.value.contents == nil && a.value.class() == nil
}

// IsSeries reports whether each turn adds a computed number, in a loop that is told when to stop, for the program to use then.
//
//	while self.running: self.seconds.append(time() - start)
func (a *Addition) IsSeries(p *Repeat) bool {
	point := a.value
	if point.op.Is(ir.Tuple) && len(point.parts) > 0 {
		point = point.parts[0].value // (time() - start, reading)
	}
	return p.IsLoop() && !p.Op.IsConstant() && a.key == nil && point.op.Is(ir.Operate) && !point.is(isText) && point.contents == nil && a.IsUsed(p)
}

// IsConsulted reports whether the program looks entries up in the container.
func (a *Addition) IsConsulted() bool { return a.holder.contents != nil && len(a.holder.lookUps) > 0 }

// IsTailed reports whether the program reads the last entries of a list.
func (a *Addition) IsTailed() bool { return a.holder.is(isTailed) }

// IsItem reports whether the container is an item of another.
func (a *Addition) IsItem() bool { return a.holder.home != nil && a.holder.home.isItem }

// IsNamedLog reports whether the container's name says that it records what has happened.
func (a *Addition) IsNamedLog() bool { return a.isNamed(a.run.conventions.Logs) }

// IsNamedCache reports whether the container's name says that the program could do without its entries.
func (a *Addition) IsNamedCache() bool { return a.isNamed(a.run.conventions.Memoizers) }

func (a *Addition) isNamed(patterns model.Patterns) bool {
	return slices.ContainsFunc(a.names(), func(name string) bool { return patterns.Match(strings.ToLower(name)) })
}

// IsHandedOut reports whether code out of sight gets what is added.
func (a *Addition) IsHandedOut() bool { return a.value.is(isHandedOut) }

// IsOpenToOthers reports whether the container belongs to an object or a module that is not the storing file's.
// Then any file may take entries out, too.
func (a *Addition) IsOpenToOthers() bool {
	home, owner := a.holder.home, a.holder.owner()
	if home != nil && home.variable != nil && home.variable.Scope.Func == nil {
		return home.variable.Scope.Module != a.at.place.Module
	}
	return owner != nil && owner.class() != nil && !home.isItem && owner.class().Def.Scope.Module != a.at.place.Module && a.frame.function.Class == nil
}

// IsQueue reports whether the container's name says that it is there to be emptied, and lets other files get at it.
func (a *Addition) IsQueue() bool { return !a.IsPrivate() && a.isNamed(a.run.conventions.Queues) }

// MayBeReset reports whether the place is an attribute of an object of unknown class, which that object's own methods have set.
func (a *Addition) MayBeReset() bool {
	return a.old.is(isGuess) && a.cell.owner != nil && !a.cell.isItem && a.cell.owner.class() == nil
}

// IsSequenceState reports whether the place is in a network that is started without its callers, and looks like a cache for
// decoding: it is set only for some inputs, or a method starts afresh.
func (a *Addition) IsSequenceState(p *Repeat) bool {
	lineage := a.lineage()
	if a.start.entry == nil || a.start.entry.Inputs != model.Activation || len(lineage) == 0 {
		return false
	}
	isOnArgument := func(g *guard) bool {
		return slices.ContainsFunc(g.cells, func(c *cell) bool { return c.isLocal() && c.variable != c.frame.function.First() })
	}
	class := lineage[len(lineage)-1].class()
	return a.isUnder(p, isOnArgument) || class != nil && slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		return slices.ContainsFunc(def.Methods, func(f *ir.Func) bool { return a.run.conventions.Resets.Match(f.Name) })
	})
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
