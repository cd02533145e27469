package settings

import (
	"maps"
	"strings"

	"unleak/rules"
)

// Selection holds the codes of the rules whose findings are shown.
type Selection map[string]bool

// Select reads select and ignore. A selector is a code, a name, a code's
// prefix or ALL. As in ruff, the narrower selector decides, and ignoring wins a
// tie. With nothing selected, all rules are. Only its own code or name ignores
// the rule for unchecked files, so that no selection passes them off as clean.
func Select(selected, ignored []string) (Selection, error) {
	if len(selected) == 0 {
		selected = []string{"ALL"}
	}
	wanted, err := narrowest(append([]string{rules.Unchecked.Code}, selected...))
	if err != nil {
		return nil, err
	}
	return narrower(wanted, ignored)
}

// narrower returns the rules that are wanted by a narrower selector than any that ignores them.
func narrower(wanted map[string]int, ignored []string) (Selection, error) {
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

// extension returns the rules that --extend-select turns on.
func extension(added, ignored []string) (Selection, error) {
	wanted, err := narrowest(added)
	if err != nil {
		return nil, err
	}
	return narrower(wanted, ignored)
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

// Matching returns the rules that the selectors turn off, whatever was selected.
func Matching(selectors []string) (Selection, error) {
	narrowness, err := narrowest(selectors)
	matched := Selection{}
	for code, n := range narrowness {
		if code != rules.Unchecked.Code || n > len(code) {
			matched[code] = true
		}
	}
	return matched, err
}

// Without returns the rules that are not in other.
func (s Selection) Without(other Selection) Selection {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(code string, _ bool) bool { return other[code] })
	return rest
}
