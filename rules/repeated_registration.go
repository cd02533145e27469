package rules

import (
	"fmt"

	"unleak/internal/finding"
	"unleak/internal/growth"
	"unleak/internal/notebook"
	"unleak/internal/retention"
)

// A library keeps what is registered with it until it is told otherwise.
//
//	for image in images: layer.register_forward_hook(record)
func init() {
	register(&Rule{
		Code: "ULK019", Name: "repeated-registration",
		Summary: "Each call registers one more hook, handler, figure or the like, and nothing undoes that",
		rank:    170,
		grows:   registersAgain,
		tell: func(g *Growth, f *finding.Finding) {
			f.Message, f.Label = fmt.Sprintf("each %s adds %s to %s, and nothing undoes that", g.Repeat.Each(), g.Table.What, g.Place()), "never undone"
		},
	})
}

var (
	endsWithCell = retention.Doubt{ID: "ends-with-cell", Sentence: "a notebook undoes it when the cell ends"}
	mayEnd       = retention.Doubt{ID: "may-end", Sentence: "code out of sight may end it, or the loop"}
	passedOn     = retention.Doubt{ID: "passed-on", Sentence: "other code gets it, and may undo that"}
)

func registersAgain(g *Growth) bool {
	p := g.Repeat
	if g.Kind != growth.Registration {
		return false
	}
	// A table with keys takes each just once.
	keyed, variety := g.Key(p)
	if keyed && variety == "" || !g.stays() {
		return false
	}
	if p.Pace() == growth.Unknown {
		// An object's own parts are set up by its methods, a figure that is returned is its caller's to close, and a
		// callback or a worker is mostly for the whole process.
		if g.suspect(mayRunOnce); g.Lifetime() != growth.Process || g.IsHandedOut() || g.IsCallback() {
			return false
		}
	}
	if g.NeverEnds() && p.IsLoop() && !g.IsInScript() {
		g.suspect(mayEnd)
	}
	if g.DependsOnOtherFiles(p) {
		g.suspect(farCondition)
	}
	// writer.add_figure("loss", figure) closes it.
	if g.Undoer() != "" && !g.IsCallback() && g.IsHandedOut() {
		g.suspect(passedOn)
	}
	if g.Table.PerCell && notebook.Named(g.Site.Op.Module.Path) && p.Pace() != growth.Endless && !p.IsOverBatches() {
		g.suspect(endsWithCell)
	}
	// Whoever labels a metric by a field of a request mostly knows its values.
	if g.Table.Key != "" && g.HasVagueKey() {
		g.suspect(fewKeys)
	}
	if g.adds = g.Table.What; g.Table.Key != "" && keyed {
		g.adds += ", under a new key from " + variety
	}
	return true
}
