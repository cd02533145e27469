package project

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"unleak/internal/model"
)

// A project is taken to run on each of these platforms, under every Python that it allows.
var platforms = [...]struct{ os, sys, system, machine, implementation string }{
	{"posix", "linux", "Linux", "x86_64", "CPython"},
	{"posix", "linux", "Linux", "aarch64", "CPython"},
	{"posix", "linux", "Linux", "x86_64", "PyPy"},
	{"posix", "darwin", "Darwin", "x86_64", "CPython"},
	{"posix", "darwin", "Darwin", "arm64", "CPython"},
	{"nt", "win32", "Windows", "AMD64", "CPython"},
}

// pythons counts the minor versions of Python 3 that are tried, from 3.0.
const pythons = 21

// environments is a set of pairs of a Python and a platform.
type environments [pythons * len(platforms)]bool

// variables has the values that markers read in each environment.
var variables = func() (all []map[string]string) {
	for minor := range pythons {
		for _, p := range platforms {
			latest := fmt.Sprintf("3.%d.99", minor)
			all = append(all, map[string]string{
				"python_version": fmt.Sprintf("3.%d", minor), "python_full_version": latest, "implementation_version": latest,
				"os_name": p.os, "sys_platform": p.sys, "platform_system": p.system, "platform_machine": p.machine,
				"platform_python_implementation": p.implementation, "implementation_name": strings.ToLower(p.implementation),
			})
		}
	}
	return all
}()

func matching(holds func(values map[string]string) bool) (set environments) {
	for i, values := range variables {
		set[i] = holds(values)
	}
	return set
}

var everywhere = matching(func(map[string]string) bool { return true })

func (e environments) and(other environments) environments {
	for i := range e {
		e[i] = e[i] && other[i]
	}
	return e
}

func (e environments) or(other environments) environments {
	for i := range e {
		e[i] = e[i] || other[i]
	}
	return e
}

// withPython returns the environments whose Python a specifier allows, or all
// if it allows none.
func withPython(specifier string) environments {
	if specifier == "" {
		return everywhere
	}
	allowed, _ := model.ParseRange(specifier)
	set := matching(func(values map[string]string) bool {
		minor, _ := model.ParseRange(values["python_version"] + ".*")
		return minor.Overlaps(allowed)
	})
	if set == (environments{}) {
		return everywhere
	}
	return set
}

var (
	markerToken    = regexp.MustCompile(`"[^"]*"|'[^']*'|not\s+in\b|[\w.]+|[<>=!~]+|\S`)
	markerOperator = regexp.MustCompile(`^([<>]=?|[=!~]=|===|(not\s+)?in)$`)
)

// withMarker returns the environments in which a PEP 508 marker holds. One that
// cannot be read holds in all.
func withMarker(text string) environments {
	m := markerReader{tokens: markerToken.FindAllString(text, -1)}
	if set := m.disjunction(); !m.failed && len(m.tokens) == 0 {
		return set
	}
	return everywhere
}

type markerReader struct {
	tokens []string
	failed bool
}

func (m *markerReader) accept(token string) bool {
	found := len(m.tokens) > 0 && m.tokens[0] == token
	if found {
		m.tokens = m.tokens[1:]
	}
	return found
}

func (m *markerReader) disjunction() environments {
	set := m.conjunction()
	for m.accept("or") {
		set = set.or(m.conjunction())
	}
	return set
}

func (m *markerReader) conjunction() environments {
	set := m.comparison()
	for m.accept("and") {
		set = set.and(m.comparison())
	}
	return set
}

func (m *markerReader) comparison() environments {
	if m.accept("(") {
		set := m.disjunction()
		m.failed = m.failed || !m.accept(")")
		return set
	}
	if len(m.tokens) < 3 || !markerOperator.MatchString(m.tokens[1]) {
		m.failed = true
		return everywhere
	}
	left, operator, right := m.tokens[0], m.tokens[1], m.tokens[2]
	m.tokens = m.tokens[3:]
	isVersion := slices.ContainsFunc([]string{left, right}, func(token string) bool { return strings.HasSuffix(token, "_version") })
	// Most environments share their operands with others.
	known := map[[2]string]bool{}
	return matching(func(values map[string]string) bool {
		operands := [2]string{operand(left, values), operand(right, values)}
		holds, ok := known[operands]
		if !ok {
			holds = compare(operands[0], operator, operands[1], isVersion)
			known[operands] = holds
		}
		return holds
	})
}

// operand returns a string's text or a variable's value, which is empty if it is not known.
func operand(token string, values map[string]string) string {
	if token[0] == '"' || token[0] == '\'' {
		return strings.Trim(token, token[:1])
	}
	return values[token]
}

func compare(left, operator, right string, isVersion bool) bool {
	switch {
	case strings.HasSuffix(operator, "in"):
		return strings.Contains(right, left) == (operator == "in")
	case isVersion:
		actual, _ := model.ParseRange(left)
		allowed, _ := model.ParseRange(operator + right)
		return actual.Overlaps(allowed)
	}
	return (left == right) == strings.HasPrefix(operator, "==")
}
