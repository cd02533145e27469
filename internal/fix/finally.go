package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// try: ... finally: del frame
func clearLocal(d *draft) bool {
	frame, f := d.Object(graph.Frame), d.Graph.Func
	if frame == nil || frame.Func != f || f.Node.Kind != parser.FunctionDef || f.Module() != d.module {
		return false
	}
	var names []string
	var uses []use
	for _, e := range frame.Out {
		v := f.Scope.Own(e.Label)
		if e.Role != graph.Local || v == nil || slices.Contains(names, v.Name) || !reaches(e, frame) {
			continue
		}
		if v.Cell || v.Bindings[0].Kind == lower.Parameter {
			return false
		}
		names, uses = append(names, v.Name), append(uses, mentions(f, v)...)
	}
	if len(uses) == 0 || slices.ContainsFunc(uses, func(u use) bool { return u.parent().Kind == parser.Return }) {
		return false
	}
	// The try block is the smallest run of statements with every use that no loop repeats.
	var block *parser.Node
	for _, n := range uses[0].around {
		if n.Kind == parser.For || n.Kind == parser.While || slices.ContainsFunc(uses, func(u use) bool { return !slices.Contains(u.around, n) }) {
			break
		}
		if n.Kind == parser.Block {
			block = n
		}
	}
	usesIn := func(statement *parser.Node) (inside []use) {
		return slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !within(u.Node, statement) })
	}
	run := block.Kids
	for len(usesIn(run[0])) == 0 {
		run = run[1:]
	}
	for len(usesIn(run[len(run)-1])) == 0 {
		run = run[:len(run)-1]
	}
	// Only a name that is bound on every path can be deleted.
	cleanup := strings.Join(names, " = ") + " = None"
	bound := slices.DeleteFunc(usesIn(run[0]), func(u use) bool { return !u.written() })
	unbinds := slices.ContainsFunc(uses, func(u use) bool { return u.parent().Kind == parser.Delete || u.parent().Kind == parser.Handler })
	if target, _ := assignment(run[0]); target != nil && len(run) > 1 && len(bound) == len(names) && !unbinds {
		run, cleanup = run[1:], "del "+strings.Join(names, ", ")
	}
	if readsOwnVariables(f) {
		d.unproven = "code that reads the function's variables by name no longer finds it"
	}
	d.finally(run, cleanup)
	return d.offer("clear-local", "let go of `%s` on every way out", strings.Join(names, "` and `"))
}

// self.error = str(error)
func keepMessage(d *draft) bool {
	site, exception := d.local(&d.Store.Site), d.Object(graph.Exception)
	if site == nil || exception == nil || site.Value == nil || !d.Origin().Has(graph.Receiver) || strings.HasSuffix(d.Store.Label, "__") || d.Store.Site.Inner != nil ||
		d.Store.Role != graph.Attribute && d.Store.Role != graph.Item {
		return false
	}
	values := alternatives(site.Value)
	i := slices.IndexFunc(values, func(n *parser.Node) bool { return isName(n, exception.Name) })
	needsException := func(u use) bool {
		return u.parent().Kind == parser.Raise || u.heads(parser.Subscript) && u.up().parent().Kind == parser.Raise ||
			d.Store.Role == graph.Attribute && (u.heads(parser.Attribute) || u.parent().Kind == parser.Call)
	}
	if i < 0 || slices.ContainsFunc(attributes(d.module.File.Root, d.Edges[0].Label), needsException) {
		return false
	}
	d.wrap(values[i], "str(", ")")
	return d.offer("keep-message", "keep only the message of `%s`, if nothing needs the exception itself", exception.Name)
}

// self.options = {name: value for name, value in locals().items() if name != "self"}
func localsWithoutOwner(d *draft) bool {
	locals, e := d.Object(graph.Locals), d.Edge(graph.Local)
	if locals == nil || e == nil || e.From != locals || d.Origin().Shape == graph.Frame || holdsOtherwise(e) {
		return false
	}
	site := d.local(&locals.Site)
	if site == nil || site.Node.Kind != parser.Call {
		return false
	}
	d.wrap(site.Node, "{name: value for name, value in ", ".items() if name != \""+e.Label+"\"}")
	return d.offer("locals-without-owner", "leave `%s` out of the variables that are kept", e.Label)
}
