package settings

import (
	"slices"

	"github.com/pelletier/go-toml/v2"

	"unleak/rules"
)

// TOML returns the settings as an unleak.toml would have them, with the defaults and the flags worked in.
func (s *Settings) TOML() (string, error) {
	t := s.written
	t.Select, t.Ignore = nil, nil
	for _, rule := range rules.All() {
		if s.Rules[rule.Code] {
			t.Select = append(t.Select, rule.Code)
		} else {
			t.Ignore = append(t.Ignore, rule.Code)
		}
	}
	slices.Sort(t.Select)
	slices.Sort(t.Ignore)
	t.Exclude, t.ExtendExclude = globs(s.excluded), globs(s.alsoExcluded)
	t.Strict, t.FailOn, t.Baseline = s.Strict, s.FailOn.String(), s.Baseline
	text, err := toml.Marshal(t)
	return string(text), err
}

func globs(exclusions []exclusion) (all []string) {
	for _, e := range exclusions {
		all = append(all, e.glob)
	}
	return all
}
