package rules

import (
	"errors"
	"fmt"

	"unleak/internal/finding"
	"unleak/internal/overlay"
)

// Unchecked is the rule for a file that could not be checked.
var Unchecked = &Rule{Code: "ULK000", Name: "unchecked-file", Summary: "A file could not be read, parsed or analysed"}

// NotChecked returns the finding of Unchecked.
func NotChecked(at finding.Location, cause string) finding.Finding {
	return finding.Finding{Code: Unchecked.Code, Rule: Unchecked.Name, Severity: finding.Error, Message: "not checked: " + cause, Location: at}
}

// Interrupted returns the finding for what the analysis has panicked with. Where is empty, or starts with a space.
func Interrupted(at finding.Location, cause any, where string) finding.Finding {
	if err, _ := cause.(error); errors.Is(err, overlay.ErrChanged) {
		return NotChecked(at, err.Error())
	}
	return NotChecked(at, fmt.Sprintf("internal error%s: %v", where, cause))
}
