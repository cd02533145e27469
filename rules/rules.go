// Package rules says which retention chains are leaks, and in what words. A
// rule is a query on a chain: it sees no syntax and names no library.
package rules

import (
	"embed"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/retention"
)

//go:embed *.md
var pages embed.FS

// Rule is one kind of leak.
type Rule struct {
	Code, Name string
	// Summary is one sentence without a full stop.
	Summary string

	// match reports whether the chain is of this kind. It may assume that no
	// rule before it in byPrecedence has matched.
	match func(*retention.Chain) bool
	// explain returns the message, and a label for the marked span.
	explain func(*retention.Chain) (message, label string)
	// needsCost makes a finding a note unless it holds something costly.
	needsCost bool
}

// Page returns the rule's documentation, in Markdown.
func (r *Rule) Page() string {
	text, _ := pages.ReadFile(r.Name + ".md") // a test checks that every rule has a page
	return string(text)
}

// Unchecked is the rule for a file that could not be checked.
var Unchecked = &Rule{Code: "ULK000", Name: "unchecked-file", Summary: "A file could not be read, parsed or analysed"}

// UnusedSuppression is the rule for a suppression comment that has no effect.
var UnusedSuppression = &Rule{Code: "ULK017", Name: "unused-suppression", Summary: "A suppression comment silences nothing"}

// byPrecedence goes from the particular to the general, so that one cause gives one finding.
var byPrecedence = []*Rule{
	deadWeakref, finalizerHoldsObject, weakContainer, graphAccumulation, localClass, autogradCtx,
	classKeyCache, instanceCache, tensorHook, exceptionCycle, recursiveClosure, closureCycle,
	boundMethodAttr, boundMethodHook, globalRegistry, backReference,
}

// All returns the rules in the order of their codes.
func All() []*Rule {
	return slices.SortedFunc(slices.Values(append([]*Rule{Unchecked, UnusedSuppression}, byPrecedence...)), func(a, b *Rule) int {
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

// Judge returns the finding for a chain, without suggestions.
func Judge(c *retention.Chain) (f finding.Finding, leaks bool) {
	i := slices.IndexFunc(byPrecedence, func(r *Rule) bool { return r.match(c) })
	if i < 0 {
		return f, false
	}
	r := byPrecedence[i]
	f = finding.Finding{
		Code: r.Code, Rule: r.Name, Location: c.Location(), Scope: c.Scope(),
		Origin: retention.Name(c.Origin()), Chain: c.Links(), Until: until(c), Costly: c.Costly,
		Signature: c.Signature(),
	}
	f.Severity, f.Doubt = severity(r, c)
	f.Message, f.Label = r.explain(c)
	return f, true
}
