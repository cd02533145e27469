package rules

import (
	"fmt"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/retention"
)

// tangled is the number of cycles in its constructor from which a class is cyclic by design.
const tangled = 3

// ownerOf returns the class of the instance that a cycle keeps, or nil.
func ownerOf(c *retention.Chain) *ir.Class {
	if v := c.Subject.Value; c.Kind == retention.Cycle && !c.Permanent() && v.Kind == resolve.Instance && v.Class != nil {
		return v.Class.Def
	}
	return nil
}

// isInEveryInstance reports whether a constructor makes the cycle, whatever its arguments.
func isInEveryInstance(c *retention.Chain) bool {
	return c.Graph.Func.Name == "__init__" && c.Subject.Has(graph.Receiver) && !c.Store.Branch.IsOptional()
}

// weighTangles demotes the cycles of a class that is cyclic by design, since ending one of those frees nothing: its
// constructor makes several, or a back-reference. What is known to be costly is worth the work of ending them all.
func (m *merger) weighTangles() {
	inborn, byDesign := map[*ir.Class]int{}, map[*ir.Class]bool{}
	for _, c := range m.all {
		if c.owner != nil && c.inborn && len(c.shown.doubts) == 0 {
			inborn[c.owner]++
			isHidden := c.shown.commonplace && m.findings[c.index].Severity == finding.Note
			byDesign[c.owner] = byDesign[c.owner] || isHidden || inborn[c.owner] >= tangled
		}
	}
	for _, c := range m.all {
		if f := &m.findings[c.index]; byDesign[c.owner] && f.Severity > finding.Note && c.shown.costly == "" && c.shown.Sizeable == "" {
			c.shown.Little = fmt.Sprintf("every `%s` is in another cycle too, so ending this one frees nothing", c.owner.Name)
			m.grade(c.shown, f)
		}
	}
}
