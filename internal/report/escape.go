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
	return (r < ' ' || r > '~') && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// CI runners obey ##[command] and ##vso[command] anywhere in a line of their log.
var (
	textCommands = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)
	jsonCommands = strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`)
)

// Printable returns text that stays on one line and cannot drive a terminal or a
// CI runner. A tab becomes four spaces, and other controls are spelled out, as in
// \x1b. So is one character of what a runner would take for a command.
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
	text = textCommands.Replace(out.String())
	// GitHub obeys ::command:: at the start of a line, however it is indented.
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `:\x3a`, 1)
	}
	return text
}

// unlinked returns printable text that forms no link in a message. Viewers
// disagree on backslash escapes, but to none is `a[b] (c)` a link, and to Python
// it means the same.
func unlinked(text string) string {
	return strings.ReplaceAll(Printable(text), "](", "] (")
}

// writeJSON also escapes the controls and commands that encoding/json lets through.
func writeJSON(out *bytes.Buffer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range jsonCommands.Replace(encoded.String()) {
		if r > '~' && steers(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return nil
}
