package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// OrderNames lists the orders that findings can be shown in, the default first.
var OrderNames = []string{"path", "impact"}

// Order rearranges findings that come by path.
type Order func([]finding.Finding)

// OrderNamed returns the order with that name.
func OrderNamed(name string) (Order, error) {
	switch name {
	case "path":
		return func([]finding.Finding) {}, nil
	case "impact":
		return worstFirst, nil
	}
	return nil, fmt.Errorf("unknown order %q; use one of %s", name, strings.Join(OrderNames, ", "))
}

// worstFirst puts what is only a note after all that is shown by default, whatever its impact would be.
func worstFirst(findings []finding.Finding) {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(
			cmp.Compare(min(b.Severity, finding.Warning), min(a.Severity, finding.Warning)),
			cmp.Compare(b.Impact, a.Impact), cmp.Compare(b.Severity, a.Severity))
	})
}
