package project

import (
	"path/filepath"
	"testing"

	"unleak/internal/reflow"
)

func TestStyle(t *testing.T) {
	type style = reflow.Style
	for name, c := range map[string]struct {
		tree files
		want style
	}{
		"nothing":          {files{"pyproject.toml": "line-length = 70"}, style{}},
		"ruff's defaults":  {files{"ruff.toml": ""}, style{Width: 88}},
		"hidden file wins": {files{".ruff.toml": "line-length = 70", "ruff.toml": "line-length = 71"}, style{Width: 70}},
		"nearest wins":     {files{"ruff.toml": "indent-width = 2", "a/pyproject.toml": "[tool.ruff]\nline-length = 71"}, style{Width: 71}},
		"no table":         {files{"ruff.toml": "line-length = 70", "a/pyproject.toml": "[tool.mypy]"}, style{Width: 70}},
		"only a subtable":  {files{"pyproject.toml": "[tool.ruff.lint]\nselect = ['E']"}, style{Width: 88, LintWidth: 88}},
		"format": {
			files{"ruff.toml": "indent-width = 2\n[format]\nquote-style = 'single'\nindent-style = 'tab'\nskip-magic-trailing-comma = true"},
			style{Width: 88, IndentWidth: 2, Tabs: true, Quote: '\'', SkipMagicComma: true},
		},
		"ignored":          {files{"ruff.toml": "lint.select = ['ALL']\nlint.ignore = ['E501']"}, style{Width: 88}},
		"more specific":    {files{"ruff.toml": "extend-select = ['E501']\nignore = ['E']"}, style{Width: 88, LintWidth: 88}},
		"the linter's own": {files{"ruff.toml": "[lint]\nselect = ['E5']\npycodestyle.max-line-length = 99"}, style{Width: 88, LintWidth: 99}},
		"extended": {
			files{"base.toml": "line-length = 70\nlint.select = ['E']", "a/ruff.toml": "extend = '../base.toml'\nline-length = 71"},
			style{Width: 71, LintWidth: 71},
		},
		"selected anew":  {files{"ruff.toml": "lint.select = ['E']", "a/ruff.toml": "extend = '../ruff.toml'\nlint.select = ['F']"}, style{Width: 88}},
		"extends itself": {files{"ruff.toml": "extend = 'ruff.toml'\nline-length = 70"}, style{Width: 70}},
		"black":          {files{"pyproject.toml": "[tool.black]\nline-length = 100\n[tool.ruff]"}, style{Width: 100}},
		"broken":         {files{"ruff.toml": "line-length = 70", "a/ruff.toml": "line-length = 'long'", "a/pyproject.toml": "{{"}, style{Width: 70}},
		"out of range":   {files{"ruff.toml": "line-length = -1\nindent-width = -1"}, style{Width: 88}},
		"old Python":     {files{"pyproject.toml": "project.requires-python = '>=3.8'"}, style{Python38: true}},
		"new Python":     {files{"pyproject.toml": "project.requires-python = '>=3.10'"}, style{}},
		"target":         {files{"pyproject.toml": "project.requires-python = '>=3.8'\ntool.ruff.target-version = 'py39'"}, style{Width: 88}},
	} {
		if got := (styles{}).in(filepath.Join(write(t, c.tree), "a", "b")); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEachFolderHasItsOwnStyle(t *testing.T) {
	top := write(t, files{"pyproject.toml": "tool.ruff.line-length = 100", "docs/ruff.toml": "line-length = 60"})
	finder := newFinder(t)
	for file, want := range map[string]int{"m.py": 100, "docs/m.py": 60, "tests/m.py": 100} {
		if p, err := finder.Of(filepath.Join(top, file)); err != nil || p.Style.Width != want {
			t.Errorf("%s: got %+v, %v, want a width of %d", file, p, err, want)
		}
	}
}
