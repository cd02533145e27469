package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/parser"
)

// capture is a closure of the checked file that has the subject in a cell.
type capture struct {
	closure  *lower.Func
	variable *lower.Var
	uses     []use
	// statement makes the closure. The variable has its only value by then.
	statement *parser.Node
}

func (d *draft) capture() *capture {
	e := d.Binding()
	if e == nil || e.Role != graph.Capture || e.To != d.Subject || e.From.Shape != graph.Closure || holdsOtherwise(e) {
		return nil
	}
	f := e.From.Func
	outer := f.Outer()
	if f.Module() != d.module || outer == nil || outer.Node.Kind != parser.FunctionDef || f.Class != nil || suspends(f) {
		return nil
	}
	v := f.Scope.Lookup(e.Label)
	at, ok := locate(outer.Node, f.Node)
	if !ok || v == nil || v != outer.Scope.Lookup(e.Label) || len(v.Bindings) != 1 {
		return nil
	}
	c := &capture{f, v, mentions(f, v), at.statement().Node}
	if len(c.uses) == 0 || slices.ContainsFunc(mentions(outer, v), func(u use) bool { return u.written() && u.End > c.statement.Start }) {
		return nil
	}
	return c
}

// weakName returns a variable with a weak reference or a proxy, as the maker says, to the one that the statement of outer
// captures, and makes it unless there is one. It stands outside the loops that keep the variable, and before the
// first closure of its block that has the variable, so that the fixes of all of them share it. A type checker is told
// to take it for the type, if one is given.
func (d *draft) weakName(outer *lower.Func, v *lower.Var, statement *parser.Node, maker, typed string) string {
	at, _ := locate(outer.Node, statement)
	name, value := v.Name+"_"+maker, d.qualified("weakref", maker)+"("+v.Name+")"
	annotation := typed
	if maker == "proxy" && typed != "" {
		// The proxy of a callable has a type of its own, which no annotation can replace.
		annotation, value = "", d.member("typing", "cast")+`("`+typed+`", `+value+")"
	}
	if old := outer.Scope.Own(name); old != nil && len(old.Bindings) == 1 && old.Bindings[0].Value != nil && strings.ReplaceAll(d.text(old.Bindings[0].Value), "'", `"`) == value &&
		d.oneLine(old.Bindings[0].Annotation) == annotation && len(v.Bindings) == 1 {
		made, _ := locate(outer.Node, old.Bindings[0].Value)
		if made.End < at.Start && slices.Contains(at.around, made.statement().parent()) && len(mentions(outer, old)) == len(find(outer.Node, func(n *parser.Node) bool { return isName(n, name) })) {
			return name
		}
	}
	boundBefore := func(statement *parser.Node) bool {
		b := v.Bindings[0]
		return len(v.Bindings) == 1 && (b.Kind == lower.Parameter || b.Value != nil && b.Value.End < statement.Start && sameRun(outer, b.Value, statement))
	}
	for u := at; len(u.around) > 1; u = u.up() {
		// Only a method's own object is sure to allow a weak reference on every path.
		if u.parent().Kind == parser.Block && (u.Kind == parser.For || u.Kind == parser.While || outer.Class != nil && v == outer.First()) && boundBefore(u.Node) {
			at = u
		}
	}
	first := at.Node
	for _, u := range slices.Backward(mentions(outer, v)) {
		if i := slices.Index(u.around, at.parent()); i >= 0 && u.Start < first.Start && u.inside(parser.Lambda, parser.FunctionDef) && boundBefore(u.around[i+1]) {
			first = u.around[i+1]
		}
	}
	template := "%s%s = %s\n"
	if first.Kind == parser.FunctionDef {
		template += "\n"
	}
	if name = fresh(name, outer.Node); annotation != "" {
		annotation = ": " + annotation
	}
	d.before(first, template, name, annotation, value)
	return name
}

// sameRun reports whether the earlier code of f has always run when the later does.
func sameRun(f *lower.Func, earlier, later *parser.Node) bool {
	first, _ := locate(f.Node, earlier)
	second, _ := locate(f.Node, later)
	return slices.Contains(second.around, first.statement().parent())
}

// The closure captures a weak reference, and gets the object from it on each call.
func weakClosure(d *draft) bool {
	c := d.capture()
	if c == nil || !d.mayCaptureWeakly() {
		return false
	}
	outer, owner := c.closure.Outer(), c.variable.Name
	if c.closure.Node.Kind == parser.FunctionDef {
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
func (d *draft) weakInLambda(outer *lower.Func, v *lower.Var, statement *parser.Node, uses []use) (name, suffix string) {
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
	// Its attributes do not tell a SimpleNamespace, which can have no weak reference, from other objects.
	namespace := d.Subject.Value.Kind == resolve.Unknown && !d.unusedName("SimpleNamespace")
	return !watches && !namespace && !mayBePlain(d.Subject) && referable(d.Subject) && !d.Subject.Has(graph.IsTensor) && d.thread() == nil && (d.adviceOnly || !d.holderOutlives()) &&
		!d.standsInForMethod() && !d.escapes(d.Binding().From) && !d.copiedShallowly() && !d.copiedDeeply() && !d.holderCopied()
}

func (d *draft) dereference(f *lower.Func, owner, ref string) {
	d.before(body(f.Node)[0], "%[1]s = %[2]s()\nif %[1]s is None:\n\traise ReferenceError(\"the %[3]s is gone\")\n", owner, ref, kindOf(d.Subject))
}

// lambda owner_ref=self_ref: ... in place of lambda owner=self: ...
func weakDefault(d *draft) bool {
	e := d.Binding()
	if e == nil || e.Role != graph.Capture || e.To != d.Subject || e.From.Shape != graph.Closure || holdsOtherwise(e) {
		return false
	}
	f, owner := e.From.Func, strings.TrimSuffix(e.Label, "=")
	i := slices.IndexFunc(f.ParamNodes(), func(p *parser.Node) bool { return p.Text == owner && p.Kids[1].Is(parser.Name) })
	outer := f.Outer()
	if i < 0 || f.Module() != d.module || outer == nil || outer.Node.Kind != parser.FunctionDef || suspends(f) || !d.mayCaptureWeakly() {
		return false
	}
	param, uses := f.ParamNodes()[i], mentions(f, f.Params[i])
	given := f.Scope.Parent.Lookup(param.Kids[1].Text)
	at, _ := locate(outer.Node, f.Node)
	if given == nil || given.Scope != outer.Scope || param.Kids[1].Has(parser.Parenthesized) {
		return false
	}
	if ref := fresh(owner+"_ref", f.Node); f.Node.Kind == parser.FunctionDef {
		declared := ref + "="
		if annotation := d.oneLine(param.Kids[0]); annotation != "" {
			declared = ref + ": " + d.qualified("weakref", "ref") + "[" + annotation + "] = "
		}
		d.edit(param.Start, param.Kids[1].End, declared+d.weakName(outer, given, at.statement().Node, "ref", ""))
		d.dereference(f, owner, ref)
	} else if name, suffix := d.weakInLambda(outer, given, at.statement().Node, uses); suffix == "" {
		d.replace(param.Kids[1], name)
	} else {
		d.edit(param.Start, param.Kids[1].End, ref+"="+name)
		for _, u := range uses {
			d.replace(u.Node, ref+suffix)
		}
	}
	return d.offer("weak-default", "make the default of `%s` weak, if no caller passes it and the closure is only called while that is in use", owner)
}

// kindOf returns a word for an object that can stand in a string literal.
func kindOf(o *graph.Object) string {
	if class := classOf(o); class != nil {
		return class.Def.Name
	}
	return "owner"
}

// readsGraph reports whether a use of a tensor needs more than its values and shape.
func readsGraph(u use) bool {
	if !u.heads(parser.Attribute) {
		return u.heads(parser.Subscript) && u.up().written() || u.parent().Kind == parser.Compare && strings.HasPrefix(u.parent().Text, "is")
	}
	attribute := u.up()
	custom := !attribute.heads(parser.Call) && !slices.Contains([]string{"shape", "dtype", "device", "ndim", "data", "T", "is_cuda"}, attribute.Text)
	return custom || attribute.written() || strings.Contains(attribute.Text, "grad") || strings.Contains(attribute.Text, "hook") || attribute.Text == "backward"
}

// The hook captures an alias that shares the tensor's data but not its graph.
func captureDetached(d *draft) bool {
	c := d.capture()
	if c == nil || !d.Subject.Has(graph.IsTensor) && d.Edges[0].Role != graph.Hook && d.Edges[0].Label != "grad_fn" || slices.ContainsFunc(c.uses, readsGraph) {
		return false
	}
	values := fresh(c.variable.Name+"_values", c.closure.Outer().Node)
	template := "%s = %s.detach()\n"
	if c.closure.Node.Kind == parser.FunctionDef {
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
