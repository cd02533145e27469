package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/usage"
	"unleak/parser"
)

// self.error = str(error)
func keepMessage(d *draft) bool {
	site, exception := d.local(&d.Store.Site), d.Object(graph.Exception)
	if site == nil || exception == nil || site.Value == nil || !d.Origin().Has(graph.Receiver) || strings.HasSuffix(d.Store.Label, "__") || d.Store.Site.Inner != nil ||
		d.Store.Role != graph.Attribute && d.Store.Role != graph.Item {
		return false
	}
	values := alternatives(site.Value)
	i := slices.IndexFunc(values, func(n *parser.Node) bool { return isName(n, exception.Name) })
	if i < 0 || d.subject().NeedsException() {
		return false
	}
	d.wrap(values[i], "str(", ")")
	return d.offer("keep-message", "keep only the message of `%s`, if nothing needs the exception itself", exception.Name)
}

// self.options = {name: value for name, value in locals().items() if name != "self"}
func localsWithoutOwner(d *draft) bool {
	locals, e := d.Object(graph.Locals), d.Edge(graph.Local)
	if locals == nil || e == nil || e.From != locals || d.Origin().Shape == graph.Frame || usage.HoldsOtherwise(e) {
		return false
	}
	site := d.local(&locals.Site)
	if site == nil || site.Node.Kind != parser.Call {
		return false
	}
	d.wrap(site.Node, "{name: value for name, value in ", ".items() if name != \""+e.Label+"\"}")
	return d.offer("locals-without-owner", "leave `%s` out of the variables that are kept", e.Label)
}
