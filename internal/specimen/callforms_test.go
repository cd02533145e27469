package specimen_test

import (
	"fmt"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/parser"
)

// This file has the rewrites of imports, arguments, decorators and callables.

// definition returns the def or class statement that is the only binding of a name, or nil.
func (d *draft) definition(name *node) *node {
	if v := d.variable(name); v != nil && len(v.Bindings) == 1 && v.Bindings[0].Kind == ir.Defined {
		return d.syntax.Node(v.Bindings[0].Value())
	}
	return nil
}

// imported returns the variable of an Alias in an import at module level, if nothing else binds that.
func (d *draft) imported(n *node) *ir.Var {
	if !n.Is(parser.Alias) || n.Kids[0] != nil || d.parents[d.parents[n]] != d.Root || d.parents[n].Text == "__future__" {
		return nil
	}
	if v := d.module.Scope.Own(n.Text); v != nil && len(v.Bindings) == 1 {
		return v
	}
	return nil
}

func (d *draft) rename(v *ir.Var, text string) {
	for _, use := range d.uses(d.Root, v) {
		d.replace(use, "%s", text)
	}
}

// The import stays beside its alias, for the lines that only Python sees.
func aliasImport(d *draft, n *node) {
	if v := d.imported(n); v != nil {
		name := d.fresh()
		d.replace(n, "%[1]s, %[1]s as %s", n.Text, name)
		d.rename(v, name)
	}
}

func aliasGlobal(d *draft, n *node) {
	if v := d.imported(n); v != nil {
		name := d.fresh()
		d.after(d.parents[n], "%s = %s", name, n.Text)
		d.rename(v, name)
	}
}

// importForm goes both ways between `import a` with `a.b`, and `from a import b`.
func importForm(d *draft, n *node) {
	v, statement := d.imported(n), d.parents[n]
	switch {
	case v == nil:
	case statement.Is(parser.Import):
		for _, use := range d.uses(d.Root, v) {
			member := d.parents[use]
			taken := slices.ContainsFunc(below(d.Root), func(other *node) bool { return other.Text == member.Text && d.text(other) != d.text(member) })
			// What the program assigns, or the interpreter does, is not the same object later.
			if outer := d.parents[member]; member.Is(parser.Attribute) && !taken && outer.Is(parser.Call) && outer.Kids[0] == member {
				d.after(statement, "from %s import %s", n.Text, member.Text)
				d.replace(member, "%s", member.Text)
			}
		}
	case statement.Text[0] != '.' && !strings.Contains(statement.Text, ".") && !slices.ContainsFunc(d.module.Vars, func(v *ir.Var) bool { return v.Name == statement.Text }):
		d.after(statement, "import %s", statement.Text)
		d.rename(v, statement.Text+"."+n.Text)
	}
}

// libraryParameters are those of some library functions that take keywords.
var libraryParameters = map[string][]string{
	"register_forward_hook": {"hook"}, "register_forward_pre_hook": {"hook"}, "register_full_backward_hook": {"hook"},
	"addHandler": {"hdlr"}, "addFilter": {"filter"}, "getLogger": {"name"}, "deque": {"iterable", "maxlen"},
	"Timer": {"interval", "function"}, "create_task": {"coro"}, "mpl_connect": {"s", "func"}, "wraps": {"wrapped"},
}

// parameters returns the names by which a call can pass its arguments, in their order.
func (d *draft) parameters(callee *node) []string {
	def, skip := d.definition(callee), 0
	sameName := slices.DeleteFunc(below(d.Root), func(n *node) bool { return !n.Is(parser.FunctionDef) || n.Text != callee.Text })
	switch {
	case def.Is(parser.ClassDef):
		i := slices.IndexFunc(def.Kids[3].Kids, func(n *node) bool { return n.Text == "__init__" })
		if i < 0 || mentions(def, "__new__", "metaclass") {
			return nil
		}
		def, skip = def.Kids[3].Kids[i], 1
	case callee.Is(parser.Attribute) && len(sameName) == 1 && d.around(sameName[0]).Is(parser.ClassDef):
		if strings.HasPrefix(callee.Text, "register_") || slices.Contains([]string{"add", "append", "get", "pop", "remove", "update", "put", "submit", "__init__"}, callee.Text) || d.definition(callee.Kids[0]) != nil {
			return nil
		}
		def, skip = sameName[0], 1
	case def == nil && len(sameName) == 0:
		return libraryParameters[callee.Text]
	}
	if def == nil || len(kids(def.Kids[0])) > 0 || len(def.Kids[1].Kids) < skip {
		return nil
	}
	var names []string
	for _, param := range def.Kids[1].Kids[skip:] {
		if param.Has(parser.PositionalOnly | parser.VarArgs) {
			return nil
		}
		names = append(names, param.Text)
	}
	return names
}

// keywords returns the name of each argument of a call, or nil.
func (d *draft) keywords(call *node) (names []string) {
	if !call.Is(parser.Call) || slices.ContainsFunc(call.Kids, isSpread) {
		return nil
	}
	params := d.parameters(call.Kids[0])
	for i, arg := range call.Kids[1:] {
		switch {
		case arg.Is(parser.Keyword):
			names = append(names, arg.Text)
		case i >= len(params) || arg.Has(parser.Parenthesized):
			return nil
		default:
			names = append(names, params[i])
		}
	}
	return names
}

func byKeyword(d *draft, n *node) {
	for i, name := range d.keywords(n) {
		if arg := n.Kids[i+1]; !arg.Is(parser.Keyword) {
			d.edit(arg.Start, arg.Start, name+"=")
		}
	}
}

// outerCall returns the call that a statement makes last, if a variable may go before it.
func (d *draft) outerCall(n *node) *node {
	if (n.Is(parser.ExprStmt) || n.Is(parser.Assign) || n.Is(parser.Return)) && n.Last().Is(parser.Call) && d.mayBind(n) {
		if call := n.Last(); len(call.Kids) > 1 && !slices.ContainsFunc(call.Kids, isSpread) {
			return call
		}
	}
	return nil
}

func starArgs(d *draft, n *node) {
	if call := d.outerCall(n); call != nil && !call.Last().Is(parser.Keyword) && !isLiteral(call.Last()) && d.parameters(call.Kids[0]) != nil {
		name := d.fresh()
		d.before(n, "%s = (%s,)", name, d.values(call.Kids[1:]))
		d.replace(call, "%s(*%s)", d.value(call.Kids[0]), name)
	}
}

func starKeywords(d *draft, n *node) {
	call := d.outerCall(n)
	var pairs []string
	for i, name := range d.keywords(call) {
		value := call.Kids[i+1]
		if value.Is(parser.Keyword) {
			value = value.Kids[0]
		}
		pairs = append(pairs, fmt.Sprintf("%q: %s", name, d.value(value)))
	}
	if pairs != nil {
		name := d.fresh()
		d.before(n, "%s = {%s}", name, strings.Join(pairs, ", "))
		d.replace(call, "%s(**%s)", d.value(call.Kids[0]), name)
	}
}

// forwarder calls one of the module's functions or classes through a function that passes everything on.
func forwarder(d *draft, n *node) {
	if n.Is(parser.Call) && len(n.Kids) > 1 && d.around(n).Is(parser.FunctionDef) && !d.showsFrame(d.Root) && d.parents[d.definition(n.Kids[0])] == d.Root {
		name := d.fresh()
		d.needs(fmt.Sprintf("def %s(*args, **kwargs):\n    return %s(*args, **kwargs)%s", name, n.Kids[0].Text, d.tag(n)))
		d.replace(n.Kids[0], "%s", name)
	}
}

func decoratorToCall(d *draft, n *node) {
	if !n.Is(parser.FunctionDef) && !n.Is(parser.ClassDef) || len(kids(n.Kids[0])) == 0 || mentions(d.parents[n], "setter", "overload") {
		return
	}
	applied := n.Text
	for _, decorator := range slices.Backward(n.Kids[0].Kids) {
		applied = d.value(decorator) + "(" + applied + ")"
	}
	d.edit(d.start(n), d.lineStart(n.Start), "")
	d.after(n, "%s = %s", n.Text, applied)
}

// callToDecorator is for a def that the next statement gives to a function, and that is of no other use.
func callToDecorator(d *draft, n *node) {
	siblings := kids(d.parents[n])
	i := slices.Index(siblings, n)
	if !n.Is(parser.FunctionDef) || i == len(siblings)-1 {
		return
	}
	next := siblings[i+1]
	if !next.Is(parser.ExprStmt) && !next.Is(parser.Assign) || !next.Last().Is(parser.Call) {
		return
	}
	call, uses := next.Last(), slices.DeleteFunc(below(d.parents[n]), func(use *node) bool { return use.Text != n.Text || d.variable(use) == nil })
	if len(call.Kids) == 2 && d.text(call.Kids[1]) == n.Text && (len(uses) == 1 || d.text(next.Kids[0]) == n.Text) {
		d.before(n, "@%s%s", d.text(call.Kids[0]), d.tag(next))
		d.replace(call, "%s", n.Text)
	}
}

// signature returns the text of the parameters of a def or a lambda that has no annotations.
func (d *draft) signature(f *node) (text string, ok bool) {
	var params []string
	for _, param := range kids(f.Kids[1]) {
		if param.Kids[0] != nil || param.Has(parser.PositionalOnly|parser.KeywordOnly) {
			return "", false
		}
		text = param.Text
		switch {
		case param.Has(parser.VarArgs):
			text = "*" + text
		case param.Has(parser.VarKeywords):
			text = "**" + text
		case param.Kids[1] != nil:
			text += "=" + d.value(param.Kids[1])
		}
		params = append(params, text)
	}
	return strings.Join(params, ", "), true
}

func defToLambda(d *draft, n *node) {
	if !n.Is(parser.FunctionDef) || !d.around(n).Is(parser.FunctionDef) || len(kids(n.Kids[0])) > 0 || n.Has(parser.Async) || len(n.Kids[3].Kids) > 1 {
		return
	}
	only := n.Kids[3].Kids[0]
	if params, ok := d.signature(n); ok && only.Is(parser.Return) && only.Kids[0] != nil {
		d.replace(n, "%s = (%s\n    lambda %s:%[2]s\n    %[4]s%s\n)", n.Text, d.tag(n), params, d.value(only.Kids[0]), d.tag(only))
	}
}

func lambdaToDef(d *draft, n *node) {
	if s, ok := d.store(n); ok && d.mayBind(n) && s.value.Is(parser.Lambda) {
		if params, ok := d.signature(s.value); ok {
			name := d.fresh()
			d.before(n, "def %s(%s):\n    return %s", name, params, d.value(s.value.Last()))
			d.replace(s.value, "%s", name)
		}
	}
}

// lambdaToPartial passes what a stored lambda has captured as frozen arguments.
func lambdaToPartial(d *draft, n *node) {
	s, ok := d.store(n)
	if !ok || !s.value.Is(parser.Lambda) || d.around(n) == nil {
		return
	}
	free, ok := d.locals(s.value)
	if params, plain := d.signature(s.value); ok && plain && len(free) > 0 && !strings.Contains(params, "=") {
		name := d.fresh()
		d.needs("import functools")
		d.needs(fmt.Sprintf("def %s(%s, %s):\n    return %s%s", name, strings.Join(free, ", "), params, d.value(s.value.Last()), d.tag(n)))
		d.replace(s.value, "functools.partial(%s, %s)", name, strings.Join(free, ", "))
	}
}
