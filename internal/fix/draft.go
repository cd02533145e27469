package fix

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/reflow"
	"unleak/internal/retention"
	"unleak/internal/usage"
	"unleak/parser"
)

// draft is a fix that a form is writing. In the text that a form hands to it,
// "\n" is a line end and "\t" one level of indentation.
type draft struct {
	*retention.Chain
	*source
	// growing is the function of a finding about growth, which has no Chain.
	growing *ir.Func
	// fallback is set while no other form has fitted.
	fallback bool
	// failed is set when the layout of the source leaves no room for an edit.
	failed bool
	// adviceOnly is set when this use of a form must not be applied.
	adviceOnly bool
	// risk is what a safe form can change here, where a precondition is only likely.
	risk usage.Risk
	// wanted are the imports that the edits need.
	wanted []imported
	// creates is the path of a missing module that the edits could import from, and do if mayCreate is set.
	creates   string
	mayCreate bool
	// spareComments counts the comments that the edits make needless.
	spareComments int
	fix           Fix
}

// subject answers what the file does with the object that the chain keeps.
func (d *draft) subject() usage.Subject { return d.program.Subject(d.Chain) }

func name(o *graph.Object) string { return retention.Name(o) }

// offer names the fix. It returns true, so that a form can end with it.
func (d *draft) offer(form, title string, args ...any) bool {
	d.fix.Form, d.fix.Title = form, fmt.Sprintf(title, args...)
	return true
}

// say makes the fix a sentence.
func (d *draft) say(sentence string, args ...any) bool { return d.offer("", sentence, args...) }

// finish completes the fix, and reports whether it can be offered.
func (d *draft) finish() bool {
	if d.failed || !order(d.fix.Edits) || !d.keepsComments() || d.changesString() {
		return false
	}
	var unused []*parser.Node
	d.fix.Drops, unused = d.dropped()
	d.fix.Edits = d.formatted(d.fix.Edits)
	for _, want := range d.wanted {
		d.fix.Imports = append(d.fix.Imports, want.String())
	}
	if d.rate(); d.fix.Level == finding.Advice {
		return true
	}
	d.fix.Whole = d.needs(unused)
	// What is needed has to be there before the code that uses it runs.
	for _, need := range d.fix.Whole {
		d.failed = d.failed || slices.ContainsFunc(d.fix.Edits, func(e Edit) bool { return e.Start < need.Start })
	}
	d.fix.Whole = append(d.fix.Whole, d.fix.Edits...)
	return !d.failed && order(d.fix.Whole)
}

// formatted lays the edits out as the project's formatter would. With a line that its linter would refuse, the fix is advice.
func (d *draft) formatted(edits []Edit) []Edit {
	if len(edits) == 0 {
		return nil
	}
	given := make([]reflow.Edit, len(edits))
	for i, e := range edits {
		given[i] = reflow.Edit(e)
	}
	laidOut, fits := d.manner().Keep(given)
	d.adviceOnly = d.adviceOnly || !fits
	edits = nil
	for _, e := range laidOut {
		edits = append(edits, Edit(e))
	}
	return edits
}

// changesString reports whether an edit inside an f-string would show in its value, as in
// f"{self.size=}", or brings in what Python before 3.12 does not allow there.
func (d *draft) changesString() bool {
	return slices.ContainsFunc(d.fix.Edits, func(e Edit) bool { return d.changesStringIn(d.file.Root, e) })
}

func (d *draft) changesStringIn(n *parser.Node, e Edit) bool {
	holds := func(n *parser.Node) bool { return n.Start <= e.Start && e.End <= n.End }
	kids := n.Kids
	switch {
	case n.Kind == parser.Block:
		kids = kids[sort.Search(len(kids), func(i int) bool { return kids[i].End >= e.End }):]
		kids = kids[:sort.Search(len(kids), func(i int) bool { return kids[i].Start > e.Start })]
	case n.Kind != parser.Seq && !holds(n):
		return false
	case n.Kind == parser.String:
		if i := slices.IndexFunc(kids, holds); i >= 0 {
			echoed := strings.HasPrefix(strings.TrimLeft(d.file.Source[kids[i].End:n.End], " \t\r\n),"), "=")
			if echoed || strings.ContainsAny(e.Text, "\"'{\r\n") {
				return true
			}
		}
	}
	return slices.ContainsFunc(kids, func(kid *parser.Node) bool { return kid != nil && d.changesStringIn(kid, e) })
}

// keepsComments reports whether the edits write as many number signs as they take away.
func (d *draft) keepsComments() bool {
	balance := d.spareComments
	for _, e := range d.fix.Edits {
		balance += strings.Count(e.Text, "#") - strings.Count(d.file.Source[e.Start:e.End], "#")
	}
	return balance >= 0
}

// order sorts the edits, and reports whether they are free of overlaps.
func order(edits []Edit) bool {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return false
		}
	}
	return true
}

func (d *draft) edit(start, end int32, text string) {
	d.fix.Edits = append(d.fix.Edits, Edit{start, end, text})
}

func (d *draft) replace(n *parser.Node, text string) { d.edit(n.Start, n.End, text) }

func (d *draft) wrap(n *parser.Node, before, after string) {
	if before != "" {
		d.edit(n.Start, n.Start, before)
	}
	d.edit(n.End, n.End, after)
}

// line returns the bounds of the line that holds the offset, without its line end.
func (d *draft) line(offset int32) (start, end int32) {
	number, _ := d.file.Position(offset)
	start = d.file.LineStart(number)
	return start, start + int32(len(d.file.Line(number)))
}

// start returns where a statement begins, decorators included. The draft fails
// unless that is the first thing on its line.
func (d *draft) start(statement *parser.Node) (offset int32, indent string) {
	offset, lead := statement.Start, ""
	if (statement.Kind == parser.FunctionDef || statement.Kind == parser.ClassDef) && len(decoratorsOf(statement)) > 0 {
		offset, lead = decoratorsOf(statement)[0].Start, "@"
	}
	from, _ := d.line(offset)
	prefix := d.file.Source[from:offset]
	indent = leadingSpace(prefix)
	if prefix != indent+lead || statement.Kind == parser.If && strings.HasPrefix(d.text(statement), "elif") {
		d.failed = true
	}
	return from + int32(len(indent)), indent
}

// end returns the end of a statement's last line. The draft fails if more code follows there.
func (d *draft) end(statement *parser.Node) int32 {
	_, end := d.line(statement.End)
	if rest := strings.TrimSpace(d.file.Source[statement.End:end]); rest != "" && rest[0] != '#' {
		d.failed = true
	}
	return end
}

// step returns one level of indentation, as the function of the finding has it.
func (d *draft) step() string { return cmp.Or(d.stepOf(d.def(d.function())), d.firstStep()) }

func (d *draft) function() *ir.Func {
	if d.Chain == nil {
		return d.growing
	}
	return d.Site.Func
}

// firstStep returns one level of indentation, as the first function of the file has it.
func (d *draft) firstStep() string {
	for _, f := range d.module.Funcs {
		if step := d.stepOf(d.def(f)); step != "" {
			return step
		}
	}
	return "    "
}

// stepOf returns by how much the body of a def is indented, or "".
func (d *draft) stepOf(def *parser.Node) string {
	if !def.Is(parser.FunctionDef) {
		return ""
	}
	indent := func(n *parser.Node) string {
		start, end := d.line(n.Start)
		return leadingSpace(d.file.Source[start:end])
	}
	if step, ok := strings.CutPrefix(indent(suite(def).Kids[0]), indent(def)); ok {
		return step
	}
	return ""
}

func (d *draft) newline() string {
	file := d.file
	return cmp.Or(file.Source[len(file.Line(1)):file.LineStart(2)], "\n")
}

// layout fills a template whose first line starts after the indent. The
// arguments are the user's text, and stay as they are.
func (d *draft) layout(indent, template string, args ...any) string {
	newline := d.newline()
	styled := strings.NewReplacer("\n\n\n", newline+newline+newline+indent, "\n\n", newline+newline+indent, "\n", newline+indent, "\t", d.step())
	return fmt.Sprintf(styled.Replace(template), args...)
}

// before puts lines in front of a statement. The template ends in a line end.
func (d *draft) before(statement *parser.Node, template string, args ...any) {
	at, indent := d.start(statement)
	d.edit(at, at, d.layout(indent, template, args...))
}

// after puts lines behind a statement. The template starts with a line end.
func (d *draft) after(statement *parser.Node, template string, args ...any) {
	_, indent := d.start(statement)
	at := d.end(statement)
	d.edit(at, at, d.layout(indent, template, args...))
}

// remove deletes a statement with its lines, but keeps a comment that ends them.
func (d *draft) remove(statement *parser.Node) {
	at, indent := d.start(statement)
	end := d.end(statement)
	if comment := strings.IndexByte(d.file.Source[statement.End:end], '#'); comment >= 0 {
		d.edit(at, statement.End+int32(comment), "")
		return
	}
	last, _ := d.file.Position(end)
	d.edit(at-int32(len(indent)), d.file.LineStart(last+1), "")
}

// fresh returns the name, with underscores added until it hides nothing that the code in the node uses.
func fresh(name string, within *parser.Node) string {
	for len(find(within, func(n *parser.Node) bool { return (n.Kind == parser.Name || n.Kind == parser.Param) && n.Text == name })) > 0 {
		name += "_"
	}
	return name
}

// unusedName reports whether the name stands nowhere in the file as a variable, a definition or an attribute.
func (d *draft) unusedName(name string) bool {
	return len(d.spelling(name)) == 0
}
