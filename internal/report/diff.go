package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/fatih/color"
)

// Diff writes the unified diff of the file at an absolute path, in the file's own
// bytes so that `git apply` takes it. On a terminal it is printable instead.
// A file that had no bytes at all is a new one.
func (r *Report) Diff(out *bytes.Buffer, path string, before, after []byte) {
	path, _ = relative(r.WorkDir, path)
	path = strings.TrimPrefix(path, "/")
	old := diffLabel("a/" + path)
	if before == nil {
		old = "/dev/null"
	}
	diff := udiff.Unified(old, diffLabel("b/"+path), string(before), string(after))
	if !r.Terminal {
		out.WriteString(diff)
		return
	}
	colours := map[byte]color.Attribute{'-': color.FgRed, '+': color.FgGreen, '@': color.FgCyan}
	for line := range strings.Lines(diff) {
		fmt.Fprintln(out, r.paint(strings.TrimRight(line, "\r\n"), colours[line[0]]))
	}
}

// diffLabel writes a file name as git does: in quotes with octal escapes if it
// is not plain ASCII, and ended by a tab if it has a space.
func diffLabel(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	switch {
	case escaped.Len() > len(name):
		return `"` + escaped.String() + `"`
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}
