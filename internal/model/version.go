package model

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is a release's first three numbers, then -1, 0 or 1 for "just before",
// "at" and "just after" it. Epochs and tags such as rc1 are not compared.
type version [4]int

var (
	oldest = version{math.MinInt}
	newest = version{math.MaxInt}
	clause = regexp.MustCompile(`^(===|[=~!<>]=|<>|[<>=^~])?\s*[vV]?(?:\d+!)?(\d+(?:\.\d+)*)(\.[*xX])?[\w.*+!-]*|^(?:==\s*)?\*[.*]*`)
)

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

// next returns the first version that does not share the first n numbers.
func (v version) next(n int) version {
	v[n-1]++
	clear(v[n:])
	return v
}

// span is the versions from low up to, but without, high.
type span struct{ low, high version }

// Range is a set of versions.
type Range struct{ alternatives [][]span }

// ParseRange reads a version specifier as pip or Poetry writes it. Commas or
// spaces part the clauses that must all hold, and || parts alternatives.
func ParseRange(specifier string) (Range, error) {
	var r Range
	for text := range strings.SplitSeq(strings.ReplaceAll(specifier, "||", "|"), "|") {
		allowed := []span{{oldest, newest}}
		for text = strings.TrimLeft(text, ", \t\r\n"); text != ""; text = strings.TrimLeft(text, ", \t\r\n") {
			match := clause.FindStringSubmatch(text)
			if match == nil {
				return Range{}, fmt.Errorf("%q is not a version range", specifier)
			}
			if text = text[len(match[0]):]; match[2] != "" {
				allowed = intersect(allowed, clauseSpans(match[1], strings.Split(match[2], "."), match[3] != ""))
			}
		}
		r.alternatives = append(r.alternatives, allowed)
	}
	return r, nil
}

func clauseSpans(operator string, numbers []string, wildcard bool) []span {
	var at version
	given := min(len(numbers), 3)
	for i, number := range numbers[:given] {
		n, _ := strconv.ParseInt(number, 10, 31) // Only digits; an overflow gives the largest.
		at[i] = int(n)
	}
	past := at.next(len(at))
	if wildcard {
		past = at.next(given)
	}
	switch operator {
	case ">=":
		return []span{{at, newest}}
	case ">":
		return []span{{past, newest}}
	case "<=":
		return []span{{oldest, past}}
	case "<":
		return []span{{oldest, at}}
	case "!=", "<>":
		return []span{{oldest, at}, {past, newest}}
	case "~=":
		past = at.next(min(max(len(numbers)-1, 1), 3))
	case "~":
		past = at.next(min(given, 2))
	case "^":
		kept := 1
		for kept < given && at[kept-1] == 0 {
			kept++
		}
		past = at.next(kept)
	}
	return []span{{at, past}}
}

// intersect keeps the order of sorted spans.
func intersect(some, others []span) []span {
	var common []span
	for _, s := range some {
		for _, other := range others {
			if other.low.before(s.low) {
				other.low = s.low
			}
			if s.high.before(other.high) {
				other.high = s.high
			}
			if other.low.before(other.high) {
				common = append(common, other)
			}
		}
	}
	return common
}

// Overlaps reports whether some version is in both ranges.
func (r Range) Overlaps(other Range) bool {
	return len(intersect(slices.Concat(r.alternatives...), slices.Concat(other.alternatives...))) > 0
}

// declaredRange is the versions that a project is taken to run on. For an
// alternative without a lower bound that is the newest that it allows. A specifier
// that cannot be read or met says no more than an empty one.
func declaredRange(specifier string) Range {
	r, _ := ParseRange(specifier)
	r.alternatives = slices.DeleteFunc(r.alternatives, func(allowed []span) bool { return len(allowed) == 0 })
	if len(r.alternatives) == 0 {
		return declaredRange("")
	}
	for i, allowed := range r.alternatives {
		if allowed[0].low == oldest {
			high := allowed[len(allowed)-1].high
			last := high
			last[len(last)-1]--
			r.alternatives[i] = []span{{last, high}}
		}
	}
	return r
}
