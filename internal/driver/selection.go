package driver

import (
	"fmt"
	"strings"

	"unleak/rules"
)

// Selection holds the codes of the rules whose findings are shown.
type Selection map[string]bool

// Select reads --select and --ignore. A selector is a code, a name, a code's
// prefix or ALL. As in ruff, the narrower selector decides, and ignoring wins a
// tie. With nothing selected, all rules are. Only its own code or name ignores
// the rule for unchecked files, so that no selection passes them off as clean.
func Select(selected, ignored []string) (Selection, error) {
	if len(selected) == 0 {
		selected = []string{"ALL"}
	}
	wanted, err := narrowest(append([]string{uncheckedRule().Code}, selected...))
	if err != nil {
		return nil, err
	}
	unwanted, err := narrowest(ignored)
	if err != nil {
		return nil, err
	}
	selection := Selection{}
	for code, narrowness := range wanted {
		if narrowness > unwanted[code] {
			selection[code] = true
		}
	}
	return selection, nil
}

// narrowest gives each matched code the narrowness of its best selector, from 1.
func narrowest(selectors []string) (map[string]int, error) {
	narrowness := map[string]int{}
	for _, selector := range selectors {
		selector = strings.TrimSpace(selector)
		prefix := strings.ToUpper(selector)
		if rule, ok := rules.Lookup(selector); ok {
			prefix = rule.Code
		} else if prefix == "ALL" {
			prefix = ""
		}
		matched := false
		for _, rule := range rules.All() {
			if strings.HasPrefix(rule.Code, prefix) {
				narrowness[rule.Code] = max(narrowness[rule.Code], len(prefix)+1)
				matched = true
			}
		}
		if !matched || selector == "" {
			return nil, UnknownRule(selector)
		}
	}
	return narrowness, nil
}

// UnknownRule is the error for a name that no rule answers to.
func UnknownRule(name string) error {
	return fmt.Errorf("unknown rule %q; `unleak rule` lists the codes and names", name)
}

// uncheckedRule is the rule that names files that could not be checked.
func uncheckedRule() *rules.Rule { return rules.All()[0] }
