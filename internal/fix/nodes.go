package fix

import (
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/parser"
)

// This file finds the syntax of what the analysis knows as operations. What lies in another file has none.

func (s *source) node(op ir.Op) *parser.Node { return s.syntax.Node(op) }

func (s *source) statement(op ir.Op) *parser.Node { return s.syntax.Statement(op) }

// op returns what a node was lowered to, which for an expression that stands as a statement is its value.
func (s *source) op(n *parser.Node) ir.Op {
	if n.Kind == parser.ExprStmt {
		n = n.Last()
	}
	return s.syntax.Op(n)
}

// useOf returns the node of an operation of the file, as found from the top.
func (s *source) useOf(op ir.Op) use {
	path := s.syntax.Path(op)
	return use{path[len(path)-1], path[:len(path)-1]}
}

func (s *source) def(f *ir.Func) *parser.Node { return s.node(f.Op) }

func (s *source) params(f *ir.Func) []*parser.Node {
	if f.Kind != ir.Def && f.Kind != ir.Lambda || f.Module() != s.module {
		return nil
	}
	return parameterList(s.def(f)).Kids
}

func (s *source) decorators(f *ir.Func) []*parser.Node {
	if f.Kind != ir.Def {
		return nil
	}
	return decoratorsOf(s.def(f))
}

// site is a graph.Site of the checked file, with its nodes.
type site struct {
	Func                   *ir.Func
	Op                     ir.Op
	Node, Statement, Value *parser.Node
}

// local returns the end of a site's calls if that is in the checked file, or nil.
func (s *source) local(at *graph.Site) *site {
	if at = at.Innermost(); at.Func == nil || !at.Op.Present() || !at.Statement.Present() || at.Func.Module() != s.module {
		return nil
	}
	return &site{at.Func, at.Op, s.node(at.Op), s.statement(at.Statement), s.node(at.Value)}
}

// The parts of a def, a lambda or a class statement, and of a parameter.

func decoratorsOf(definition *parser.Node) []*parser.Node { return definition.Kids[0].Kids }
func parameterList(def *parser.Node) *parser.Node         { return def.Kids[1] }
func resultAnnotation(def *parser.Node) *parser.Node      { return def.Kids[2] }
func suite(definition *parser.Node) *parser.Node          { return definition.Kids[3] }
func annotationOf(param *parser.Node) *parser.Node        { return param.Kids[0] }
func defaultOf(param *parser.Node) *parser.Node           { return param.Kids[1] }
