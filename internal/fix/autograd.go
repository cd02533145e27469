package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/retention"
	"unleak/internal/usage"
	"unleak/parser"
)

// passes returns the method that fills ctx and the backward that reads it, if
// the chain's store is a plain assignment in the first and no other code gets ctx.
func (d *draft) passes() (forward, backward *ir.Func) {
	forward = d.Site.Func
	if forward.Class == nil || forward.First() == nil || d.Site.Inner != nil || usage.Method(forward.Class, "jvp") != nil {
		return nil, nil
	}
	backward = usage.Method(forward.Class, resolve.Backward)
	target, _ := assignment(d.statement(d.Site.Statement))
	if target.Is(parser.Tuple) && len(target.Kids) > 0 {
		target = target.Kids[0]
	}
	if backward == nil || backward.First() == nil || !target.Is(parser.Attribute) || !isName(target.Kids[0], forward.First().Name) {
		return nil, nil
	}
	for _, f := range []*ir.Func{forward, backward} {
		if slices.ContainsFunc(d.mentions(f, f.First()), func(u use) bool { return !u.heads(parser.Attribute) }) {
			return nil, nil
		}
	}
	return forward, backward
}

// onContext returns the uses of ctx.name in f.
func (d *draft) onContext(f *ir.Func, name string) []use {
	return slices.DeleteFunc(attributes(d.def(f), name), func(u use) bool { return !isName(u.Kids[0], f.First().Name) })
}

// withoutRelease removes the statements `del ctx.name` and `ctx.name = None`, which a fix makes needless, and returns the other uses.
func (d *draft) withoutRelease(uses []use) []use {
	return slices.DeleteFunc(uses, func(u use) bool {
		_, value := assignment(u.parent())
		releases := (value.Is(parser.None) || u.parent().Kind == parser.Delete && len(u.parent().Kids) == 1) && len(u.up().parent().Kids) > 1
		if releases {
			d.remove(u.parent())
		}
		return releases
	})
}

// tensorStores returns the top-level statements of forward that put a tensor on ctx, in order.
func (d *draft) tensorStores(forward *ir.Func) (stores []*parser.Node) {
	for _, statement := range body(d.def(forward)) {
		target, _ := assignment(statement)
		tensor := false
		for _, e := range d.Origin().Out {
			if e.Role == graph.Attribute && target.Is(parser.Attribute) && d.statement(e.Site.Statement) == statement && e.Label == target.Text {
				tensor = isTensor(e.To)
				if !tensor {
					break
				}
			}
		}
		if tensor {
			stores = append(stores, statement)
		}
	}
	return stores
}

// ctx.save_for_backward(result), for all tensors at once: a second call would replace the first.
func saveForBackward(d *draft) bool {
	forward, backward := d.passes()
	if forward == nil || d.Kind != retention.Held || d.Graph.Func != forward {
		return false
	}
	stores := d.tensorStores(forward)
	calls := d.onContext(forward, "save_for_backward")
	if !slices.Contains(stores, d.statement(d.Site.Statement)) || len(calls) > 1 {
		return false
	}
	// The one call goes where the last of the tensors is known.
	last := stores[len(stores)-1]
	var call *parser.Node
	var saved, unpacked []string
	if len(calls) == 1 {
		call = calls[0].statement().Node
		arguments := calls[0].parent().Kids[1:]
		if !slices.Contains(body(d.def(forward)), call) || call.Kind != parser.ExprStmt || !calls[0].heads(parser.Call) {
			return false
		}
		for _, argument := range arguments {
			if argument.Kind == parser.Starred || call.Start < last.Start && !d.unchanged(forward, argument, last) {
				return false
			}
			saved = append(saved, d.text(argument))
		}
		if call.Start > last.Start {
			last = call
		} else {
			d.remove(call)
		}
	}
	if slices.ContainsFunc(forward.Returns, func(n ir.Op) bool { return d.node(n).Start < last.Start }) {
		return false
	}
	earlier, keepLast := len(saved), false
	var reads []use
	for _, store := range stores {
		variable, kept := d.unstore(forward, store, last)
		target, _ := assignment(store)
		local := fresh(strings.TrimLeft(target.Text, "_"), d.def(backward))
		for _, u := range d.withoutRelease(d.onContext(backward, target.Text)) {
			d.failed = d.failed || u.written()
			d.replace(u.Node, local)
			reads = append(reads, u)
		}
		saved, unpacked, keepLast = append(saved, variable), append(unpacked, local), kept && store == last
	}
	save := forward.First().Name + ".save_for_backward(" + strings.Join(saved, ", ") + ")"
	if keepLast {
		d.after(last, "\n%s", save)
	} else {
		d.replace(last, save)
	}
	return d.unpack(backward, earlier, unpacked, reads) && d.offer("save-for-backward",
		"save `%s` for backward, and read it from `saved_tensors`", strings.Join(saved[earlier:], "`, `"))
}

// unchanged reports whether n is a variable that keeps its value up to the statement.
func (d *draft) unchanged(f *ir.Func, n, statement *parser.Node) bool {
	v := f.Scope.Own(n.Text)
	return n.Kind == parser.Name && v != nil && !slices.ContainsFunc(d.mentions(f, v), func(u use) bool {
		return u.written() && n.End <= u.Start && u.Start < statement.End
	})
}

// unstore takes a tensor off ctx and returns the variable that then holds it up
// to the last statement. The store is kept where it has to make that variable.
func (d *draft) unstore(forward *ir.Func, store, last *parser.Node) (variable string, kept bool) {
	target, value := assignment(store)
	uses := d.onContext(forward, target.Text)
	// Another method of the class may read it.
	d.failed = d.failed || d.program.IsReadThroughOutput(target.Text) || slices.ContainsFunc(attributes(d.node(forward.Class.Op), target.Text), func(u use) bool {
		return isName(u.Kids[0], forward.First().Name) && !within(u.Node, d.def(forward)) && !within(u.Node, d.def(usage.Method(forward.Class, resolve.Backward)))
	})
	if len(uses) == 1 && d.unchanged(forward, value, last) {
		if store != last {
			d.remove(store)
		}
		return value.Text, false
	}
	variable = fresh(strings.TrimLeft(target.Text, "_"), d.def(forward))
	for _, u := range uses {
		d.failed = d.failed || u.written() && u.Node != target
		d.replace(u.Node, variable)
	}
	return variable, true
}

// unpack makes backward take the names from saved_tensors, after the earlier ones and before their reads.
func (d *draft) unpack(backward *ir.Func, earlier int, names []string, reads []use) bool {
	existing := d.onContext(backward, "saved_tensors")
	if len(existing) == 0 && earlier == 0 {
		d.before(body(d.def(backward))[0], "%s = %s.saved_tensors\n", tuple(names), backward.First().Name)
		return true
	}
	// An index from the front still finds its tensor.
	if !slices.ContainsFunc(existing, func(u use) bool { return !u.heads(parser.Subscript) || u.parent().Last().Kind != parser.Number }) {
		d.before(body(d.def(backward))[0], "%s = %s.saved_tensors[%d:]\n", tuple(names), backward.First().Name, earlier)
		return true
	}
	if len(existing) != 1 {
		return false
	}
	statement := existing[0].parent()
	targets, _ := assignment(statement)
	if !targets.Is(parser.Tuple) && !targets.Is(parser.List) || len(targets.Kids) != earlier || !slices.Contains(body(d.def(backward)), statement) ||
		slices.ContainsFunc(reads, func(u use) bool { return u.Start < statement.End }) {
		return false
	}
	var all []string
	for _, target := range targets.Kids {
		all = append(all, d.text(target))
	}
	d.replace(targets, strings.Join(append(all, names...), ", "))
	return true
}

// ownerOnContext returns the parts of `ctx.owner = owner` and its reads in backward, if the file has no other use of it.
func (d *draft) ownerOnContext() (target, value *parser.Node, reads []use) {
	forward, backward := d.passes()
	if forward == nil || d.Kind == retention.Held && d.Store.To.Has(graph.IsTensor) {
		return nil, nil, nil
	}
	target, value = assignment(d.statement(d.Site.Statement))
	reads = d.withoutRelease(d.onContext(backward, target.Text))
	if target.Kind != parser.Attribute || value.Kind != parser.Name || len(d.onContext(forward, target.Text)) != 1 || len(reads) == 0 || slices.ContainsFunc(reads, use.written) {
		return nil, nil, nil
	}
	return target, value, reads
}

// ctx.quantity = basket.quantity
func copyFields(d *draft) bool {
	target, value, reads := d.ownerOnContext()
	if target == nil {
		return false
	}
	var fields, copies []string
	for _, u := range reads {
		field := u.up()
		onChain := slices.ContainsFunc(d.Edges, func(e *graph.Edge) bool { return e.Label == field.Text })
		if field.Kind != parser.Attribute || field.written() || field.heads(parser.Call) || onChain || len(d.onContext(d.Site.Func, field.Text)) > 0 {
			return false
		}
		d.replace(field.Node, d.text(u.Kids[0])+"."+field.Text)
		if !slices.Contains(fields, field.Text) {
			fields, copies = append(fields, field.Text), append(copies, d.text(target.Kids[0])+"."+field.Text+" = "+value.Text+"."+field.Text)
		}
	}
	_, indent := d.start(d.statement(d.Site.Statement))
	d.replace(d.statement(d.Site.Statement), strings.Join(copies, d.layout(indent, "\n")))
	return d.offer("copy-fields", "keep only `%s` of `%s`, if that does not change before `backward` runs", strings.Join(fields, "`, `"), value.Text)
}

// ctx.layer = weakref.ref(layer), for an owner that keeps the result and so is no temporary.
func weakContextOwner(d *draft) bool {
	target, value, reads := d.ownerOnContext()
	if target == nil || d.Kind != retention.Cycle || d.Edges[len(d.Edges)-1].Label != target.Text || !d.program.Referable(d.Subject) {
		return false
	}
	d.wrap(value, d.qualified("weakref", "ref")+"(", ")")
	for _, u := range reads {
		d.wrap(u.Node, "", "()")
	}
	return d.offer("weak-context-owner", "hold `%s` weakly, if something else always keeps it until `backward` has run", value.Text)
}

// self.total += loss.detach()
// brief returns an expression that fits in a sentence, or dots.
func brief(expression string) string {
	const longest = 40
	if len(expression) > longest || strings.ContainsAny(expression, "\r\n") {
		return gap
	}
	return expression
}
