package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/lower"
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
	if value := v.Bindings[0].Value; value != nil && value.End > c.statement.Start || len(c.uses) == 0 || slices.ContainsFunc(c.uses, use.written) {
		return nil
	}
	return c
}

// The closure captures a weak reference, and gets the object from it on each call.
func weakClosure(d *draft) bool {
	c := d.capture()
	if c == nil || !referable(d.Subject) || d.Subject.Has(graph.IsTensor) || d.thread() != nil || d.usedOnTemporary() ||
		d.Kind == retention.Cycle && d.holderOutlives() || slices.Contains(d.Graph.Returns, d.Binding().From) ||
		copiesItself(classOf(d.Subject), "copy", "deepcopy") {
		return false
	}
	// The callback of a weak reference to the owner runs only once that is gone.
	if slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return e.From.Target(graph.Referent) == d.Subject }) {
		return false
	}
	// A holder that lives on would go on calling.
	d.adviceOnly = d.Kind != retention.Cycle
	owner := c.variable.Name
	ref := fresh(owner+"_ref", c.closure.Outer().Node)
	if c.closure.Node.Kind == parser.Lambda {
		d.before(c.statement, "%s = %s(%s)\n", ref, d.qualified("weakref", "ref"), owner)
		for _, u := range c.uses {
			d.replace(u.Node, ref+"()")
		}
	} else {
		d.before(c.statement, "%s = %s(%s)\n\n", ref, d.qualified("weakref", "ref"), owner)
		d.before(body(c.closure.Node)[0], "%[1]s = %[2]s()\nif %[1]s is None:\n\traise ReferenceError(\"the %[3]s is gone\")\n",
			owner, ref, kindOf(d.Subject))
	}
	return d.offer("weak-closure", "capture `%s` weakly, if the closure is only called while `%[1]s` is in use; a deep copy still acts on the original", owner)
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
