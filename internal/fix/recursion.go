package fix

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/parser"
)

// try: return visit(tree) / finally: visit = None
func clearCell(d *draft) bool {
	outer := d.Graph.Func
	if outer.Kind != ir.Def {
		return false
	}
	var cells []*ir.Var
	for _, e := range d.Edges {
		if v := outer.Scope.Own(e.Label); e.Role == graph.Capture && e.From.Func != nil && !slices.Contains(cells, v) {
			cells = append(cells, v)
		}
	}
	if len(cells) == 0 || slices.Contains(cells, nil) {
		return false
	}
	confined, ok := d.program.Confine(outer, cells)
	if !ok {
		return false
	}
	last := d.useOf(confined.Last).statement()
	rest := last.parent().Kids[slices.Index(last.parent().Kids, last.Node)+1:]
	for len(rest) > 0 && rest[0].Kind == parser.FunctionDef {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	risk, ok := d.program.Freeing(outer, confined.Variables, false)
	if !ok {
		return false
	}
	d.risk = max(risk, confined.Risk)
	var names []string
	for _, v := range confined.Variables {
		names = append(names, v.Name)
	}
	d.finally(rest, d.toNone(outer, names))
	return d.offer("clear-cell", "clear `%s` once the calls are over", strings.Join(names, "` and `"))
}
