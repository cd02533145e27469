package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

// boundMethod returns the subject's method on the chain and the place that reads
// it, if that is in the checked file and the method is written in Python.
func (d *draft) boundMethod() (*graph.Object, *graph.Site) {
	e := d.Edge(graph.Self)
	if e == nil || e.To != d.Subject {
		return nil, nil
	}
	site := d.local(&e.From.Site)
	if site == nil || site.Node.Kind != parser.Attribute && site.Node.Kind != parser.Call {
		return nil, nil
	}
	known := e.Strength == graph.Strong && (e.From.Func != nil || e.From.Method != nil && e.From.Method.Owner.Is(model.Differentiable))
	if !known && !d.bindsFunction(site) {
		return nil, nil
	}
	return e.From, site
}

// bindsFunction reports whether the site is a call that can only give a plain, synchronous method:
// MethodType of such a function, or getattr of a name with a prefix that only such methods have.
func (d *draft) bindsFunction(site *graph.Site) bool {
	call, class := site.Node, classOf(d.Subject)
	if call.Kind != parser.Call || len(call.Kids) != 3 {
		return false
	}
	if call.Kids[0].Text == "MethodType" {
		f := d.Engine.Expr(call.Kids[1], site.Func.Scope).Func
		return f != nil && !f.Node.Has(parser.Async)
	}
	if !isName(call.Kids[0], "getattr") || class == nil {
		return false
	}
	_, literal, _ := strings.Cut(strings.ReplaceAll(d.text(call.Kids[2]), "'", `"`), `"`)
	prefix, found := literal[:max(0, strings.IndexAny(literal, `"{%`))], false
	for _, def := range class.MRO {
		for _, v := range def.Scope.Vars {
			if !strings.HasPrefix(v.Name, prefix) || strings.HasPrefix(v.Name, "__") {
				continue
			}
			if f := method(def, v.Name); f == nil || len(f.Decorators()) > 0 || f.Node.Has(parser.Async) {
				return false
			}
			found = true
		}
	}
	return found && prefix != ""
}

// plainMethod returns the subject's method that n reads from the named receiver, or nil.
func (d *draft) plainMethod(n *parser.Node, receiver string) *lower.Func {
	class := classOf(d.Subject)
	if class == nil || n.Kind != parser.Attribute || !isName(n.Kids[0], receiver) {
		return nil
	}
	if member := d.Engine.Member(class, n.Text); member.Kind == resolve.Method && !member.Doubtful {
		return member.Func
	}
	return nil
}

// alternatives returns the values that an expression can give or hold as items.
func alternatives(n *parser.Node) (values []*parser.Node) {
	kids := n.Kids
	switch n.Kind {
	case parser.IfExp, parser.Pair:
		kids = kids[1:]
	case parser.Dict, parser.List, parser.Tuple, parser.Set, parser.BoolOp:
	default:
		return []*parser.Node{n}
	}
	for _, kid := range kids {
		values = append(values, alternatives(kid)...)
	}
	return values
}

// mayWeaken reports whether nothing is seen that speaks against the weak callback in place of this one.
func (d *draft) mayWeaken(callback *graph.Object) bool {
	return referable(d.Subject) && !d.holderOutlives() && d.thread() == nil && !d.standsInForMethod() && !d.introspected() &&
		!d.escapes(callback) && !d.copiedShallowly() && !d.holderCopied()
}

// WeakCallback.of(record, self) in place of partial(record, self).
func weakPartial(d *draft) bool {
	e := d.Edge(graph.Argument)
	if e == nil || e.To != d.Subject || holdsOtherwise(e) {
		return false
	}
	site := d.local(&e.From.Site)
	if site == nil || site.Node.Kind != parser.Call || len(site.Node.Kids) < 3 || !d.namesPartial(site) {
		return false
	}
	call := site.Node
	function, owner := call.Kids[1], call.Kids[2]
	f := d.Engine.Expr(function, site.Func.Scope).Func
	isOwner := isName(owner, name(d.Subject)) || d.Subject.Has(graph.Receiver) && site.Func.First() != nil && isName(owner, site.Func.First().Name)
	if !isOwner || function.Kind == parser.Starred || function.Has(parser.Parenthesized) || owner.Has(parser.Parenthesized) ||
		f != nil && (f.Node.Has(parser.Async) || d.cachesOwner(f)) || mayBePlain(d.Subject) || !d.mayWeaken(e.From) {
		return false
	}
	if of := d.helper().name + ".of"; len(call.Kids) == 3 {
		d.replace(call.Kids[0], of)
	} else {
		d.edit(function.Start, function.Start, of+"(")
		d.edit(owner.End, owner.End, ")")
	}
	return d.offer("weak-partial", "bind `%s` weakly, if the callback is only called while that is in use%s", owner.Text, d.whereHelperIs())
}

// namesPartial reports whether the site calls functools.partial, under whatever name.
func (d *draft) namesPartial(site *graph.Site) bool {
	callee := site.Node.Kids[0]
	v := site.Func.Scope.Lookup(callee.Text)
	return callee.Kind == parser.Attribute && callee.Text == "partial" || callee.Kind == parser.Name && v != nil && onlyImports(v, "functools", "partial")
}

// self.body.register_forward_hook(WeakCallback(self._record))
func weakCallback(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func != nil && bound.Func.Node.Has(parser.Async) || d.restores() || !d.mayWeaken(bound) || d.cachesOwner(bound.Func) {
		return false
	}
	helper := d.helper()
	if helper.keepsType && checked(site.Func) && site.Statement.Kind != parser.ExprStmt {
		helper.name += ".of"
	}
	d.wrap(site.Node, helper.name+"(", ")")
	return d.offer("weak-callback", "hold `%s` weakly, if it is only called while `%s` is in use%s", name(bound), name(d.Subject), d.whereHelperIs())
}

// @staticmethod, for a method that has no use for its object.
func staticMethod(d *draft) bool {
	bound, site := d.boundMethod()
	// What a holder that lives on is given again, to take it out, would match the entries of all instances.
	if bound == nil || bound.Func == nil || site.Node.Kind != parser.Attribute || d.Kind != retention.Cycle && d.Store.Role != graph.Finalizer || d.restores() || d.introspected() {
		return false
	}
	f := bound.Func
	if f.Module() != d.module || f.Class == nil || f.Node.Kind != parser.FunctionDef || f.First() == nil || len(f.Decorators()) > 0 || strings.HasSuffix(f.Name, "__") ||
		len(mentions(f, f.First())) > 0 || d.overridable(f) || len(find(f.Node, func(n *parser.Node) bool { return isName(n, "super") || isName(n, "locals") })) > 0 {
		return false
	}
	// Whatever reads it from the class passes the object itself, and whatever keeps it may compare it with another's.
	if slices.ContainsFunc(d.named(f.Name), func(u use) bool {
		return u.Node != f.Node.Last() && (u.Kind != parser.Attribute || !d.isSubject(d.term(u).kid(0)) || u.Node != site.Node && !u.heads(parser.Call))
	}) {
		return false
	}
	params := f.ParamNodes()
	end := params[0].End
	if len(params) > 1 {
		end = params[1].Start
		d.failed = d.failed || params[1].Has(parser.KeywordOnly) || strings.Contains(d.module.File.Source[params[0].End:end], "/")
		end = params[0].End + int32(len(d.module.File.Source[params[0].End:end])-len(strings.TrimLeft(d.module.File.Source[params[0].End:end], ", \t\r\n")))
	} else {
		d.failed = d.failed || d.module.File.Source[end] != ')'
	}
	d.builtins("staticmethod")
	d.before(f.Node, "@staticmethod\n")
	d.edit(params[0].Start, end, "")
	return d.offer("static-method", "make `%s` a static method, since it does not use `%s`", f.Name, params[0].Text)
}

// overridable reports whether the method is one of several with its name, or is there only to be replaced.
func (d *draft) overridable(f *lower.Func) bool {
	first := body(f.Node)[0]
	stub := len(body(f.Node)) == 1 && (first.Kind == parser.Pass || first.Kind == parser.Raise ||
		(first.Kind == parser.ExprStmt || first.Kind == parser.Return) && (first.Kids[0] == nil || len(first.Kids[0].Kids) == 0 && first.Kids[0].Kind != parser.Name))
	return stub || len(d.definitions(f.Name)) > 1 || d.Engine.Inherited(d.Engine.Class(f.Class), f.Class, f.Name).Kind != resolve.Missing
}

// A holder that outlives the object goes on calling, so the callback must not raise.
func callIfAlive(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func == nil || suspends(bound.Func) || site.Node.Kind != parser.Attribute ||
		!d.holderOutlives() || d.Subject.Origin == graph.Made || d.thread() != nil || d.threadToo() != "" || !referable(d.Subject) {
		return false
	}
	// Where the method is passed again, that may be to unregister it, which a wrapper would defeat.
	if slices.ContainsFunc(d.attributes(site.Node.Text), func(u use) bool { return u.Node != site.Node && !u.heads(parser.Call) }) {
		return false
	}
	// One variable would serve every turn of a loop.
	at, ok := locate(site.Func.Node, site.Node)
	if !ok || site.Func.Node.Kind != parser.FunctionDef || at.inside(parser.For, parser.While, parser.Clause, parser.ListComp, parser.DictComp, parser.SetComp) {
		return false
	}
	stem := strings.TrimLeft(site.Node.Text, "_")
	ref, call := fresh(stem+"_ref", site.Func.Node), fresh(stem+"_if_alive", site.Func.Node)
	d.before(at.statement().Node,
		"%[1]s = %[2]s(%[3]s)\n\ndef %[4]s(*args, **kwargs):\n\tmethod = %[1]s()\n\treturn None if method is None else method(*args, **kwargs)\n\n",
		ref, d.qualified("weakref", "WeakMethod"), d.text(site.Node), call)
	d.replace(site.Node, call)
	return d.offer("call-if-alive", "hold `%s` weakly, if something else keeps `%s` alive for as long as it should be called", name(bound), name(d.Subject))
}

// passesHolder lists the hook tables that call a hook with their own module first.
var passesHolder = []string{"forward hooks", "forward pre-hooks", "backward hooks", "state-dict hooks"}

// self.register_forward_hook(type(self)._count)
func unboundHook(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func == nil || d.Store.From != d.Subject || d.Store.To != bound || d.Store.Site.Inner != nil ||
		!d.Subject.Value.Is(model.Differentiable) || !slices.Contains(passesHolder, d.Store.Label) {
		return false
	}
	f := bound.Func
	params := f.ParamNodes()
	if f.Module() != d.module || len(f.Decorators()) > 0 || len(params) < 2 || params[1].Flags != params[0].Flags || params[1].Kids[1] != nil ||
		!site.Node.Kids[0].Is(parser.Name) || site.Node.Kind != parser.Attribute {
		return false
	}
	// Another caller or an override would still expect the parameter that goes.
	named := find(d.module.File.Root, func(n *parser.Node) bool {
		return (n.Kind == parser.Attribute || n.Kind == parser.FunctionDef) && n.Text == f.Name
	})
	uses := mentions(f, f.Params[1])
	if len(named) != 2 || slices.ContainsFunc(uses, use.written) {
		return false
	}
	d.builtins("type")
	d.wrap(site.Node.Kids[0], "type(", ")")
	d.edit(params[0].End, params[1].End, "")
	for _, u := range uses {
		d.replace(u.Node, f.Params[0].Name)
	}
	return d.offer("unbound-hook", "register the plain function, since the hook is passed `%s` anyway; an override of `%s` must drop `%s` too",
		name(d.Subject), f.Name, f.Params[1].Name)
}

// weakref.WeakMethod(self.method)
func weakMethod(d *draft) bool {
	site := d.local(&d.Store.Site)
	if site == nil || d.Subject.Shape != graph.BoundMethod || d.Subject.Func == nil || d.Doubt != "" {
		return false
	}
	call := site.Node
	if call.Kind != parser.Call || len(call.Kids) < 2 || call.Kids[1] != d.Subject.Site.Node || !d.Store.From.Value.Is(model.WeakReference) ||
		!d.Engine.Expr(call.Kids[0], site.Func.Scope).Names(model.WeakReference) || !referable(d.Subject.Target(graph.Self)) {
		return false
	}
	d.replace(call.Kids[0], d.qualified("weakref", "WeakMethod"))
	return d.offer("weak-method", "use a reference that lasts as long as `%s`; `%s` then starts to be called", name(d.Subject.Target(graph.Self)), name(d.Subject))
}
