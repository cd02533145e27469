package mend

import (
	"regexp"
	"slices"
	"strings"

	"unleak/parser"
)

// cut puts `pass` in the place of each statement that does not parse. A header goes with
// its block, whose lines would mean something else under the one above.
func cut(text string, fault *parser.Error, check Check) (sound string, ok bool) {
	lines := source(linesOf(text))
	for range maxTries {
		if fault.Line > len(lines)+1 {
			break
		}
		at, mended := min(fault.Line, len(lines))-1, false
		// An error shows in its statement, or in the one after.
		outer := lines.outer(at)
		for _, start := range slices.Compact([]int{at, lines.above(at), outer, lines.outer(outer)}) {
			if start < 0 {
				continue
			}
			rest, first, next := lines.without(start)
			text = strings.Join(rest, "")
			left := check(text)
			if left == nil {
				return text, true
			}
			if mended = *left != *fault && (left.Line <= first || left.Line > next+1); mended {
				lines, fault = rest, left
				break
			}
		}
		if !mended {
			break
		}
	}
	return "", false
}

// source is lines, with their ends.
type source []string

// continues matches a line that belongs to the statement above, although it is no deeper.
var continues = regexp.MustCompile(`^([)\]}]|(else|elif|except|finally)\b)`)

func (s source) code(i int) string { return strings.TrimLeft(s[i], " \t") }
func (s source) depth(i int) int   { return len(s[i]) - len(s.code(i)) }

func (s source) isBlank(i int) bool {
	code := strings.TrimSpace(s[i])
	return code == "" || code[0] == '#'
}

// above returns the nearest line of code before one, or -1.
func (s source) above(i int) int {
	for i--; i >= 0 && s.isBlank(i); {
		i--
	}
	return i
}

// outer returns the nearest line of code before one that is less deep, or -1.
func (s source) outer(i int) int {
	outer := s.above(i)
	for outer >= 0 && s.depth(outer) >= s.depth(i) {
		outer = s.above(outer)
	}
	return max(outer, -1)
}

// without returns as many lines, less the statement that starts at one. That runs from first to before next.
func (s source) without(start int) (rest source, first, next int) {
	depth := s.depth(start)
	for first = start; s.above(first) >= 0 && s.depth(s.above(first)) == depth && strings.HasPrefix(s.code(s.above(first)), "@"); {
		first = s.above(first)
	}
	rest = slices.Clone(s)
	for next = first; next < len(s); next++ {
		if s.isBlank(next) && next != start {
			continue
		}
		if next > start && (s.depth(next) < depth || s.depth(next) == depth && !continues.MatchString(s.code(next))) {
			break
		}
		rest[next] = "\n"
	}
	rest[first] = s[start][:depth] + "pass\n"
	return rest, first, next
}
