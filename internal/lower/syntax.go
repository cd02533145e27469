package lower

import (
	"slices"
	"sort"

	"unleak/internal/ir"
	"unleak/parser"
)

// Syntax maps between the operations of a module and a tree of the text that it was
// lowered from. It is not safe for concurrent use.
type Syntax struct {
	module *ir.Module
	root   *parser.Node
	paths  map[int32][]*parser.Node
	ops    map[*parser.Node]ir.Op
	// statements are those at the top of the module, and reach has how far the source is covered up to each.
	statements []ir.Op
	reach      []int32
}

// NewSyntax returns the Syntax of a module and its tree.
func NewSyntax(module *ir.Module, file *parser.File) *Syntax {
	s := &Syntax{module: module, root: file.Root, paths: map[int32][]*parser.Node{}, ops: map[*parser.Node]ir.Op{}}
	var reach int32
	for _, statement := range module.Body.Op.Args(0) {
		_, end := statement.Span()
		reach = max(reach, end)
		s.statements, s.reach = append(s.statements, statement), append(s.reach, reach)
	}
	return s
}

// Path returns the nodes from the root down to the one that an operation was lowered from,
// or nil if the operation is Absent or of another module. The caller must not change it.
func (s *Syntax) Path(op ir.Op) []*parser.Node {
	if op.Module != s.module || !op.Present() {
		return nil
	}
	path, known := s.paths[op.Index]
	if !known {
		if path = []*parser.Node{s.root}; op.Index > 0 {
			path = descend(path, op)
		}
		path = path[:len(path):len(path)]
		s.paths[op.Index] = path
	}
	return path
}

// descend extends the path to the operation's node, or returns nil if that is not below its end.
func descend(path []*parser.Node, op ir.Op) []*parser.Node {
	start, end := op.Span()
	n := path[len(path)-1]
	kids := n.Kids
	if n.Kind == parser.Block {
		// A decorator stands before the start of its definition, so only the ends of statements are of use.
		kids = kids[sort.Search(len(kids), func(i int) bool { return kids[i].End >= end }):]
		kids = kids[:min(1, len(kids))]
	}
	for _, kid := range kids {
		switch {
		case kid == nil:
		case kid.Start == start && kid.End == end && lowersTo(kid, op):
			return append(path, kid)
		case kid.Start <= start && end <= kid.End, reachesOut(kid):
			if found := descend(append(path, kid), op); found != nil {
				return found
			}
		}
	}
	return nil
}

// reachesOut reports whether a child of n can lie outside its span, as a decorator and a default do.
func reachesOut(n *parser.Node) bool {
	return n.Kind == parser.Block || n.Kind == parser.Seq || n.Kind == parser.Param || n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef
}

// lowersTo tells the node of an operation from a wrapper that has the same span.
func lowersTo(n *parser.Node, op ir.Op) bool {
	switch n.Kind {
	case parser.Block:
		return op.Is(ir.Block)
	case parser.Seq, parser.ExprStmt, parser.WithItem:
		return false
	}
	return true
}

// Node returns the last node of the operation's Path, or nil.
func (s *Syntax) Node(op ir.Op) *parser.Node {
	path := s.Path(op)
	if path == nil {
		return nil
	}
	return path[len(path)-1]
}

// Statement returns the node of an operation that stands as a statement. That is an
// ExprStmt for a value, and the same as Node for the body of a lambda.
func (s *Syntax) Statement(op ir.Op) *parser.Node {
	if path := s.Path(op); len(path) > 1 && path[len(path)-2].Kind == parser.ExprStmt {
		return path[len(path)-2]
	}
	return s.Node(op)
}

// Op returns what an expression, a statement or a definition was lowered to. It is
// Absent for what the IR leaves out, such as a part of a constant or the name of a def.
func (s *Syntax) Op(n *parser.Node) ir.Op {
	op, known := s.ops[n]
	if known || n == nil {
		return op
	}
	for i, _ := slices.BinarySearch(s.reach, n.End); i < len(s.statements) && !op.Present(); i++ {
		op = loweredIn(s.statements[i], n)
	}
	s.ops[n] = op
	return op
}

// loweredIn returns the operation of a node, if that is in the statement.
func loweredIn(statement ir.Op, n *parser.Node) (op ir.Op) {
	statement.Walk(func(candidate ir.Op) bool {
		if op.Present() {
			return false
		}
		start, end := candidate.Span()
		switch code := candidate.Code(); {
		case code == ir.Block || code == ir.Define:
			return n.End <= end
		case start == n.Start && end == n.End && (code != ir.Assign || n.Kind != parser.Name):
			op = candidate
		case code == ir.Param:
			return true
		case code == ir.Closure || code == ir.Body:
			return n.End <= end
		}
		return start <= n.Start && n.End <= end
	})
	return op
}

// ScopeOf returns the scope that a definition, lambda or comprehension opens, or nil.
func (s *Syntax) ScopeOf(n *parser.Node) *ir.Scope {
	switch n.Kind {
	case parser.FunctionDef, parser.ClassDef, parser.Lambda, parser.ListComp, parser.SetComp, parser.DictComp, parser.Generator:
		return s.Op(n).Scope()
	}
	return nil
}
