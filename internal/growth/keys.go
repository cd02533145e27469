package growth

import (
	"slices"

	"unleak/internal/ir"
)

// HasCheckedKey reports whether the key has first been found in another table.
//
//	if config.get(stream) is None: abort(404)
func (a *Addition) HasCheckedKey(p *Repeat) bool {
	variety := a.run.varietyOf(a.key)
	isOfKey := func(v *value) bool { return v != nil && v.variety == variety }
	isFound := func(v *value) bool {
		isGot := v.op.Is(ir.Call) && v.op.Callee().Name() == "get" && len(v.after) > 0 && isOfKey(v.after[0])
		return (isOfKey(v.key) || isGot) && v.subject != a.holder
	}
	return a.isUnder(p, func(g *guard) bool { return !g.absent && slices.ContainsFunc(g.values, isFound) })
}

// HasVagueKey reports whether the key is a part of a request that may well have few values.
func (a *Addition) HasVagueKey() bool {
	return a.key != nil && a.run.varietyOf(a.key) != nil && a.run.varietyOf(a.key).vague
}

// HasClientsKey reports whether a client chooses the key.
func (a *Addition) HasClientsKey() bool {
	return a.key != nil && a.run.varietyOf(a.key) != nil && a.run.varietyOf(a.key).chosen
}

// IsMemo reports whether the turn has looked for an entry in vain, and now stores what it has worked out instead.
//
//	if query not in answers: answers[query] = search(query)
func (a *Addition) IsMemo(p *Repeat) bool {
	isBlank := a.value.contents != nil && len(a.value.parts)+len(a.value.after) == 0
	isCount := a.Sort(p) == Little || a.Sort(p) == Other && a.value.op.Is(ir.Operate) && a.value.op.Name() == "+"
	return !isBlank && !isCount && !a.IsSet() && anyBetween(a.holder.lookUps, p.start, a.clock) && a.isUnder(p, func(g *guard) bool { return g.absent })
}

// Key says whether the addition has a key, and what makes that a new one in each turn of p. The second is "" if nothing does.
func (a *Addition) Key(p *Repeat) (keyed bool, variety string) {
	if a.key == nil {
		return false, ""
	}
	if v := a.run.varietyOf(a.key); v.isNewIn(p) {
		return true, v.what
	}
	return true, ""
}

// FollowsSearch reports whether the turn has first looked through the container for an entry, which then stands for a key.
//
//	for router in routers: if router.path == path: return router
func (a *Addition) FollowsSearch(p *Repeat) bool {
	return anyBetween(a.holder.searches, p.start, a.clock)
}
