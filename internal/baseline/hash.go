package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"regexp"
	"strings"
)

var (
	// piece matches a string with its prefix, a comment, or a word. The first
	// group is the string without its prefix, and the second is the word.
	piece = regexp.MustCompile(`(?s)[bfrtuBFRTU]{0,2}(""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#[^\n]*|([\pL\pN_]+)`)
	word  = regexp.MustCompile(`[\pL\pN_]+`)
	// paddedZero matches a number such as 1.0, 1.0e5 or 0.5, with a group for the zero.
	paddedZero = regexp.MustCompile(`\d\.(0)(?:\b|[eEjJ])|\b(0)\.\d+`)
)

func hash(code string) string {
	sum := sha256.Sum256([]byte(words(code)))
	return hex.EncodeToString(sum[:6])
}

// formerSpellings yields the code as it may have been before a formatter wrote .5 as
// 0.5 and 1. as 1.0. That is the one change that adds to the words.
func formerSpellings(code string) iter.Seq[string] {
	// The zeros from this one on are all kept or all dropped.
	const independent = 10
	var zeros []int
	for _, groups := range paddedZero.FindAllStringSubmatchIndex(code, -1) {
		zeros = append(zeros, max(groups[2], groups[4]))
	}
	return func(yield func(string) bool) {
		for dropped := 1; dropped < 1<<min(len(zeros), independent); dropped++ {
			former := []byte(code)
			for i, at := range zeros {
				if dropped>>min(i, independent-1)&1 == 1 {
					former[at] = ' '
				}
			}
			if !yield(string(former)) {
				return
			}
		}
	}
}

// words keeps what no formatter changes: the letters and digits outside
// comments. Case goes too, as 0XFF becomes 0xFF.
func words(source string) string {
	var all strings.Builder
	for _, match := range piece.FindAllStringSubmatch(source, -1) {
		all.WriteString(strings.Join(word.FindAllString(match[1], -1), "") + match[2])
	}
	return strings.ToLower(all.String())
}
