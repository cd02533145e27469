package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/retention"
	"unleak/internal/usage"
	"unleak/parser"
)

// capture is a closure of the checked file that has the subject in a cell.
type capture struct {
	closure  *ir.Func
	variable *ir.Var
	uses     []use
	// statement makes the closure. The variable has its only value by then.
	statement *parser.Node
}

func (d *draft) capture() *capture {
	e := d.Binding()
	if e == nil || e.Role != graph.Capture || e.To != d.Subject || e.From.Shape != graph.Closure || usage.HoldsOtherwise(e) {
		return nil
	}
	f := e.From.Func
	outer := f.Outer()
	if f.Module() != d.module || outer == nil || outer.Kind != ir.Def || f.Class != nil || f.Suspends() {
		return nil
	}
	v := f.Scope.Lookup(e.Label)
	at, ok := locate(d.def(outer), d.def(f))
	if !ok || v == nil || v != outer.Scope.Lookup(e.Label) || len(v.Bindings) != 1 {
		return nil
	}
	c := &capture{f, v, d.mentions(f, v), at.statement().Node}
	if len(c.uses) == 0 || slices.ContainsFunc(d.mentions(outer, v), func(u use) bool { return u.written() && u.End > c.statement.Start }) {
		return nil
	}
	return c
}

// weakName returns a variable with a weak reference or a proxy, as the maker says, to the one that the statement of outer
// captures, and makes it unless there is one. It stands outside the loops that keep the variable, and before the
// first closure of its block that has the variable, so that the fixes of all of them share it. A type checker is told
// to take it for the type, if one is given.
func (d *draft) weakName(outer *ir.Func, v *ir.Var, statement *parser.Node, maker, typed string) string {
	at, _ := locate(d.def(outer), statement)
	name, value := v.Name+"_"+maker, d.qualified("weakref", maker)+"("+v.Name+")"
	annotation := typed
	if maker == "proxy" && typed != "" {
		// The proxy of a callable has a type of its own, which no annotation can replace.
		annotation, value = "", d.member("typing", "cast")+`("`+typed+`", `+value+")"
	}
	if old := outer.Scope.Own(name); old != nil && len(old.Bindings) == 1 && old.Bindings[0].Value().Present() && strings.ReplaceAll(d.text(d.node(old.Bindings[0].Value())), "'", `"`) == value &&
		d.oneLine(d.node(old.Bindings[0].Annotation())) == annotation && len(v.Bindings) == 1 {
		made, _ := locate(d.def(outer), d.node(old.Bindings[0].Value()))
		if made.End < at.Start && slices.Contains(at.around, made.statement().parent()) && len(d.mentions(outer, old)) == len(find(d.def(outer), func(n *parser.Node) bool { return isName(n, name) })) {
			return name
		}
	}
	boundBefore := func(statement *parser.Node) bool {
		b := v.Bindings[0]
		return len(v.Bindings) == 1 && (b.Kind == ir.Parameter || b.Value().Present() && d.node(b.Value()).End < statement.Start && d.sameRun(outer, d.node(b.Value()), statement))
	}
	for u := at; len(u.around) > 1; u = u.up() {
		// Only a method's own object is sure to allow a weak reference on every path.
		if u.parent().Kind == parser.Block && (u.Kind == parser.For || u.Kind == parser.While || outer.Class != nil && v == outer.First()) && boundBefore(u.Node) {
			at = u
		}
	}
	first := at.Node
	for _, u := range slices.Backward(d.mentions(outer, v)) {
		if i := slices.Index(u.around, at.parent()); i >= 0 && u.Start < first.Start && u.inside(parser.Lambda, parser.FunctionDef) && boundBefore(u.around[i+1]) {
			first = u.around[i+1]
		}
	}
	template := "%s%s = %s\n"
	if first.Kind == parser.FunctionDef {
		template += "\n"
	}
	if name = fresh(name, d.def(outer)); annotation != "" {
		annotation = ": " + annotation
	}
	d.before(first, template, name, annotation, value)
	return name
}

// sameRun reports whether the earlier code of f has always run when the later does.
func (d *draft) sameRun(f *ir.Func, earlier, later *parser.Node) bool {
	first, _ := locate(d.def(f), earlier)
	second, _ := locate(d.def(f), later)
	return slices.Contains(second.around, first.statement().parent())
}

// The closure captures a weak reference, and gets the object from it on each call.
func weakClosure(d *draft) bool {
	c := d.capture()
	if c == nil || !d.mayCaptureWeakly() {
		return false
	}
	outer, owner := c.closure.Outer(), c.variable.Name
	if c.closure.Kind == ir.Def {
		d.dereference(c.closure, owner, d.weakName(outer, c.variable, c.statement, "ref", ""))
	} else {
		name, suffix := d.weakInLambda(outer, c.variable, c.statement, c.uses)
		for _, u := range c.uses {
			d.replace(u.Node, name+suffix)
		}
	}
	return d.offer("weak-closure", "capture `%s` weakly, if the closure is only called while `%[1]s` is in use", owner)
}

// weakInLambda returns a weak stand-in for the variable, and what follows its name at each of the uses. A lambda has no room
// to check a reference, so it gets a proxy, which raises by itself, unless it needs the very object.
func (d *draft) weakInLambda(outer *ir.Func, v *ir.Var, statement *parser.Node, uses []use) (name, suffix string) {
	var annotation string
	if slices.ContainsFunc(uses, func(u use) bool { return !u.heads(parser.Attribute) }) {
		if checked(outer) {
			annotation = d.anything()
		}
		return d.weakName(outer, v, statement, "ref", annotation), "()"
	}
	if checked(outer) {
		annotation = d.typeOf(v, d.Subject)
	}
	return d.weakName(outer, v, statement, "proxy", annotation), ""
}

// mayCaptureWeakly reports whether nothing is seen that speaks against a weak reference in the chain's closure.
func (d *draft) mayCaptureWeakly() bool {
	// A holder that lives on would go on calling.
	d.adviceOnly = d.Kind != retention.Cycle
	// The callback of a weak reference to the owner runs only once that is gone.
	watches := slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return e.From.Target(graph.Referent) == d.Subject })
	return !watches && !d.program.MayBeUnreferable(d.Subject) && !usage.MayBePlain(d.Subject) && d.program.Referable(d.Subject) && !d.Subject.Has(graph.IsTensor) && d.subject().Thread() == nil && (d.adviceOnly || !d.subject().HolderOutlives()) &&
		!d.subject().StandsInForMethod() && !d.subject().Escapes(d.Binding().From) && !d.subject().IsCopiedShallowly() && !d.subject().IsCopiedDeeply() && !d.subject().HolderIsCopied()
}

func (d *draft) dereference(f *ir.Func, owner, ref string) {
	d.before(body(d.def(f))[0], "%[1]s = %[2]s()\nif %[1]s is None:\n\traise ReferenceError(\"the %[3]s is gone\")\n", owner, ref, kindOf(d.Subject))
}

// lambda owner_ref=self_ref: ... in place of lambda owner=self: ...
func weakDefault(d *draft) bool {
	e := d.Binding()
	if e == nil || e.Role != graph.Capture || e.To != d.Subject || e.From.Shape != graph.Closure || usage.HoldsOtherwise(e) {
		return false
	}
	f, owner := e.From.Func, strings.TrimSuffix(e.Label, "=")
	i := slices.IndexFunc(d.params(f), func(p *parser.Node) bool { return p.Text == owner && defaultOf(p).Is(parser.Name) })
	outer := f.Outer()
	if i < 0 || f.Module() != d.module || outer == nil || outer.Kind != ir.Def || f.Suspends() || !d.mayCaptureWeakly() {
		return false
	}
	param, uses := d.params(f)[i], d.mentions(f, f.Params[i])
	given := f.Scope.Parent.Lookup(defaultOf(param).Text)
	at, _ := locate(d.def(outer), d.def(f))
	if given == nil || given.Scope != outer.Scope || defaultOf(param).Has(parser.Parenthesized) {
		return false
	}
	if ref := fresh(owner+"_ref", d.def(f)); f.Kind == ir.Def {
		declared := ref + "="
		if annotation := d.oneLine(annotationOf(param)); annotation != "" {
			declared = ref + ": " + d.qualified("weakref", "ref") + "[" + annotation + "] = "
		}
		d.edit(param.Start, defaultOf(param).End, declared+d.weakName(outer, given, at.statement().Node, "ref", ""))
		d.dereference(f, owner, ref)
	} else if name, suffix := d.weakInLambda(outer, given, at.statement().Node, uses); suffix == "" {
		d.replace(defaultOf(param), name)
	} else {
		d.edit(param.Start, defaultOf(param).End, ref+"="+name)
		for _, u := range uses {
			d.replace(u.Node, ref+suffix)
		}
	}
	return d.offer("weak-default", "make the default of `%s` weak, if no caller passes it and the closure is only called while that is in use", owner)
}

// kindOf returns a word for an object that can stand in a string literal.
func kindOf(o *graph.Object) string {
	if class := usage.ClassOf(o); class != nil {
		return class.Def.Name
	}
	return "owner"
}

// The hook captures an alias that shares the tensor's data but not its graph.
func captureDetached(d *draft) bool {
	c := d.capture()
	if c == nil || !d.Subject.Has(graph.IsTensor) && d.Edges[0].Role != graph.Hook && !d.program.IsGraphNode(d.Edges[0].Label) || d.program.NeedsGraph(c.closure, c.variable) {
		return false
	}
	values := fresh(c.variable.Name+"_values", d.def(c.closure.Outer()))
	template := "%s = %s.detach()\n"
	if c.closure.Kind == ir.Def {
		template += "\n"
	}
	d.before(c.statement, template, values, c.variable.Name)
	for _, u := range c.uses {
		if call := u.up(); call.Text == "detach" && call.heads(parser.Call) {
			u = call.up()
		}
		d.replace(u.Node, values)
	}
	return d.offer("capture-detached", "capture the values of `%s` without its graph, if there is no double backward through the hook", c.variable.Name)
}
