package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"unleak/internal/settings"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"
)

// pyproject is the part of pyproject.toml that has versions.
type pyproject struct {
	Project metadata `toml:"project"`
	// A group holds requirements, and tables that include other groups.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   tools            `toml:"tool"`
}

type metadata struct {
	Python       string              `toml:"requires-python"`
	Dependencies []string            `toml:"dependencies"`
	Extras       map[string][]string `toml:"optional-dependencies"`
}

type tools struct {
	Poetry poetry `toml:"poetry"`
}

type poetry struct {
	Dependencies map[string]any         `toml:"dependencies"`
	Development  map[string]any         `toml:"dev-dependencies"`
	Groups       map[string]poetryGroup `toml:"group"`
}

type poetryGroup struct {
	Dependencies map[string]any `toml:"dependencies"`
}

// readPyproject gives an empty pyproject for a file that is missing or broken.
func readPyproject(path string) (pyproject, error) {
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return pyproject{}, err
	}
	var p pyproject
	if err := toml.Unmarshal([]byte(text), &p); err != nil {
		return pyproject{}, settings.Explain[pyproject](path, []byte(text), err)
	}
	return p, nil
}

// required returns what the project needs to run, with the Python versions first.
func (p pyproject) required() []source {
	poetry := p.Tool.Poetry.Dependencies
	return []source{
		{listOf([]string{"python " + p.Project.Python})},
		poetrySource(map[string]any{"python": poetry["python"]}),
		{listOf(p.Project.Dependencies)},
		poetrySource(poetry),
	}
}

// optional returns the extras, and then the groups.
func (p pyproject) optional() []source {
	var extras source
	for _, lines := range p.Project.Extras {
		extras = append(extras, listOf(lines))
	}
	groups := poetrySource(p.Tool.Poetry.Development)
	for _, group := range p.Tool.Poetry.Groups {
		groups = append(groups, poetrySource(group.Dependencies)...)
	}
	for _, entries := range p.Groups {
		var lines []string
		for _, entry := range entries {
			if line, ok := entry.(string); ok {
				lines = append(lines, line)
			}
		}
		groups = append(groups, listOf(lines))
	}
	return []source{extras, groups}
}

// poetrySource reads a table of Poetry's dependencies. Each is a range, a table
// that has one, or a list of alternatives.
func poetrySource(dependencies map[string]any) source {
	var s source
	for name, dependency := range dependencies {
		alternatives, ok := dependency.([]any)
		if !ok {
			alternatives = []any{dependency}
		}
		for _, alternative := range alternatives {
			table, ok := alternative.(map[string]any)
			if !ok {
				table = map[string]any{"version": alternative}
			}
			text := func(key string) string {
				value, _ := table[key].(string)
				return value
			}
			where := withPython(text("python")).and(withMarker(text("markers")))
			if platform := text("platform"); platform != "" {
				where = where.and(withMarker(fmt.Sprintf("sys_platform == %q", platform)))
			}
			_, pin := wheelAt(text("url") + text("path"))
			s = append(s, list{{name: pypi.CanonPackageName(name), versions: cmp.Or(text("version"), pin), where: where}})
		}
	}
	return s
}
