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
	help = regexp.MustCompile(`\?\s*$`)
	// files = !ls
	captured = regexp.MustCompile(`=\s*([!%])`)
	// pip install torch
	command = regexp.MustCompile(`^(\w+)(\s+[^\s=,]|[-/~$]|\s*$)`)
)

// lineMagics are IPython's own with its aliases, then those of extensions that are widely used.
var lineMagics = strings.Fields(`alias alias_magic autoawait autocall autoindent automagic autosave bookmark cat cd clear cls code_wrap
	colors conda config connect_info copy cp cpaste ddir debug dhist dirs doctest_mode echo ed edit env gui hist history killbgscripts
	ldir less lf lk ll load load_ext loadpy logoff logon logstart logstate logstop ls lsmagic lx macro magic mamba man matplotlib
	micromamba mkdir more mv notebook page paste pastebin pdb pdef pdoc pfile pinfo pinfo2 pip popd pprint precision prun psearch
	psource pushd pwd pycat pylab qtconsole quickref recall rehashx reload_ext ren rep rerun reset reset_selective rm rmdir run save sc
	set_env store sx system tb time timeit unalias unload_ext uv who who_ls whos xdel xmode
	aimport autoreload dotenv lprun memit mprun sql tensorboard watermark`)

// isAutomagic reports whether the lines are one magic without its %, which IPython
// takes if it is a whole cell.
func isAutomagic(lines []string) bool {
	m := command.FindStringSubmatch(lines[0])
	return m != nil && slices.Contains(lineMagics, m[1]) && !slices.ContainsFunc(lines[1:], isCode)
}

// replaceMagics puts Python in the place of each statement that only IPython understands.
func replaceMagics(lines []string) {
	for i := 0; i < len(lines); i++ {
		if escaped.MatchString(lines[i]) {
			i = replaceCommand(lines, i, indentOf(lines[i])+"pass")
		} else {
			i = replaceInStatement(lines, i)
		}
	}
}

// replaceCommand replaces a line, blanks those that continue it, and returns the index of the last.
func replaceCommand(lines []string, i int, code string) int {
	for ; strings.HasSuffix(lines[i], `\`) && i+1 < len(lines); i++ {
		lines[i], code = code, ""
	}
	lines[i] = code
	return i
}

// replaceInStatement replaces a statement that asks for help, or the magic that it
// assigns from, and returns the index of its last line.
func replaceInStatement(lines []string, first int) int {
	var open continuation
	// above is the "=" that ends the line before, if any.
	var above string
	for i := first; i < len(lines); i++ {
		outline := above + open.outline(lines[i])
		if at := captured.FindStringSubmatchIndex(outline); at != nil {
			return replaceCommand(lines, i, lines[i][:at[2]-len(above)]+"get_ipython()")
		}
		if open == (continuation{}) {
			if help.MatchString(outline) {
				indent := indentOf(lines[first])
				clear(lines[first : i+1])
				lines[first] = indent + "pass"
			}
			return i
		}
		if above = ""; strings.HasSuffix(strings.TrimSpace(outline), "=") {
			above = "="
		}
	}
	return len(lines)
}

// continuation is what carries a statement on to the next line, where a leading
// % is an operator or text.
type continuation struct {
	quote     string
	brackets  int
	backslash bool
}

// outline reads the next line. It returns it without its comment, with an underscore for
// each byte of a string or a bracket, and a space for a backslash that continues it.
func (c *continuation) outline(text string) string {
	outline := []byte(strings.Repeat("_", len(text)))
	c.backslash = false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			outline[i] = ' '
			i++
			c.backslash = i == len(text)
		case c.quote != "":
			if strings.HasPrefix(text[i:], c.quote) {
				i += len(c.quote) - 1
				c.quote = ""
			}
		case b == '#':
			return string(outline[:i])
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
		case c.brackets == 0:
			outline[i] = b
		}
	}
	if len(c.quote) == 1 && !c.backslash {
		c.quote = ""
	}
	return string(outline)
}
