package fix

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/usage"
	"unleak/parser"
)

// cached returns the function of the checked file whose last decorator is the
// cache of the chain, unless the file uses that cache's own methods.
func (d *draft) cached() (*ir.Func, *parser.Node) {
	f, decorators := d.Site.Func, d.decorators(d.Site.Func)
	library := d.Store.Role == graph.CacheKey && d.Store.To == d.Subject && d.Site.Inner == nil && !d.Store.From.Has(graph.TakesFirst)
	// A project's memoizer with arguments, such as a time to live, does more than a table can.
	own := d.Origin().Has(graph.Decorates) && d.Store.Role == graph.Key && d.IsCache() && !d.node(d.Site.Op).Is(parser.Call)
	if !library && !own || len(decorators) == 0 ||
		decorators[len(decorators)-1] != d.node(d.Site.Op) || f.First() == nil || f.Suspends() ||
		slices.ContainsFunc(d.params(f), func(p *parser.Node) bool { return p.Has(parser.VarArgs | parser.VarKeywords) }) {
		return nil, nil
	}
	if slices.ContainsFunc(d.named(f.Name), func(u use) bool {
		member := u.parent().Text
		return u.heads(parser.Attribute) && (own || strings.HasPrefix(member, "cache_") || member == "__wrapped__")
	}) {
		return nil, nil
	}
	// A base that has the method may use the cache's own methods on each override.
	if f.Class != nil && d.Engine.Inherited(d.Engine.Class(f.Class), f.Class, f.Name).Kind != resolve.Missing {
		return nil, nil
	}
	// A dict takes 1 and 1.0 for one key.
	if cache := d.node(d.Site.Op); cache.Kind == parser.Call && (len(cache.Kids) > 2 || cache.Last().Text == "typed") {
		return nil, nil
	}
	return f, d.node(d.Site.Op)
}

// header returns the text of a def from the end of its name to the end of its
// parameters, their names, and the arguments that pass them on.
func (d *draft) header(f *ir.Func) (signature string, names, arguments []string) {
	for _, p := range d.params(f) {
		argument := p.Text
		switch {
		case p.Has(parser.VarArgs):
			argument = "*" + p.Text
		case p.Has(parser.VarKeywords):
			argument = "**" + p.Text
		case p.Has(parser.KeywordOnly):
			argument += "=" + p.Text
		}
		names, arguments = append(names, p.Text), append(arguments, argument)
	}
	// The colon is the first one after the last thing that the signature has a node for.
	last := d.params(f)[len(names)-1]
	end := cmp.Or(defaultOf(last), last).End
	if returns := resultAnnotation(d.def(f)); returns != nil {
		end = returns.End
	}
	source := d.file.Source
	colon := int32(strings.IndexByte(source[end:], ':'))
	d.failed = d.failed || strings.Contains(source[end:end+colon], "#")
	return source[d.def(f).Last().End : end+colon], names, arguments
}

// displace puts text where the decorators of f are, below their comments, and renames f.
func (d *draft) displace(f *ir.Func, to, template string, args ...any) {
	at, indent := d.start(d.def(f))
	var comments string
	for _, line := range lines(d.file.Source[at:d.def(f).Start]) {
		if i := strings.IndexByte(line, '#'); i >= 0 {
			comments += d.layout(indent, "%s\n", line[i:])
		}
	}
	d.edit(at, d.def(f).Start, comments+d.layout(indent, template, args...))
	d.replace(d.def(f).Last(), to)
}

func private(name string) string { return "_" + strings.Trim(name, "_") }

// classParameter returns the index of the parameter of f that is the subject, or -1.
func (d *draft) classParameter(f *ir.Func) int {
	if len(f.Params) == 1 {
		return 0
	}
	return slices.Index(f.Params, d.Subject.Var)
}

// A cache keyed by a class becomes one that does not hold the class.
func weakCacheKey(d *draft) bool {
	f, _ := d.cached()
	if f == nil || f.Outer() != nil || manyClasses(d.Subject) || d.classParameter(f) < 0 {
		return false
	}
	index := d.classParameter(f)
	param := f.Params[index]
	if d.program.ResultMayHold(f, param) || defaultOf(d.params(f)[index]) != nil || slices.ContainsFunc(d.mentions(f, param), func(u use) bool {
		return u.heads(parser.Subscript) || u.parent().Kind == parser.For || u.parent().Kind == parser.Clause
	}) {
		return false
	}
	signature, names, arguments := d.header(f)
	class, inner, table := param.Name, private(f.Name)+"_uncached", strings.ToUpper(private(f.Name))
	const title = "key the cache of `%s` weakly, if `%s` is always a class and no result refers to it"
	others := slices.Delete(slices.Clone(names), index, index+1)
	bounded := f.Class == nil && d.Store.From.Has(graph.Bounded)
	var annotation string
	if checked(f) && !bounded {
		// A table that serves every call cannot say what a type variable stands for in one.
		held := d.resultOf(f)
		if d.adviceOnly = held == "" && resultAnnotation(d.def(f)) != nil; held == "" {
			held = d.anything()
		}
		if len(others) > 0 {
			held = "dict[" + d.anything() + ", " + held + "]"
		}
		annotation = d.qualified("weakref", "WeakKeyDictionary") + "[" + d.anything() + ", " + held + "]"
		if f.Class != nil {
			annotation = d.member("typing", "ClassVar") + "[" + annotation + "]"
		}
		annotation = ": " + annotation
	}
	switch {
	case f.Class != nil:
		// A class body with a metaclass, such as an enum's, may not take a table.
		if len(f.Decorators()) != 2 || !isName(d.decorators(f)[0], "classmethod") || index != 0 || strings.HasPrefix(f.Name, "__") ||
			d.callsOverridden(f) || strings.Contains(d.text(d.node(f.Class.Op))[:suite(d.node(f.Class.Op)).Start-d.node(f.Class.Op).Start], "Enum") {
			return false
		}
		table = private(f.Name) + "_results"
		d.displace(f, inner, "%s = %s()\n\n@classmethod\ndef %s%s:\n\t%s\n\n@classmethod\n", table+annotation, d.qualified("weakref", "WeakKeyDictionary"), f.Name, signature,
			d.classLookup(f, class+"."+table, class, others, class+"."+inner+"("+strings.Join(arguments[1:], ", ")+")"))
	case len(f.Decorators()) != 1:
		return false
	case !bounded:
		d.displace(f, inner, "%s = %s()\n\n\ndef %s%s:\n\t%s\n\n\n", table+annotation, d.qualified("weakref", "WeakKeyDictionary"), f.Name, signature,
			d.classLookup(f, table, class, others, inner+"("+strings.Join(arguments, ", ")+")"))
	default:
		// The bound also evicts the references that have died.
		inner, ref := private(f.Name)+"_cached", fresh(class+"_ref", d.def(f))
		d.failed = d.failed || arguments[index] != class
		arguments[index] = d.qualified("weakref", "ref") + "(" + class + ")"
		d.before(d.def(f), "def %s%s:\n\t%sreturn %s(%s)\n\n\n", f.Name, signature, d.docstring(f), inner, strings.Join(arguments, ", "))
		d.replace(d.def(f).Last(), inner)
		declared, unwrap := ref, "%[1]s = %[2]s()\n"
		if given := annotationOf(d.params(f)[index]); given != nil {
			declared, unwrap = ref+": "+d.qualified("weakref", "ref")+"["+d.text(given)+"]", unwrap+"assert %[1]s is not None\n"
		}
		d.replace(d.params(f)[index], declared)
		d.before(body(d.def(f))[0], unwrap, class, ref)
		return d.unusedName(inner) && d.offer("weak-cache-key", title, f.Name, class)
	}
	return d.unusedName(inner) && d.unusedName(table) && d.offer("weak-key-table", title, f.Name, class)
}

// docstring moves the docstring of f out of it, and returns it as the first line of another body.
func (d *draft) docstring(f *ir.Func) string {
	first := suite(d.def(f)).Kids[0]
	if first == body(d.def(f))[0] {
		return ""
	}
	_, indent := d.start(first)
	d.remove(first)
	return d.text(first) + d.layout(indent, "\n")
}

// lookup returns the body of a function in place of f that gets a result from a table, and computes it if it is missing.
// A limit is the size at which the oldest entry goes.
func (d *draft) lookup(f *ir.Func, table string, keys []string, limit, compute string) string {
	_, indent := d.start(d.def(f))
	indent += d.step()
	var lines string
	key := strings.Join(keys, ", ")
	if len(keys) != 1 {
		key = fresh("key", parameterList(d.def(f)))
		lines = d.layout(indent, "%s = (%s)\n", key, strings.Join(keys, ", "))
	}
	lines += d.layout(indent, "if %s not in %s:\n\t", key, table)
	if limit != "" {
		d.builtins("len", "next", "iter")
		lines += d.layout(indent, "if len(%[1]s) >= %[2]s:\n\t\tdel %[1]s[next(iter(%[1]s))]\n\t", table, limit)
	}
	return lines + d.layout(indent, "%[1]s[%[2]s] = %[3]s\nreturn %[1]s[%[2]s]", table, key, compute)
}

// classLookup is lookup in a table of classes, which has a dict for each where there are other arguments.
func (d *draft) classLookup(f *ir.Func, table, class string, others []string, compute string) string {
	if len(others) == 0 {
		return d.docstring(f) + d.lookup(f, table, []string{class}, "", compute)
	}
	_, indent := d.start(d.def(f))
	results := fresh("results", parameterList(d.def(f)))
	return d.docstring(f) + d.layout(indent, "%s = %s.setdefault(%s, {})\n\t", results, table, class) + d.lookup(f, results, others, d.limit(), compute)
}

// limit returns the size of the chain's cache as the source has it, or "" if it has none.
func (d *draft) limit() string {
	const standard = "128"
	switch cache := d.node(d.Site.Op); {
	case !d.Store.From.Has(graph.Bounded):
		return ""
	case cache.Kind != parser.Call || len(cache.Kids) == 1:
		return standard
	case cache.Kids[1].Kind == parser.Keyword:
		d.failed = d.failed || cache.Kids[1].Text != "maxsize" || cache.Kids[1].Kids[0].Kind != parser.Number
		return d.text(cache.Kids[1].Kids[0])
	default:
		d.failed = d.failed || cache.Kids[1].Kind != parser.Number
		return d.text(cache.Kids[1])
	}
}

// callsOverridden reports whether the file has another method of that name that could be reached through super().
// Both classes would get the same private names.
func (d *draft) callsOverridden(f *ir.Func) bool {
	return slices.ContainsFunc(d.attributes(f.Name), func(u use) bool {
		return u.Kids[0].Kind == parser.Call && isName(u.Kids[0].Kids[0], "super")
	})
}

// manyClasses reports whether o is a tuple of classes.
func manyClasses(o *graph.Object) bool {
	return o.Value.Is(model.Container) || o.Origin == graph.Loaded && o.Name != "__class__" || o.Target(graph.Item) != nil
}

// cachedMethod is cached for a method whose instances have a __dict__.
func (d *draft) cachedMethod() (*ir.Func, *parser.Node) {
	f, decorator := d.cached()
	if f == nil || f.Class == nil || d.program.ResultMayHold(f, f.First()) || !d.Subject.Has(graph.Receiver) || !d.program.Referable(d.Subject) && !usage.Defines(d.Engine.Class(f.Class), "__slots__") ||
		usage.LacksSlot(d.Engine.Class(f.Class), "__dict__") {
		return nil, nil
	}
	// A copy would start with the results of the original.
	if d.subject().IsCopiedShallowly() || d.subject().IsCopiedDeeply() {
		return nil, nil
	}
	return f, decorator
}

// @cached_property in place of @property over a cache.
func cachedProperty(d *draft) bool {
	f, cache := d.cachedMethod()
	if f == nil || len(f.Decorators()) != 2 || !isName(d.decorators(f)[0], "property") || len(f.Class.Scope.Own(f.Name).Bindings) != 1 {
		return false
	}
	d.edit(d.decorators(f)[0].Start, cache.End, d.qualified("functools", "cached_property"))
	return d.offer("cached-property", "keep the value of `%s` on each `%s`", f.Name, f.Class.Name)
}

// The results go into a dict on the instance, under the other arguments.
func cacheOnInstance(d *draft) bool {
	f, _ := d.cachedMethod()
	if f == nil || len(f.Decorators()) != 1 || strings.HasPrefix(f.Name, "__") {
		return false
	}
	// A comparison of the instances' variables would see the table.
	class := d.Engine.Class(f.Class)
	if d.callsOverridden(f) || usage.Defines(class, "__eq__") && len(attributes(d.node(f.Class.Op), "__dict__")) > 0 {
		return false
	}
	signature, names, arguments := d.header(f)
	inner, table, results := private(f.Name)+"_uncached", private(f.Name)+"_results", fresh("results", parameterList(d.def(f)))
	if len(names) == 1 {
		inner = private(f.Name) + "_result"
		d.displace(f, inner, "def %s%s:\n\t%sreturn %s.%s\n\n@%s\n", f.Name, signature, d.docstring(f), names[0], inner, d.qualified("functools", "cached_property"))
	} else {
		declared := results
		if result := d.oneLine(resultAnnotation(d.def(f))); result != "" {
			declared += ": dict[" + d.anything() + ", " + result + "]"
		}
		d.builtins("vars")
		d.displace(f, inner, "def %s%s:\n\t%s%s = vars(%s).setdefault(\"%s\", {})\n\t%s\n\n", f.Name, signature, d.docstring(f), declared, names[0], table,
			d.lookup(f, results, names[1:], d.limit(), names[0]+"."+inner+"("+strings.Join(arguments[1:], ", ")+")"))
	}
	return d.unusedName(inner) && d.unusedName(table) && d.offer("cache-on-instance", "keep the results of `%s` on each `%s`", f.Name, f.Class.Name)
}
