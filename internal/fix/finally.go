package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/usage"
	"unleak/parser"
)

// try: ... finally: del frame
func clearLocal(d *draft) bool {
	frame, f := d.Object(graph.Frame), d.Graph.Func
	if frame == nil || frame.Func != f || f.Kind != ir.Def {
		return false
	}
	var names []string
	var uses []use
	for _, e := range frame.Out {
		v := f.Scope.Own(e.Label)
		if e.Role != graph.Local || v == nil || slices.Contains(names, v.Name) || !usage.Reaches(e, frame) {
			continue
		}
		if v.Cell || v.Bindings[0].Kind == ir.Parameter {
			return false
		}
		names, uses = append(names, v.Name), append(uses, d.mentions(f, v)...)
	}
	// A function that deletes the variable has its own idea of when to let go.
	if len(uses) == 0 || slices.ContainsFunc(uses, func(u use) bool { return u.parent().Kind == parser.Return || u.parent().Kind == parser.Delete }) {
		return false
	}
	var frees bool
	if d.risk, frees = d.program.Freeing(f, f.Scope.Vars, d.Edge(graph.Traceback) != nil); !frees {
		return false
	}
	run, cleanup := d.lifeOf(uses), d.toNone(f, names)
	// Only a name that is bound on every path can be deleted.
	unbinds := slices.ContainsFunc(uses, func(u use) bool { return u.parent().Kind == parser.Handler })
	if target, _ := assignment(run[0]); target != nil && len(run) > 1 && !unbinds && !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(alternatives(target), func(n *parser.Node) bool { return isName(n, name) })
	}) {
		run, cleanup = run[1:], "del "+strings.Join(names, ", ")
	}
	if d.risk == usage.NoRisk {
		d.risk = d.program.FreeingCallers(f)
	}
	if d.risk == usage.NoRisk && d.program.FrameIsRead(f) {
		d.risk = usage.ReadThroughFrame
	}
	// Nobody would merge a page of indentation, or a list of variables, for this.
	const mostLines, mostNames = 40, 3
	d.adviceOnly = len(names) > mostNames || strings.Count(d.file.Source[run[0].Start:run[len(run)-1].End], "\n") >= mostLines
	d.finally(run, cleanup)
	return d.offer("clear-local", "let go of `%s` on every way out", strings.Join(names, "` and `"))
}

// lifeOf returns the smallest run of statements with every use, after which the function calls nothing more.
// So no callee can miss the variables, and what they hold lasts as long as anything could notice.
func (d *draft) lifeOf(uses []use) []*parser.Node {
	for u := uses[0].statement(); ; u = u.up().statement() {
		block := u.parent()
		if slices.ContainsFunc(uses, func(other use) bool { return !slices.Contains(other.around, block) }) {
			continue
		}
		first, last := len(block.Kids), 0
		for _, other := range uses {
			i := slices.IndexFunc(block.Kids, func(statement *parser.Node) bool { return slices.Contains(other.around, statement) })
			first, last = min(first, i), max(last, i)
		}
		for ; last < len(block.Kids) && !u.inside(parser.For, parser.While); last++ {
			if op := d.op(block.Kids[last]); op.Present() && !d.program.CallsAfter(op) {
				return block.Kids[first : last+1]
			}
		}
		if len(u.around) == 2 {
			return block.Kids[first:] // the function's own block
		}
	}
}

// finally puts the statements, which follow each other, in a try block, unless they are one already.
func (d *draft) finally(statements []*parser.Node, cleanup string) {
	at, indent := d.start(statements[0])
	end, step := d.end(statements[len(statements)-1]), d.step()
	defer d.edit(end, end, d.layout(indent, "\nfinally:\n\t%s", cleanup))
	if len(statements) == 1 && statements[0].Kind == parser.Try && statements[0].Last() == nil {
		return
	}
	d.edit(at, at, d.layout(indent, "try:\n\t"))
	var literals []*parser.Node
	for _, statement := range statements {
		for _, u := range find(statement, func(n *parser.Node) bool { return n.Kind == parser.String }) {
			literals = append(literals, u.Node)
		}
	}
	file := d.file
	first, _ := file.Position(at)
	for line := first + 1; file.LineStart(line) < end; line++ {
		start, text := file.LineStart(line), file.Line(line)
		// Indenting a line inside a string would change the string.
		quoted := slices.ContainsFunc(literals, func(n *parser.Node) bool { return n.Start < start && start < n.End })
		if strings.TrimSpace(text) == "" || quoted {
			d.edit(start, start, "") // so that the block is shown as one run of lines
			continue
		}
		if strings.HasPrefix(text, indent) {
			start += int32(len(indent))
		}
		d.edit(start, start, step)
	}
}
