// Package rules says what a leak is. Each rule has a file with its search, its doubts and its
// wording, over the queries of package retention. It sees no syntax and names no library.
package rules

import (
	"embed"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
)

//go:embed *.md
var pages embed.FS

// Rule is one kind of leak.
type Rule struct {
	Code, Name string
	// Summary is one sentence without a full stop.
	Summary string

	// rank is the one precedence among rules, and goes from the particular to the general. A store belongs
	// to the rule of the lowest rank whose search blames it, even if that rule's weighing then drops it.
	rank int
	// search returns the candidates in a graph. It runs on every graph, also while summaries are made.
	search func(*retention.Search) []*retention.Chain
	// weigh looks beyond the graph. It adds doubts, and reports whether the chain is still a finding.
	weigh func(*retention.Chain) bool
	// commonplace makes a finding low unless something shows that it holds much, or is made often.
	commonplace bool
	// explain sets the finding's Message and Label, and may change what else has been derived from the chain.
	explain func(*retention.Chain, *finding.Finding)
	// cause, if it is set and returns one, names the place that makes several chains one finding.
	cause func(*retention.Chain) (ir.Op, bool)

	// A rule about growth has these instead. grows reports whether an addition is a finding, and adds doubts. tell is its explain.
	grows func(*Growth) bool
	tell  func(*Growth, *finding.Finding)
}

// byRank has the rules that search, and aboutGrowth the others.
var byRank, aboutGrowth []*Rule

// register is called by each rule's file.
func register(r *Rule) {
	list := &byRank
	if r.grows != nil {
		list = &aboutGrowth
	}
	*list = append(*list, r)
	slices.SortFunc(*list, func(a, b *Rule) int { return a.rank - b.rank })
}

// Page returns the rule's documentation, in Markdown.
func (r *Rule) Page() string {
	text, _ := pages.ReadFile(r.Name + ".md") // a test checks that every rule has a page
	return string(text)
}

// UnusedSuppression is the rule for a suppression comment that has no effect.
var UnusedSuppression = &Rule{Code: "ULK017", Name: "unused-suppression", Summary: "A suppression comment silences nothing"}

// All returns the rules in the order of their codes.
func All() []*Rule {
	return slices.SortedFunc(slices.Values(slices.Concat([]*Rule{Unchecked, UnusedSuppression}, byRank, aboutGrowth)), func(a, b *Rule) int {
		return strings.Compare(a.Code, b.Code)
	})
}

// Lookup finds a rule by its code or its name.
func Lookup(codeOrName string) (*Rule, bool) {
	for _, r := range All() {
		if strings.EqualFold(r.Code, codeOrName) || r.Name == codeOrName {
			return r, true
		}
	}
	return nil, false
}

// where returns the chains that match.
func where(chains []*retention.Chain, match func(*retention.Chain) bool) (matching []*retention.Chain) {
	for _, c := range chains {
		if match(c) {
			matching = append(matching, c)
		}
	}
	return matching
}

// each returns the chains that the edges start. For most, chain returns nil.
func each(s *retention.Search, edges []*graph.Edge, chain func(*retention.Search, *graph.Edge) *retention.Chain) (chains []*retention.Chain) {
	for _, e := range edges {
		if c := chain(s, e); c != nil {
			chains = append(chains, c)
		}
	}
	return chains
}
