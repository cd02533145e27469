package server

import (
	"strings"
	"testing"
)

const book = "n.ipynb"

// cells returns the list and the texts for pairs of an id and a text. The id gives the language where that is not Python.
func (e *editor) cells(pairs ...string) (listed, items []object) {
	for i := 0; i < len(pairs); i += 2 {
		name, kind, language := book+"#"+pairs[i], codeCell, "python"
		if pairs[i] == "markdown" || pairs[i] == "sql" {
			language = pairs[i]
		}
		if language == "markdown" {
			kind = 1
		}
		listed, items = append(listed, object{"kind": kind, "document": e.uri(name)}), append(items, e.item(name, language, pairs[i+1]))
	}
	return listed, items
}

func (e *editor) openNotebook(pairs ...string) {
	listed, items := e.cells(pairs...)
	e.notify("notebookDocument/didOpen", object{"notebookDocument": object{"uri": e.uri(book), "cells": listed}, "cellTextDocuments": items})
}

func (e *editor) splice(start, deleted int, listed, opened []object) {
	e.changeCells(object{"structure": object{"array": object{"start": start, "deleteCount": deleted, "cells": listed}, "didOpen": opened}})
}

func TestNotebookCellsAreOneModule(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	const b, c = "n.ipynb#b", "n.ipynb#c"
	e.openNotebook("markdown", "# It's (prose", "sql", "select * from t", "b", "%matplotlib inline\n"+base, "c", strings.Replace(child, "from base import Base", "!ls", 1))
	e.expect(book + "#markdown")
	e.expect(book + "#sql")
	e.expect(c, childFinding)
	same(t, e.chain(c)[:2], c+":6 self.keep(self.run)", b+":4 self.callback")
	if told := e.hover(c, "self.run").Contents.Value; !strings.Contains(told, "n.ipynb:cell 3:4: through") {
		t.Errorf("got %s", told)
	}

	e.replace(b, "class Base", "f(\nclass Base")
	e.expect(b, "ULK000 2")
	e.expect(c, childFinding)
	e.replace(b, "f(\n", "")
	e.replace(b, "self.callback = callback", "pass")
	e.expect(c)

	listed, opened := e.cells("d", base)
	e.splice(2, 1, listed, opened)
	e.expect(c, childFinding)
	// A cell that is moved goes and comes in one change, without its text.
	e.splice(0, 3, listed, nil)
	e.expect(c, childFinding)
	e.changeCells(object{"data": []object{{"kind": 1, "document": e.uri(book + "#d")}}})
	e.expect(c)
	e.changeCells(object{"data": listed})
	e.expect(c, childFinding)
	e.splice(1, 2, nil, nil)
	e.expect(c, childFinding)
	e.splice(1, 1, nil, nil)
	e.expect(c)
}

func TestANotebookSeesUnsavedModules(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.openNotebook("a", child)
	e.expect("n.ipynb#a")
	e.open("base.py", base)
	e.expect("n.ipynb#a", childFinding)
	e.notify("notebookDocument/didClose", object{"notebookDocument": e.id("n.ipynb")})
	e.expect("n.ipynb#a")
}

func TestAFixEditsCellsAndLeavesTheirMagics(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	const a, b = "n.ipynb#a", "n.ipynb#b"
	e.openNotebook("a", "%load_ext autoreload\r\nimport os\r\n", "b",
		"%%time\nclass Job:\n    def __init__(self):\n        self.step = lambda: print(\"😀\", self)\n!ls")
	actions := e.actions(b, "lambda")
	same(t, titles(actions), "*Unsafe: Capture the owner weakly", "Ignore ULK004 here")
	e.apply(actions[0])
	e.expect(b)
	same(t, []string{e.texts[a]}, "import weakref\r\n\r\n%load_ext autoreload\r\nimport os\r\n")
	if text := e.texts[b]; !strings.HasPrefix(text, "%%time\nclass Job:\n") || !strings.HasSuffix(text, ")\n!ls") {
		t.Errorf("got %q", text)
	}
}

func TestNoFixInANotebookIsSafe(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	const a = "n.ipynb#a"
	e.openNotebook("a", recursive)
	actions := e.actions(a, "def visit")
	same(t, titles(actions), "*Unsafe: "+clearCell, "Ignore ULK005 here")
	e.apply(actions[1])
	e.expect(a, "ULK005 10 count")
}

func TestAFixThatWouldRewriteAMagicIsAdvice(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	const a = "n.ipynb#a"
	e.openNotebook("a", strings.Replace(recursive, "    visit(tree)\n", "    visit(tree)\n    files = !ls\n    visit(files)\n", 1))
	same(t, titles(e.actions(a, "def visit")), "Ignore ULK005 here")
	if told := e.hover(a, "visit(node)").Contents.Value; !strings.Contains(told, `**fix:** \[advice]`) {
		t.Errorf("got %s", told)
	}
}
