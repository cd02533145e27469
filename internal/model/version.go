package model

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is a release's first three numbers, then -1, 0 or 1 for "just
// before", "at" and "just after" it, which turns open bounds into closed ones.
type version [4]int

var (
	oldest = version{math.MinInt}
	newest = version{math.MaxInt}
	clause = regexp.MustCompile(`^(===|==|~=|!=|<=|>=|<|>|\^|~)?\s*v?(\d+(?:\.\d+)*)(\.\*)?[\w.+-]*$`)
)

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

// span is the closed range of versions that a specifier allows.
type span struct{ low, high version }

func parseSpan(specifier string) (span, error) {
	allowed := span{oldest, newest}
	for text := range strings.SplitSeq(specifier, ",") {
		if text = strings.TrimSpace(text); text == "" || text == "*" {
			continue
		}
		match := clause.FindStringSubmatch(text)
		if match == nil {
			return span{oldest, newest}, fmt.Errorf("%q is not a version range", specifier)
		}
		bound := clauseSpan(match[1], strings.Split(match[2], "."), match[3] != "")
		if allowed.low.before(bound.low) {
			allowed.low = bound.low
		}
		if bound.high.before(allowed.high) {
			allowed.high = bound.high
		}
	}
	return allowed, nil
}

func clauseSpan(operator string, numbers []string, wildcard bool) span {
	var at version
	numbers = numbers[:min(len(numbers), 3)]
	for i, number := range numbers {
		at[i], _ = strconv.Atoi(number) // only digits; an overflow gives the largest int
	}
	// endOf is the last version that shares the first n numbers.
	endOf := func(n int) version {
		end := version{math.MaxInt, math.MaxInt, math.MaxInt}
		copy(end[:n], at[:n])
		return end
	}
	last := at
	if wildcard {
		last = endOf(len(numbers))
	}
	switch operator {
	case ">=":
		return span{at, newest}
	case ">":
		last[3] = 1
		return span{last, newest}
	case "<=":
		return span{oldest, last}
	case "<":
		at[3] = -1
		return span{oldest, at}
	case "!=":
		return span{oldest, newest}
	case "~=":
		return span{at, endOf(max(len(numbers)-1, 1))}
	case "~":
		return span{at, endOf(min(len(numbers), 2))}
	case "^":
		if at[0] == 0 {
			return span{at, endOf(2)}
		}
		return span{at, endOf(1)}
	}
	return span{at, last}
}

// declaredSpan is the range that a project is taken to run on. Without a lower
// bound that is the newest version allowed; a specifier that names no versions,
// such as a URL, allows all.
func declaredSpan(specifier string) span {
	allowed, _ := parseSpan(specifier)
	if allowed.low == oldest {
		allowed.low = allowed.high
	}
	return allowed
}

func (s span) overlaps(other span) bool {
	return !s.high.before(other.low) && !other.high.before(s.low)
}
