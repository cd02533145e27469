package fix

import (
	"cmp"
	"fmt"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
	"unleak/internal/summary"
	"unleak/internal/usage"
	"unleak/rules"
)

// This file keeps a fix from being applied where the chain of another finding, which no fix ends,
// holds the same object in every run.

// leak is what the fixes of other findings need to know about one.
type leak struct {
	at    finding.Position
	fixes []Fix
	// rank is its place among the cases.
	rank int
	// place and subject are in the words of a title.
	place, subject             string
	proven, permanent, demoted bool
	// holders hold the same object as firmly, in each run that reaches their branch.
	holders []*leak
	// rivals are the holders that are there whenever this chain is.
	rivals []*leak
	// outside is the place of such a chain that no fix of this file ends.
	outside string

	function *ir.Func
	// arms are the branches around the store, outermost first. A loop is taken to turn.
	arms []arm
	// certain are the methods that have run on the object once the store is made.
	certain []*ir.Func
	// onReceiver is set if the object is that of a method, and inAttribute if the store replaces what was there.
	onReceiver, inAttribute bool

	// These are part of the function's graph, and mean nothing once another function is looked at.
	object *graph.Object
	store  *graph.Edge
}

// arm is a branch of a function. The pointer serves only to tell it from the others.
type arm struct {
	choice int
	branch *graph.Branch
}

func leakOf(chain *retention.Chain) *leak {
	l := &leak{
		place: retention.Place(chain.Store), permanent: chain.Permanent(), function: chain.Graph.Func,
		inAttribute: chain.Store.Role == graph.Attribute, object: freed(chain), store: chain.Store,
	}
	for b := chain.Store.Branch; b != nil; b = b.Parent {
		if !b.Loop {
			l.arms = slices.Insert(l.arms, 0, arm{b.Choice, b})
		}
	}
	if l.object != nil {
		l.subject, l.proven, l.onReceiver = name(l.object), len(chain.Doubts) == 0 && !chain.Unproven(), l.object.Has(graph.Receiver)
	}
	return l
}

// Add plans the fixes of a finding. The findings of one function are added one after the other.
func (p *Planner) Add(found *finding.Finding, chain *retention.Chain) {
	// What a fix asks about goes into the statements of any function that it meets.
	defer chain.Engine.ReadsBodiesSince(chain.Engine.Trace.Mark())
	for _, e := range chain.Edges {
		for _, o := range [...]*graph.Object{e.From, e.To} {
			chain.Engine.ReadsValue(o.Value)
			chain.Engine.ReadsFunc(o.Func)
		}
	}
	l := leakOf(chain)
	l.at, l.fixes = found.Location.Start, p.Plan(found.Code, chain)
	if l.object != nil && l.level() != finding.Advice {
		l.certain = usage.CertainMethods(chain.Engine, l.object, l.function)
	}
	for _, f := range l.certain {
		for _, other := range p.leaksOutside(f, chain.Engine) {
			if l.isHeldBy(other) && len(other.arms) == 0 {
				l.outside = fmt.Sprintf("%s of `%s`", other.place, f.Scope.Path())
			}
		}
	}
	p.enter(l)
}

// enter makes l a case, and links it with the earlier ones that hold its object or whose object it holds.
func (p *Planner) enter(l *leak) {
	l.rank, p.latest[l.at] = len(p.cases), l
	related := slices.Concat(p.madeBy[l.function], p.certainOf[l.function])
	for _, f := range l.certain {
		if f != l.function {
			related, p.certainOf[f] = append(related, p.madeBy[f]...), append(p.certainOf[f], l)
		}
	}
	slices.SortFunc(related, func(a, b *leak) int { return cmp.Compare(a.rank, b.rank) })
	for _, other := range slices.DeleteFunc(slices.Compact(related), p.isReplaced) {
		if l.isHeldBy(other) {
			l.holders = append(l.holders, other)
		}
		if other.isHeldBy(l) {
			other.holders = append(other.holders, l)
		}
	}
	p.cases, p.madeBy[l.function] = append(p.cases, l), append(p.madeBy[l.function], l)
}

func (p *Planner) isReplaced(l *leak) bool { return p.latest[l.at] != l }

// leaksOutside returns the chains that f makes, if it is in another file.
func (s *source) leaksOutside(f *ir.Func, engine *summary.Engine) []*leak {
	leaks, ok := s.inherited[f]
	if !ok && f.Module() != s.module {
		// What was found before a limit was reached still holds.
		_ = rules.Find(retention.NewFinder(engine, f.Module()), f, func(_ *rules.Rule, chain *retention.Chain) { leaks = append(leaks, leakOf(chain)) })
		s.inherited[f] = leaks
	}
	return leaks
}

// freed returns the one object that ending the chain is meant to free, or nil.
func freed(chain *retention.Chain) *graph.Object {
	switch subject := chain.Subject; {
	case chain.Kind != retention.Cycle && chain.Kind != retention.Rooted && chain.Kind != retention.Conditional, subject.Shape == graph.Frame:
		return nil
	case subject.Shape != graph.Closure:
		return subject
	}
	data := retention.CapturedData(chain.Graph, chain.Subject)
	if len(data) == 0 || slices.ContainsFunc(data, func(e *graph.Edge) bool { return e.To != data[0].To }) {
		return nil
	}
	return data[0].To
}

func (l *leak) isHeldBy(other *leak) bool {
	switch {
	case !other.proven || l.permanent && !other.permanent:
		return false
	case l.function == other.function:
		return l.object == other.object && l.store.Coexists(other.store)
	}
	return other.onReceiver && slices.Contains(l.certain, other.function) && (l.place != other.place || !l.inAttribute)
}

// isRival reports whether a holder is made whenever this chain is, or else its like on the other side of an if.
func (l *leak) isRival(holder *leak) bool {
	arms := holder.arms
	if last := len(arms) - 1; last >= 0 && slices.ContainsFunc(l.holders, func(twin *leak) bool {
		return twin.function == holder.function && len(twin.arms) == len(arms) && twin.arms[last] != arms[last] &&
			twin.arms[last].choice == arms[last].choice && twin.level() == holder.level()
	}) {
		arms = arms[:last]
	}
	return len(arms) == 0 || l.function == holder.function && slices.Contains(l.arms, arms[len(arms)-1])
}

// Suggest gives their suggestions to the findings that are reported. One that was added and is not among them,
// since a comment suppresses it, will not be fixed.
func (p *Planner) Suggest(reported []finding.Finding) {
	findings := map[*leak]*finding.Finding{}
	for i, found := range slices.Backward(reported) {
		if l := p.latest[found.Location.Start]; l != nil && len(found.Chain) > 0 {
			findings[l] = &reported[i]
		}
	}
	p.cases = slices.DeleteFunc(p.cases, p.isReplaced)
	for _, l := range p.cases {
		l.rivals = slices.DeleteFunc(slices.Clone(l.holders), func(holder *leak) bool { return !l.isRival(holder) })
	}
	// A run that makes a fix must also show each rival, and be allowed to make its fix.
	stays := func(l, rival *leak) bool {
		return findings[rival] == nil || rival.level() == finding.Advice || findings[rival].Severity == finding.Note && findings[l].Severity > finding.Note
	}
	for changed := true; changed; {
		changed = false
		for _, l := range p.cases {
			if findings[l] == nil || l.level() == finding.Advice {
				continue
			}
			if i := slices.IndexFunc(l.rivals, func(rival *leak) bool { return stays(l, rival) }); i >= 0 || l.outside != "" {
				if i >= 0 {
					l.outside = l.rivals[i].where()
				}
				l.demote()
				changed = true
			} else if i := slices.IndexFunc(l.rivals, func(rival *leak) bool { return rival.level() < l.level() }); i >= 0 {
				for j := range l.fixes {
					if fix := &l.fixes[j]; fix.Level == finding.Safe {
						fix.Level, fix.Caveat = finding.Unsafe, "it frees nothing without the unsafe fix of "+l.rivals[i].where()
					}
				}
				changed = true
			}
		}
	}
	for l, found := range findings {
		if len(l.fixes) == 0 {
			continue
		}
		for fix := &l.fixes[0]; fix != nil && len(l.rivals) > 0 && !l.demoted; fix = fix.Shared {
			fix.Title += fmt.Sprintf("; %s holds `%s` too, and needs its own fix", l.rivals[0].where(), l.subject)
		}
		for _, fix := range l.fixes {
			found.Suggestions = append(found.Suggestions, fix.show(p.file))
		}
	}
}

func (l *leak) where() string { return fmt.Sprintf("%s on line %d", l.place, l.at.Line) }

func (l *leak) level() (best finding.Level) {
	for _, fix := range l.fixes {
		best = max(best, fix.Level)
	}
	return best
}

// demote leaves the code of each fix to be read, and says why it is not applied.
func (l *leak) demote() {
	l.demoted = true
	for i, fix := range l.fixes {
		if fix.Level != finding.Advice {
			l.fixes[i] = Fix{Form: fix.Form, Title: fix.Title + heldToo(l.outside, l.subject), Edits: fix.Edits, Imports: fix.Imports, Definition: fix.Definition}
		}
	}
}
