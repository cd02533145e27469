package fix

import (
	"regexp"
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/usage"
	"unleak/parser"
)

// table returns the variable that is the holder of the store, and the other
// places that name it, if it is a variable or attribute of the checked file with one value.
func (d *draft) table() (*ir.Var, []use) {
	holder := d.Store.From
	v := holder.Var
	if holder.Origin != graph.Root {
		v = nil
	}
	if site := d.local(&d.Store.Site); v == nil && site != nil && site.Func.Class != nil && d.Subject.Has(graph.IsClass) {
		label := holder.Name
		if holder.Home != nil {
			label = holder.Home.Label
		}
		if len(attributes(site.Statement, label)) > 0 {
			v = d.Engine.Field(site.Func.Class, label)
		}
	}
	if v == nil || len(v.Bindings) != 1 || v.Bindings[0].Kind != ir.Assigned || v.Bindings[0].Scope.Module != d.module {
		return nil, nil
	}
	return v, slices.DeleteFunc(d.named(v.Name), use.written)
}

// weaken gives the table one of weakref's classes, in its annotation too.
func (d *draft) weaken(table ir.Binding, class string) {
	class = d.qualified("weakref", class)
	d.replace(d.node(table.Value()), class+"()")
	if !table.Annotation().Present() {
		return
	}
	annotation := d.text(d.node(table.Annotation()))
	at := concreteType.FindStringSubmatchIndex(annotation)
	if at == nil {
		return
	}
	retyped := annotation[:at[2]] + class + annotation[at[3]:]
	// Where `Dict[...]` is written for a Python before 3.9, weakref's classes take no subscript either.
	old := strings.ContainsAny(annotation[at[2]:at[3]], "DS") && d.node(table.Annotation()).Kind == parser.Subscript
	if old && d.module.Scope.Own("annotations") == nil && !strings.ContainsAny(annotation, "\"\r\n") {
		retyped = `"` + retyped + `"`
	}
	d.replace(d.node(table.Annotation()), retyped)
}

// concreteType finds the dict or set that an annotation declares, inside quotes, ClassVar or Final.
var concreteType = regexp.MustCompile(`^["']?(?:(?:\w+\.)?(?:ClassVar|Final)\[["']?)?((?:\w+\.)?(?:[dD]ict|[sS]et))\b`)

// isEmpty reports whether n is `{}` or a call without arguments, of the named builtin.
func isEmpty(n *parser.Node, builtin string) bool {
	return n.Is(parser.Call) && len(n.Kids) == 1 && isName(n.Kids[0], builtin) || builtin == "dict" && n.Is(parser.Dict) && len(n.Kids) == 0
}

// _SIZES = weakref.WeakKeyDictionary()
func weakContainer(d *draft) bool {
	table, uses := d.table()
	if table == nil || d.Store.To != d.Subject || !d.program.Referable(d.Subject) || d.Subject.Has(graph.IsClass) && manyClasses(d.Subject) {
		return false
	}
	made, keyed, holder := table.Bindings[0], d.Store.Role == graph.Key, name(d.Store.From)
	if keyed && usage.ComparesByValue(usage.ClassOf(d.Subject)) {
		return false
	}
	// A table whose keys are listed is a registry, and may be their only owner.
	listed := d.program.IsEnumerated(table.Name)
	const alone = "let `%s` hold its members weakly, if it is never the only owner of one"
	switch {
	case keyed && isEmpty(d.node(made.Value()), "set"):
		d.weaken(made, "WeakSet")
		if d.Subject.Has(graph.IsClass) && !listed {
			return d.offer("weak-class-set", "let `%s` hold its classes weakly; it is only asked whether it has one", holder)
		}
		return d.offer("weak-set", alone, holder)
	case !isEmpty(d.node(made.Value()), "dict"):
		return false
	case !keyed:
		d.weaken(made, "WeakValueDictionary")
		return d.offer("weak-values", alone, holder)
	}
	literalKey := func(u use) bool {
		return u.heads(parser.Subscript) && slices.Contains([]parser.Kind{parser.String, parser.Number, parser.Tuple, parser.None}, u.parent().Last().Kind)
	}
	if d.subject().EntriesHoldKey() || slices.ContainsFunc(uses, literalKey) {
		return false
	}
	d.adviceOnly = listed || usage.MayBePlain(d.Subject) || !d.Subject.Has(graph.IsClass) && (!d.IsCache() || !d.Store.From.Has(graph.Consulted))
	d.weaken(made, "WeakKeyDictionary")
	return d.offer("weak-keys", "key `%s` weakly, if no value in it refers to its key", holder)
}

// _REPAINTERS[self] = weakref.WeakMethod(self.repaint), read as _REPAINTERS[pane]().
func weakMethodValue(d *draft) bool {
	bound, site := d.boundMethod()
	table, uses := d.table()
	if bound == nil || table == nil || d.Store.To != bound {
		return false
	}
	target, value := assignment(site.Statement)
	if value != site.Node {
		return false
	}
	for _, u := range uses {
		switch entry := u.up(); {
		case entry.Kind == parser.Compare || entry.Node == target || entry.parent().Kind == parser.Delete:
		case u.heads(parser.Subscript) && !entry.written():
			d.wrap(entry.Node, "", "()")
		default:
			return false
		}
	}
	// A type checker would want the table declared anew, and each entry checked for None.
	d.adviceOnly = table.Bindings[0].Annotation().Present()
	d.wrap(value, d.qualified("weakref", "WeakMethod")+"(", ")")
	return d.offer("weak-method-value", "store `%s` weakly; whatever reads `%s` calls the entry to get the method", name(bound), name(d.Store.From))
}
