package growth_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"unleak/internal/growth"
	"unleak/internal/retention"
)

// A question gives what an addition says of one of its repeats, in words.
type question func(a *growth.Addition, p *growth.Repeat) []string

var questions = map[string]question{
	"pace": func(_ *growth.Addition, p *growth.Repeat) []string {
		pace := [...]string{"fixed", "unknown", "long", "endless"}[p.Pace()]
		return []string{pace, "each " + p.Each(), when(p.Count() > 0, fmt.Sprint(p.Count(), " turns")), when(p.IsInNetwork(), "in a network")}
	},
	"start": func(a *growth.Addition, p *growth.Repeat) []string {
		return holding(map[string]bool{
			"from a script": a.IsInScript(), "from an entry": a.IsFromEntry(), "at import": a.IsInScript() && !a.IsInMain(),
			"direct": a.IsDirect(p), "sets the mode": a.SetsMode(),
		})
	},
	"lifetime": func(a *growth.Addition, _ *growth.Repeat) []string {
		lifetime := [...]string{"call", "owner", "process"}[a.Lifetime()]
		return []string{lifetime, when(a.IsInSingleton(), "in a singleton"), when(a.PosesAsOwn(), "poses as own")}
	},
	"root": func(a *growth.Addition, _ *growth.Repeat) []string {
		switch variable, class, attributes := a.Root(); {
		case variable != nil:
			return []string{"at " + strings.Join(slices.Insert(attributes, 0, variable.Name), ".")}
		case class != nil:
			return []string{"at " + strings.Join(slices.Insert(attributes, 0, class.Name+"()"), ".")}
		}
		return nil
	},
	"key": func(a *growth.Addition, p *growth.Repeat) []string {
		keyed, variety := a.Key(p)
		return []string{when(keyed, "under "+cmp.Or(variety, "few keys"))}
	},
	"holder": func(a *growth.Addition, _ *growth.Repeat) []string {
		bounded, entries := a.Limit()
		return holding(map[string]bool{
			"unknown holder": a.Kind == growth.Entry && !a.IsKnownContainer(), "replaces": a.Replaces(),
			"bounded": bounded && entries == 0, fmt.Sprint("at most ", entries): entries > 0,
		})
	},
	"sort": func(a *growth.Addition, p *growth.Repeat) []string {
		return []string{[...]string{"other", "little", "data", "callback", "definition", "future"}[a.Sort(p)], a.Costly()}
	},
	"guard": func(a *growth.Addition, p *growth.Repeat) []string { return []string{when(a.IsGuarded(p), "guarded")} },
	"release": func(a *growth.Addition, p *growth.Repeat) []string {
		words := []string{when(a.Released(p), "released"), when(a.IsRenewed(p, growth.Long), "renewed")}
		if f, called := a.Releaser(nil); f != nil {
			words = append(words, "left to "+f.Name+when(!called, " if called"))
		}
		return words
	},
	"use": func(a *growth.Addition, p *growth.Repeat) []string {
		if a.Kind != growth.Entry {
			return holding(map[string]bool{"handed out": a.IsHandedOut(), "a callback": a.Kind == growth.Registration && a.IsCallback()})
		}
		return holding(map[string]bool{
			"used": a.IsUsed(p), "used after": a.IsUsedAfter(p), "consulted": a.IsConsulted(), "open": a.IsOpenToOthers(), "private": a.IsPrivate(),
			"a series": a.IsSeries(p),
		})
	},
	"graph": func(a *growth.Addition, p *growth.Repeat) []string {
		g := a.Graph(p)
		if g == nil {
			return []string{"no graph"}
		}
		return holding(map[string]bool{
			"a graph": true, "proven": g.Proven, "may be off": g.MayBeOff, "may be frozen": g.MayBeFrozen, "assumed": g.Assumed, "recurrent": g.Recurrent,
			"spent": g.Spent, "needed": g.Needed, "handed out": g.HandedOut, "may be reset": a.MayBeReset(),
		})
	},
	"doubts": func(a *growth.Addition, p *growth.Repeat) []string {
		keyed, _ := a.Key(p)
		isEntry := a.Kind == growth.Entry
		return holding(map[string]bool{
			"a join": isEntry && a.IsJoin(), "in a library's object": a.IsInLibraryObject(), "needed elsewhere": a.IsNeededElsewhere(p),
			"checked": keyed && a.HasVagueKey() && a.HasCheckedKey(p), "decided elsewhere": a.DependsOnOtherFiles(p), "after a search": isEntry && a.FollowsSearch(p),
			"a queue": a.IsQueue(), "in a transient": a.IsInTransient(), "a sequence's state": a.IsSequenceState(p), "stacked": isEntry && a.IsStacked(p),
			"of unknown range": a.CountsToUnknown(p),
		})
	},
	"name": func(a *growth.Addition, _ *growth.Repeat) []string {
		if !a.Name().Present() {
			return nil
		}
		return []string{"to `" + retention.Spell(a.Name()) + "`"}
	},
	"carriers": func(a *growth.Addition, p *growth.Repeat) (words []string) {
		for _, carrier := range a.Carriers(p) {
			words = append(words, "by `"+retention.Spell(carrier)+"`")
		}
		return words
	},
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

func holding(claims map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(claims)), func(word string) bool { return !claims[word] })
}

// answers returns, by line, what the additions of a survey say to the questions. Unseen callers count only where nothing else repeats.
func answers(survey growth.Result, asked []string) map[int][]string {
	lines := map[int][]string{}
	for _, a := range survey.Additions {
		for _, p := range a.Repeats {
			site, ok := a.Site(p)
			unseen := p.Entry == nil && !p.IsLoop()
			if !ok || unseen && len(a.Repeats) > 1 {
				continue
			}
			words := []string{[...]string{"adds", "registers", "carries"}[a.Kind] + when(unseen, " if called")}
			for _, name := range asked {
				words = append(words, questions[name](a, p)...)
			}
			line := retention.Locate(site.Op).Start.Line
			lines[line] = append(lines[line], strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", "))
		}
	}
	return lines
}
