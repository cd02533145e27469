package fix

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/retention"
	"unleak/internal/usage"
	"unleak/parser"
)

func isTensor(o *graph.Object) bool {
	return o.Has(graph.IsTensor|graph.Output) && !o.IsCallback() && usage.ClassOf(o) == nil && o.Target(graph.Item) == nil
}

// tuple spells the targets of an unpacking.
func tuple(items []string) string {
	if len(items) == 1 {
		return "(" + items[0] + ",)"
	}
	return strings.Join(items, ", ")
}

// ctx.save_for_backward(y) and ctx.state = dim in place of ctx.state = (y, dim), which backward unpacks once.
func savePacked(d *draft) bool {
	forward, backward := d.passes()
	if forward == nil || d.Kind != retention.Held || d.Graph.Func != forward || !slices.Contains(body(d.def(forward)), d.statement(d.Site.Statement)) {
		return false
	}
	target, value := assignment(d.statement(d.Site.Statement))
	reads := d.onContext(backward, target.Text)
	if target.Kind != parser.Attribute || value.Kind != parser.Tuple && value.Kind != parser.List || len(reads) != 1 || len(d.attributes(target.Text)) != 2 ||
		len(d.onContext(forward, "save_for_backward")) > 0 || len(d.tensorStores(forward)) > 0 {
		return false
	}
	read := reads[0].parent()
	names, _ := assignment(read)
	if !names.Is(parser.Tuple) || len(names.Kids) != len(value.Kids) {
		return false
	}
	var saved, unpacked, others, otherNames []string
	for i, item := range value.Kids {
		if item.Kind == parser.Starred || names.Kids[i].Kind != parser.Name {
			return false
		}
		if slices.ContainsFunc(d.Store.To.Out, func(e *graph.Edge) bool {
			return isTensor(e.To) && (e.Label == strconv.Itoa(i) || d.node(e.To.Site.Op) == item || isName(item, name(e.To)))
		}) {
			saved, unpacked = append(saved, d.text(item)), append(unpacked, names.Kids[i].Text)
		} else {
			others, otherNames = append(others, d.text(item)), append(otherNames, names.Kids[i].Text)
		}
	}
	d.replace(d.statement(d.Site.Statement), forward.First().Name+".save_for_backward("+strings.Join(saved, ", ")+")")
	d.replace(read, tuple(unpacked)+" = "+backward.First().Name+".saved_tensors")
	if len(others) > 0 {
		d.after(d.statement(d.Site.Statement), "\n%s = %s", d.text(target), strings.Join(others, ", "))
		d.after(read, "\n%s = %s", strings.Join(otherNames, ", "), d.text(reads[0].Node))
	}
	return len(saved) > 0 && d.offer("save-packed", "save `%s` for backward instead of keeping it in `%s`", strings.Join(saved, "`, `"), d.text(target))
}

// ctx.save_for_backward(y) and ctx.dim = dim in place of ctx.y, ctx.dim = y, dim.
func saveSeveral(d *draft) bool {
	forward, backward := d.passes()
	statement := d.statement(d.Site.Statement)
	if forward == nil || d.Kind != retention.Held || d.Graph.Func != forward || !slices.Contains(body(d.def(forward)), statement) {
		return false
	}
	targets, values := assignment(statement)
	if targets.Kind != parser.Tuple || values.Kind != parser.Tuple || len(targets.Kids) != len(values.Kids) ||
		len(d.onContext(forward, "save_for_backward")) > 0 || len(d.tensorStores(forward)) > 0 {
		return false
	}
	var saved, unpacked, others, otherValues []string
	var reads []use
	for i, target := range targets.Kids {
		if target.Kind != parser.Attribute || values.Kids[i].Kind == parser.Starred {
			return false
		}
		if !slices.ContainsFunc(d.Origin().Out, func(e *graph.Edge) bool { return e.Role == graph.Attribute && e.Label == target.Text && isTensor(e.To) }) {
			others, otherValues = append(others, d.text(target)), append(otherValues, d.text(values.Kids[i]))
			continue
		}
		uses, local := d.onContext(backward, target.Text), fresh(strings.TrimLeft(target.Text, "_"), d.def(backward))
		if len(attributes(d.node(forward.Class.Op), target.Text)) != len(uses)+1 || slices.ContainsFunc(uses, use.written) || d.program.IsReadThroughOutput(target.Text) {
			return false
		}
		for _, u := range uses {
			d.replace(u.Node, local)
		}
		saved, unpacked, reads = append(saved, d.text(values.Kids[i])), append(unpacked, local), append(reads, uses...)
	}
	d.replace(statement, forward.First().Name+".save_for_backward("+strings.Join(saved, ", ")+")")
	if len(others) > 0 {
		d.after(statement, "\n%s = %s", strings.Join(others, ", "), strings.Join(otherValues, ", "))
	}
	return len(saved) > 0 && d.unpack(backward, 0, unpacked, reads) &&
		d.offer("save-several", "save `%s` for backward, and read it from `saved_tensors`", strings.Join(saved, "`, `"))
}
