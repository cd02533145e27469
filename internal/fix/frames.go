package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

// A variable that no later line names can still be read through the frame. This file looks for code that could.

const readByName = "code that reads the function's variables through its frame no longer finds the one that is cleared"

// readsFrame reports whether f, its file or a function that it calls can get at variables without naming them.
func (d *draft) readsFrame(f *lower.Func) bool {
	inspects := func(source string) bool {
		return slices.ContainsFunc([]string{"f_locals", "getargvalues", "capture_locals"}, func(word string) bool { return strings.Contains(source, word) })
	}
	return inspects(d.module.File.Source) || len(find(f.Node, func(n *parser.Node) bool {
		if n.Kind != parser.Call {
			return isName(n, "locals") || isName(n, "eval") || isName(n, "exec")
		}
		callee := d.Engine.Expr(n.Kids[0], f.Scope).Func
		return len(n.Kids) == 1 && (isName(n.Kids[0], "vars") || isName(n.Kids[0], "dir")) || callee != nil && inspects(callee.Module().Text(callee.Node))
	})) > 0
}

// later returns the code of its function that can run once the statement is done.
func later(statement use) (code []*parser.Node) {
	leaves := statement.Kind == parser.Return
	for u := statement; u.parent().Kind != parser.FunctionDef && len(u.around) > 0; u = u.up() {
		switch parent := u.parent(); {
		case parent.Kind == parser.With || parent.Kind == parser.Try, !leaves && (parent.Kind == parser.For || parent.Kind == parser.While):
			code = append(code, parent)
		case !leaves && parent.Kind == parser.Block:
			code = append(code, parent.Kids[slices.Index(parent.Kids, u.Node)+1:]...)
		}
	}
	return code
}

// runsOtherCode reports whether the statements hand control to anything but the calls that are excused.
func runsOtherCode(statements []*parser.Node, excused func(call *parser.Node) bool) bool {
	return slices.ContainsFunc(statements, func(statement *parser.Node) bool {
		return len(find(statement, func(n *parser.Node) bool {
			return n.Kind == parser.Call && !excused(n) || slices.Contains([]parser.Kind{parser.Await, parser.Yield, parser.YieldFrom, parser.With}, n.Kind)
		})) > 0
	})
}

// mayReadFrames reports whether the call is of anything but a builtin, a method of a builtin
// container, or a function of this file, which readsFrame has looked at.
func (d *draft) mayReadFrames(call term) bool {
	callee := call.kid(0)
	if callee.Kind == parser.Attribute && (d.value(callee.kid(0)).Kind == resolve.Plain || d.value(callee.kid(0)).Is(model.Container)) {
		return false
	}
	f := d.value(callee).Func
	return !strings.HasPrefix(d.external(callee), "builtins.") && (f == nil || f.Module() != d.module)
}
