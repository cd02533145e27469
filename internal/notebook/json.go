package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"unleak/internal/finding"
)

// Error says why a file is no notebook, and where.
type Error struct {
	At    finding.Position
	Cause string
}

func (e *Error) Error() string { return "not a valid notebook: " + e.Cause }

// document is what unleak reads of nbformat 3 and 4.
type document struct {
	Format   float64 `json:"nbformat"`
	Metadata struct {
		Kernel   struct{ Language string } `json:"kernelspec"`
		Language struct{ Name string }     `json:"language_info"`
	}
	Cells []cellHeader
	// Worksheets hold the cells in format 3.
	Worksheets []struct{ Cells []cellHeader }
}

type cellHeader struct {
	Type     string `json:"cell_type"`
	Metadata struct {
		VSCode struct{ LanguageID string }
	}
}

// notFinite matches a string, or one of the numbers that Python writes and JSON lacks.
var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// finite writes those numbers as zeros of the same length.
func finite(data []byte) []byte {
	if json.Valid(data) {
		return data
	}
	return notFinite.ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, "%*d", len(match), 0)
	})
}

// pythonCells returns the code cells that are in Python and are not empty.
func pythonCells(data []byte) ([]cell, error) {
	// Editors create a notebook as an empty file.
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	refuse := func(offset int, cause string) error { return &Error{position(data, max(0, offset)), cause} }
	data = finite(data)
	var doc document
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(data, &doc); {
	case errors.As(err, &syntax):
		return nil, refuse(int(syntax.Offset)-1, syntax.Error())
	// Any tool may write anything into metadata.
	case errors.As(err, &mistyped) && !strings.Contains(strings.ToLower(mistyped.Field), "metadata"):
		return nil, refuse(int(mistyped.Offset)-1, fmt.Sprintf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(mistyped.Field), "the file"), mistyped.Value))
	case doc.Format != 0 && doc.Format < 3:
		return nil, refuse(0, fmt.Sprintf("it has format %v; saving it in Jupyter makes that 4", doc.Format))
	case doc.Cells == nil && len(doc.Worksheets) == 0:
		return nil, refuse(0, "it has no list of cells")
	case !isPython(cmp.Or(doc.Metadata.Kernel.Language, doc.Metadata.Language.Name)):
		return nil, nil
	}

	top, headers, sourceKey := value{raw: data}, doc.Cells, "source"
	if headers == nil {
		top, headers, sourceKey = top.members()["worksheets"].members()["0"], doc.Worksheets[0].Cells, "input"
	}
	var cells []cell
	stored := top.members()["cells"].members()
	for i, c := range headers {
		if c.Type != "code" || !isPython(c.Metadata.VSCode.LanguageID) {
			continue
		}
		at := stored[fmt.Sprint(i)]
		source := at.members()[sourceKey]
		var parts []string
		if json.Unmarshal(source.raw, &parts) != nil {
			parts = []string{""}
			if json.Unmarshal(source.raw, &parts[0]) != nil {
				return nil, refuse(at.offset, fmt.Sprintf("the source of cell %d is not text", i+1))
			}
		}
		if text := strings.Join(parts, ""); text != "" {
			cells = append(cells, cell{number: i + 1, lines: split([]rune(text), source.characters())})
		}
	}
	return cells, nil
}

func isPython(language string) bool {
	return language == "" || strings.Contains(strings.ToLower(language), "python")
}

// value is valid JSON, and where it starts in the file.
type value struct {
	raw    json.RawMessage
	offset int
}

// members returns the values of an object by key, or of an array by index.
// Unmarshal has accepted the data, but does not tell where anything is.
func (v value) members() map[string]value {
	found := map[string]value{}
	decoder := json.NewDecoder(bytes.NewReader(v.raw))
	opening, _ := decoder.Token()
	for decoder.More() {
		var key json.Token = len(found)
		if opening == json.Delim('{') {
			key, _ = decoder.Token()
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		found[fmt.Sprint(key)] = value{raw, v.offset + int(decoder.InputOffset()) - len(raw)}
	}
	return found
}

// extent is where one character of a string is written in the file.
type extent struct{ from, to int }

// characters returns the extent of each character of the strings in the value.
func (v value) characters() []extent {
	var extents []extent
	quoted := false
	for i, size := 0, 0; i < len(v.raw); i += size {
		size = width(v.raw[i:])
		if v.raw[i] == '"' {
			quoted = !quoted
		} else if quoted {
			extents = append(extents, extent{v.offset + i, v.offset + i + size})
		}
	}
	return extents
}

// width is how many bytes of JSON the first character takes.
func width(raw []byte) int {
	const escape = len(`\u0000`)
	switch {
	case raw[0] != '\\':
		_, size := utf8.DecodeRune(raw)
		return size
	case raw[1] != 'u':
		return len(`\n`)
	}
	var high, low rune
	pair := string(raw[:min(len(raw), 2*escape)])
	if _, err := fmt.Sscanf(pair, `\u%4x\u%4x`, &high, &low); err == nil && utf16.DecodeRune(high, low) != utf8.RuneError {
		return 2 * escape
	}
	return escape
}

// split cuts a cell's text at each of Python's line ends.
func split(text []rune, extents []extent) []line {
	var lines []line
	for from := 0; from < len(text); {
		to, offsets := from, []int{extents[from].from}
		for ; to < len(text) && text[to] != '\n' && text[to] != '\r'; to++ {
			offsets[len(offsets)-1] = extents[to].from
			offsets = append(offsets, extents[to].to)
		}
		lines = append(lines, line{text: string(text[from:to]), offsets: offsets})
		if from = to + 1; from < len(text) && text[to] == '\r' && text[from] == '\n' {
			from++
		}
	}
	return lines
}

// position is the line and the UTF-16 column of an offset in the file.
func position(data []byte, offset int) finding.Position {
	above := data[:offset]
	left := above[bytes.LastIndexByte(above, '\n')+1:]
	return finding.Position{Line: 1 + bytes.Count(above, []byte("\n")), Column: 1 + len(utf16.Encode(bytes.Runes(left)))}
}
