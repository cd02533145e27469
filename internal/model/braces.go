package model

import (
	"fmt"
	"strings"
)

// expandBraces writes out the choices in all of the file's qualified names.
func (f *File) expandBraces() {
	for _, row := range f.Types {
		row.Names = expanded(row.Names)
	}
	for _, row := range f.Calls {
		row.Names = expanded(row.Names)
	}
	for _, entry := range f.Entries {
		entry.Decorators, entry.Registrars, entry.Classes = expanded(entry.Decorators), expanded(entry.Registrars), expanded(entry.Classes)
	}
}

// expanded gives "a.x" and "b.x" for "{a, b}.x". A brace without its partner stays, for validate to find.
func expanded(names []string) (all []string) {
	for _, name := range names {
		before, rest, _ := strings.Cut(name, "{")
		choices, after, closed := strings.Cut(rest, "}")
		if !closed {
			all = append(all, name)
			continue
		}
		endings := expanded([]string{after})
		for choice := range strings.SplitSeq(choices, ",") {
			for _, ending := range endings {
				all = append(all, before+strings.TrimSpace(choice)+ending)
			}
		}
	}
	return all
}

func checkBraces(names []string) error {
	for _, name := range names {
		if strings.ContainsAny(name, "{}") {
			return fmt.Errorf("%q has a brace without its partner, or inside another pair", name)
		}
	}
	return nil
}
