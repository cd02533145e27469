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

// readsFrame reports whether f, its file or a function that it uses can get at variables without naming them.
func (d *draft) readsFrame(f *lower.Func) bool {
	return d.isNear(f, inspectsFrames) ||
		len(find(f.Node, func(n *parser.Node) bool {
			builtin := func(n *parser.Node, names ...string) bool {
				return n.Kind == parser.Name && slices.Contains(names, strings.TrimPrefix(d.external(term{n, f.Scope}), "builtins."))
			}
			return builtin(n, "locals", "eval", "exec") || n.Kind == parser.Call && len(n.Kids) == 1 && builtin(n.Kids[0], "vars", "dir")
		})) > 0
}

func inspectsFrames(module *lower.Module, n *parser.Node) bool {
	return says(module.Text(n), "f_locals", "getargvalues", "capture_locals")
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

// runsAny reports whether the statements run a node that matches. A nested function has a frame of its own.
func runsAny(statements []*parser.Node, match func(*parser.Node) bool) (runs bool) {
	for _, statement := range statements {
		statement.Walk(func(n *parser.Node) bool {
			runs = runs || match(n)
			return !runs && n.Kind != parser.FunctionDef
		})
	}
	return runs
}

// handsOver reports whether the node gives control to other code.
func handsOver(n *parser.Node) bool {
	return slices.Contains([]parser.Kind{parser.Call, parser.Await, parser.Yield, parser.YieldFrom, parser.With}, n.Kind)
}

// mayReadFrames reports whether the call is of anything but a builtin, a modelled function, a method of a
// builtin container, or a function of the file, which readsFrame has looked at.
func (d *draft) mayReadFrames(call term) bool {
	callee := call.kid(0)
	if callee.Kind == parser.Attribute && (d.value(callee.kid(0)).Kind == resolve.Plain || d.value(callee.kid(0)).Is(model.Container)) {
		return false
	}
	f := d.value(callee).Func
	return !d.isKnown(d.external(callee)) && (f == nil || f.Module() != d.module)
}
