package graph

import "testing"

// reading is a callee that counts how often its file would be read.
type reading struct {
	site  Site
	count int
}

func (r *reading) Site(int32) *Site { r.count++; return &r.site }

func TestSpellReadsACalleeOnlyForAMangledName(t *testing.T) {
	site := siteOf(t, "class Job:\n def f(self): self.__size = 1\n")
	for label, want := range map[string]string{"_Job__size": "__size", "job__size": "job__size", "_Job__size__": "_Job__size__"} {
		g, callee := build(2), &reading{site: site}
		e := g.link(0, 1, Edge{Label: label, Site: Site{Func: site.Func, Inner: &Inner{Callee: callee}}})
		restore := g.Spell()
		if read := callee.count > 0; e.Label != want || read != (want != label) {
			t.Errorf("%s: got %s, and read is %v", label, e.Label, read)
		}
		if restore(); e.Label != label {
			t.Errorf("%s is restored as %s", label, e.Label)
		}
	}
}

func TestSpellFindsThePrivateSpellingAfterTheMangledOne(t *testing.T) {
	g := build(2)
	e := g.link(0, 1, Edge{Label: "_Job__size", Site: siteOf(t, "class Job:\n def f(self): return self._Job__size, self.__size, getattr(self, '__size')\n")})
	restore := g.Spell()
	spelled := e.Label
	if restore(); spelled != "__size" || e.Label != "_Job__size" {
		t.Errorf("got %s and then %s", spelled, e.Label)
	}
}

func TestSpellLeavesWhatHasNoSite(t *testing.T) {
	g, callee := build(2), &reading{}
	e := g.link(0, 1, Edge{Label: "_Job__size", Site: Site{Inner: &Inner{Callee: callee}}})
	if g.Spell(); e.Label != "_Job__size" || callee.count > 0 {
		t.Errorf("got %s after %d readings", e.Label, callee.count)
	}
}
