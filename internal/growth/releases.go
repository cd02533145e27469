package growth

import (
	"slices"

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

// releaseAlike repeats for all the parts of a display what the one turn of a loop over it has taken out of its element.
//
//	for table in (self.names, self.sockets): table.pop(key)
func (r *run) releaseAlike(display, element *value, inTurn []release) {
	for _, released := range inTurn {
		if released.holder == element && display.static.Is(model.Sequence) {
			for _, part := range display.parts {
				released.holder = part.value
				r.noteRelease(byObject, released)
			}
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
	if a.Kind == Entry && a.IsJoin() && a.holder.is(isGuess) && a.holder.home != nil && slices.ContainsFunc(a.holder.home.resets, restarts) {
		return true
	}
	// config["plugins"] = [p for p in config["plugins"] if keep(p)], in another entry point
	replaces := func(reset release) bool { return reset.start != a.start && reset.start.entry != nil }
	if a.Kind == Entry && a.holder.home != nil && a.holder.home.isItem && slices.ContainsFunc(a.holder.home.resets, replaces) {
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
