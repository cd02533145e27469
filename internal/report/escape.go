package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// steers reports whether a character acts on a terminal or reorders text.
func steers(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Printable returns text that stays on one line and cannot drive a terminal.
// A tab becomes four spaces, and other controls are spelled out, as in \x1b.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case steers(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// unlinked returns printable text that forms no link in a SARIF message. Viewers
// disagree on backslash escapes, but to none is `a[b] (c)` a link, and to Python
// it means the same.
func unlinked(text string) string {
	return strings.ReplaceAll(Printable(text), "](", "] (")
}

// writeJSON also escapes the controls that encoding/json lets through.
func writeJSON(out *bytes.Buffer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && steers(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return nil
}
