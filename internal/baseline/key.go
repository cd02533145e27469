package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"sort"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
	"unleak/rules"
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

// keys makes keys, and remembers the last file since findings come by file.
type keys struct {
	file       *parser.File
	statements []parser.Span
}

func (k *keys) of(f finding.Finding, path string) key {
	sum := sha256.Sum256([]byte(words(k.code(f))))
	return key{Path: path, Scope: f.Scope, Code: f.Code, Hash: hex.EncodeToString(sum[:6]), Note: f.Severity == finding.Note}
}

// code returns the statement of f. Its own span will not do: that is the stored
// value or the place it is stored in, depending on how the lines are wrapped.
func (k *keys) code(f finding.Finding) string {
	lines := strings.Join(f.Location.Lines, "\n")
	switch {
	case f.Code == rules.UnusedSuppression.Code:
		return strings.ReplaceAll(string([]rune(lines)[f.Location.Start.Column-1:]), "#", "")
	case f.Source == "" || f.Code == rules.Unchecked.Code: // A notebook has no Source.
		return lines
	case k.file == nil || k.file.Source != f.Source:
		k.file = &parser.File{Source: f.Source}
		k.statements = k.file.Statements()
	}
	at := f.Location.Start
	offset := k.file.LineStart(at.Line) + int32(len(string([]rune(k.file.Line(at.Line))[:at.Column-1])))
	i := sort.Search(len(k.statements), func(i int) bool { return k.statements[i].Start > offset }) - 1
	return f.Source[k.statements[i].Start:k.statements[i].End]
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
	var all strings.Builder
	for _, match := range piece.FindAllStringSubmatch(source, -1) {
		all.WriteString(strings.Join(word.FindAllString(match[1], -1), "") + match[2])
	}
	return strings.ToLower(all.String())
}
