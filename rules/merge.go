package rules

import (
	"cmp"
	"fmt"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/growth"
	"unleak/internal/ir"
	"unleak/internal/retention"
	"unleak/internal/summary"
)

// merger keeps one finding for each cause in a file, however many chains show it: the most severe, then the
// one with the shortest chain, then the first. Two chains have one cause if they have an identity in common.
type merger struct {
	planner Planner
	inTest  bool
	// repeats has what makes a function run again and again.
	repeats  map[*ir.Func]*growth.Repeat
	findings []finding.Finding
	all      []*cause
	causes   map[identity]*cause
	// stores has the chains' findings under the innermost operations of their stores.
	stores map[ir.Op][]blamed
}

// blamed is the place at which a chain is reported, with its cause.
type blamed struct {
	op ir.Op
	*cause
}

// cause is what is known of one finding.
type cause struct {
	index int
	// like describes the chain that the fix was planned from, and own is set if that is of the function that the finding is in.
	like likeness
	own  bool
	// shown is what the finding was graded by, and owner the class whose instances its cycle keeps.
	shown evidence
	owner *ir.Class
	// inborn is set if every instance has that cycle.
	inborn bool
}

// likeness is what two chains have in common if one fix does for both.
type likeness struct {
	rule *Rule
	kind retention.Kind
	at   finding.Position
}

// identity is one way to tell a cause. Each kind sets only some fields.
type identity struct {
	start finding.Position
	code  string
	op    ir.Op
	links string
}

// identities returns those of a chain: where it is reported, its rule with its statement and line,
// and its links, or what its rule takes for the cause within the function.
func identities(r *Rule, c *retention.Chain, at finding.Position) []identity {
	all := []identity{{start: at}, {start: finding.Position{Line: at.Line}, code: r.Code, op: c.Site.Statement}, {code: r.Code, links: links(c)}}
	if r.cause != nil {
		if op, ok := r.cause(c); ok {
			all = append(all, identity{code: r.Code, op: op, links: fmt.Sprint(c.Graph.Func.Op.Index)})
		}
	}
	return all
}

// links spells a chain out by its ends and the innermost operation that makes each link. It is the
// same for each method that calls `_set_up(self)`, and differs once a caller makes a link itself.
func links(c *retention.Chain) string {
	place := func(n ir.Op) string { return fmt.Sprint(n.Module.ID, ":", n.Index) }
	end := func(o *graph.Object) string {
		if o.Has(graph.Receiver) {
			return place(o.Value.Class.Def.Op)
		}
		if o.Var != nil {
			return fmt.Sprint(o.Var.Scope.Module.ID, ".", o.Var.Index)
		}
		return place(o.Site.Op) + o.Name
	}
	parts := []string{end(c.Origin()), end(c.Subject)}
	for _, e := range c.Edges {
		if parts = append(parts, e.Label); !e.Loaded {
			parts = append(parts, place(e.Site.Innermost().Op))
		}
	}
	return strings.Join(parts, " ")
}

func (m *merger) add(r *Rule, c *retention.Chain) {
	defer c.Graph.Spell()()
	found := r.word(c)
	var e evidence
	e, found.Repeats = r.evidenceOf(c, m.repeats[c.Graph.Func])
	m.grade(e, &found)
	known, isNew := m.causeOf(identities(r, c, found.Location.Start))
	if isNew {
		m.findings = append(m.findings, found)
	}
	if m.stores == nil {
		m.stores = map[ir.Op][]blamed{}
	}
	store := c.Store.Site.Innermost().Op
	m.stores[store] = append(m.stores[store], blamed{c.Site.Op, known})
	known.inborn = known.inborn || isInEveryInstance(c)
	kept := &m.findings[known.index]
	graver := cmp.Or(cmp.Compare(found.Severity, kept.Severity), cmp.Compare(found.Impact, kept.Impact))
	if found.Code != kept.Code {
		graver = cmp.Compare(e.certainty(), known.shown.certainty())
	}
	better := isNew || cmp.Or(graver, len(kept.Chain)-len(found.Chain)) > 0
	// A caller's chain can say more, such as that a class is made at run time, but a fix for the same needs the function's own.
	alike := known.like == likeness{r, c.Kind, found.Location.Start}
	own := c.Site.Func == c.Graph.Func
	if better {
		*kept, known.shown, known.owner = found, e, ownerOf(c)
	}
	replan := better
	if alike && own != known.own {
		replan = own
	}
	if replan {
		known.like, known.own = likeness{r, c.Kind, found.Location.Start}, own
		m.planner.Add(kept, c)
	}
}

// addGrowth reports an addition. If a chain's rule has reported the store, that finding stays, with the evidence that it repeats.
func (m *merger) addGrowth(r *Rule, g *Growth, engine *summary.Engine) {
	found := g.word(r)
	e := g.evidence()
	e.costly = cmp.Or(found.Costly, e.costly)
	m.grade(e, &found)
	at := found.Location.Start
	var known *cause
	for _, other := range m.stores[g.Store()] {
		if g.passes(other.op) {
			known = other.cause
		}
	}
	isNew := false
	if known == nil {
		// Of the calls in a file that reach one store, the first stands for all.
		known, isNew = m.causeOf([]identity{{start: at}, {start: finding.Position{Line: at.Line}, code: r.Code, op: g.Site.Statement}, {code: r.Code, op: g.Store()}})
	}
	if isNew {
		m.findings = append(m.findings, found)
	}
	switch kept := &m.findings[known.index]; {
	case isNew || known.like.rule == nil && found.Severity > kept.Severity:
		*kept = found
		m.planner.AddGrowth(kept, g, engine)
	case known.like.rule != nil && kept.Repeats.Adds == "" && found.Repeats.Reason != "":
		wasNote := kept.Severity == finding.Note
		if kept.Repeats = found.Repeats; found.Severity == finding.Note {
			break
		}
		e.costly, e.permanent = cmp.Or(kept.Costly, e.costly), e.permanent || kept.Severity == finding.Error
		m.grade(e, kept)
		// The cycle is then the least of it, since the collector frees none of this.
		if wasNote && known.like.kind == retention.Cycle {
			found.Code, found.Rule, found.Location, found.Scope = kept.Code, kept.Rule, kept.Location, kept.Scope
			*kept = found
			m.planner.AddGrowth(kept, g, engine)
		}
	}
}

func (m *merger) grade(e evidence, f *finding.Finding) {
	e.inTest = m.inTest
	e.grade(f)
}

// causeOf returns the cause that has one of the identities, or a new one for the next finding.
func (m *merger) causeOf(ids []identity) (known *cause, isNew bool) {
	if m.causes == nil {
		m.causes = map[identity]*cause{}
	}
	for _, id := range ids {
		known = cmp.Or(known, m.causes[id])
	}
	if isNew = known == nil; isNew {
		known = &cause{index: len(m.findings)}
		m.all = append(m.all, known)
	}
	for _, id := range ids {
		m.causes[id] = cmp.Or(m.causes[id], known)
	}
	return known, isNew
}
