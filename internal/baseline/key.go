package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"unleak/internal/finding"
)

// A key identifies a finding by the user's code alone: it holds no line number
// and none of unleak's wording.
type key struct {
	Path  string `json:"path"`
	Scope string `json:"scope"`
	Code  string `json:"code"`
	Hash  string `json:"hash"`
	Note  bool   `json:"note,omitempty"`
}

func keyOf(f finding.Finding, path string) key {
	sum := sha256.Sum256([]byte(words(text(store(f)))))
	return key{Path: path, Scope: f.Scope, Code: f.Code, Hash: hex.EncodeToString(sum[:6]), Note: f.Severity == finding.Note}
}

// store returns the widest step of the chain around the finding. The finding's
// own span will not do: it is the stored value or the whole store, depending on
// how the lines are wrapped.
func store(f finding.Finding) finding.Location {
	widest := f.Location
	for _, link := range f.Chain {
		for _, at := range append([]finding.Location{link.Location}, link.Through...) {
			if at.Path == widest.Path && !before(widest.Start, at.Start) && !before(at.End, widest.End) {
				widest = at
			}
		}
	}
	return widest
}

func before(a, b finding.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}

func text(at finding.Location) string {
	var all strings.Builder
	for i, line := range at.Lines {
		for column, r := range []rune(line) {
			if here := (finding.Position{Line: at.Start.Line + i, Column: column + 1}); !before(here, at.Start) && before(here, at.End) {
				all.WriteRune(r)
			}
		}
		all.WriteByte('\n')
	}
	return all.String()
}

var (
	// piece matches a string with its prefix, a comment, or a word. The first
	// group is the string without its prefix, and the second is the word.
	piece = regexp.MustCompile(`(?s)[bfrtuBFRTU]{0,2}(""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#[^\n]*|([\pL\pN_]+)`)
	word  = regexp.MustCompile(`[\pL\pN_]+`)
)

// words keeps what no formatter changes: the letters and digits outside
// comments. Case goes too, as 0XFF becomes 0xFF.
func words(source string) string {
	// The span of a finding about a comment is that comment.
	source = strings.TrimPrefix(source, "#")
	var all strings.Builder
	for _, match := range piece.FindAllStringSubmatch(source, -1) {
		all.WriteString(strings.Join(word.FindAllString(match[1], -1), "") + match[2])
	}
	return strings.ToLower(all.String())
}
