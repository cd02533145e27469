package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/retention"
	"unleak/internal/usage"
	"unleak/parser"
)

// boundMethod returns the subject's method on the chain and the place that reads
// it, if that is in the checked file and the method is written in Python.
func (d *draft) boundMethod() (*graph.Object, *site) {
	e := d.Edge(graph.Self)
	if e == nil || e.To != d.Subject {
		return nil, nil
	}
	site := d.local(&e.From.Site)
	if site == nil || site.Node.Kind != parser.Attribute && site.Node.Kind != parser.Call {
		return nil, nil
	}
	known := e.Strength == graph.Strong && (e.From.Func != nil || e.From.Method != nil && e.From.Method.Owner.Is(model.Differentiable))
	if !known && !d.subject().BindsFunction(site.Op) {
		return nil, nil
	}
	return e.From, site
}

// plainMethod returns the subject's method that n reads from the named receiver, or nil.
func (d *draft) plainMethod(n *parser.Node, receiver string) *ir.Func {
	if n.Kind != parser.Attribute || !isName(n.Kids[0], receiver) {
		return nil
	}
	return d.subject().PlainMethod(n.Text)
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
	return d.program.Referable(d.Subject) && !d.subject().HolderOutlives() && d.subject().Thread() == nil && !d.subject().StandsInForMethod() && !d.subject().IsIntrospected() &&
		!d.subject().Escapes(callback) && !d.subject().IsCopiedShallowly() && !d.subject().HolderIsCopied()
}

// WeakCallback.of(record, self) in place of partial(record, self).
func weakPartial(d *draft) bool {
	e := d.Edge(graph.Argument)
	if e == nil || e.To != d.Subject || usage.HoldsOtherwise(e) {
		return false
	}
	site := d.local(&e.From.Site)
	if site == nil || site.Node.Kind != parser.Call || len(site.Node.Kids) < 3 || d.program.External(site.Op.Callee()) != "functools.partial" {
		return false
	}
	call := site.Node
	function, owner := call.Kids[1], call.Kids[2]
	f := d.Engine.Expr(d.op(function)).Func
	isOwner := isName(owner, name(d.Subject)) || d.Subject.Has(graph.Receiver) && site.Func.First() != nil && isName(owner, site.Func.First().Name)
	if !isOwner || function.Kind == parser.Starred || function.Has(parser.Parenthesized) || owner.Has(parser.Parenthesized) ||
		f != nil && (f.Async || d.subject().CachesOwner(f)) || usage.MayBePlain(d.Subject) || !d.mayWeaken(e.From) {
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

// self.body.register_forward_hook(WeakCallback(self._record))
func weakCallback(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func != nil && bound.Func.Async || d.restores() || !d.mayWeaken(bound) || d.subject().CachesOwner(bound.Func) {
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
	if bound == nil || bound.Func == nil || site.Node.Kind != parser.Attribute || d.Kind != retention.Cycle && d.Store.Role != graph.Finalizer || d.restores() || d.subject().IsIntrospected() {
		return false
	}
	f := bound.Func
	if f.Module() != d.module || f.Class == nil || f.Kind != ir.Def || f.First() == nil || len(f.Decorators()) > 0 || strings.HasSuffix(f.Name, "__") ||
		d.program.UsesObject(f) || d.program.IsOverridable(f) {
		return false
	}
	// Whatever reads it from the class passes the object itself, and whatever keeps it may compare it with another's.
	if slices.ContainsFunc(d.named(f.Name), func(u use) bool {
		return u.Node != d.def(f).Last() && (u.Kind != parser.Attribute || !d.subject().Is(d.op(u.Kids[0])) || u.Node != site.Node && !u.heads(parser.Call))
	}) {
		return false
	}
	params := d.params(f)
	end := params[0].End
	if len(params) > 1 {
		end = params[1].Start
		d.failed = d.failed || params[1].Has(parser.KeywordOnly) || strings.Contains(d.file.Source[params[0].End:end], "/")
		end = params[0].End + int32(len(d.file.Source[params[0].End:end])-len(strings.TrimLeft(d.file.Source[params[0].End:end], ", \t\r\n")))
	} else {
		d.failed = d.failed || d.file.Source[end] != ')'
	}
	d.builtins("staticmethod")
	d.before(d.def(f), "@staticmethod\n")
	d.edit(params[0].Start, end, "")
	return d.offer("static-method", "make `%s` a static method, since it does not use `%s`", f.Name, params[0].Text)
}

// A holder that outlives the object goes on calling, so the callback must not raise.
func callIfAlive(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func == nil || bound.Func.Suspends() || site.Node.Kind != parser.Attribute ||
		!d.subject().HolderOutlives() || d.Subject.Origin == graph.Made || d.subject().Thread() != nil || d.subject().HasOtherThread() || !d.program.Referable(d.Subject) {
		return false
	}
	// Where the method is passed again, that may be to unregister it, which a wrapper would defeat.
	if slices.ContainsFunc(d.attributes(site.Node.Text), func(u use) bool { return u.Node != site.Node && !u.heads(parser.Call) }) {
		return false
	}
	// One variable would serve every turn of a loop.
	at, ok := locate(d.def(site.Func), site.Node)
	if !ok || site.Func.Kind != ir.Def || at.inside(parser.For, parser.While, parser.Clause, parser.ListComp, parser.DictComp, parser.SetComp) {
		return false
	}
	stem := strings.TrimLeft(site.Node.Text, "_")
	ref, call := fresh(stem+"_ref", d.def(site.Func)), fresh(stem+"_if_alive", d.def(site.Func))
	d.before(at.statement().Node,
		"%[1]s = %[2]s(%[3]s)\n\ndef %[4]s(*args, **kwargs):\n\tmethod = %[1]s()\n\treturn None if method is None else method(*args, **kwargs)\n\n",
		ref, d.qualified("weakref", "WeakMethod"), d.text(site.Node), call)
	d.replace(site.Node, call)
	return d.offer("call-if-alive", "hold `%s` weakly, if something else keeps `%s` alive for as long as it should be called", name(bound), name(d.Subject))
}

// self.register_forward_hook(type(self)._count)
func unboundHook(d *draft) bool {
	bound, site := d.boundMethod()
	if bound == nil || bound.Func == nil || d.Store.To != bound || d.Store.Site.Inner != nil ||
		!d.subject().HookGetsSubject() {
		return false
	}
	f := bound.Func
	params := d.params(f)
	if f.Module() != d.module || len(f.Decorators()) > 0 || len(params) < 2 || params[1].Flags != params[0].Flags || defaultOf(params[1]) != nil ||
		!site.Node.Kids[0].Is(parser.Name) || site.Node.Kind != parser.Attribute {
		return false
	}
	// Another caller or an override would still expect the parameter that goes.
	named := find(d.file.Root, func(n *parser.Node) bool {
		return (n.Kind == parser.Attribute || n.Kind == parser.FunctionDef) && n.Text == f.Name
	})
	uses := d.mentions(f, f.Params[1])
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
	if site == nil || d.Subject.Shape != graph.BoundMethod || d.Subject.Func == nil || len(d.Doubts) > 0 {
		return false
	}
	call := site.Node
	if call.Kind != parser.Call || len(call.Kids) < 2 || call.Kids[1] != d.node(d.Subject.Site.Op) || !d.Store.From.Value.Is(model.WeakReference) ||
		!d.Engine.Expr(d.op(call.Kids[0])).Names(model.WeakReference) || !d.program.Referable(d.Subject.Target(graph.Self)) {
		return false
	}
	d.replace(call.Kids[0], d.qualified("weakref", "WeakMethod"))
	return d.offer("weak-method", "use a reference that lasts as long as `%s`; `%s` then starts to be called", name(d.Subject.Target(graph.Self)), name(d.Subject))
}
