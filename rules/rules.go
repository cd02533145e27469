// Package rules says which retention chains are leaks, and in what words. A
// rule is a query on a chain: it sees no syntax and names no library.
package rules

import (
	"embed"
	"slices"
	"strings"
)

//go:embed *.md
var pages embed.FS

// Rule is one kind of leak.
type Rule struct {
	Code, Name string
	// Summary is one sentence without a full stop.
	Summary string
}

// Page returns the rule's documentation, in Markdown.
func (r *Rule) Page() string {
	text, _ := pages.ReadFile(r.Name + ".md") // a test checks that every rule has a page
	return string(text)
}

var all = []*Rule{
	{"ULK000", "unchecked-file", "A file could not be read, parsed or analysed"},
	{"ULK001", "bound-method-hook", "A bound method is registered on something that its object owns or that outlives it"},
	{"ULK002", "class-key-cache", "A long-lived cache is strongly keyed by a class"},
	{"ULK003", "autograd-ctx", "A tensor, or an owner of the output, is an attribute of an autograd context"},
	{"ULK004", "closure-cycle", "A closure is stored on something that it captures"},
	{"ULK005", "recursive-closure", "A nested function refers to itself and captures data"},
	{"ULK006", "bound-method-attr", "An object stores its own bound method"},
}

// All returns the rules in the order of their codes.
func All() []*Rule { return slices.Clone(all) }

// Lookup finds a rule by its code or its name.
func Lookup(codeOrName string) (*Rule, bool) {
	for _, r := range all {
		if strings.EqualFold(r.Code, codeOrName) || r.Name == codeOrName {
			return r, true
		}
	}
	return nil, false
}
