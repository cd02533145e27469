package reflow

import (
	"slices"
	"strings"

	"unleak/parser"
)

// kinds are the kinds of edit that fixes make. Each gives every such change to a file, with no care for layout.
var kinds = []struct {
	name string
	all  func(*parser.File) [][]Edit
}{
	{"wrap", wraps},
	{"lengthen", lengthenings},
	{"shorten", shortenings},
	{"statement", insertions(`self._finalizer = weakref.finalize(self, release, self.handle, reason="closed")`)},
	{"def", insertions("@staticmethod\ndef callback(*args, owner=weakref.ref(self), **kwargs):\n\treturn owner().run(*args, **kwargs)")},
	{"delete", deletions},
	{"indent", indents},
	{"import", imports},
}

// replacements returns the edits that give another text to each node for which there is one.
func replacements(file *parser.File, text func(*parser.Node) string) (all [][]Edit) {
	file.Root.Walk(func(n *parser.Node) bool {
		if replacement := text(n); replacement != "" {
			all = append(all, []Edit{{n.Start, n.End, replacement}})
		}
		return n.Kind != parser.String
	})
	return all
}

func lengthenings(file *parser.File) [][]Edit {
	return replacements(file, func(n *parser.Node) string {
		if n.Kind != parser.Name {
			return ""
		}
		return "weakly_held_" + n.Text
	})
}

func shortenings(file *parser.File) [][]Edit {
	return replacements(file, func(n *parser.Node) string {
		if n.Kind != parser.Attribute || !n.Kids[0].Is(parser.Name) {
			return ""
		}
		return n.Text
	})
}

// simple returns the statements that start a line and have no block, but for docstrings and stubs.
func simple(m *Manner) []*parser.Node {
	return slices.DeleteFunc(slices.Clone(m.statements), func(n *parser.Node) bool {
		if n.Kind == parser.ExprStmt {
			return n.Kids[0].Kind >= parser.String
		}
		return !slices.Contains([]parser.Kind{parser.Assign, parser.AnnAssign, parser.Return, parser.Import, parser.ImportFrom}, n.Kind)
	})
}

// lineEndAt returns the end of the line that holds the offset.
func lineEndAt(file *parser.File, offset int32) int32 {
	line, _ := file.Position(offset)
	return file.LineStart(line) + int32(len(file.Line(line)))
}

// insertions put the code, which is indented with tabs, before and after each statement.
func insertions(code string) func(*parser.File) [][]Edit {
	return func(file *parser.File) (all [][]Edit) {
		m := MannerOf(file, Style{Width: DefaultWidth})
		for _, n := range simple(m) {
			margin, _ := marginAt(file.Source, n.Start)
			text, end := strings.NewReplacer("\n", m.newline+margin, "\t", m.step).Replace(code), lineEndAt(file, n.End)
			all = append(all, []Edit{{n.Start, n.Start, text + m.newline + margin}}, []Edit{{end, end, m.newline + margin + text}})
		}
		return all
	}
}

// deletions take out each statement that leaves another in its block.
func deletions(file *parser.File) (all [][]Edit) {
	m := MannerOf(file, Style{Width: DefaultWidth})
	candidates := simple(m)
	file.Root.Walk(func(block *parser.Node) bool {
		for _, n := range block.Kids {
			if block.Kind == parser.Block && len(block.Kids) > 1 && slices.Contains(candidates, n) {
				margin, _ := marginAt(file.Source, n.Start)
				all = append(all, []Edit{{n.Start - int32(len(margin)), min(lineEndAt(file, n.End)+int32(len(m.newline)), int32(len(file.Source))), ""}})
			}
		}
		return true
	})
	return all
}

// imports add a name to each `from` import, take one out, and put another import after it.
func imports(file *parser.File) (all [][]Edit) {
	m := MannerOf(file, Style{Width: DefaultWidth})
	for _, n := range m.statements {
		if n.Kind != parser.ImportFrom || n.Kids[0].Text == "*" || n.Text == "__future__" {
			continue
		}
		first, last, end := n.Kids[0], n.Last(), lineEndAt(file, n.End)
		margin, _ := marginAt(file.Source, n.Start)
		all = append(all, []Edit{{first.Start, first.Start, "WeakKeyDictionary, "}}, []Edit{{last.End, last.End, ", cached_property"}},
			[]Edit{{end, end, m.newline + margin + "import weakref"}})
		if len(n.Kids) > 1 {
			all = append(all, []Edit{{first.Start, n.Kids[1].Start, ""}}, []Edit{{n.Kids[len(n.Kids)-2].End, last.End, ""}})
		}
	}
	return all
}

// wraps returns the edits that put each `self.x` that is an argument or a value in a call.
func wraps(file *parser.File) (all [][]Edit) {
	file.Root.Walk(func(n *parser.Node) bool {
		var values []*parser.Node
		switch n.Kind {
		case parser.Call:
			values = n.Kids[1:]
		case parser.Assign, parser.AnnAssign, parser.Keyword, parser.Pair, parser.Return:
			values = n.Kids[len(n.Kids)-1:]
		case parser.List:
			values = n.Kids
		}
		for _, v := range values {
			if v.Is(parser.Attribute) && v.Kids[0].Is(parser.Name) && v.Kids[0].Text == "self" {
				all = append(all, []Edit{{v.Start, v.Start, "WeakCallback("}, {v.End, v.End, ")"}})
			}
		}
		return n.Kind != parser.String
	})
	return all
}

// indents returns the edits that put the statements of a function in a try block, from each one on.
func indents(file *parser.File) (all [][]Edit) {
	m := MannerOf(file, Style{Width: DefaultWidth})
	whole, _ := parser.Scan(file.Source)
	for _, def := range m.statements {
		if def.Kind != parser.FunctionDef {
			continue
		}
		last, _ := file.Position(def.End)
		end := lineEndAt(file, def.End)
		for _, n := range def.Kids[3].Kids {
			margin, first := marginAt(file.Source, n.Start)
			decorated := (n.Kind == parser.FunctionDef || n.Kind == parser.ClassDef) && len(n.Kids[0].Kids) > 0
			if !first || decorated || n.Kind == parser.ExprStmt && n.Kids[0].Kind == parser.String {
				continue
			}
			edits := []Edit{{n.Start, n.Start, "try:" + m.newline + margin + m.step}}
			for line, _ := file.Position(n.Start); line < last; line++ {
				at := file.LineStart(line + 1)
				if file.Line(line+1) != "" && !slices.ContainsFunc(whole.Literals, func(s parser.Span) bool { return s.Start < at && at < s.End }) {
					edits = append(edits, Edit{at, at, m.step})
				}
			}
			all = append(all, append(edits, Edit{end, end, m.newline + margin + "finally:" + m.newline + margin + m.step + "del frame"}))
		}
	}
	return all
}
