package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// release is something that the run has taken out of a container or a table, or an attribute that it has replaced.
type release struct {
	// holder is the container, or the object whose attribute is replaced. It is nil for a library's table.
	holder, key *value
	// item is what is asked to be removed from a list or a set.
	item *value
	// evicts is set when it is done because the container is full.
	replaces, evicts bool
	start            *start
	clock            int32
	// anyTime is set when it is not tied to its place in the run, since another thread or another request does it.
	anyTime bool
}

// byObject is the name under which the releases from containers are kept, besides those of their attributes.
const byObject = ""

func (r *run) noteRelease(name string, released release) {
	if r.recalling == 0 {
		r.releases[name] = append(r.releases[name], r.now(released))
	}
}

// now adds to a release when it is made.
func (r *run) now(released release) release {
	released.start, released.clock, released.anyTime = r.start, r.tick(), r.background || r.fastest() == Endless || r.start.entry != nil
	return released
}

// release notes that something is taken out of v: the entry under key, if that is given.
func (r *run) release(v, key *value) {
	if v.is(isConstant|isNumber) || v.hasSources() && v.contents == nil {
		return
	}
	v.facts |= isUndone
	released := release{holder: v, evicts: v.contents != nil && v.measured && r.guard != nil && slices.ContainsFunc(r.guard.values, func(size *value) bool { return size.is(isSize) })}
	if released.key = key; !v.static.Is(model.Mapping) {
		released.key, released.item = nil, key
	}
	r.noteRelease(byObject, released)
	if v.is(isGuess|isRecalled) && v.home != nil && !v.home.isLocal() {
		r.noteRelease(v.home.name, release{holder: v.owner(), key: key, replaces: true})
		if v.owner() != nil && v.is(isGuess) {
			r.releaseTables(v.owner()) // logger.handlers.clear()
		}
	}
}

// tablesName is the name under which it is kept that a library's object may have lost what was registered with it.
const tablesName = "(tables)"

func (r *run) releaseTables(o *value) {
	if o.static.Kind == resolve.Instance && !o.static.Is(model.Tensor) {
		r.noteRelease(tablesName, release{holder: o})
	}
}

// Released reports whether ordinary use undoes the addition while p goes on.
func (a *Addition) Released(p *Repeat) bool {
	r := a.run
	counts := func(released release) bool {
		if !released.start.isReached() && released.start != a.start {
			return false // Nothing is seen to call that function, so it is for Releaser.
		}
		// A look-up that drops its own expired entry, just before the store, never meets the others.
		if isSameKey(released.key, a.key) && released.clock < a.clock && p.during(released.clock) {
			return false
		}
		// An eviction only bounds the container, and asking for another callback takes nothing out.
		if asked := released.item.source(); released.evicts || asked != nil && a.value.source() != nil && asked != a.value.source() {
			return false
		}
		return released.anyTime || p.during(released.clock) || p.pace == Endless && released.clock > a.start.born
	}
	if a.Kind == Registration {
		return slices.ContainsFunc(r.releases[a.Table.Via], counts) || a.isUndone() ||
			slices.ContainsFunc(r.releases[tablesName], func(released release) bool { return released.holder == a.holder && counts(released) })
	}
	// The `total = 0` before a loop is where the total starts.
	restarts := func(reset release) bool { return counts(reset) && (reset.anyTime || reset.clock > p.start) }
	if a.Kind == Carry && slices.ContainsFunc(a.cell.resets, restarts) {
		return true
	}
	lineage := a.lineage()
	if slices.ContainsFunc(r.releases[byObject], func(released release) bool {
		return slices.Contains(lineage, released.holder) && !released.holder.is(isReceiver) && counts(released)
	}) {
		return true
	}
	// Another name for the same object: what is only guessed at may be any that has the attribute.
	return slices.ContainsFunc(a.names(), func(name string) bool {
		return slices.ContainsFunc(r.releases[name], func(released release) bool {
			another := released.holder.is(isMade) && !slices.Contains(lineage, released.holder) && slices.ContainsFunc(lineage[min(1, len(lineage)):], func(v *value) bool { return v.is(isMade) })
			return !another && counts(released)
		})
	})
}

// isSameKey also takes two readings of `request.path` for one.
func isSameKey(a, b *value) bool {
	return a != nil && b != nil && (a == b || a.path == b.path && a.static.Kind == resolve.External)
}

// isUndone reports whether the result of a registration is, or may well be, used to undo it.
func (a *Addition) isUndone() bool {
	if len(a.Table.UndoneBy) == 0 {
		return false
	}
	discarded := a.statement == a.at.place && a.handle.op == a.at.place
	if discarded || a.handle.is(isUndone) && a.Table.HolderType == "" {
		return !discarded
	}
	if a.Table.HolderType == "" {
		return a.isMentioned(a.Table.UndoneBy)
	}
	if a.handle.is(isPlaced) {
		return true
	}
	// Of a file's many widgets, only this one's own functions and class speak for it.
	mentions := func(within ir.Op) bool {
		return within.Contains(func(n ir.Op) bool { return n.Is(ir.Attr) && slices.Contains(a.Table.UndoneBy, n.Name()) })
	}
	for f := a.frame; f != nil; f = f.caller {
		if mentions(f.function.Op) {
			return true
		}
	}
	if class := a.handle.class(); class != nil && slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		a.run.ReadsCode(def.Scope.Module)
		return mentions(def.Op)
	}) {
		return true
	}
	kept := a.handle.home != nil && !a.handle.home.isLocal() || a.handle.is(isHandedOut)
	return kept && a.isMentioned(a.Table.UndoneBy)
}

// lineage returns what the addition is made to, and the owners of that.
func (a *Addition) lineage() []*value {
	if a.Kind == Carry {
		return a.cell.owner.lineage()
	}
	return a.holder.lineage()
}

// names returns the attributes and globals through which code can get at the holder.
func (a *Addition) names() (names []string) {
	if a.Kind == Carry && !a.cell.isLocal() && !a.cell.isItem {
		return []string{a.cell.name}
	}
	for _, v := range a.lineage() {
		if names = append(names, v.names...); v.home == nil || !v.home.isItem {
			break
		}
	}
	return names
}

// modules returns the files of the calls that lead to the addition, and of its holder.
func (a *Addition) modules() []*ir.Module {
	modules := []*ir.Module{a.run.module}
	add := func(m *ir.Module) {
		if m != nil && !slices.Contains(modules, m) {
			modules = append(modules, m)
		}
	}
	for f := a.frame; f != nil; f = f.caller {
		add(f.function.Module())
	}
	for _, v := range a.lineage() {
		if v.contents != nil {
			add(v.op.Module)
		}
		if class := v.class(); class != nil {
			for _, def := range class.MRO {
				add(def.Scope.Module)
			}
		}
	}
	return modules
}

// Releaser returns a function that would undo the addition, but that the run has not been through, or nil. If there
// is one, called says that something is seen to call it, or that a framework may. Those that match late do not count.
func (a *Addition) Releaser(late model.Patterns) (f *ir.Func, called bool) {
	r, modules := a.run, a.modules()
	for _, m := range modules {
		for _, candidate := range a.releasersIn(r.index(m)) {
			hasRun := r.isSeen(candidate) && (r.visits[candidate]&inEarnest != 0 || a.start.visits[candidate] > 0)
			tooEarly, tooLate := isSetUp(candidate) || candidate.IsBody(), candidate.Name == "__del__" || late.Match(candidate.Name)
			if hasRun || tooEarly || tooLate {
				continue
			}
			if r.mayBeCalled(candidate, modules) {
				return candidate, true
			}
			// A script shows all the uses of its own functions, and of the objects that it keeps to itself.
			ownsHolder := a.IsInScript() && !slices.ContainsFunc(a.lineage(), func(v *value) bool { return v.is(isHandedOut) })
			if f == nil && !ownsHolder && (m != r.module || !r.isScript()) {
				f = candidate
			}
		}
	}
	return f, false
}

func (a *Addition) releasersIn(x *index) (found []*ir.Func) {
	if a.Kind != Registration {
		for _, name := range a.names() {
			found = append(found, x.releasers[name]...)
		}
		if a.memoizer.Present() {
			found = append(found, x.releasers[a.at.place.Callee().Name()]...)
		}
		return found
	}
	for _, undoer := range a.run.Models.Undoers(a.Table.Via) {
		for _, use := range x.uses[model.LastName(undoer)] {
			// plt.close, and not file.close
			if len(a.run.Models.Calls(undoer)) == 0 || !a.holder.is(isImmortal) || a.run.Expr(use.op).Name == undoer {
				found = append(found, use.in)
			}
		}
	}
	return found
}

func (r *run) mayBeCalled(f *ir.Func, modules []*ir.Module) bool {
	if f.Kind != ir.Def || r.visits[f]&skipped != 0 || strings.HasPrefix(f.Name, "__") {
		return true
	}
	if slices.ContainsFunc(f.Layers(), func(n ir.Op) bool { return !r.Descriptor(n, f) }) {
		return true
	}
	if f.Class != nil {
		if r.conventions.Closers.Match(f.Name) && !r.isScript() {
			return true
		}
		if class := r.Class(f.Class); class.Open || slices.ContainsFunc(class.Types, func(t *model.Type) bool {
			return len(t.Closers) > 0 || !t.Is(model.Differentiable|model.Container) && t.Names[0] != "builtins.object"
		}) {
			return true
		}
	}
	return slices.ContainsFunc(modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(r.index(m).uses[f.Name], func(u use) bool {
			// A call that the run has been through has gone to something else.
			return u.in != f && (!u.isCall || !r.isSeen(u.in) && !u.in.IsBody() && !isSetUp(u.in) || r.missed[f.Name])
		})
	})
}
