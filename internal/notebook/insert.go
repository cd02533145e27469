package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"unleak/internal/finding"
)

// Insert returns the notebook's file with text added to its cells, and every other byte as it
// was. The edits are insertions into Source, in order. One with a line end is a whole line.
func (n *Notebook) Insert(file []byte, edits []finding.Edit) ([]byte, error) {
	mark, same := bytes.CutSuffix(file, n.data)
	if !same {
		return nil, errors.New("the notebook is not in UTF-8")
	}
	data := slices.Clone(n.data)
	for _, e := range slices.Backward(edits) {
		c := n.cellAt(e.Start.Line)
		offset := c.confine(&e.Start)
		text, whole := strings.CutSuffix(e.Text, "\n")
		written := quoted(text)
		if l := c.lines[e.Start.Line-c.above-1]; whole {
			offset = l.offsets[0]
			written = quoted(l.text[:l.cut]+e.Text) + nextItem(n.data[:offset])
		}
		data = slices.Insert(data, offset, []byte(written)...)
	}
	return slices.Concat(mark, data), nil
}

// quoted is text as it stands inside a JSON string.
func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return out.String()[len(`"`) : out.Len()-len("\"\n")]
}

// nextItem returns what ends a string and opens another, if the JSON so far has just opened
// one at the start of a line. That is how Jupyter lists the lines of a cell.
func nextItem(above []byte) string {
	indented, opened := bytes.CutSuffix(above, []byte(`"`))
	last := bytes.TrimRight(indented, " \t\r\n")
	if space := indented[len(last):]; opened && bytes.ContainsRune(space, '\n') && !bytes.HasSuffix(last, []byte(":")) {
		return `",` + string(space) + `"`
	}
	return ""
}
