package graph

import (
	"strings"

	"unleak/internal/ir"
)

// Spell gives private attributes the names that the source has for them, for the wording and the fix
// of a finding: `__size` for `_Job__size`. The analysis needs the mangled ones, which restore puts back.
func (g *Graph) Spell() (restore func()) {
	mangled := map[*string]string{}
	spell := func(name *string, site *Site) {
		if i := strings.Index(*name, "__"); i > 1 && (*name)[0] == '_' && ir.IsPrivate((*name)[i:]) && site.Func != nil {
			for n := range site.Innermost().Op.All() {
				if n.Key() == *name && n.Name() != *name {
					mangled[name], *name = *name, n.Name()
				}
			}
		}
	}
	for _, o := range g.Objects {
		spell(&o.Name, &o.Site)
	}
	for _, e := range g.Edges {
		spell(&e.Label, &e.Site)
	}
	return func() {
		for name, key := range mangled {
			*name = key
		}
	}
}
