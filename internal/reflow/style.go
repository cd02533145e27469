package reflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"

	"unleak/parser"
)

// Style is what a project has configured for its formatter and its linter. What
// is zero is not configured, and is taken from the file where that can show it.
type Style struct {
	// Width is the formatter's line length.
	Width int
	// LintWidth is the length above which the linter reports a line, or 0 if it does not.
	LintWidth int
	// IndentWidth is the width of a level of indentation, and of a tab.
	IndentWidth int
	Tabs        bool
	// Quote is the preferred quotation mark.
	Quote byte
	// SkipMagicComma is set if a trailing comma does not keep items on separate lines.
	SkipMagicComma bool
	// Python38 is set if the items of a with statement cannot be put in parentheses.
	Python38 bool
}

// DefaultWidth is the line length of ruff and of Black.
const DefaultWidth = 88

// usualWidths are those that a file may show. Of two that suit it equally, the earlier wins.
var usualWidths = []int{DefaultWidth, 79, 100, 120, 119}

// These bound the work of looking at a large file.
const (
	maxWitnesses = 24
	maxStrings   = 200
)

// A Manner is a Style that is completed from a file. It is not safe for concurrent use.
type Manner struct {
	Style
	file *parser.File
	// statements are those of the file that start a line, in order.
	statements    []*parser.Node
	step, newline string
	// switches are the matches of formatSwitch.
	switches [][]int
	// prefersSingle remembers votesForSingle.
	prefersSingle func() bool
}

// MannerOf returns the Manner of a file, which must keep its tree while that is used.
func MannerOf(file *parser.File, style Style) *Manner {
	m := &Manner{Style: style, file: file, newline: cmp.Or(file.Source[len(file.Line(1)):file.LineStart(2)], "\n")}
	m.collect(file.Root)
	m.prefersSingle = sync.OnceValue(m.votesForSingle)
	m.IndentWidth = cmp.Or(m.IndentWidth, 4)
	if m.step == "" && m.Tabs {
		m.step = "\t"
	}
	m.step = cmp.Or(m.step, strings.Repeat(" ", m.IndentWidth))
	m.switches = formatSwitch.FindAllStringIndex(file.Source, -1)
	return m
}

// exceeds reports whether a column lies beyond the width. Finding the width that the file
// shows is slow, and waits for a column on which the usual ones disagree.
func (m *Manner) exceeds(column int) bool {
	if m.Width == 0 && column > slices.Min(usualWidths) && column <= slices.Max(usualWidths) {
		m.Width = m.shownWidth()
	}
	return column > cmp.Or(m.Width, DefaultWidth)
}

func (m *Manner) collect(n *parser.Node) {
	for _, kid := range n.Kids {
		if kid == nil || kid.Kind >= parser.Name {
			continue
		}
		if margin, first := marginAt(m.file.Source, kid.Start); first && n.Kind == parser.Block {
			m.statements, m.step = append(m.statements, kid), cmp.Or(m.step, margin)
		}
		m.collect(kid)
	}
}

// marginAt returns the spaces before the offset, and whether they start a line.
func marginAt(text string, offset int32) (margin string, first bool) {
	rest := strings.TrimRight(text[:offset], " \t")
	return text[len(rest):offset], rest == "" || rest[len(rest)-1] == '\n'
}

// shownWidth returns the width that best explains which statements are on one line.
func (m Manner) shownWidth() int {
	votes, witnesses := map[int]int{}, 0
	for _, n := range m.statements {
		if n.Kind < parser.Return || n.Kind > parser.AnnAssign && n.Kind != parser.ExprStmt {
			continue
		}
		_, rest, _ := strings.Cut(m.file.Source[n.End:], "\n")
		text := strings.TrimSpace(m.file.Source[n.Start : len(m.file.Source)-len(rest)])
		margin, _ := marginAt(m.file.Source, n.Start)
		if size := len(margin) + len(text); size < 80 || size > 400 {
			continue
		}
		if size := len(margin) + len(strings.Join(strings.Fields(text), " ")); size < 80 || size > 124 {
			continue
		}
		if l := parseLine(text); l != nil {
			d := m.build(l)
			l.release()
			for _, m.Width = range usualWidths {
				if strings.Contains(m.print(d, margin), "\n") == strings.Contains(text, "\n") {
					votes[m.Width]++
				}
			}
		}
		if witnesses++; witnesses == maxWitnesses {
			break
		}
	}
	best := DefaultWidth
	for _, w := range usualWidths {
		if votes[w] > votes[best] {
			best = w
		}
	}
	return best
}

// votesForSingle reports whether strings that could have either quotes get single ones.
// A line has one vote, so that a table under `# fmt: skip` does not decide.
func (m *Manner) votesForSingle() bool {
	if m.Quote != 0 {
		return m.Quote == '\''
	}
	single, all, voted := 0, 0, 0
	m.file.Root.Walk(func(n *parser.Node) bool {
		if n.Kind == parser.String {
			line, _ := m.file.Position(n.Start)
			if quote := freeQuote(m.file.Source[n.Start:n.End]); quote != 0 && line != voted {
				voted = line
				if all++; quote == '\'' {
					single++
				}
			}
		}
		return n.Kind != parser.String && all < maxStrings
	})
	return 2*single > all
}

// freeQuote returns the quotation mark of a literal that could as well have the other, or 0.
func freeQuote(literal string) byte {
	if strings.Count(literal, `"`)+strings.Count(literal, `'`) != 2 {
		return 0
	}
	return literal[len(literal)-1]
}

// columns returns the width of text on a terminal.
func (m *Manner) columns(text string) (n int) {
	for _, r := range text {
		switch {
		case r == '\t':
			n += m.IndentWidth
		case r >= ' ' && r <= '~':
			n++
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn, unicode.Me):
		case width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

var (
	// pragma matches a comment for a tool, which counts towards no width.
	pragma = regexp.MustCompile(`^\s*` + pragmaStart)
	// excused matches a line that ends in one, which the linter does not count.
	excused = regexp.MustCompile(`^([^#]*?)\s*` + pragmaStart + `.*`)
	waiver  = regexp.MustCompile(`#\s*(?i:noqa)(\s*$|\s+[^:\s]|\s*:.*\bE501\b)`)
)

const pragmaStart = `#\s*((?i:noqa)|nosec|(type|pyright|pyrefly|pylint|flake8|ruff|isort|ty):)`

// overlong counts the lines of text that the linter reports.
func (m *Manner) overlong(text string) (n int) {
	for line := range strings.Lines(text) {
		if m.LintWidth == 0 || m.columns(line) <= m.LintWidth || waiver.MatchString(line) {
			continue
		}
		line = excused.ReplaceAllString(line, "$1")
		words := strings.Fields(line)
		if len(words) < 2 || m.columns(line) <= m.LintWidth {
			continue
		}
		if last := words[len(words)-1]; !strings.Contains(last, "://") || m.columns(line)-m.columns(last) > m.LintWidth {
			n++
		}
	}
	return n
}
