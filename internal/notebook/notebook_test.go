package notebook

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"unleak/internal/finding"
	"unleak/parser"
)

func TestMagics(t *testing.T) {
	for cell, want := range map[string]string{
		"%load_ext x\n!echo it's (\ny = 1":    "pass\npass\ny = 1",
		"if x:\n    !ls \\\n  -l\ny":          "if x:\n    pass\n\ny",
		"a, b = !ls\nt = %timeit -o f()":      "a, b = get_ipython()\nt = get_ipython()",
		"model.fit??\n?len\nx = 1  # why?":    "pass\npass\nx = 1  # why?",
		"# setup\npip install torch":          "# setup\npass",
		"time = 1":                            "time = 1",
		"time -= 1":                           "time -= 1",
		"\n%%time\nx = 1":                     "\n\nx = 1",
		"%%bash\nls (":                        "\n",
		"  x = 1\n  y = 2":                    "x = 1\ny = 2",
		"x = (1\n  % 2\n  != 3)\n%pwd":        "x = (1\n  % 2\n  != 3)\npass",
		"x = 1 \\\n  % 2":                     "x = 1 \\\n  % 2",
		"s = '''\n%d \\''' (\n!'''  # (\n!ls": "s = '''\n%d \\''' (\n!'''  # (\npass",
		"print('a=%d' % 1)":                   "print('a=%d' % 1)",
		"np.array([1]).sum?\nf(\n  1).x??\ny": "pass\npass\n\ny",
		"if x:\n    a, b = f('#').c?":         "if x:\n    pass",
		"x = '?'\ny = '''\nwhy?\n'''":         "x = '?'\ny = '''\nwhy?\n'''",
		"%%time?":                             "pass",
		"d['a=#'] = !echo it's (\nx = % pwd":  "d['a=#'] = get_ipython()\nx = get_ipython()",
		"(a,\n b) = !ls \\\n -l\nc":           "(a,\n b) = get_ipython()\n\nc",
		"if a == b: x: list = !ls":            "if a == b: x: list = get_ipython()",
		"x = \\\n  !ls":                       "x = \\\n  get_ipython()",
		"cd /":                                "pass",
		"pylab inline":                        "pass",
		"ls *.py":                             "pass",
		"%%capture\npip install -q 'a>=1'":    "\npass",
		">>> if x:\n...     !ls\n...\n>>> y":  "if x:\n    pass\n\ny",
		"# try\n  >>> x = 1\n  >>>y = 2":      "# try\nx = 1\ny = 2",
		"def f():\n  '''\n  >>> 1'''\n  ...":  "def f():\n  '''\n  >>> 1'''\n  ...",
		"  >>> 1\n  1":                        "1\n1",
		"In [1]: x = f()":                     "x = f()",
		"In [2]: %%time\n   ...: x = 1":       "\nx = 1",
	} {
		read := python(strings.Split(cell, "\n"))
		if got := strings.Join(read.lines, "\n"); got != want || read.err != nil {
			t.Errorf("%q gives %q, want %q; %v", cell, got, want, read.err)
		}
	}
}

func TestBrokenCells(t *testing.T) {
	for cell, line := range map[string]int{
		"print 'x'": 1, "pip install a\npip install b": 1, "time = = 1": 1, "x = 1\nif x: !ls": 2, ">>> x = 1\n>>> y = = 2": 2,
		"def f():\n  '''\n  >>> 1'''\n  ...\nx = = 1": 5,
	} {
		if err := python(strings.Split(cell, "\n")).err; err == nil || err.Line != line {
			t.Errorf("%q: got %v, want an error on line %d", cell, err, line)
		}
	}
}

func TestAsJupyterReads(t *testing.T) {
	const cell = `{"cell_type": "code", "source": "x = \"NaN\""`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"cells": [` + cell + `}]}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{
		`{"cells": [` + cell + `, "outputs": [{"a\"": NaN, "b": [Infinity,-Infinity]}]}]}`,
		wide,
		`{"nbformat": 4.0, "metadata": {"kernelspec": "python3"}, "cells": [` + cell + `, "metadata": {"vscode": []}}]}`,
		`{"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": ["x = \"NaN\""]}]}]}`,
	} {
		if book, err := Parse([]byte(data)); err != nil || strings.TrimSpace(string(book.Source)) != `x = "NaN"` {
			t.Errorf("%s: got %+v, %v", data, book, err)
		}
	}
}

func TestPlaceFindsTheTextInTheFile(t *testing.T) {
	for _, source := range []string{
		`"# coding: latin-1\nx = \"😀é\"; mark"`,
		`">>> pass\n>>> y = 1;mark"`,
		`["pass\r\n", "x = \"\ud83d\ude00\u00e9\"; mark\r\n"]`,
		"[\r\n\"pa\", \"ss\\r\",\r\n \"x = '\\ud83d\\t'; \",\r\n \"mark\"]",
	} {
		data := `{"cells": [{"cell_type": "markdown", "source": "mark"}, {"source": ` + source + `, "cell_type": "code"}]}`
		book, err := Parse([]byte("\ufeff" + data))
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.Parse(book.Source)
		if err != nil {
			t.Fatal(err)
		}
		var at finding.Location
		offset := int32(strings.Index(file.Source, "mark"))
		at.Start.Line, at.Start.Column = file.Position(offset)
		at.End.Line, at.End.Column = file.Position(offset + 4)
		book.Place(&at)
		units := utf16.Encode([]rune(strings.Split(data, "\n")[at.Cell.Start.Line-1]))
		got := string(utf16.Decode(units[at.Cell.Start.Column-1 : at.Cell.End.Column-1]))
		if got != "mark" || at.Cell.Number != 2 || at.InCell(at.Start) != (finding.Position{Line: 2, Column: 11}) {
			t.Errorf("%s: %q at %+v", source, got, at)
		}
	}
}

func TestRefusals(t *testing.T) {
	for data, want := range map[string]string{
		`{"cells": [`:                       "unexpected end of JSON input",
		"{\n<<<<<<< HEAD":                   "invalid character '<'",
		`[]`:                                "the file cannot be a JSON array",
		`{"cells": 1}`:                      "cells cannot be a JSON number",
		`null`:                              "no list of cells",
		`{"nbformat": 2, "worksheets": []}`: "format 2",
		`{"cells": [{"cell_type": "code", "source": [1]}]}`: "cell 1 is not text",
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}

func FuzzPlace(f *testing.F) {
	f.Add("x = (\n\n", 9, 9)
	f.Add("\r\r\n\u2028<\xff", 0, 0)
	f.Fuzz(func(t *testing.T, source string, line, column int) {
		text, _ := json.Marshal(source)
		book, err := Parse([]byte(`{"cells": [{"cell_type": "code", "source": ` + string(text) + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		p := finding.Position{Line: line, Column: column}
		at := finding.Location{Start: p, End: p, Lines: []string{}}
		if book.Place(&at); source != "" && (at.Cell.Start.Line != 1 || at.InCell(at.Start).Line < 1) {
			t.Errorf("placed at %+v", at)
		}
	})
}
