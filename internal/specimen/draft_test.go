package specimen_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/lower"
	"unleak/parser"
)

type node = parser.Node

// draft is a module that is being rewritten. Each of its statements has a line of its own, which ends in a tag
// such as "#@12". Text that moves takes its tags along, and a new line belongs to the next tag below it.
type draft struct {
	*parser.File
	module  *ir.Module
	syntax  *lower.Syntax
	parents map[*node]*node
	// isScript is set if it is run for its growth, so that one more variable at module level does not matter.
	isScript bool
	// seed decides where a rewrite has a choice.
	seed uint32

	edits []edit
	names int
	// head goes above the first statement, and other is a new module.
	head  []string
	other string
}

type edit struct {
	from, to int32
	text     string
}

// newDraft returns nil if the source does not parse.
func newDraft(source string) *draft {
	file, err := parser.Parse([]byte(source))
	if err != nil {
		return nil
	}
	d := &draft{File: file, module: lower.Lower("example.py", "example", file), parents: map[*node]*node{}}
	d.syntax = lower.NewSyntax(d.module, file)
	for _, n := range below(file.Root) {
		for _, kid := range n.Kids {
			d.parents[kid] = n
		}
	}
	return d
}

// below returns n and all the nodes in it.
func below(n *node) (all []*node) {
	n.Walk(func(n *node) bool {
		all = append(all, n)
		return true
	})
	return all
}

func has(n *node, kinds ...parser.Kind) bool {
	return slices.ContainsFunc(below(n), func(n *node) bool { return slices.Contains(kinds, n.Kind) })
}

func mentions(n *node, names ...string) bool {
	return slices.ContainsFunc(below(n), func(n *node) bool { return slices.Contains(names, n.Text) })
}

// tagged gives each statement of the source a line and a tag.
func tagged(source string) string {
	d := newDraft(source)
	for _, block := range below(d.Root) {
		for i, statement := range block.Kids {
			if !block.Is(parser.Block) || d.isElif(statement) || strings.TrimSpace(d.Source[d.lineStart(statement.Start):statement.Start]) == "" {
				continue
			}
			indent := d.indent(block.Kids[0])
			if first := block.Kids[0]; d.lineStart(first.Start)+int32(len(indent)) < first.Start {
				indent += "    "
			}
			from := int32(len(strings.TrimRight(d.Source[:statement.Start], "; ")))
			if i > 0 || block != d.Root {
				d.edit(from, statement.Start, "\n"+indent)
			}
		}
	}
	d = newDraft(d.result())
	tag := func(at int32) {
		line, _ := d.Position(at)
		d.edit(d.lineEnd(at), d.lineEnd(at), fmt.Sprintf("  #@%d", line))
	}
	for _, n := range below(d.Root) {
		switch {
		case n.Is(parser.Block) && n != d.Root && !d.isElif(n.Kids[0]):
			tag(int32(len(strings.TrimRight(d.Source[:d.start(n.Kids[0])], " \n"))))
		case d.parents[n].Is(parser.Block) && !has(n, parser.Block):
			tag(n.End)
		}
	}
	return d.result()
}

var tagPattern = regexp.MustCompile(`#@(\d+)$`)

// tagAt returns the tag that a line of the source belongs to.
func tagAt(source string, line int) int {
	for _, text := range strings.Split(source, "\n")[line-1:] {
		if match := tagPattern.FindStringSubmatch(text); match != nil {
			tag, _ := strconv.Atoi(match[1])
			return tag
		}
	}
	return 0
}

func (d *draft) isElif(n *node) bool { return n.Is(parser.If) && strings.HasPrefix(d.text(n), "elif") }

func (d *draft) lineStart(at int32) int32 {
	return int32(strings.LastIndexByte(d.Source[:at], '\n') + 1)
}

func (d *draft) lineEnd(at int32) int32 {
	line, _, _ := strings.Cut(d.Source[at:], "\n")
	return at + int32(len(line))
}

func (d *draft) indent(n *node) string {
	line := d.Source[d.lineStart(n.Start):]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

func (d *draft) text(n *node) string { return d.Source[n.Start:n.End] }

// value is text for an expression that will stand inside another.
func (d *draft) value(n *node) string {
	if n.Has(parser.Parenthesized) || n.Is(parser.Tuple) && d.Source[n.Start] != '(' || n.Is(parser.Yield) {
		return "(" + d.text(n) + ")"
	}
	return d.text(n)
}

func (d *draft) values(nodes []*node) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = d.value(n)
	}
	return strings.Join(texts, ", ")
}

// start is where the first line of a statement starts, which may be that of a decorator.
func (d *draft) start(n *node) int32 {
	if (n.Is(parser.FunctionDef) || n.Is(parser.ClassDef)) && len(kids(n.Kids[0])) > 0 {
		n = n.Kids[0].Kids[0]
	}
	return d.lineStart(n.Start)
}

// lines returns the whole lines of a statement, with their tags.
func (d *draft) lines(n *node) string { return d.Source[d.start(n):d.lineEnd(n.End)] + "\n" }

// tag returns the first tag of a statement, for a line that is to count as part of it.
func (d *draft) tag(n *node) string {
	line, _ := d.Position(n.Start)
	return fmt.Sprintf("  #@%d", tagAt(d.Source, line))
}

func kids(n *node) []*node {
	if n == nil {
		return nil
	}
	return n.Kids
}

// around returns the nearest def, lambda or class that n is in, or nil.
func (d *draft) around(n *node) *node {
	for n = d.parents[n]; n != nil && !n.Is(parser.FunctionDef) && !n.Is(parser.Lambda) && !n.Is(parser.ClassDef); {
		n = d.parents[n]
	}
	return n
}

func (d *draft) variable(n *node) *ir.Var {
	if !n.Is(parser.Name) {
		return nil
	}
	return d.syntax.Op(n).Var()
}

// uses returns the names below n that stand for v.
func (d *draft) uses(n *node, v *ir.Var) []*node {
	return slices.DeleteFunc(below(n), func(n *node) bool { return n.Text != v.Name || d.variable(n) != v })
}

// fresh returns a name that means nothing, to the program or to the analysis.
func (d *draft) fresh() string {
	d.names++
	return fmt.Sprint("w", d.names)
}

func (d *draft) edit(from, to int32, text string) { d.edits = append(d.edits, edit{from, to, text}) }

// replace puts text in the place of n. Its later lines are indented as the line of n is.
func (d *draft) replace(n *node, format string, args ...any) {
	d.edit(n.Start, n.End, fmt.Sprintf(strings.ReplaceAll(format, "\n", "\n"+d.indent(n)), args...))
}

// before adds lines above a statement.
func (d *draft) before(n *node, format string, args ...any) {
	d.edit(d.start(n), d.start(n), d.indent(n)+fmt.Sprintf(strings.ReplaceAll(format, "\n", "\n"+d.indent(n)), args...)+"\n")
}

// after adds a line below a statement, which counts as part of it.
func (d *draft) after(n *node, format string, args ...any) {
	// One inside another comes later in the walk, and its lines come first.
	at := d.lineEnd(n.End)
	d.edits = slices.Insert(d.edits, 0, edit{at, at, "\n" + d.indent(n) + fmt.Sprintf(format, args...) + d.tag(n)})
}

func (d *draft) needs(line string) {
	if !slices.Contains(d.head, line) {
		d.head = append(d.head, line)
	}
}

// result applies the edits. Of two that overlap, the first counts.
func (d *draft) result() string {
	if len(d.head) > 0 {
		first := slices.IndexFunc(d.Root.Kids, func(n *node) bool { return n.Text != "__future__" && !isDocstring(n) })
		at := d.start(d.Root.Kids[first])
		d.edits = slices.Insert(d.edits, 0, edit{at, at, strings.Join(d.head, "\n") + "\n"})
	}
	slices.SortStableFunc(d.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(min(a.to-a.from, 1), min(b.to-b.from, 1)))
	})
	var text strings.Builder
	var done int32
	for _, e := range d.edits {
		if e.from >= done {
			text.WriteString(d.Source[done:e.from] + e.text)
			done = e.to
		}
	}
	return text.String() + d.Source[done:]
}

func isDocstring(n *node) bool { return n.Is(parser.ExprStmt) && n.Kids[0].Is(parser.String) }
