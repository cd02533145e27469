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

// weakReference returns the name of a weak reference to the captured variable, and
// makes one unless there is one. It stands before the first closure of the block
// that has the variable, so that the fixes of all of them share it.
func (d *draft) weakReference(c *capture) string {
	outer, owner := c.closure.Outer(), c.variable.Name
	at, _ := locate(outer.Node, c.statement)
	ref, constructor := owner+"_ref", d.qualified("weakref", "ref")
	if v := outer.Scope.Own(ref); v != nil && len(v.Bindings) == 1 && v.Bindings[0].Value != nil && d.text(v.Bindings[0].Value) == constructor+"("+owner+")" {
		made, _ := locate(outer.Node, v.Bindings[0].Value)
		if made.End < at.Start && slices.Contains(at.around, made.statement().parent()) && c.closure.Scope.Lookup(ref) == v {
			return ref
		}
	}
	first := c.statement
	for _, u := range slices.Backward(mentions(outer, c.variable)) {
		if u.written() {
			break
		}
		i := slices.Index(u.around, at.parent())
		if i >= 0 && u.Start < first.Start && u.inside(parser.Lambda, parser.FunctionDef) && (c.variable.Bindings[0].Kind == lower.Parameter || c.boundBefore(u.around[i+1])) {
			first = u.around[i+1]
		}
	}
	template := "%s = %s(%s)\n"
	if first.Kind == parser.FunctionDef {
		template += "\n"
	}
	ref = fresh(ref, outer.Node)
	d.before(first, template, ref, constructor, owner)
	return ref
}

func (c *capture) boundBefore(statement *parser.Node) bool {
	value := c.variable.Bindings[0].Value
	return value != nil && value.End < statement.Start
}

// The closure captures a weak reference, and gets the object from it on each call.
func weakClosure(d *draft) bool {
	c := d.capture()
	if c == nil || !d.mayCaptureWeakly() {
		return false
	}
	owner, ref := c.variable.Name, d.weakReference(c)
	if c.closure.Node.Kind == parser.Lambda {
		// A table of lambdas is freed only once all of them are weak.
		table := c.closure.Node
		at, _ := locate(c.statement, table)
		for u := at.up(); slices.Contains([]parser.Kind{parser.Pair, parser.Dict, parser.List, parser.Tuple, parser.IfExp}, u.Kind); u = u.up() {
			table = u.Node
		}
		for _, u := range mentions(c.closure.Outer(), c.variable) {
			if slices.ContainsFunc(u.around, func(n *parser.Node) bool {
				return n.Kind == parser.Lambda && within(n, table) && within(u.Node, n.Kids[3])
			}) {
				d.replace(u.Node, ref+"()")
			}
		}
	} else {
		d.dereference(c.closure, owner, ref)
	}
	return d.offer("weak-closure", "capture `%s` weakly, if the closure is only called while `%[1]s` is in use", owner)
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
		!d.escapes(d.Binding().From) && !d.copied("copy", "deepcopy")
}

func (d *draft) dereference(f *lower.Func, owner, ref string) {
	d.before(body(f.Node)[0], "%[1]s = %[2]s()\nif %[1]s is None:\n\traise ReferenceError(\"the %[3]s is gone\")\n", owner, ref, kindOf(d.Subject))
}

// lambda owner_ref=weakref.ref(self): ... in place of lambda owner=self: ...
func weakDefault(d *draft) bool {
	e := d.Binding()
	if e == nil || e.Role != graph.Capture || e.To != d.Subject || e.From.Shape != graph.Closure || holdsOtherwise(e) {
		return false
	}
	f, owner := e.From.Func, strings.TrimSuffix(e.Label, "=")
	i := slices.IndexFunc(f.ParamNodes(), func(p *parser.Node) bool { return p.Text == owner && p.Kids[1].Is(parser.Name) })
	if i < 0 || f.Module() != d.module || suspends(f) || !d.mayCaptureWeakly() {
		return false
	}
	param, ref := f.ParamNodes()[i], fresh(owner+"_ref", f.Node)
	d.failed = d.failed || param.Kids[1].Has(parser.Parenthesized)
	d.edit(param.Start, param.Kids[1].End, ref+"="+d.qualified("weakref", "ref")+"("+param.Kids[1].Text+")")
	if f.Node.Kind == parser.FunctionDef {
		d.dereference(f, owner, ref)
	} else {
		for _, u := range mentions(f, f.Params[i]) {
			d.replace(u.Node, ref+"()")
		}
	}
	return d.offer("weak-default", "make the default of `%s` a weak reference, if no caller passes it and the closure is only called while that is in use", owner)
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
