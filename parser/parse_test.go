package parser

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"unleak/internal/specimen"
)

var invalid = []struct{ source, want string }{
	{"x = 1\nprint 'a'\n", "2:1: the print statement is Python 2"},
	{"if a: exec code\n", "1:7: the exec statement is Python 2"},
	{"raise A, 'b'\n", "1:1: raise with a comma is Python 2"},
	{"a <> b\n", "1:3: '<>' is Python 2"},
	{"`a`\n", "1:1: backquotes are Python 2"},
	{"a = 0777\n", "1:5: leading zeros"},
	{"a = 10L\n", "1:5: invalid number"},
	{"def f((a, b)): pass\n", "1:7: invalid syntax: unexpected '('"},
	{"é = = 1\n", "1:5: invalid syntax: unexpected '='"},
	{"a\r\nb\rc d\n", "3:3: invalid syntax: unexpected 'd'"},
	{"a =\nb\n", "1:4: invalid syntax: unexpected end of line"},
	{"a = class\n", "1:5: invalid syntax: unexpected 'class'"},
	{"f(a, class=1)\n", "1:6: invalid syntax: unexpected 'class'"},
	{"a := 1\n", "1:3: invalid syntax: unexpected ':='"},
	{"(a=1)\n", "1:3: invalid syntax: unexpected '='"},
	{"a = b as c\n", "1:7: invalid syntax: unexpected 'as'"},
	{"(*a)\n", "1:2: invalid syntax: unexpected '*'"},
	{"[*a or b]\n", "1:3: invalid syntax: this expression needs parentheses"},
	{"a or lambda: b\n", "1:6: invalid syntax: this expression needs parentheses"},
	{"(a.b := 1)\n", "1:6: only a name can be assigned"},
	{"1 = a\n", "1:1: cannot assign to"},
	{"del f()\n", "1:5: cannot delete"},
	{"a, b += 1\n", "1:1: only a single target"},
	{"f(a=1, b)\n", "1:8: a positional argument follows"},
	{"def f(a=1, b): pass\n", "1:12: a parameter without a default"},
	{"def f(**a, b): pass\n", "1:12: no parameter can follow"},
	{"def f()\n    pass\n", "1:8: expected ':'"},
	{"def f():\npass\n", "2:1: expected an indented block"},
	{"def f():\n", "1:9: expected an indented block"},
	{"a\n  b\n", "2:3: unexpected indent"},
	{"if a:\n    b\n  c\n", "3:3: unindent does not match"},
	{"if a:\n\tb\n        c\n", "3:9: inconsistent use of tabs"},
	{"try:\n    a\nb\n", "2:6: expected an except or finally clause"},
	{"a\nelse: b\n", "2:1: invalid syntax: unexpected 'else'"},
	{"with f(a as b): pass\n", "1:10: invalid syntax: unexpected 'as'"},
	{"with yield a: pass\n", "1:6: invalid syntax: unexpected 'yield'"},
	{"f(a,\nb\n", "1:2: '(' was never closed"},
	{"[a)\n", "1:3: closing ')' does not match opening '['"},
	{"a)\n", "1:2: unmatched ')'"},
	{"a = 'b\n", "1:5: unterminated string"},
	{"a = '''b\n", "1:5: unterminated string"},
	{"'C:\\Users'\n", `1:4: invalid \U escape`},
	{"b'é'\n", "1:3: a bytes literal"},
	{"b'a' 'b'\n", "1:6: cannot join"},
	{"f'{}'\n", "1:3: an f-string field needs an expression"},
	{"f'}'\n", "1:3: a single '}'"},
	{"f'{a!x}'\n", "1:6: expected the conversion"},
	{"a = “b”\n", "1:5: invalid character U+201C"},
	{"a\u00a0= 1\n", "1:2: invalid character U+00A0"},
	{"a \\ b\n", "1:3: unexpected character after line continuation"},
	{"match a:\n    case b + c: pass\n", "2:10: invalid pattern"},
	{"match a:\n    pass\n", "2:5: expected a case clause"},
	{"from a ... b import c\n", "1:8: invalid syntax: unexpected '...'"},
	{"import ...\n", "1:8: invalid syntax: unexpected '...'"},
	{"from a import b.c\n", "1:15: a name imported from a module cannot have dots"},
	{"from a import b,\n", "1:17: invalid syntax: unexpected end of line"},
	{"a = b - or c\n", "1:9: invalid syntax: unexpected 'or'"},
	{"a == not b\n", "1:6: invalid syntax: unexpected 'not'"},
	{"f(a, b for b in c)\n", "1:8: invalid syntax: unexpected 'for'"},
	{"f(a=1, b c)\n", "1:10: invalid syntax: unexpected 'c'"},
	{"class A(b for b in c): pass\n", "1:11: invalid syntax: unexpected 'for'"},
	{"def f(*): pass\n", "1:7: invalid syntax: unexpected '*'"},
	{"def f(*, **a): pass\n", "1:7: invalid syntax: unexpected '*'"},
	{"def f(/, a): pass\n", "1:7: invalid syntax: unexpected '/'"},
	{"{a := 1: 2}\n", "1:8: invalid syntax: unexpected ':'"},
	{"with (a as b).c: pass\n", "1:14: invalid syntax: unexpected '.'"},
	{"with (a as b, *c): pass\n", "1:15: invalid syntax: unexpected '*'"},
	{"match *a:\n    case _: pass\n", "1:7: invalid syntax: unexpected '*'"},
	{"try: a\nexcept* A: b\nexcept B: c\n", "3:1: a try statement cannot have both"},
	{"if a:\n    @b\ndef f(): pass\n", "2:7: expected a def or a class"},
	{"async a\n", "1:7: expected def, for or with"},
	{"@a\nb = 1\n", "2:1: expected a def or a class"},
	{"a; if b: c\n", "1:4: invalid syntax: 'if' must start a line"},
	{"<<<<<<< HEAD\n", "1:1: invalid syntax: unexpected '<<'"},
	{"\xff\xfea\x00\n\x00", "1:1: the file is UTF-16"},
	{"a\x00\n\x00", "1:2: null byte"},
	{"a = 1\nb = 'caf\xe9'\n", "2:9: byte 0xe9 is not valid UTF-8"},
	{"a = 1\n# coding: latin-1\nb = '\xe9'\n", "3:6: byte 0xe9 is not valid UTF-8"},
	{"# coding: klingon\n", `1:11: unknown or unsupported encoding "klingon"`},
	{"# coding: ascii\na = '\xe9'\n", "2:6: the file is not valid ascii"},
	{byteOrderMark + "# coding: latin-1\n", "1:11: the file declares latin-1 but"},
}

func expectError(t *testing.T, source, want string) {
	t.Helper()
	f, err := Parse([]byte(source))
	var cause *Error
	if f != nil || !errors.As(err, &cause) || !strings.Contains(cause.Error(), want) {
		t.Errorf("%.60q: got %v, want %s", source, err, want)
	}
}

func TestErrorsGiveCauseAndPlace(t *testing.T) {
	var paths []string
	folder := t.TempDir()
	for i, c := range invalid {
		expectError(t, c.source, c.want)
		paths = append(paths, filepath.Join(folder, strconv.Itoa(i)))
		if err := os.WriteFile(paths[i], []byte(c.source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	askCPython(t, paths, func(path, tree string) {
		if tree != refused {
			t.Errorf("CPython accepts %q", read(t, path))
		}
	})
}

func TestErrorFarIntoAFile(t *testing.T) {
	lines := strings.Repeat("a = f(b, c)\n", 3000)
	expectError(t, lines+"def f():\n    a = [b c]\n"+lines, "3002:12: invalid syntax: unexpected 'c'")
}

func TestErrorInALongStatement(t *testing.T) {
	items := strings.Repeat("a,\n", 20_000)
	mustParse(t, "["+items+"]")
	expectError(t, "["+items+"if = + for "+items+"]", "20001:1: invalid syntax: unexpected 'if'")
}

func mustParse(tb testing.TB, source string) *File {
	tb.Helper()
	f, err := Parse([]byte(source))
	if err != nil {
		tb.Fatalf("%.60q: %v", source, err)
	}
	return f
}

func TestFilesWithoutStatements(t *testing.T) {
	for _, source := range []string{"", "\n", "  ", "# a", "\f\r\n  # a\r", byteOrderMark} {
		if root := mustParse(t, source).Root; root.Kind != Block || len(root.Kids) != 0 {
			t.Errorf("%q: got %+v", source, root)
		}
	}
}

func TestFormsThatLaterPythonsDropped(t *testing.T) {
	for source, want := range map[string]Kind{"[a for a in b if lambda: c]": ListComp, "f'{a for a in b}'": String} {
		if got := mustParse(t, source).Root.Last().Last().Kind; got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	indented := func(n int) string {
		var source strings.Builder
		for i := range n {
			source.WriteString("if a:\n" + strings.Repeat("\t", i+1))
		}
		return source.String() + "pass"
	}
	repeat := strings.Repeat
	for name, c := range map[string]struct {
		source func(n int) string
		most   int
	}{
		"size":      {func(n int) string { return repeat("#", n) }, MaxFileSize},
		"indents":   {indented, MaxIndents},
		"brackets":  {func(n int) string { return repeat("[", n) + repeat("]", n) }, MaxBrackets},
		"f-strings": {func(n int) string { return repeat("f'{", n) + "a" + repeat("}'", n) }, MaxBrackets},
		"sum":       {func(n int) string { return repeat("a+", n) + "a" }, MaxDepth - 3},
		"negation":  {func(n int) string { return repeat("-", n) + "a" }, MaxDepth - 3},
		"powers":    {func(n int) string { return repeat("a**", n) + "a" }, MaxDepth - 3},
		"lambdas":   {func(n int) string { return repeat("lambda:", n) + "a" }, MaxDepth - 3},
		"dots":      {func(n int) string { return repeat("a.", n) + "a" }, MaxDepth - 3},
		"elif":      {func(n int) string { return "if a: pass\n" + repeat("elif a: pass\n", n) }, MaxDepth/2 - 2},
	} {
		t.Run(name, func(t *testing.T) {
			mustParse(t, c.source(c.most))
			expectError(t, c.source(c.most+1), "limit")
		})
	}
	expectError(t, repeat("a\n", MaxTokens), "limit")
	for _, link := range []string{"-", "not ", "a**", "lambda:", "a if a else "} {
		expectError(t, repeat(link, MaxTokens/5)+"a", "deeper than the limit")
	}
}

func TestEncodings(t *testing.T) {
	for data, want := range map[string]string{
		"a = 'é'":                 "é",
		byteOrderMark + "a = 'é'": "é",
		byteOrderMark + "# coding: UTF_8\na = 'é'":                    "é",
		"# -*- coding: latin-1 -*-\r\na = '\xe9\x80'":                 "é\u0080",
		"#!/bin/python\r# vim: set fileencoding=cp1252 :\ra = '\x80'": "€",
		"\n# coding=iso8859_15\na = '\xa4'":                           "€",
		"# coding: koi8-r\na = '\xd1'":                                "я",
		"# coding: cp437\na = '\x82'":                                 "é",
		"# coding: gbk\na = '\xd6\xd0'":                               "中",
		"# coding: shift_jis\na = '\x95\x5c'":                         "表",
		"# coding: cp932\na = '\x87\x90'":                             "≒", // it has two codes
		"#\n#\n# coding: latin-1\na = 'é'":                            "é",
	} {
		f := mustParse(t, data)
		if got := f.Root.Last().Last().Text; got != want {
			t.Errorf("%q: read %q, want %q", data, got, want)
		}
		if back, err := f.Encode(f.Source); err != nil || string(back) != data {
			t.Errorf("%q: wrote %q, %v", data, back, err)
		}
	}
}

func TestEncodeAnEdit(t *testing.T) {
	f := mustParse(t, "# coding: latin-1\n")
	if data, err := f.Encode(f.Source + "é"); err != nil || string(data) != f.Source+"\xe9" {
		t.Errorf("got %q, %v", data, err)
	}
	if _, err := f.Encode(f.Source + "中"); err == nil {
		t.Error("wrote a character that the encoding lacks")
	}
	f = mustParse(t, "# coding: cp932\n'\x87\x90'\n")
	if _, err := f.Encode(f.Source + "a"); err == nil {
		t.Error("changed bytes that were not edited")
	}
}

func TestLines(t *testing.T) {
	f := mustParse(t, "a\r\né = b\r\n\rc\nd")
	for i, want := range []string{"", "a", "é = b", "", "c", "d", ""} {
		if got := f.Line(i); got != want {
			t.Errorf("line %d is %q, want %q", i, got, want)
		}
	}
	for offset, want := range map[int32][2]int{0: {1, 1}, 1: {1, 2}, 3: {2, 1}, 8: {2, 5}, 12: {4, 1}, 15: {5, 2}} {
		if line, column := f.Position(offset); [2]int{line, column} != want {
			t.Errorf("offset %d is at %d:%d, want %v", offset, line, column, want)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for _, path := range specimen.Files(t, samples) {
		source := string(read(t, path))
		want := dump(mustParse(t, source))
		group.Go(func() {
			for range 20 {
				expectError(t, source+"a b\n", "unexpected 'b'")
				expectTree(t, path, []byte(source), want)
			}
		})
	}
	group.Wait()
}

// checkInvariants holds for any input.
func checkInvariants(t *testing.T, data []byte) {
	t.Helper()
	f, err := Parse(data)
	if err != nil {
		var cause *Error
		if !errors.As(err, &cause) || cause.Line < 1 || cause.Column < 1 || cause.Message == "" {
			t.Fatalf("%q: bad error %#v", data, err)
		}
		return
	}
	if back, err := f.Encode(f.Source); err != nil || !bytes.Equal(back, data) {
		t.Fatalf("%q: encoded as %q, %v", data, back, err)
	}
	f.Root.Walk(func(n *Node) bool {
		if n.Kind == Invalid || n.Start < 0 || n.Start > n.End || int(n.End) > len(f.Source) {
			t.Fatalf("%q: bad node %+v", data, n)
		}
		for i, kid := range n.Kids {
			decorators := i == 0 && (n.Kind == FunctionDef || n.Kind == ClassDef)
			parameterDefault := i == 1 && n.Kind == Param
			if kid != nil && !decorators && !parameterDefault && (kid.Start < n.Start || kid.End > n.End) {
				t.Fatalf("%q: %+v is outside %+v", data, kid, n)
			}
		}
		return true
	})
}

func TestDamagedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range specimen.Files(t, samples) {
		source := string(read(t, path))
		for range 200 {
			at, from := random.IntN(len(source)-3), random.IntN(len(source)-3)
			checkInvariants(t, []byte(source[:at]+source[from:from+random.IntN(4)]+source[at+random.IntN(4):]))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range specimen.Files(f, samples) {
		f.Add(read(f, path))
	}
	for _, c := range invalid {
		f.Add([]byte(c.source))
	}
	f.Fuzz(checkInvariants)
}

// BenchmarkParse reads the samples, or the folder that UNLEAK_PARSER_CORPUS names.
func BenchmarkParse(b *testing.B) {
	folder := os.Getenv("UNLEAK_PARSER_CORPUS")
	if folder == "" {
		folder = samples
	}
	var files [][]byte
	var size int64
	for _, path := range specimen.Files(b, folder) {
		files = append(files, read(b, path))
		size += int64(len(files[len(files)-1]))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, data := range files {
			f, err := Parse(data)
			if err != nil {
				b.Fatal(err)
			}
			f.Release()
		}
	}
}
