package fix

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
)

// These builtins are done with an iterator, or a key function, when they return.
var consumers = []string{"list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max", "any", "all"}

// Methods of these names usually are, but the name does not prove it.
var likelyConsumers = []string{"join", "extend", "update", "sort", "sub", "run", "run_until_complete", "writelines"}

// These call their `key`, where others would store it.
var sorters = []string{"sorted", "sort", "min", "max"}

const calledLater = "if the function is kept and called after this call has returned, it raises `TypeError`"

// confinement decides whether the nested functions of one call can run only while a block does.
type confinement struct {
	*draft
	outer *lower.Func
	block *parser.Node
	seen  map[*lower.Var]bool
}

// consumes reports whether the call is done with its arguments when it returns.
func (c *confinement) consumes(call use) bool {
	callee := call.Kids[0]
	switch {
	case callee.Kind == parser.Name:
		return c.callsBuiltin(call, consumers...)
	case callee.Kind != parser.Attribute || !slices.Contains(likelyConsumers, callee.Text):
		return false
	case callee.Kids[0].Kind != parser.String:
		c.unproven = calledLater
	}
	return true
}

func (c *confinement) callsBuiltin(call use, names ...string) bool {
	name, ok := strings.CutPrefix(c.external(term{call.Kids[0], call.scope(c.module, c.outer.Scope)}), "builtins.")
	return ok && slices.Contains(names, name)
}

// consumed reports whether the iterator or coroutine that u makes runs to its end on the spot.
func (c *confinement) consumed(u use) bool {
	switch parent := u.parent(); parent.Kind {
	case parser.Await, parser.YieldFrom, parser.For, parser.Starred:
		return true
	case parser.Clause:
		return u.up().parent().Kind != parser.Generator || c.consumed(u.up().up())
	case parser.Call:
		// min(walk(a), walk(b)) hands one of them back.
		sole := len(parent.Kids) == 2 || len(parent.Kids) > 2 && (parent.Kids[2].Kind == parser.Keyword || isName(parent.Kids[0], "sum"))
		return sole && parent.Kids[1] == u.Node && c.consumes(u.up())
	}
	return false
}

// confined reports whether the variable, which holds a nested function or a
// table of them, is used only for calls that end within the block.
func (c *confinement) confined(name string) bool {
	v := c.outer.Scope.Own(name)
	if v == nil || len(v.Bindings) != 1 || v.Bindings[0].Value == nil {
		return false
	}
	if c.seen[v] {
		return true
	}
	c.seen[v] = true
	value, lazy := v.Bindings[0].Value, false
	if value.Kind == parser.FunctionDef || value.Kind == parser.Lambda {
		f := c.module.ScopeOf(value).Func
		lazy = suspends(f)
		if slices.ContainsFunc(f.Decorators(), func(n *parser.Node) bool { return c.mayKeep(term{n, c.outer.Scope}) }) {
			return false
		}
	}
	table := value.Kind == parser.Dict || value.Kind == parser.List || value.Kind == parser.Tuple
	return !slices.ContainsFunc(mentions(c.outer, v), func(u use) bool {
		switch {
		case !within(u.Node, c.block) || runsOnClose(u):
			return true
		case u.written() || u.parent().Kind == parser.Compare && (table || strings.HasPrefix(u.parent().Text, "is")):
			return !c.runsInBlock(u)
		case table && !u.heads(parser.Subscript):
			return true
		case table:
			u = u.up()
		}
		return !c.onlyCalled(u, lazy) || !c.runsInBlock(u)
	})
}

// onlyCalled reports whether the function that u gives is called on the spot, or goes into a confined variable.
func (c *confinement) onlyCalled(u use, lazy bool) bool {
	parent := u.parent()
	switch {
	case u.heads(parser.Call):
		return !lazy || c.consumed(u.up())
	case lazy:
		return false
	case parent.Kind == parser.Keyword:
		return parent.Text == "key" && u.up().parent().Kind == parser.Call && slices.Contains(sorters, u.up().parent().Kids[0].Text) && c.consumes(u.up().up())
	case parent.Kind == parser.Call && parent.Kids[1] == u.Node && parent.Kids[0].Text == "sub":
		return c.consumes(u.up())
	case parent.Kind == parser.Call:
		return c.callsBuiltin(u.up(), "map", "filter") && parent.Kids[1] == u.Node && c.consumed(u.up())
	case parent.Kind == parser.Pair:
		u = u.up().up()
	case parent.Kind == parser.List || parent.Kind == parser.Tuple:
		u = u.up()
	}
	target, value := assignment(u.parent())
	return value == u.Node && target.Kind == parser.Name && !u.inside(parser.FunctionDef, parser.ClassDef) && c.confined(target.Text)
}

// runsInBlock reports whether all code between u and the outer function is confined too.
func (c *confinement) runsInBlock(u use) bool {
	if u.parent().Kind == parser.FunctionDef {
		u = u.up()
	}
	for u = u.up(); len(u.around) > 0; u = u.up() {
		switch {
		case u.Kind == parser.ClassDef,
			u.Kind == parser.Generator && !c.consumed(u),
			u.Kind == parser.Lambda && !c.onlyCalled(u, suspends(c.module.ScopeOf(u.Node).Func)),
			u.Kind == parser.FunctionDef && (u.inside(parser.FunctionDef) || !c.confined(u.Text)):
			return false
		}
	}
	return true
}

// runsOnClose reports whether u can run when a nested generator is closed half way. That of an
// abandoned asynchronous one is done by the event loop, when it gets to it.
func runsOnClose(u use) bool {
	cleaning := false
	for ; len(u.around) > 1; u = u.up() {
		parent := u.parent()
		cleaning = cleaning || parent.Kind == parser.Handler || parent.Kind == parser.Try && parent.Last() == u.Node
		if parent.Kind == parser.FunctionDef {
			return (cleaning || parent.Has(parser.Async) && contains(parent, parser.Try, parser.With)) && contains(parent, parser.Yield, parser.YieldFrom)
		}
	}
	return false
}

// mayKeep reports whether a decorator of the project is given the function, and may put it anywhere. Of
// those of libraries, only a modelled cache or wrapper is known not to.
func (c *confinement) mayKeep(decorator term) bool {
	if decorator.Kind == parser.Call {
		decorator = decorator.kid(0)
	}
	name := c.external(decorator)
	if !slices.ContainsFunc(c.Engine.Models.Calls(name), func(row *model.Call) bool { return row.Does == model.Memoize }) && name != "functools.wraps" {
		c.unproven = calledLater
	}
	return name == ""
}

// try: return visit(tree) / finally: visit = None
func clearCell(d *draft) bool {
	outer := d.Graph.Func
	if outer.Node.Kind != parser.FunctionDef {
		return false
	}
	var names []string
	var last use
	for _, e := range d.Edges {
		if e.Role != graph.Capture || e.From.Func == nil || slices.Contains(names, e.Label) {
			continue
		}
		v := outer.Scope.Own(e.Label)
		if v == nil || v.Bindings[0].Value == nil {
			return false
		}
		at, ok := locate(outer.Node, v.Bindings[0].Value)
		if !ok {
			return false
		}
		if names = append(names, e.Label); last.Node == nil || at.Start > last.Start {
			last = at.statement()
		}
	}
	if len(names) == 0 {
		return false
	}
	c := &confinement{d, outer, last.parent(), map[*lower.Var]bool{}}
	if slices.ContainsFunc(names, func(name string) bool { return !c.confined(name) }) {
		return false
	}
	// Another function of the group can be on a cycle of its own.
	for _, v := range outer.Scope.Vars {
		def := v.Bindings[0].Value
		if c.seen[v] && !slices.Contains(names, v.Name) && def.Kind == parser.FunctionDef && len(mentions(d.module.ScopeOf(def).Func, v)) > 1 {
			names = append(names, v.Name)
		}
	}
	rest := c.block.Kids[slices.Index(c.block.Kids, last.Node)+1:]
	for len(rest) > 0 && rest[0].Kind == parser.FunctionDef {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	// In a loop, a use above the definition is one of the function of the turn before.
	for v := range c.seen {
		if slices.ContainsFunc(mentions(outer, v), func(u use) bool {
			early := u.heads(parser.Call) && u.Start < rest[0].Start || !u.written() && u.End < v.Bindings[0].Value.Start
			return early && u.inside(parser.For, parser.While) && u.scope(d.module, outer.Scope).Func == outer
		}) {
			return false
		}
	}
	var variables []*lower.Var
	for _, name := range names {
		variables = append(variables, outer.Scope.Own(name))
	}
	if !d.mayFree(outer, variables, false) {
		return false
	}
	end, _ := locate(outer.Node, rest[len(rest)-1])
	if d.readsFrame(outer) || runsAny(later(end), func(n *parser.Node) bool { return n.Kind == parser.Call && d.mayReadFrames(term{n, outer.Scope}) }) {
		d.unproven = cmp.Or(d.unproven, readByName)
	}
	d.finally(rest, d.toNone(outer, names))
	return d.offer("clear-cell", "clear `%s` once the calls are over", strings.Join(names, "` and `"))
}
