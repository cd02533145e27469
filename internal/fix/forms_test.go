package fix

import "unleak/internal/finding"

// AppliedForms returns, for the tests outside the package, what a suggestion shows of each form that may be applied.
func AppliedForms() map[string]finding.Suggestion {
	applied := map[string]finding.Suggestion{}
	for form, r := range ratings {
		applied[form] = finding.Suggestion{Action: r.action, Level: r.level}
	}
	return applied
}
