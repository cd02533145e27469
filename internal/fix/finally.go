package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// consumers are the functions and methods that use up an iterator before they return.
var consumers = []string{"list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max", "any", "all", "join", "extend", "update"}

// consumed reports whether the iterator or coroutine that u makes runs to its end on the spot.
func consumed(u use) bool {
	switch parent := u.parent(); parent.Kind {
	case parser.Await, parser.YieldFrom, parser.For, parser.Starred:
		return true
	case parser.Clause:
		return u.up().parent().Kind != parser.Generator || consumed(u.up().up())
	case parser.Call:
		return parent.Kids[0] != u.Node && slices.Contains(consumers, parent.Kids[0].Text)
	}
	return false
}

// finishes reports whether u is a call that has ended when the code around it has.
func finishes(u use, group []*lower.Func) bool {
	lazy := slices.ContainsFunc(group, suspends)
	mapped := u.parent().Kind == parser.Call && isName(u.parent().Kids[0], "map") && !lazy
	if (mapped || lazy) && !consumed(u.up()) || !mapped && !u.heads(parser.Call) {
		return false
	}
	for u = u.up(); len(u.around) > 0; u = u.up() {
		own := slices.ContainsFunc(group, func(f *lower.Func) bool { return f.Node == u.Node })
		if u.Kind == parser.Generator && !consumed(u) || (u.Kind == parser.Lambda || u.Kind == parser.FunctionDef) && !own {
			return false
		}
	}
	return true
}

// try: return visit(tree) / finally: visit = None
func clearCell(d *draft) bool {
	outer := d.Graph.Func
	var group []*lower.Func
	var names []string
	for _, e := range d.Edges {
		if e.Role == graph.Capture && e.From.Func != nil {
			group, names = append(group, e.From.Func), append(names, e.Label)
		}
	}
	if outer.Node.Kind != parser.FunctionDef || outer.Module() != d.module || len(group) == 0 {
		return false
	}
	var last use
	for _, f := range group {
		at, ok := locate(outer.Node, f.Node)
		if !ok || f.Outer() != outer {
			return false
		}
		if last.Node == nil || at.Start > last.Start {
			last = at.statement()
		}
	}
	block := last.parent()
	rest := block.Kids[slices.Index(block.Kids, last.Node)+1:]
	for _, name := range names {
		v := outer.Scope.Own(name)
		if v == nil || len(v.Bindings) != 1 || slices.ContainsFunc(mentions(outer, v), func(u use) bool {
			return !within(u.Node, block) || !u.written() && !finishes(u, group)
		}) {
			return false
		}
	}
	if len(rest) == 0 {
		return false
	}
	d.finally(rest, strings.Join(names, " = ")+" = None")
	return d.offer("clear-cell", "clear `%s` once the calls are over", strings.Join(names, "` and `"))
}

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
