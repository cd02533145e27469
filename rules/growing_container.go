package rules

import (
	"fmt"

	"unleak/internal/finding"
	"unleak/internal/growth"
	"unleak/internal/retention"
)

// A container that outlasts the code which adds to it grows for as long as that code repeats.
//
//	@app.post("/upload")
//	def upload(): SEEN.append(request.data)
func init() {
	register(&Rule{
		Code: "ULK018", Name: "growing-container",
		Summary: "A container gains an entry again and again, and ordinary use takes none out",
		rank:    180,
		grows:   gainsEntries,
		tell: func(g *Growth, f *finding.Finding) {
			f.Message, f.Label = fmt.Sprintf("%s gains an entry for each %s, and nothing takes one out", g.Place(), g.Repeat.Each()), "stays in "+g.Place()
		},
	})
}

var (
	openToOthers  = retention.Doubt{ID: "open-to-others", Sentence: "other files get at it too, and may take entries out"}
	oneConnection = retention.Doubt{ID: "one-connection", Sentence: "its owner may be short-lived, as that of one connection is"}
	ownData       = retention.Doubt{ID: "own-data", Sentence: "it may be data that the program is there to keep"}
	onePass       = retention.Doubt{ID: "one-pass", Sentence: "it stops growing once it has the whole data set, which may be small"}
	startsAfresh  = retention.Doubt{ID: "starts-afresh", Sentence: "the loop ends, and one around it makes the container anew"}
	mayBeResult   = retention.Doubt{ID: "may-be-result", Sentence: "it lasts for one call, whose loop may be short or meant to collect these"}
	mayBeSmall    = retention.Doubt{ID: "may-be-small", Sentence: "the loop ends, and its entries may be few or small"}
)

// manyEntries is the number of turns from which a counted loop can fill a container that matters.
const manyEntries = 100

func gainsEntries(g *Growth) bool {
	p := g.Repeat
	if bounded, _ := g.Limit(); g.Kind != growth.Entry || bounded || g.Replaces() || !g.IsKnownContainer() {
		return false
	}
	keyed, variety := g.Key(p)
	if keyed && variety == "" || !isLeftOver(g) || !g.stays() {
		return false
	}
	switch {
	case (g.IsOpenToOthers() || g.IsQueue()) && !g.IsInScript():
		g.suspect(openToOthers)
	case p.IsLoop() && (p.Op.IsConstant() || g.IsJoin()) && !g.IsInScript() && g.Lifetime() == growth.Owner && !g.IsInSingleton():
		g.suspect(oneConnection)
	case g.IsReplay():
		g.suspect(onePass)
	case mayBeOwnData(g):
		g.suspect(ownData)
	case !keyed && g.FollowsSearch(p):
		g.suspect(fewKeys)
	case g.DependsOnOtherFiles(p):
		g.suspect(farCondition)
	case g.HasVagueKey() && (g.HasCheckedKey(p) || g.Store().Module != g.Site.Op.Module):
		// The name of an exchange or a package looks like any other word of a request.
		g.suspect(fewKeys)
	}
	switch {
	case g.IsReplay():
		g.adds = "each batch of the first pass"
	case keyed && !g.IsSet():
		g.adds = "an entry under a new key, from " + variety
	default:
		g.adds = "`" + g.Stored() + "`"
	}
	return true
}

// mayBeOwnData tells a service's users, posts or ban list from its logs, caches and finished work.
func mayBeOwnData(g *Growth) bool {
	p, sort := g.Repeat, g.Sort(g.Repeat)
	if p.Pace() != growth.Endless || g.IsCache() || g.PosesAsOwn() || sort == growth.Callback || sort == growth.Future {
		return false
	}
	switch keyed, _ := g.Key(p); {
	case g.IsReadWhole(), !keyed && (g.MayBeRead() || g.IsItem()):
		return true
	case !keyed:
		// The latest orders are shown as the latest lines of a log are, and an object may have readers in any file.
		return !p.IsLoop() && !g.IsNamedLog() && g.Costly() == "" && (g.IsTailed() || g.Lifetime() != growth.Process)
	case !g.HasClientsKey():
		return false
	case g.IsMemo(p):
		// One client for each region is made on a miss, too.
		return g.HasVagueKey() && !g.IsNamedCache() && g.Costly() == ""
	}
	return g.IsConsulted() || g.MayBeRead() || sort != growth.Data
}

// isLeftOver tells what piles up from what the program means to collect.
func isLeftOver(g *Growth) bool {
	p, sort := g.Repeat, g.Sort(g.Repeat)
	keyed, _ := g.Key(p)
	switch {
	case p.Pace() == growth.Endless:
		// try: while True: chunks.append(...); except OSError: return chunks
		isLocal := g.Lifetime() == growth.Call || g.IsMadeFor(p)
		return !p.IsLoop() || (!isLocal || !g.IsUsedAfter(p)) && !g.IsSeries(p)
	case p.Pace() == growth.Unknown:
		// Most such functions fill a registry at import. One that makes up a new key for each entry is worth a look.
		g.suspect(mayRunOnce)
		lasts, mapping := g.Lifetime() == growth.Process || g.IsInSingleton(), keyed && !g.IsSet()
		return !p.IsLoop() && lasts && mapping && sort != growth.Definition
	case sort == growth.Definition, sort == growth.Little && !keyed:
		return false // Each entry costs a pointer or little more.
	case 0 < p.Count() && p.Count() < manyEntries, p.IsLoop() && p.IsInNetwork(), g.IsRenewed(p, growth.Long):
		return false // There are few: those of a short loop, of one forward pass, or of one episode.
	case g.IsCache(), g.IsReplay():
		return true
	case g.PosesAsOwn() && p.IsLoop():
		// One call's results are by design. Only the next call shows the fault.
		if g.IsDirect(p) {
			g.suspect(mayRunOnce)
		}
		return true
	case !p.IsLoop() && (!p.Entry.Collects || g.PosesAsOwn()):
		return sort != growth.Other && sort != growth.Little
	case sort == growth.Callback && g.IsInScript():
		return !g.IsDirect(p) // Calling the listeners is no use of the old ones.
	case g.IsUsed(p):
		return false
	case !g.IsInScript():
		// Other files can read what this one only fills.
		return !p.IsLoop() && g.IsPrivate() && sort != growth.Other
	}
	if g.Costly() == "" && ((sort == growth.Other || g.IsPlainTuple()) && !keyed || p.Count() == 0) {
		g.suspect(mayBeSmall)
	}
	if g.IsMadeInLoop(p) {
		g.suspect(startsAfresh)
	}
	if g.IsDirect(p) && p.Count() == 0 && g.Lifetime() == growth.Call {
		g.suspect(mayBeResult)
	}
	// What a script's loop lists under the reader's eyes is meant, unless it is costly and never looked at. What it joins to is its result.
	return !g.IsDirect(p) || g.Costly() != "" && !g.IsConsulted() && g.IsInMain() && !g.IsJoin()
}
