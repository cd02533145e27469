package fix

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/parser"
)

// A chain's graph is that of one function. Whether a fix is right can depend on what the rest of the
// file does with the object, so this file follows values back through the file, in any order of statements.

// term is an expression with the scope in which it is evaluated.
type term struct {
	*parser.Node
	scope *lower.Scope
}

// term returns a use that was found from the top of the file as a term.
func (d *draft) term(u use) term { return term{u.Node, u.scope(d.module, d.module.Scope)} }

func (t term) kid(i int) term { return term{t.Kids[i], t.scope} }

func (t term) arguments() (arguments []term) {
	for i := 1; i < len(t.Kids); i++ {
		arguments = append(arguments, t.kid(i))
	}
	return arguments
}

func (d *draft) value(t term) *resolve.Value { return d.Engine.Expr(t.Node, t.scope) }

// external returns the qualified name that a term has outside the project, or "".
func (d *draft) external(t term) string {
	if value := d.value(t); value.Kind == resolve.External {
		return value.Name
	}
	return ""
}

// operands returns the first arguments of the file's calls of the functions with these names, however they are
// imported. In map(function, items) that is the items, and for a function of another file that calls one, all arguments.
func (d *draft) operands(names ...string) []term {
	key := strings.Join(names, " ")
	operands, ok := d.passedTo[key]
	if ok {
		return operands
	}
	named := func(t term) bool {
		name := d.external(t)
		return slices.Contains(names, cmp.Or(name[strings.LastIndex(name, ".")+1:], t.Text))
	}
	passesOn := func(f *lower.Func) bool {
		return f != nil && f.Module() != d.module && len(find(f.Node, func(n *parser.Node) bool {
			return n.Kind == parser.Call && len(n.Kids) > 1 && slices.Contains(names, n.Kids[0].Text) && n.Kids[1].Kind == parser.Name &&
				slices.Contains(f.Params, f.Scope.Own(n.Kids[1].Text))
		})) > 0
	}
	for _, u := range find(d.module.File.Root, func(n *parser.Node) bool { return n.Kind == parser.Call && len(n.Kids) > 1 }) {
		switch call := d.term(u); {
		case named(call.kid(0)):
			operands = append(operands, call.kid(1))
		case isName(call.Kids[0], "map") && named(call.kid(1)), passesOn(d.value(call.kid(0)).Func):
			operands = append(operands, call.arguments()...)
		}
	}
	d.passedTo[key] = operands
	return operands
}

// trace returns the terms and all whose values they can be, hold or be made from.
func (d *draft) trace(from ...term) []term {
	seen := map[*parser.Node]bool{}
	var all []term
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; t.Node != nil && !seen[t.Node] {
			seen[t.Node] = true
			all, queue = append(all, t), append(queue, d.sources(t)...)
		}
	}
	return all
}

func (d *draft) sources(t term) (sources []term) {
	kids := t.Kids
	switch t.Kind {
	case parser.Name:
		return d.given(t.scope.Lookup(t.Text))
	case parser.Attribute:
		for _, u := range d.attributes(t.Text) {
			sources = append(sources, stored(u, d.term(u).scope)...)
		}
		return sources
	case parser.Call:
		return d.callSources(t)
	case parser.Lambda, parser.FunctionDef:
		if scope := t.scope.Module.ScopeOf(t.Node); scope != nil {
			for _, v := range scope.Func.Free {
				sources = append(sources, d.given(v)...)
			}
			for _, param := range scope.Func.ParamNodes() {
				sources = append(sources, term{param.Kids[1], t.scope})
			}
			// A decorator may cache the results.
			if slices.ContainsFunc(scope.Func.Decorators(), func(n *parser.Node) bool {
				return n.Kind != parser.Call || d.external(term{n.Kids[0], t.scope}) != "functools.wraps"
			}) {
				for _, result := range scope.Func.Returns {
					sources = append(sources, term{result, scope})
				}
			}
		}
		return sources
	case parser.Compare, parser.ClassDef:
		return nil
	case parser.Subscript:
		kids = kids[:1]
	case parser.IfExp:
		kids = kids[1:]
	case parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator:
		if scope := t.scope.Module.ScopeOf(t.Node); scope != nil {
			return []term{{kids[0], scope}}
		}
	}
	for _, kid := range kids {
		sources = append(sources, term{kid, t.scope})
	}
	return sources
}

// follows reports whether a trace goes into the callee. It leaves the checked file by one step at most.
func (d *draft) follows(call term, callee *lower.Func) bool {
	return call.scope.Module == d.module || call.scope.Module == callee.Module()
}

func (d *draft) callSources(call term) (sources []term) {
	callee := call.kid(0)
	if isName(callee.Node, "getattr") {
		return call.arguments()[min(1, len(call.Kids)-1):] // As with a dot, the object is not taken to be its attribute.
	}
	local := false
	for _, f := range d.callees(callee) {
		if !suspends(f) && d.follows(call, f) {
			for _, result := range f.Returns {
				sources = append(sources, term{result, f.Scope})
			}
			local = f.Module() == d.module
		}
	}
	if local {
		return sources
	}
	// items.pop() gives an item, but a method of a known class is not taken to give its object.
	if callee.Kind == parser.Attribute && d.value(callee).Kind == resolve.Unknown && d.value(callee.kid(0)).Class == nil {
		sources = append(sources, callee.kid(0))
	}
	return append(sources, call.arguments()...)
}

// given returns what a variable is bound to, and what the file puts into it.
func (d *draft) given(v *lower.Var) (sources []term) {
	if v == nil {
		return nil
	}
	if known, ok := d.givens[v]; ok {
		return known
	}
	for _, b := range v.Bindings {
		sources = append(sources, term{b.Value, b.Scope})
	}
	if v.Scope.Module == d.module {
		for _, u := range d.usesOf(v) {
			sources = append(sources, stored(u, d.term(u).scope)...)
		}
		sources = append(sources, d.passed(v)...)
	}
	d.givens[v] = sources
	return sources
}

// usesOf returns the places in the file that name the variable.
func (d *draft) usesOf(v *lower.Var) []use {
	part := d.module.File.Root
	if f := v.Scope.Func; f != nil {
		part = f.Node
	}
	return slices.DeleteFunc(d.namedIn(v.Name, part), func(u use) bool { return u.Kind != parser.Name || d.term(u).scope.Lookup(v.Name) != v })
}

// stored returns what a use puts into its variable or attribute, or into a part of that:
//
//	rows = value; rows[key] = value; rows.setdefault(key, []).append(value); for rows in value
func stored(u use, scope *lower.Scope) (values []term) {
	var arguments []term
	for named := u.Node; u.heads(parser.Subscript) || u.heads(parser.Attribute) || u.Node != named && u.heads(parser.Call); {
		if u = u.up(); u.Kind == parser.Call {
			for _, argument := range u.Kids[1:] {
				arguments = append(arguments, term{argument, scope})
			}
		}
	}
	if u.parent().Kind == parser.ExprStmt {
		return arguments
	}
	if !u.written() {
		return nil
	}
	for slices.Contains([]parser.Kind{parser.Tuple, parser.List, parser.Starred}, u.parent().Kind) {
		u = u.up()
	}
	switch binder := u.parent(); binder.Kind {
	case parser.Assign, parser.AnnAssign, parser.AugAssign, parser.NamedExpr:
		return []term{{binder.Last(), scope}}
	case parser.For, parser.Clause:
		return []term{{binder.Kids[1], scope}}
	case parser.WithItem:
		return []term{{binder.Kids[0], scope}}
	}
	return nil
}

// passed returns the arguments that the file's calls give to a parameter.
func (d *draft) passed(v *lower.Var) (arguments []term) {
	f := v.Scope.Func
	if f == nil || !slices.Contains(f.Params, v) {
		return nil
	}
	index, callee := slices.Index(f.Params, v), f.Name
	collects, position := f.ParamNodes()[index].Has(parser.VarArgs|parser.VarKeywords), index
	if f.Class != nil && d.Engine.Access(f).Kind != resolve.StaticMethod {
		position--
	}
	if f.Class != nil && f.Name == "__init__" {
		callee = f.Class.Name
	}
	for _, u := range d.named(callee) {
		if !u.heads(parser.Call) {
			continue
		}
		for i, argument := range d.term(u.up()).arguments() {
			if keyword := argument.Kind == parser.Keyword; collects || argument.Kind == parser.Starred || keyword && argument.Text == v.Name || !keyword && i == position {
				arguments = append(arguments, argument)
			}
		}
	}
	return arguments
}

// results returns what f leaves to the code that runs after it: what it returns,
// yields, and puts into its arguments and into outer variables.
func (d *draft) results(f *lower.Func) (results []term) {
	if f.Node.Kind == parser.Lambda {
		results = append(results, term{f.Node.Kids[3], f.Scope})
	}
	for _, u := range find(f.Node, func(n *parser.Node) bool {
		return n.Kind == parser.Return || n.Kind == parser.Yield || n.Kind == parser.Name
	}) {
		switch scope := u.scope(d.module, f.Scope); {
		case u.Kind != parser.Name && scope == f.Scope:
			results = append(results, term{u.Kids[0], scope})
		case u.Kind == parser.Name:
			if v := scope.Lookup(u.Text); v != nil && (slices.Contains(f.Params, v) || v.Scope.Func == nil || !within(v.Scope.Func.Node, f.Node)) {
				results = append(results, stored(u, scope)...)
			}
		}
	}
	return results
}

func includes(terms []term, n *parser.Node) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.Node == n })
}
