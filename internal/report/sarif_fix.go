package report

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"unleak/internal/finding"
)

// sarifFix is a suggestion as a quick fix. Its description is a menu's entry, so the
// conditions and the risk are left to the code flow.
func (r *Report) sarifFix(f finding.Finding, s finding.Suggestion) sarifFix {
	column := func(offset int32) int {
		return 1 + len(utf16.Encode([]rune(f.Source[lineStart(f.Source, offset):offset])))
	}
	replacements := each(anchored(f.Source, s.Edits), func(e finding.Edit) sarifReplacement {
		return sarifReplacement{
			Deleted:  sarifRegion{StartLine: e.Start.Line, StartColumn: column(e.From), EndLine: e.End.Line, EndColumn: column(e.To)},
			Inserted: sarifContent{Text: e.Text},
		}
	})
	return sarifFix{
		Description: sarifMessage(levelled(s, s.Action)),
		Changes:     []sarifChange{{Artifact: r.artifact(f.Location.Path), Replacements: replacements}},
	}
}

// anchored returns edits with the same effect, whose offsets and lines every reader takes alike.
// The VS Code viewer moves a region's start past the line's indentation, so an edit that starts
// there is widened to the end of the line above. Edits that touch are joined, which settles the
// order of two insertions at one place.
func anchored(source string, edits []finding.Edit) (joined []finding.Edit) {
	for _, e := range edits {
		from := e.From
		// The first line has none above it, but no statement is indented there.
		if start := lineStart(source, from); start > 0 && from < start+indentation(source[start:]) {
			from = int32(len(strings.TrimSuffix(strings.TrimSuffix(source[:start], "\n"), "\r")))
			e.Start.Line--
		}
		if n := len(joined); n > 0 && from <= joined[n-1].To {
			last := &joined[n-1]
			last.Text += source[last.To:e.From] + e.Text
			last.To, last.End = e.To, e.End
			continue
		}
		e.From, e.Text = from, source[from:e.From]+e.Text
		joined = append(joined, e)
	}
	return joined
}

func lineStart(source string, offset int32) int32 {
	return int32(strings.LastIndexAny(source[:offset], "\r\n") + 1)
}

// indentation is the length of the white space that opens the text's first line.
func indentation(text string) int32 {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) && r != '\r' && r != '\n' })
	return int32(len(text) - len(rest))
}
