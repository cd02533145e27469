package fix

import (
	"fmt"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

// An object is freed only when its last chain ends. This file keeps a fix from being applied where another
// chain, which no fix ends, holds the same object in every run.

// everyHold makes a form that ends each way in which the stored value holds the subject, such as all
// entries of a table, with the first of the forms that fits it.
func everyHold(forms ...form) form {
	return func(d *draft) bool {
		if !d.merge(d.Chain, forms) {
			return false
		}
		for _, other := range d.otherHolds() {
			if !d.merge(other, forms) {
				d.adviceOnly = true
				d.fix.Title += heldToo(retention.Place(other.Edges[len(other.Edges)-1]), name(d.Subject))
				break
			}
		}
		return true
	}
}

// merge adds the edits of the first form that fits the chain. The first chain names the fix.
func (d *draft) merge(chain *retention.Chain, forms []form) bool {
	for _, write := range forms {
		part := draft{Chain: chain, source: d.source, mayCreate: d.mayCreate}
		if !write(&part) || part.failed {
			continue
		}
		if chain == d.Chain {
			*d = part
			return true
		}
		for _, e := range part.fix.Edits {
			if !slices.Contains(d.fix.Edits, e) {
				d.fix.Edits = append(d.fix.Edits, e)
			}
		}
		for _, want := range part.wanted {
			d.require(want)
		}
		if part.fix.Definition != "" || part.creates != "" {
			d.fix.Definition, d.creates = part.fix.Definition, part.creates
		}
		d.adviceOnly = d.adviceOnly || part.adviceOnly
		return true
	}
	return false
}

// otherHolds returns a chain for each further reference to the subject from what the store keeps.
func (d *draft) otherHolds() (chains []*retention.Chain) {
	met := map[*graph.Object]bool{d.Store.To: true, d.Store.From: true}
	at := slices.Index(d.Edges, d.Store)
	if at < 0 {
		return nil
	}
	paths := [][]*graph.Edge{d.Edges[:at+1]}
	// Each side of `a if c else b` is a store of its own.
	for _, e := range d.Store.From.Out {
		if e.Site.Node == d.Store.Site.Node && e.Label == d.Store.Label && e.Holds() && !e.Loaded && !met[e.To] {
			met[e.To], paths = true, append(paths, append(slices.Clone(d.Edges[:at]), e))
		}
	}
	for ; len(paths) > 0; paths = paths[1:] {
		holder := paths[0][len(paths[0])-1].To
		if holder == d.Subject || holder.Origin != graph.Made {
			continue
		}
		for _, e := range holder.Out {
			path := append(slices.Clone(paths[0]), e)
			switch {
			case !e.Holds() || e.Strength != graph.Strong || !e.Coexists(path[at]):
			case e.To == d.Subject && !slices.ContainsFunc(d.Edges, func(own *graph.Edge) bool { return own.From == holder && own.To == e.To }):
				chain := *d.Chain
				chain.Edges, chain.Store = path, path[at]
				chains = append(chains, &chain)
			case !met[e.To]:
				met[e.To], paths = true, append(paths, path)
			}
		}
	}
	return chains
}

func heldToo(place, subject string) string {
	return fmt.Sprintf("; this alone frees nothing, since %s holds `%s` too", place, subject)
}

// leak is what the fixes of other findings need to know about one.
type leak struct {
	at    finding.Position
	fixes []Fix
	// place and subject are in the words of a title.
	place, subject             string
	proven, permanent, demoted bool
	// rivals hold the same object whenever this chain does.
	rivals []*leak
	// outside is the place of such a chain that the code of another file makes.
	outside string
	// class is that of an instance that a method leaves held, and always says that the constructor does so for each.
	class  *resolve.Class
	always bool

	// These are part of the function's graph, and mean nothing once another function is looked at.
	function *lower.Func
	object   *graph.Object
	store    *graph.Edge
}

// Add plans the fixes of a finding. The findings of one function are added one after the other.
func (p *Planner) Add(found *finding.Finding, chain *retention.Chain) {
	l := &leak{
		at: found.Location.Start, fixes: p.Plan(found.Code, chain), place: retention.Place(chain.Store), permanent: chain.Permanent(),
		function: chain.Graph.Func, object: freed(chain), store: chain.Store,
	}
	p.cases = slices.DeleteFunc(p.cases, func(other *leak) bool { return other.at == l.at })
	if l.object != nil {
		l.subject, l.proven, l.outside = name(l.object), chain.Doubt == "" && !chain.Unproven(), heldOutside(chain, l.object)
		if l.object.Has(graph.Receiver) && classOf(l.object) != nil {
			l.class = classOf(l.object)
			l.always = chain.Store.Branch == nil && l.object == chain.Subject && p.constructs(l.function, nil)
		}
		for _, other := range p.cases {
			l.meet(other)
			other.meet(l)
		}
	}
	p.cases = append(p.cases, l)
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

// meet records the other as a rival, if it is one.
func (l *leak) meet(other *leak) {
	if other.object == nil || !other.proven || l.permanent && !other.permanent {
		return
	}
	alongside := l.function == other.function && l.object == other.object && l.store.Branch.Within(other.store.Branch) && l.store.Coexists(other.store)
	// A method that stores into the same attribute replaces what the constructor put there.
	if alongside || l.function != other.function && other.always && l.class != nil && slices.Contains(l.class.MRO, other.class.Def) && l.place != other.place {
		l.rivals = append(l.rivals, other)
	}
}

// constructs reports whether f is a constructor, or is called by a statement at the top level of one.
func (s *source) constructs(f *lower.Func, callees []*lower.Func) bool {
	if f.Class == nil || f.Name == "__init__" || f.Name == "__post_init__" || slices.Contains(callees, f) {
		return f.Class != nil && !slices.Contains(callees, f)
	}
	return slices.ContainsFunc(f.Class.Methods, func(caller *lower.Func) bool {
		return caller.Node.Kind == parser.FunctionDef && caller.First() != nil && slices.ContainsFunc(body(caller.Node), func(statement *parser.Node) bool {
			if statement.Kind != parser.ExprStmt && statement.Kind != parser.Assign {
				return false
			}
			call := statement.Last()
			return call.Is(parser.Call) && call.Kids[0].Kind == parser.Attribute && call.Kids[0].Text == f.Name && isName(call.Kids[0].Kids[0], caller.First().Name)
		}) && s.constructs(caller, append(callees, f))
	})
}

// heldOutside returns the place of a cycle through a callback of the object that a callee in another file leaves, or "".
func heldOutside(chain *retention.Chain, object *graph.Object) string {
	for _, e := range object.Out {
		maker := e.Site.Innermost().Func
		if chain.Permanent() || e.Loaded || !e.Holds() || slices.Contains(chain.Edges, e) || maker == nil || maker.Module() == chain.Site.Func.Module() ||
			!chain.Store.Branch.Within(e.Branch) || e.Role == graph.Attribute && e.Label == chain.Store.Label {
			continue
		}
		rival := retention.Chain{Edges: graph.Cycle(e)}
		if len(rival.Edges) > 0 && !rival.Unproven() && rival.Binding() != nil && !slices.ContainsFunc(rival.Edges, func(step *graph.Edge) bool {
			return slices.Contains(chain.Edges, step) || step.Site.Innermost().Func != nil && step.Site.Innermost().Func.Module() == chain.Site.Func.Module()
		}) {
			return retention.Place(e)
		}
	}
	return ""
}

// Suggest gives their suggestions to the findings that are reported. One that was added and is not among them,
// since a comment suppresses it, will not be fixed.
func (p *Planner) Suggest(reported []finding.Finding) {
	findings := map[*leak]*finding.Finding{}
	for _, l := range p.cases {
		if i := slices.IndexFunc(reported, func(f finding.Finding) bool { return f.Location.Start == l.at && len(f.Chain) > 0 }); i >= 0 {
			findings[l] = &reported[i]
		}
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
			found.Suggestions = append(found.Suggestions, fix.show(p.module.File))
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
