package fix

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/parser"
)

// table returns the expression that makes the holder of the store, and the
// other places that name it, if it is a variable of the checked file with one value.
func (d *draft) table() (*parser.Node, []use) {
	v := d.Store.From.Var
	if d.Store.From.Origin != graph.Root || v == nil || v.Scope.Module != d.module || len(v.Bindings) != 1 || v.Bindings[0].Kind != lower.Assigned {
		return nil, nil
	}
	uses := find(d.module.File.Root, func(n *parser.Node) bool {
		return (n.Kind == parser.Name || n.Kind == parser.Attribute) && n.Text == v.Name
	})
	return v.Bindings[0].Value, slices.DeleteFunc(uses, use.written)
}

// isEmpty reports whether n is `{}` or a call without arguments, of the named builtin.
func isEmpty(n *parser.Node, builtin string) bool {
	return n.Is(parser.Call) && len(n.Kids) == 1 && isName(n.Kids[0], builtin) || builtin == "dict" && n.Is(parser.Dict) && len(n.Kids) == 0
}

// entriesHoldKey reports whether a value that is stored under the subject is seen to lead back to it.
func (d *draft) entriesHoldKey() bool {
	if slices.ContainsFunc(d.Store.From.Out, func(e *graph.Edge) bool { return e.Role == graph.Item && reaches(e, d.Subject) }) {
		return true
	}
	// A metaclass makes an instance without naming the class.
	site := d.Store.Site.Innermost()
	return site.Statement != nil && len(attributes(site.Statement, "__call__"))+len(attributes(site.Statement, "__new__")) > 0
}

// _SIZES = weakref.WeakKeyDictionary()
func weakContainer(d *draft) bool {
	made, uses := d.table()
	if made == nil || d.Store.To != d.Subject || !referable(d.Subject) || d.Subject.Has(graph.IsClass) && manyClasses(d.Subject) {
		return false
	}
	keyed, holder := d.Store.Role == graph.Key, name(d.Store.From)
	if keyed && comparesByValue(classOf(d.Subject)) {
		return false
	}
	const alone = "let `%s` hold its members weakly, if it is never the only owner of one"
	switch {
	case keyed && isEmpty(made, "set"):
		d.replace(made, d.qualified("weakref", "WeakSet")+"()")
		return d.offer("weak-set", alone, holder)
	case !isEmpty(made, "dict"):
		return false
	case !keyed:
		d.replace(made, d.qualified("weakref", "WeakValueDictionary")+"()")
		return d.offer("weak-values", alone, holder)
	}
	literalKey := func(u use) bool {
		return u.heads(parser.Subscript) && slices.Contains([]parser.Kind{parser.String, parser.Number, parser.Tuple, parser.None}, u.parent().Last().Kind)
	}
	if d.entriesHoldKey() || slices.ContainsFunc(uses, literalKey) {
		return false
	}
	// A table that nothing is looked up in is a registry, and may be the only owner of its keys.
	d.adviceOnly = !d.Subject.Has(graph.IsClass) && !d.IsCache()
	d.replace(made, d.qualified("weakref", "WeakKeyDictionary")+"()")
	return d.offer("weak-keys", "key `%s` weakly, if no value in it refers to its key", holder)
}

// _REPAINTERS[self] = weakref.WeakMethod(self.repaint), read as _REPAINTERS[pane]().
func weakMethodValue(d *draft) bool {
	bound, site := d.boundMethod()
	made, uses := d.table()
	if bound == nil || made == nil || d.Store.To != bound {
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
	d.wrap(value, d.qualified("weakref", "WeakMethod")+"(", ")")
	return d.offer("weak-method-value", "store `%s` weakly; whatever reads `%s` calls the entry to get the method", name(bound), name(d.Store.From))
}
