package rules

import (
	"fmt"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/growth"
	"unleak/internal/ir"
	"unleak/internal/retention"
	"unleak/internal/summary"
)

// Planner is given each finding with what a fix is to end, and is given a better one if that turns up at the same place. It must keep neither.
type Planner interface {
	Add(*finding.Finding, *retention.Chain)
	AddGrowth(*finding.Finding, *Growth, *summary.Engine)
}

// Check returns the findings of a module, without suggestions.
func Check(engine *summary.Engine, module *ir.Module, planner Planner) []finding.Finding {
	return check(engine, retention.NewFinder(engine, module), module, planner)
}

func check(engine *summary.Engine, finder *retention.Finder, module *ir.Module, planner Planner) []finding.Finding {
	m := merger{planner: planner, inTest: retention.IsTest(module)}
	var surveyed growth.Result
	const survey = "the search for growth"
	m.attempt(survey, module.Body.Op, func() error {
		surveyed = growth.Survey(engine.Context(), engine.Resolver, module)
		return nil
	})
	defer surveyed.Close()
	m.repeats = surveyed.Repeated
	report := m.add
	for _, f := range module.Funcs {
		if finder.Exhausted() {
			m.giveUp(f.Op, "the rest of the file, since %v", graph.ErrWork)
			return m.findings
		}
		m.attempt(f.Name, f.Op, func() error { return Find(finder, f, report) })
	}
	for _, class := range module.Classes {
		if !finder.Exhausted() {
			m.attempt(class.Name, class.Op, func() error {
				return finder.InspectInherited(class, func(s *retention.Search) { apply(finder, s, report) })
			})
		}
	}
	m.weighTangles()
	m.attempt(survey, module.Body.Op, func() error {
		for _, a := range surveyed.Additions {
			if r, g := judge(a); r != nil {
				m.addGrowth(r, g, engine)
			}
		}
		return nil
	})
	return m.findings
}

// attempt checks a function or a class. A panic costs only that part.
func (m *merger) attempt(name string, part ir.Op, find func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			m.findings = append(m.findings, Interrupted(retention.Locate(part), cause, " in `"+name+"`"))
		}
	}()
	if err := find(); err != nil {
		m.giveUp(part, "`%s`, since %v", name, err)
	}
}

func (m *merger) giveUp(part ir.Op, format string, args ...any) {
	m.findings = append(m.findings, NotChecked(retention.Locate(part), fmt.Sprintf(format, args...)))
}

// Find passes each leak that f makes to report, which must not keep the chain.
// It returns graph.ErrWork if it had to stop early.
func Find(finder *retention.Finder, f *ir.Func, report func(*Rule, *retention.Chain)) error {
	return finder.Inspect(f, func(s *retention.Search) { apply(finder, s, report) })
}

// apply runs the rules on one graph, and gives each store to the first that blames it.
func apply(finder *retention.Finder, s *retention.Search, report func(*Rule, *retention.Chain)) {
	taken := map[*graph.Edge]bool{}
	for _, r := range byRank {
		for _, c := range r.search(s) {
			if taken[c.Store] {
				continue
			}
			taken[c.Store] = true
			for _, e := range c.Covers {
				taken[e] = true
			}
			if finder.Adopt(s.Graph, c); r.weigh(c) {
				report(r, c)
			}
		}
	}
}

// Notable is for summary.Engine.Notable. It reports whether the search of any rule has a candidate in g.
func Notable(engine *summary.Engine, g *graph.Graph) bool {
	return retention.Notable(engine.Resolver, g, hasCandidate)
}

func hasCandidate(s *retention.Search) bool {
	return slices.ContainsFunc(byRank, func(r *Rule) bool { return len(r.search(s)) > 0 })
}
