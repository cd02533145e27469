package retention

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/resolve"
	"unleak/parser"
)

// Name returns an object as the user's code spells it.
func Name(o *graph.Object) string {
	switch {
	case o.Alias != "" && (o.Item || o.Name == "__class__"):
		return o.Alias
	case o.Origin == graph.Loaded && o.Item:
		return HolderName(o.Parent) + "[...]"
	case o.Origin == graph.Loaded && o.Name == "__class__":
		return "type(" + Name(o.Parent) + ")"
	case o.Origin == graph.Loaded:
		return HolderName(o.Parent) + "." + o.Name
	case o.Shape == graph.BoundMethod && o.Name != "" && o.Target(graph.Wrapped) == nil:
		return Name(o.Target(graph.Self)) + "." + o.Name
	case o.Shape == graph.Closure && o.Func.Node.Kind == parser.Lambda:
		return "lambda"
	case o.Shape == graph.Generator && o.Func.Node.Kind == parser.Generator:
		return "(... for ...)"
	case o.Shape == graph.Generator:
		return o.Func.Name + "(...)"
	case o.Shape == graph.Frame:
		return "frame of " + o.Func.Name
	case o.Has(graph.Decorates):
		site := &o.Site
		for site.Inner != nil && !slices.Contains(site.Func.Wrappers(), site.Node) {
			site = site.Inner
		}
		name, _, _ := strings.Cut(spell(site), "(")
		return "@" + name
	case o.Origin == graph.Root && o.Has(graph.Receiver):
		return o.Value.Class.Def.Name
	case o.Origin == graph.Root && o.Var != nil && o.Var.Scope.Class != nil:
		return o.Var.Scope.Class.Name + "." + o.Name
	case o.Name != "" && o.Shape != graph.BoundMethod:
		return o.Name
	case o.Shape == graph.Exception:
		return "exception"
	case o.Value.Kind == resolve.Module || o.Value.Kind == resolve.External:
		return o.Value.Name
	}
	return spell(o.Site.Innermost())
}

// HolderName is Name, but prefers `self.body` to the expression that made it.
func HolderName(o *graph.Object) string {
	if o.Home != nil && o.Name == "" && !o.IsCallback() {
		return Name(o.Home.From) + "." + o.Home.Label
	}
	return Name(o)
}

// spell shortens the expression at a site.
func spell(site *graph.Site) string {
	const longest = 40
	module, n := site.Func.Module(), site.Node
	text := module.Text(n)
	if n.Kind == parser.Call && len(n.Kids) > 1 {
		text = module.Text(n.Kids[0]) + "(...)"
	}
	if len(text) <= longest && !strings.ContainsAny(text, "\r\n") {
		return text
	}
	switch n.Kind {
	case parser.Tuple:
		return "(...)"
	case parser.List, parser.ListComp:
		return "[...]"
	case parser.Dict, parser.DictComp, parser.Set, parser.SetComp:
		return "{...}"
	}
	return "..."
}

// Title returns what to call an object in a message: its class, if it is the
// instance that a method runs on.
func Title(o *graph.Object) string {
	if o.Has(graph.Receiver) {
		return o.Value.Class.Def.Name
	}
	return Name(o)
}

// Place returns what to call the holder's side of an edge, such as `self.hooks`.
func Place(e *graph.Edge) string {
	switch holder := HolderName(e.From); {
	case (e.Role == graph.Attribute || e.Role == graph.Total) && e.Label != "":
		return "`" + holder + "." + e.Label + "`"
	case e.From.Origin == graph.Root && e.From.Var == nil && !e.From.Has(graph.Decorates):
		if e.Label != "" && e.Label != holder {
			return "the " + e.Label + " of `" + holder + "(...)`"
		}
		return "the process's " + holder
	case e.Library != "" && e.Label != "":
		return "the " + e.Label + " of `" + holder + "`"
	default:
		return "`" + holder + "`"
	}
}
