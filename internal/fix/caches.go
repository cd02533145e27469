package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// cached returns the function of the checked file whose last decorator is the
// library cache of the chain, unless the file uses that cache's own methods.
func (d *draft) cached() (*lower.Func, *parser.Node) {
	f, decorators := d.Site.Func, d.Site.Func.Decorators()
	if d.Store.Role != graph.CacheKey || d.Store.To != d.Subject || d.Site.Inner != nil || len(decorators) == 0 ||
		decorators[len(decorators)-1] != d.Site.Node || f.First() == nil || suspends(f) || d.mayReturn(f, f.First()) {
		return nil, nil
	}
	if slices.ContainsFunc(find(d.module.File.Root, func(n *parser.Node) bool { return n.Kind == parser.Attribute && n.Kids[0].Text == f.Name }),
		func(u use) bool { return strings.HasPrefix(u.Text, "cache_") || u.Text == "__wrapped__" }) {
		return nil, nil
	}
	return f, d.Site.Node
}

// mayReturn reports whether a result of f is seen to hold the parameter.
func (d *draft) mayReturn(f *lower.Func, v *lower.Var) bool {
	return slices.ContainsFunc(mentions(f, v), func(u use) bool {
		if u.inside(parser.Lambda, parser.FunctionDef, parser.ClassDef) || u.heads(parser.Call) {
			return true
		}
		switch parent := u.parent(); parent.Kind {
		case parser.Attribute:
			return slices.Contains([]string{"__mro__", "mro", "__dict__"}, parent.Text) && !u.inside(parser.Clause, parser.For) ||
				d.plainMethod(parent, v.Name) != nil && !u.up().heads(parser.Call)
		case parser.Keyword:
			return d.Engine.Expr(u.up().parent().Kids[0], f.Scope).Kind == resolve.Definition
		case parser.Call:
			return d.Engine.Expr(parent.Kids[0], f.Scope).Kind == resolve.Definition
		case parser.Compare, parser.String, parser.Subscript:
			return false
		}
		return true
	})
}

// cachesOwner reports whether the method is wrapped in a cache, where a result would hold its object.
func (d *draft) cachesOwner(f *lower.Func) bool {
	e := d.Edge(graph.Wrapped)
	return e != nil && f != nil && f.First() != nil && e.From.Value.Type.Member("__call__") != nil &&
		slices.ContainsFunc(e.From.Value.Type.Member("__call__").Calls, func(c *model.Call) bool { return c.Does == model.Memoize }) &&
		d.mayReturn(f, f.First())
}

// header returns the text of a def from the end of its name to the end of its
// parameters, and their names. It fails for *args and **kwargs.
func (d *draft) header(f *lower.Func) (signature string, names, arguments []string) {
	for _, p := range f.ParamNodes() {
		d.failed = d.failed || p.Has(parser.VarArgs|parser.VarKeywords)
		argument := p.Text
		if p.Has(parser.KeywordOnly) {
			argument += "=" + p.Text
		}
		names, arguments = append(names, p.Text), append(arguments, argument)
	}
	// The colon is the first one after the last thing that the signature has a node for.
	end := f.ParamNodes()[len(names)-1].End
	if returns := f.Node.Kids[2]; returns != nil {
		end = returns.End
	}
	source := d.module.File.Source
	colon := int32(strings.IndexByte(source[end:], ':'))
	d.failed = d.failed || strings.Contains(source[end:end+colon], "#")
	return source[f.Node.Last().End : end+colon], names, arguments
}

// displace puts text where the only decorator of f is, and renames f.
func (d *draft) displace(f *lower.Func, to, template string, args ...any) {
	at, indent := d.start(f.Node)
	d.edit(at, f.Node.Start, d.layout(indent, template, args...))
	d.replace(f.Node.Last(), to)
}

func private(name string) string { return "_" + strings.Trim(name, "_") }

// A cache keyed by a class becomes one that does not hold the class.
func weakCacheKey(d *draft) bool {
	f, _ := d.cached()
	if f == nil || f.Class != nil || f.Outer() != nil || len(f.Decorators()) != 1 || len(f.Params) != 1 || manyClasses(d.Subject) {
		return false
	}
	if slices.ContainsFunc(mentions(f, f.First()), func(u use) bool {
		return u.heads(parser.Subscript) || u.parent().Kind == parser.For || u.parent().Kind == parser.Clause
	}) {
		return false
	}
	signature, _, _ := d.header(f)
	class, inner, table := f.Params[0].Name, private(f.Name)+"_uncached", strings.ToUpper(private(f.Name))
	const title = "key the cache of `%s` weakly, if `%s` is always a class and no result refers to it"
	if !d.Store.From.Has(graph.Bounded) {
		d.displace(f, inner, "%[1]s = %[2]s()\n\n\ndef %[3]s%[4]s:\n\tif %[5]s not in %[1]s:\n\t\t%[1]s[%[5]s] = %[6]s(%[5]s)\n\treturn %[1]s[%[5]s]\n\n\n",
			table, d.qualified("weakref", "WeakKeyDictionary"), f.Name, signature, class, inner)
		return d.unusedName(inner) && d.unusedName(table) && d.offer("weak-key-table", title, f.Name, class)
	}
	// The bound also evicts the references that have died.
	inner, ref := private(f.Name)+"_cached", fresh(class+"_ref", f.Node)
	d.before(f.Node, "def %s%s:\n\treturn %s(%s(%s))\n\n\n", f.Name, signature, inner, d.qualified("weakref", "ref"), class)
	d.replace(f.Node.Last(), inner)
	d.replace(f.ParamNodes()[0], ref)
	d.before(body(f.Node)[0], "%s = %s()\n", class, ref)
	return d.unusedName(inner) && d.offer("weak-cache-key", title, f.Name, class)
}

// manyClasses reports whether o is a tuple of classes.
func manyClasses(o *graph.Object) bool {
	return o.Value.Is(model.Container) || o.Origin == graph.Loaded && o.Name != "__class__" || o.Target(graph.Item) != nil
}

// cachedMethod is cached for a method whose instances have a __dict__.
func (d *draft) cachedMethod() (*lower.Func, *parser.Node) {
	f, decorator := d.cached()
	if f == nil || f.Class == nil || !d.Subject.Has(graph.Receiver) || !referable(d.Subject) && !defines(d.Engine.Class(f.Class), "__slots__") ||
		lacksSlot(d.Engine.Class(f.Class), "__dict__") {
		return nil, nil
	}
	return f, decorator
}

// @cached_property in place of @property over a cache.
func cachedProperty(d *draft) bool {
	f, cache := d.cachedMethod()
	if f == nil || len(f.Decorators()) != 2 || !isName(f.Decorators()[0], "property") || len(f.Class.Scope.Own(f.Name).Bindings) != 1 {
		return false
	}
	d.edit(f.Decorators()[0].Start, cache.End, d.qualified("functools", "cached_property"))
	return d.offer("cached-property", "keep the value of `%s` on each `%s`", f.Name, f.Class.Name)
}

// The results go into a dict on the instance, under the other arguments.
func cacheOnInstance(d *draft) bool {
	f, _ := d.cachedMethod()
	if f == nil || len(f.Decorators()) != 1 || strings.HasPrefix(f.Name, "__") {
		return false
	}
	signature, names, arguments := d.header(f)
	_, indent := d.start(f.Node)
	key := fresh("key", f.Node.Kids[1])
	makeKey := d.layout(indent, "%s = (%s)\n\t", key, strings.Join(names[1:], ", "))
	if len(names) == 2 {
		key, makeKey = names[1], ""
	}
	inner, table := private(f.Name)+"_uncached", private(f.Name)+"_results"
	d.displace(f, inner, "def %[1]s%[2]s:\n\t%[3]s = vars(%[4]s).setdefault(\"%[5]s\", {})\n\t%[9]sif %[6]s not in %[3]s:\n\t\t%[3]s[%[6]s] = %[4]s.%[7]s(%[8]s)\n\treturn %[3]s[%[6]s]\n\n",
		f.Name, signature, fresh("results", f.Node.Kids[1]), names[0], table, key, inner, strings.Join(arguments[1:], ", "), makeKey)
	title := "keep the results of `%s` on each `%s`"
	if d.Store.From.Has(graph.Bounded) && len(names) > 1 {
		title += ", if they need no size limit there"
	}
	// With an override in the file, both classes would get the same private names.
	overridden := len(find(d.module.File.Root, func(n *parser.Node) bool { return n.Kind == parser.FunctionDef && n.Text == f.Name })) > 1
	if overridden && len(find(d.module.File.Root, func(n *parser.Node) bool {
		return n.Kind == parser.Attribute && n.Text == f.Name && n.Kids[0].Kind == parser.Call && isName(n.Kids[0].Kids[0], "super")
	})) > 0 {
		return false
	}
	return d.unusedName(inner) && d.unusedName(table) && d.offer("cache-on-instance", title, f.Name, f.Class.Name)
}
