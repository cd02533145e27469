package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// A condition is one operand of && or ||, or the whole test of an if or a case that has neither.
type condition struct {
	at   token.Position
	text string
	// off is the value that makes it as good as deleted: true beside &&, and otherwise false.
	off bool
}

func (c condition) String() string {
	return fmt.Sprintf("%s: %s -> %t", c.at, strings.Join(strings.Fields(c.text), " "), c.off)
}

// conditions returns those of one file, in source order.
func conditions(path, source string) ([]condition, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var found []condition
	add := func(off bool, operands ...ast.Expr) {
		for _, e := range operands {
			if !compound(e) {
				start, end := positions.Position(e.Pos()), positions.Position(e.End())
				found = append(found, condition{start, source[start.Offset:end.Offset], off})
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			return n.Tok != token.CONST
		case *ast.BinaryExpr:
			if compound(n) {
				add(n.Op == token.LAND, n.X, n.Y)
			}
		case *ast.IfStmt:
			add(false, n.Cond)
		case *ast.SwitchStmt:
			for _, clause := range n.Body.List {
				if clause, ok := clause.(*ast.CaseClause); ok && n.Tag == nil {
					add(false, clause.List...)
				}
			}
		}
		return true
	})
	slices.SortStableFunc(found, func(a, b condition) int { return cmp.Compare(a.at.Offset, b.at.Offset) })
	return found, nil
}

// compound reports whether e is made of conditions.
func compound(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return compound(e.X)
	case *ast.BinaryExpr:
		return e.Op == token.LAND || e.Op == token.LOR
	}
	return false
}

// instrument returns the source of the file at path, in which each of its
// conditions is off while the variable mutant holds that condition's index.
func instrument(path, source string, all []condition) string {
	inserted := make([]string, len(source)+1)
	for i, c := range all {
		if c.at.Filename != path {
			continue
		}
		format := "(mutant != %d && ("
		if c.off {
			format = "(mutant == %d || ("
		}
		inserted[c.at.Offset] += fmt.Sprintf(format, i)
		inserted[c.at.Offset+len(c.text)] += "))"
	}
	var out strings.Builder
	for i := range len(source) {
		out.WriteString(inserted[i])
		out.WriteByte(source[i])
	}
	return out.String() + inserted[len(source)]
}
