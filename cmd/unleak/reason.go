package main

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reasonFlag is --add-ignore, whose value is optional.
type reasonFlag struct {
	given  bool
	reason string
}

// noReason is the value of the flag alone, as the help shows it.
const noReason = `""`

func (r *reasonFlag) String() string { return r.reason }
func (r *reasonFlag) Type() string   { return "reason" }

func (r *reasonFlag) Set(value string) error {
	if strings.ContainsFunc(value, unicode.IsControl) || !utf8.ValidString(value) {
		return errors.New("the reason must be one line of text")
	}
	if r.given, r.reason = true, strings.TrimSpace(value); value == noReason {
		r.reason = ""
	}
	return nil
}
