package notebook

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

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
		"  x = 1\n  y = 2":                    "  x = 1\n  y = 2",
		"x = (1\n  % 2\n  != 3)\n%pwd":        "x = (1\n  % 2\n  != 3)\npass",
		"x = 1 \\\n  % 2":                     "x = 1 \\\n  % 2",
		"s = '''\n%d \\''' (\n!'''  # (\n!ls": "s = '''\n%d \\''' (\n!'''  # (\npass",
		"print('a=%d' % 1)":                   "print('a=%d' % 1)",
	} {
		opening, code := python(strings.Split(cell, "\n"))
		got := strings.Join(code, "\n")
		if _, err := parser.Parse([]byte(opening + "\n" + got + "\n")); got != want || err != nil {
			t.Errorf("%q gives %q, want %q; %v", cell, got, want, err)
		}
	}
}

func TestPlaceFindsTheTextInTheFile(t *testing.T) {
	for _, source := range []string{
		`"# coding: latin-1\nx = \"😀é\"; mark"`,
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
		`{"nbformat": 3, "worksheets": []}`: "format 3",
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
