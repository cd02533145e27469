package fix

import (
	"cmp"
	"slices"

	"unleak/internal/ir"
	"unleak/parser"
)

// use is a node together with the nodes around it, outermost first.
type use struct {
	*parser.Node
	around []*parser.Node
}

// find returns the nodes at or below root that match, in source order.
func find(root *parser.Node, match func(*parser.Node) bool) (found []use) {
	var path []*parser.Node
	var visit func(*parser.Node)
	visit = func(n *parser.Node) {
		if match(n) {
			found = append(found, use{n, slices.Clone(path)})
		}
		path = append(path, n)
		for _, kid := range n.Kids {
			if kid != nil {
				visit(kid)
			}
		}
		path = path[:len(path)-1]
	}
	visit(root)
	return found
}

// locate returns the use of n below root.
func locate(root, n *parser.Node) (use, bool) {
	found := find(root, func(other *parser.Node) bool { return other == n })
	if len(found) == 0 {
		return use{}, false
	}
	return found[0], true
}

// attributes returns the places below root where an attribute of that name is read or written.
func attributes(root *parser.Node, name string) []use {
	return find(root, func(n *parser.Node) bool { return n.Kind == parser.Attribute && n.Text == name })
}

// mentions returns the places in f, nested functions included, that name the variable.
func (s *source) mentions(f *ir.Func, v *ir.Var) []use {
	named := find(s.def(f), func(n *parser.Node) bool { return n.Kind == parser.Name && n.Text == v.Name })
	return slices.DeleteFunc(named, func(u use) bool { return u.scope(s, cmp.Or(f.Scope.Parent, f.Scope)).Lookup(v.Name) != v })
}

// scope returns the scope in which u is evaluated, given that of the root from which it was found.
func (u use) scope(s *source, outer *ir.Scope) *ir.Scope {
	for ; len(u.around) > 0; u = u.up() {
		// A definition's name, decorators and defaults belong to the scope around it.
		parent := u.parent()
		defines := parent.Kind == parser.FunctionDef || parent.Kind == parser.Lambda || parent.Kind == parser.ClassDef
		if inner := s.syntax.ScopeOf(parent); inner != nil && (!defines || u.Node == suite(parent)) {
			return inner
		}
	}
	return outer
}

// contains reports whether a node of one of the kinds stands at or below root.
func contains(root *parser.Node, kinds ...parser.Kind) (found bool) {
	root.Walk(func(n *parser.Node) bool {
		found = found || slices.Contains(kinds, n.Kind)
		return !found
	})
	return found
}

func (u use) parent() *parser.Node { return u.up().Node }

// up returns the node around u. Above the root there are only invalid nodes.
func (u use) up() use {
	last := len(u.around) - 1
	if last < 0 {
		return use{Node: &parser.Node{}}
	}
	return use{u.around[last], u.around[:last]}
}

// heads reports whether u is the first child of a node of the kind, as a callee or an indexed object is.
func (u use) heads(kind parser.Kind) bool {
	return u.parent().Kind == kind && u.parent().Kids[0] == u.Node
}

// written reports whether u is assigned to or deleted.
func (u use) written() bool {
	switch parent := u.parent(); parent.Kind {
	case parser.Assign:
		return parent.Last() != u.Node
	case parser.AugAssign, parser.AnnAssign, parser.For, parser.NamedExpr, parser.Clause:
		return parent.Kids[0] == u.Node
	case parser.WithItem, parser.Handler:
		return parent.Kids[1] == u.Node
	case parser.Delete, parser.Nonlocal, parser.Global:
		return true
	case parser.FunctionDef, parser.ClassDef:
		return parent.Last() == u.Node
	case parser.Tuple, parser.List, parser.Starred:
		return u.up().written()
	}
	return false
}

// statement returns the innermost statement that holds u.
func (u use) statement() use {
	for len(u.around) > 0 && u.parent().Kind != parser.Block {
		u = u.up()
	}
	return u
}

// inside reports whether a node of one of the kinds lies between u and the root.
func (u use) inside(kinds ...parser.Kind) bool {
	return len(u.around) > 0 && slices.ContainsFunc(u.around[1:], func(n *parser.Node) bool { return slices.Contains(kinds, n.Kind) })
}

func within(n, outer *parser.Node) bool { return outer.Start <= n.Start && n.End <= outer.End }

func isName(n *parser.Node, name string) bool { return n.Is(parser.Name) && n.Text == name }

// body returns the statements of a def after its docstring.
func body(def *parser.Node) []*parser.Node {
	statements := suite(def).Kids
	if first := statements[0]; len(statements) > 1 && first.Kind == parser.ExprStmt && first.Kids[0].Kind == parser.String {
		return statements[1:]
	}
	return statements
}

// assignment takes apart a statement that gives one target a value.
func assignment(statement *parser.Node) (target, value *parser.Node) {
	if statement.Is(parser.Assign) && len(statement.Kids) == 2 || statement.Is(parser.AnnAssign) && statement.Last() != nil {
		return statement.Kids[0], statement.Last()
	}
	return nil, nil
}
