package rules

import (
	"cmp"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/retention"
)

// evidence is all that a grade follows from. Each string but costly is a clause that can stand as a reason.
type evidence struct {
	retention.Evidence
	doubts []retention.Doubt
	// permanent is set if `gc.collect()` does not free it.
	permanent, inTest bool
	// costly names the costly thing that is held.
	costly string
	// grows is set if it holds more each time without a bound, and repeats if it is made again and again.
	grows, repeats string
	// commonplace is set for a kind of chain that is everywhere, and seldom worth fixing.
	commonplace bool
}

// impact demotes on evidence only: not knowing what an object holds proves nothing. A commonplace chain is the one exception.
func (e evidence) impact() (finding.Impact, []string) {
	holds := ""
	if e.costly != "" {
		holds = "it holds " + e.costly
	}
	because := func(reasons ...string) []string {
		return slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" })
	}
	switch {
	case e.inTest:
		return finding.Low, because("it is test code")
	case e.Harmless != "":
		return finding.Low, because(e.Harmless)
	case e.grows != "":
		return finding.High, because(e.grows, holds)
	case e.costly != "" && e.Once == "" && e.Little == "":
		return finding.High, because(holds, e.repeats)
	case e.costly != "":
		return finding.Medium, because(holds, "but "+cmp.Or(e.Once, e.Little))
	case e.Little != "" || e.Once != "":
		return finding.Low, because(e.Once, e.Little)
	case e.Sizeable != "" || e.repeats != "":
		return finding.Medium, because(e.Sizeable, e.repeats)
	case e.commonplace:
		return finding.Low, because("nothing shows that it holds much, or is made often")
	}
	return finding.Medium, because("nothing shows it to be harmless")
}

// grade gives a finding its impact, and the severity that follows from that. What is doubted or low is a note.
func (e evidence) grade(f *finding.Finding) {
	f.Impact, f.Reasons = e.impact()
	f.Costly, f.Doubt = cmp.Or(e.costly, f.Costly), ""
	switch {
	case len(e.doubts) > 0:
		f.Severity, f.Doubt = finding.Note, e.doubts[0].Sentence
	case f.Impact == finding.Low:
		f.Severity, f.Doubt = finding.Note, f.Reasons[0]
	case e.permanent:
		f.Severity = finding.Error
	default:
		f.Severity = finding.Warning
	}
}

// certainty is the severity that a chain has whatever its impact. It decides between two rules at one place, so that new evidence changes no code.
func (e evidence) certainty() finding.Severity {
	var f finding.Finding
	evidence{doubts: e.doubts, permanent: e.permanent, costly: e.costly, commonplace: e.commonplace}.grade(&f)
	return f.Severity
}
