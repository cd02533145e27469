package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"unleak/internal/reflow"
)

// styleFiles may configure a formatter. The first in a folder that does so counts.
var styleFiles = []string{".ruff.toml", "ruff.toml", "pyproject.toml"}

// styleFile is the part of one of them that bears on layout. Only pyproject.toml has Tool and Project.
type styleFile struct {
	ruffTable
	Tool struct {
		Ruff  *ruffTable  `toml:"ruff"`
		Black *blackTable `toml:"black"`
	} `toml:"tool"`
	Project struct {
		Python string `toml:"requires-python"`
	} `toml:"project"`
}

type ruffTable struct {
	Extend      string `toml:"extend"`
	LineLength  int    `toml:"line-length"`
	IndentWidth int    `toml:"indent-width"`
	Target      string `toml:"target-version"`
	Format      struct {
		Quotes         string `toml:"quote-style"`
		Indent         string `toml:"indent-style"`
		SkipMagicComma *bool  `toml:"skip-magic-trailing-comma"`
	} `toml:"format"`
	Lint lintTable `toml:"lint"`
	// ruff still reads the linter's keys at the top.
	lintTable
}

type lintTable struct {
	Select       []string `toml:"select"`
	ExtendSelect []string `toml:"extend-select"`
	Ignore       []string `toml:"ignore"`
	ExtendIgnore []string `toml:"extend-ignore"`
	Pycodestyle  struct {
		MaxLineLength int `toml:"max-line-length"`
	} `toml:"pycodestyle"`
}

type blackTable struct {
	LineLength     int  `toml:"line-length"`
	SkipMagicComma bool `toml:"skip-magic-trailing-comma"`
}

// styles has each path that was looked at for a formatter's settings, with nil if that is missing or broken.
type styles map[string]*styleFile

// in returns the style that the nearest settings of ruff and of Black give to the
// absolute folder. Settings that are broken are those tools' to report, and count for nothing.
func (s styles) in(folder string) reflow.Style {
	var layers []*ruffTable
	var black *blackTable
	var python string
	for _, above := range upwards(folder) {
		for _, name := range styleFiles {
			path := filepath.Join(above, name)
			if file := s.read(path); file != nil {
				if layers == nil {
					layers = s.layers(path, nil)
				}
				black, python = cmp.Or(black, file.Tool.Black), cmp.Or(python, file.Project.Python)
			}
		}
	}
	style := reflow.Style{Python38: admits38.MatchString(python)}
	if black != nil {
		style.Width, style.SkipMagicComma = cmp.Or(max(black.LineLength, 0), reflow.DefaultWidth), black.SkipMagicComma
	}
	if layers != nil {
		style = withRuff(style, layers)
	}
	return style
}

var admits38 = regexp.MustCompile(`(>=?|[~=]=)\s*3(\.[0-8]\b|\s*(,|$))`)

func (s styles) read(path string) *styleFile {
	file, known := s[path]
	if known {
		return file
	}
	// A pipe in the place of a file would keep the read waiting.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file = new(styleFile)
		if text, err := readText(path); err != nil || toml.Unmarshal([]byte(text), file) != nil {
			file = nil
		}
	}
	s[path] = file
	return file
}

// layers puts ruff's table in a file, and those that it extends, before the later ones.
func (s styles) layers(path string, later []*ruffTable) []*ruffTable {
	file := s.read(path)
	if file == nil {
		return later
	}
	table := &file.ruffTable
	if filepath.Base(path) == "pyproject.toml" {
		table = file.Tool.Ruff
	}
	if table == nil || slices.Contains(later, table) {
		return later
	}
	later = append([]*ruffTable{table}, later...)
	if table.Extend == "" {
		return later
	}
	if filepath.IsAbs(table.Extend) {
		return s.layers(table.Extend, later)
	}
	return s.layers(filepath.Join(filepath.Dir(path), table.Extend), later)
}

var quotes = map[string]byte{"single": '\'', "double": '"'}

func withRuff(style reflow.Style, layers []*ruffTable) reflow.Style {
	var width, lintWidth int
	var linted bool
	for _, t := range layers {
		width = cmp.Or(max(t.LineLength, 0), width)
		lintWidth = cmp.Or(max(t.Lint.Pycodestyle.MaxLineLength, t.Pycodestyle.MaxLineLength, 0), lintWidth)
		linted = t.Lint.reportsLongLines(t.reportsLongLines(linted))
		if t.IndentWidth > 0 && t.IndentWidth <= maxIndentWidth {
			style.IndentWidth = t.IndentWidth
		}
		if t.Target != "" {
			style.Python38 = t.Target == "py37" || t.Target == "py38"
		}
		if t.Format.Quotes != "" {
			style.Quote = quotes[t.Format.Quotes]
		}
		if t.Format.Indent != "" {
			style.Tabs = t.Format.Indent == "tab"
		}
		if t.Format.SkipMagicComma != nil {
			style.SkipMagicComma = *t.Format.SkipMagicComma
		}
	}
	style.Width = cmp.Or(width, style.Width, reflow.DefaultWidth)
	if linted {
		style.LintWidth = cmp.Or(lintWidth, width, reflow.DefaultWidth)
	}
	return style
}

// maxIndentWidth is the most that ruff accepts.
const maxIndentWidth = 255

// reportsLongLines says whether E501 is on after t. The most specific selector
// decides, and of two equal ones that which ignores.
func (t lintTable) reportsLongLines(before bool) bool {
	on := before && t.Select == nil
	for _, selector := range []string{"ALL", "E", "E5", "E50", "E501"} {
		if slices.Contains(t.Ignore, selector) || slices.Contains(t.ExtendIgnore, selector) {
			on = false
		} else if slices.Contains(t.Select, selector) || slices.Contains(t.ExtendSelect, selector) {
			on = true
		}
	}
	return on
}
