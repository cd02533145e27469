package server

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"unleak/internal/finding"
	"unleak/parser"
)

// text converts between offsets and positions. Python and the protocol end lines alike.
type text struct{ *parser.File }

func newText(source string) text { return text{&parser.File{Source: source}} }

// offset takes a position past the end of its line, or of the text, for that end.
func (t text) offset(p position) int {
	number := min(max(p.Line, 0), len(t.Source)+1) + 1
	start, line, units := int(t.LineStart(number)), t.Line(number), 0
	for i, r := range line {
		if units += utf16.RuneLen(r); units > p.Character {
			return start + i
		}
	}
	return start + len(line)
}

func (t text) position(offset int) position {
	line, _ := t.Position(int32(offset))
	return position{line - 1, len(utf16.Encode([]rune(t.Source[t.LineStart(line):offset])))}
}

func (t text) span(start, end int) span { return span{t.position(start), t.position(end)} }

const byteOrderMark = "\ufeff"

// find returns the offset of a position in a finding.
func (t text) find(p finding.Position) int {
	start, line := int(t.LineStart(p.Line)), t.Line(p.Line)
	rest := line
	if p.Line == 1 {
		rest = strings.TrimPrefix(rest, byteOrderMark)
	}
	for column := 1; column < p.Column && rest != ""; column++ {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	return start + len(line) - len(rest)
}

func (t text) changed(changes []contentChange) text {
	for _, c := range changes {
		if c.Range == nil {
			t = newText(c.Text)
		} else {
			start, end := t.offset(c.Range.Start), t.offset(c.Range.End)
			t = newText(t.Source[:min(start, end)] + c.Text + t.Source[max(start, end):])
		}
	}
	return t
}

// pathOf returns the file that a URI names. One that has never been saved counts as lying
// in the root. It is "" for anything else, such as an old version that git shows.
func pathOf(uri, root string) string {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil:
	case parsed.Scheme == "untitled":
		return filepath.Join(root, "untitled-"+url.PathEscape(parsed.Opaque+parsed.Path))
	case parsed.Scheme == "file" && parsed.Host != "" && parsed.Host != "localhost":
		return filepath.FromSlash("//" + parsed.Host + parsed.Path)
	case parsed.Scheme == "file" && strings.HasPrefix(parsed.Path, "/"):
		// On Windows, the slash stands before a drive.
		if inner := filepath.FromSlash(parsed.Path[1:]); filepath.VolumeName(inner) != "" {
			return filepath.Clean(inner)
		}
		return filepath.Clean(parsed.Path)
	}
	return ""
}
