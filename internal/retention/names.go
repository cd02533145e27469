package retention

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

// Name returns an object as the user's code spells it.
func Name(o *graph.Object) string {
	nameless := o.Item || o.Name == "__class__"
	switch {
	case nameless && o.Alias != "":
		return o.Alias
	case o.Item:
		return HolderName(o.Parent) + "[...]"
	case o.Name == "__class__":
		return "type(" + Name(o.Parent) + ")"
	case o.Origin == graph.Loaded:
		return HolderName(o.Parent) + "." + o.Name
	case o.Shape == graph.BoundMethod && o.Target(graph.Wrapped) == nil:
		return Name(o.Target(graph.Self)) + "." + o.Name
	case o.Shape == graph.Closure && o.Func.Kind == ir.Lambda:
		return "lambda"
	case o.Shape == graph.Generator && o.Func.Kind == ir.GeneratorExpression:
		return "(... for ...)"
	case o.Shape == graph.Generator:
		return o.Func.Name + "(...)"
	case o.Shape == graph.Frame:
		return "frame of " + o.Func.Name
	case o.Has(graph.Decorates):
		site := &o.Site
		for site.Inner != nil && !slices.Contains(site.Func.Wrappers, site.Op) {
			site = site.Inner.Site()
		}
		name, _, _ := strings.Cut(spell(site), "(")
		return "@" + name
	case o.Origin == graph.Root && o.Has(graph.Receiver):
		return o.Value.Class.Def.Name
	case o.Var != nil && o.Var.Scope.Class != nil:
		return o.Var.Scope.Class.Name + "." + o.Name
	case o.Name != "" && o.Shape != graph.BoundMethod:
		return o.Name
	case o.Shape == graph.Exception:
		return "exception"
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

func spell(site *graph.Site) string { return Spell(site.Op) }

// Spell returns an expression as the source has it, shortened to fit in a sentence.
func Spell(n ir.Op) string {
	const longest = 40
	text := written(n)
	if n.Is(ir.Call) && n.Len() > 1 {
		text = written(n.Arg(0)) + "(...)"
	}
	if len(text) <= longest && !strings.ContainsAny(text, "\r\n") {
		return text
	}
	if n.Is(ir.Collect) {
		n = n.Arg(0)
	}
	switch n.Code() {
	case ir.Attr:
		return "..." + n.Name()
	case ir.Item:
		return Spell(n.Arg(0)) + "[...]"
	case ir.Tuple:
		return "(...)"
	case ir.List:
		return "[...]"
	case ir.Dict, ir.Set:
		return "{...}"
	}
	return "..."
}

func written(n ir.Op) string {
	start, end := n.Span()
	return strings.Clone(n.Module.Text().Source[start:end])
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
	case isNamedAttribute(e):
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

func isNamedAttribute(e *graph.Edge) bool {
	attribute := e.Role == graph.Attribute
	return attribute && e.Label != ""
}
