package notebook

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// %load_ext x, !ls, ?len, and the three ways to call without brackets.
	escaped = regexp.MustCompile(`^\s*[%!?,;/]`)
	// model.fit?
	help = regexp.MustCompile(`^\s*[\pL\pN_.*\[\]-]+\?\??\s*(#.*)?$`)
	// files = !ls
	captured = regexp.MustCompile(`^([^=#]+=\s*)(!|%\pL)`)
	// pip install torch, which IPython takes as a magic if it is a whole cell.
	automagic = regexp.MustCompile(`^\s*(cat|cd|conda|cp|env|load|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|reload_ext|rm|run|time|timeit|uv)\s+([\pL\pN_"'$~.]|[-/]+[^-/=])`)
	// The cell magics whose body is Python.
	pythonBody = regexp.MustCompile(`^\s*%%(capture|debug|ipytest|memit|prun|pypy|python3?|time|timeit)(\s|$)`)
)

// python returns a cell with what only IPython understands replaced, line for
// line, and the line to put above it.
func python(lines []string) (opening string, code []string) {
	code = make([]string, len(lines))
	alone := len(slices.DeleteFunc(slices.Clone(lines), isBlank)) == 1
	var open continuation
	first := true
	for i := 0; i < len(lines); i++ {
		text := lines[i]
		indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
		switch {
		case open != continuation{} || isBlank(text):
			code[i] = text
			open.read(text)
			continue
		case first && pythonBody.MatchString(text):
			continue
		case first && strings.HasPrefix(text[len(indent):], "%%"):
			return "", code
		case first && indent != "":
			// IPython removes a cell's indentation. This keeps the columns.
			opening = "if True:"
		}
		first = false
		if escaped.MatchString(text) || help.MatchString(text) || alone && automagic.MatchString(text) {
			code[i] = indent + "pass"
		} else if target := captured.FindStringSubmatch(text); target != nil && isClosed(target[1]) {
			code[i] = target[1] + "get_ipython()"
		} else {
			code[i] = text
			open.read(text)
			continue
		}
		for i < len(lines) && strings.HasSuffix(lines[i], `\`) {
			i++
		}
	}
	return opening, code
}

func isBlank(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

func isClosed(text string) bool {
	var open continuation
	open.read(text + `\`)
	return open.quote == "" && open.brackets == 0
}

// continuation is what carries a statement on to the next line, where a leading
// % is an operator or text.
type continuation struct {
	quote     string
	brackets  int
	backslash bool
}

func (c *continuation) read(text string) {
	c.backslash = false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
			c.backslash = i == len(text)
		case c.quote != "":
			if strings.HasPrefix(text[i:], c.quote) {
				i += len(c.quote) - 1
				c.quote = ""
			}
		case b == '#':
			return
		case b == '"' || b == '\'':
			c.quote = string(b)
			if triple := strings.Repeat(c.quote, 3); strings.HasPrefix(text[i:], triple) {
				c.quote = triple
				i += 2
			}
		case b == '(' || b == '[' || b == '{':
			c.brackets++
		case b == ')' || b == ']' || b == '}':
			c.brackets = max(0, c.brackets-1)
		}
	}
	if len(c.quote) == 1 && !c.backslash {
		c.quote = ""
	}
}
