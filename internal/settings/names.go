package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"unleak/internal/finding"
	"unleak/rules"
)

// Severities names the severities, the highest first.
var Severities = []string{finding.Error.String(), finding.Warning.String(), finding.Note.String()}

// SeverityNamed reads the value of fail-on.
func SeverityNamed(name string) (finding.Severity, error) {
	if i := slices.Index(Severities, name); i >= 0 {
		return finding.Error - finding.Severity(i), nil
	}
	return 0, fmt.Errorf("unknown severity %q; fail-on takes error, warning or note", name)
}

// UnknownRule is the error for a name that no rule answers to.
func UnknownRule(name string) error {
	var names []string
	for _, rule := range rules.All() {
		if rule != rules.Unchecked {
			names = append(names, rule.Code, rule.Name)
		}
	}
	names = append(names, rules.Unchecked.Name)
	return fmt.Errorf("unknown rule %q; the nearest is %q, and `unleak rule` lists them all", name, nearest(name, names))
}

// nearest returns the first of the valid names that takes the fewest edits to reach.
func nearest(name string, valid []string) string {
	distance := func(to string) int { return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(to)) }
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}
