package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/growth"
	"unleak/internal/ir"
	"unleak/internal/retention"
)

// Growth is an addition in one of its repeats, as a rule about growth weighs it.
type Growth struct {
	*growth.Addition
	Repeat *growth.Repeat
	Site   growth.Site
	// Code is that of the rule that has taken it.
	Code   string
	doubts []retention.Doubt
	// adds says what each turn adds.
	adds string
}

var (
	mayRunOnce   = retention.Doubt{ID: "may-run-once", Sentence: "nothing shows that this runs again and again"}
	farCondition = retention.Doubt{ID: "far-condition", Sentence: "it depends on a condition in another file, which may seldom hold"}
	fewKeys      = retention.Doubt{ID: "few-keys", Sentence: "the key may have few values"}
	inTransient  = retention.Doubt{ID: "in-transient", Sentence: "its holder mostly serves one use, as a dialog or a request's object does"}
)

func (g *Growth) suspect(doubt retention.Doubt, names ...any) {
	g.doubts = append(g.doubts, doubt.About(names...))
}

// IsDoubted reports whether the finding is only a note.
func (g *Growth) IsDoubted() bool { return len(g.doubts) > 0 }

// stays is how the rules about growth start to weigh. It reports whether each turn adds, and ordinary use undoes none of that.
// A release in a function that matches late comes too late to count.
func (g *Growth) stays(late ...string) bool {
	if g.IsGuarded(g.Repeat) || g.Released(g.Repeat) {
		return false
	}
	if g.MayHappenOnce(g.Repeat) {
		g.suspect(mayRunOnce)
	}
	if g.IsInTransient() {
		g.suspect(inTransient)
	}
	// A loop that is run in one go has no call between its turns that the run has not seen.
	if g.IsDirect(g.Repeat) && g.Lifetime() == growth.Call {
		return true
	}
	releaser, called := g.Releaser(late)
	if releaser != nil && !called {
		g.suspect(retention.ReleasedIfCalled, releaser.Name)
	}
	return !called
}

// judge returns the rule that takes the addition, with the repeat in which it is worst, or nil.
func judge(a *growth.Addition) (rule *Rule, worst *Growth) {
	sites := make([]growth.Site, len(a.Repeats))
	for i, p := range a.Repeats {
		if site, ok := a.Site(p); ok {
			sites[i] = site
		}
	}
	for _, r := range aboutGrowth {
		for i, p := range a.Repeats {
			if sites[i].Func == nil {
				continue
			}
			g := &Growth{Addition: a, Repeat: p, Site: sites[i], Code: r.Code}
			if r.grows(g) && (worst == nil || g.severity() > worst.severity() && (r == rule || worst.severity() == finding.Note)) {
				rule, worst = r, g
			}
		}
	}
	return rule, worst
}

// word returns the finding, without suggestions or a grade.
func (g *Growth) word(r *Rule) finding.Finding {
	f := finding.Finding{
		Code: r.Code, Rule: r.Name, Scope: g.Site.Func.Scope.Path(), Location: g.location(),
		Origin: g.origin(), Chain: g.links(), Until: g.until(), Repeats: g.repetition(),
	}
	r.tell(g, &f)
	return f
}

// location is the stored value where that starts on the line of the store, or else the store.
func (g *Growth) location() finding.Location {
	store := retention.Locate(g.Site.Op)
	if value := g.Site.Value; value.Within(g.Site.Statement) {
		if at := retention.Locate(value); at.Start.Line == store.Start.Line {
			return at
		}
	}
	return store
}

func (g *Growth) repetition() finding.Repetition {
	if g.Repeat.Pace() == growth.Unknown && !g.Repeat.IsLoop() {
		return finding.Repetition{Adds: g.adds}
	}
	return finding.Repetition{Reason: g.Repeat.Reason(), Location: retention.Locate(g.Repeat.Op), Adds: g.adds}
}

// origin names the holder as the store does.
func (g *Growth) origin() string {
	switch holder := g.Name(); {
	case g.IsCache():
		return "@" + retention.Spell(holder)
	case holder.Is(ir.Collect):
		return "the comprehension"
	case holder.Present():
		return retention.Spell(holder)
	}
	return g.Table.Via
}

// Place names the holder in a sentence.
func (g *Growth) Place() string {
	switch holder := g.Name(); {
	case holder.Is(ir.Collect):
		return g.origin()
	case g.Table == nil:
		return "`" + g.origin() + "`"
	case holder.Present():
		return fmt.Sprintf("the %s of `%s`", g.Table.Via, g.origin())
	}
	return "the process's " + g.Table.Via
}

// Stored names what is added, as the store does.
func (g *Growth) Stored() string {
	sites := g.Sites(g.Repeat)
	store := sites[len(sites)-1]
	return retention.Spell(cmp.Or(store.Value, store.Op))
}

func (g *Growth) links() []finding.Link {
	sites := g.Sites(g.Repeat)
	store := finding.Link{Name: "[...]", Library: g.Library, Location: retention.Locate(sites[0].Op), Message: fmt.Sprintf("%s gains %s", g.Place(), g.adds)}
	if g.Kind == growth.Registration {
		store.Message = fmt.Sprintf("this adds %s to %s", g.Table.What, g.Place())
	}
	for _, site := range sites[1:] {
		store.Through = append(store.Through, retention.Locate(site.Op))
	}
	if g.Kind != growth.Entry {
		store.Name = g.Stored()
	}
	if made := g.Made(); made.Present() && g.Kind == growth.Entry && !g.IsCache() && !made.Is(ir.Collect) {
		holder := finding.Link{Name: store.Name, Location: retention.Locate(made), Message: fmt.Sprintf("%s is made here, and outlasts each %s", g.Place(), g.Repeat.Each())}
		store.Name = g.Stored()
		return []finding.Link{holder, store}
	}
	return []finding.Link{store}
}

// until completes "the object lives until ...".
func (g *Growth) until() string {
	if g.lastsForEver() {
		return "the process ends; `gc.collect()` does not free it"
	}
	return "`" + strings.TrimPrefix(g.origin(), "the ") + "` lets go of it"
}

// passes reports whether the operation is one of the calls that lead to the store, or the store itself.
func (g *Growth) passes(op ir.Op) bool {
	return op == g.Site.Op || slices.ContainsFunc(g.Sites(g.Repeat), func(site growth.Site) bool { return site.Op == op })
}
