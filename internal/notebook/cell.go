package notebook

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"unleak/parser"
)

var (
	pythonPrompt  = regexp.MustCompile(`^\s*(>>>|\.\.\.)[ \t]?`)
	ipythonPrompt = regexp.MustCompile(`^((\[nav\]|\[ins\])? ?In \[\d+\]: |\s*\.{3,}: ?)`)
	cellMagic     = regexp.MustCompile(`^\s*%%(\S*[^\s?])(\s|$)`)
	// pythonBody names the cell magics whose body is Python.
	pythonBody = regexp.MustCompile(`^(capture|debug|ipytest|memit|prun|pypy|python3?|time|timeit)$`)
)

// reading is a cell as Python, line for line.
type reading struct {
	lines []string
	// cuts counts the characters taken from the start of each line.
	cuts []int
	// err is set if the lines do not parse. It counts lines from the top of the cell.
	err *parser.Error
}

// python reads a cell as IPython does. A >>> is a prompt only in a cell that does not
// parse with it, since it may stand in a docstring.
func python(lines []string) reading {
	plain := read(lines, false)
	if plain.err == nil || !slices.ContainsFunc(lines, func(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ">>>") }) {
		return plain
	}
	if pasted := read(lines, true); pasted.err == nil || strings.Contains(lines[min(plain.err.Line, len(lines))-1], ">>>") {
		return pasted
	}
	return plain
}

func read(lines []string, pasted bool) reading {
	r := reading{lines: slices.Clone(lines), cuts: make([]int, len(lines))}
	r.dedent()
	if pasted {
		r.cut(pythonPrompt.FindString)
	}
	if first := r.firstCode(); slices.ContainsFunc(r.lines[first:min(first+2, len(lines))], ipythonPrompt.MatchString) {
		r.cut(ipythonPrompt.FindString)
	}
	for first := r.firstCode(); first < len(lines); first = r.firstCode() {
		magic := cellMagic.FindStringSubmatch(r.lines[first])
		if magic == nil {
			r.dedent()
			break
		}
		r.lines[first] = ""
		if !pythonBody.MatchString(magic[1]) {
			clear(r.lines)
		}
	}
	replaceMagics(r.lines)
	// Below two blank lines, no comment names an encoding.
	if _, err := parser.Parse([]byte("\n\n" + strings.Join(r.lines, "\n") + "\n")); errors.As(err, &r.err) {
		r.err.Line = max(1, r.err.Line-2)
		if first := r.firstCode(); first < len(lines) && isAutomagic(r.lines[first:]) {
			r.lines[first], r.err = "pass", nil
		}
	}
	return r
}

// cut takes a prefix, which is ASCII, from each line.
func (r *reading) cut(prefix func(text string) string) {
	for i, text := range r.lines {
		n := len(prefix(text))
		r.lines[i] = text[n:]
		r.cuts[i] += n
	}
}

// dedent takes the indent of the first line of code from each line that has it.
func (r *reading) dedent() {
	if first := r.firstCode(); first < len(r.lines) {
		indent := indentOf(r.lines[first])
		r.cut(func(text string) string {
			if strings.HasPrefix(text, indent) {
				return indent
			}
			return ""
		})
	}
}

// firstCode returns the index of the first line that is not blank, or the number of lines.
func (r *reading) firstCode() int {
	if i := slices.IndexFunc(r.lines, isCode); i >= 0 {
		return i
	}
	return len(r.lines)
}

func isCode(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && text[0] != '#'
}

func indentOf(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }
