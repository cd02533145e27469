package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pyproject is the part of pyproject.toml that has versions. Its tables
// are named types because the decoder's errors would spell out an unnamed one.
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
	Dependencies map[string]any `toml:"dependencies"`
}

func readPyproject(path string) (*pyproject, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var p pyproject
	if err := toml.Unmarshal([]byte(text), &p); err != nil {
		var located *toml.DecodeError
		if errors.As(err, &located) {
			line, column := located.Position()
			path = fmt.Sprintf("%s:%d:%d", path, line, column)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &p, nil
}

func (p *pyproject) declareRequired(d declared) {
	d.addRequirement("python " + p.Project.Python)
	for _, line := range p.Project.Dependencies {
		d.addRequirement(line)
	}
	required := p.Tool.Poetry.Dependencies
	for _, name := range slices.Sorted(maps.Keys(required)) {
		d.add(name, poetryClauses(required[name]))
	}
}

func (p *pyproject) declareOptional(d declared) {
	for _, extra := range slices.Sorted(maps.Keys(p.Project.Extras)) {
		for _, line := range p.Project.Extras[extra] {
			d.addRequirement(line)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(p.Groups)) {
		for _, entry := range p.Groups[group] {
			if line, ok := entry.(string); ok {
				d.addRequirement(line)
			}
		}
	}
}

// poetryClauses rewrites a Poetry dependency as standard clauses. Of
// alternatives it takes the first, as with a requirement that is repeated.
func poetryClauses(dependency any) []string {
	switch dependency := dependency.(type) {
	case []any:
		if len(dependency) > 0 {
			return poetryClauses(dependency[0])
		}
	case map[string]any:
		return poetryClauses(dependency["version"])
	case string:
		first, _, _ := strings.Cut(dependency, "|")
		var clauses []string
		for _, c := range clause.FindAllStringSubmatch(first, -1) {
			switch operator, version := c[1], c[2]; {
			case version == "*":
			case operator == "^" || operator == "~":
				clauses = append(clauses, ">="+version, "<"+ceiling(operator, version))
			case operator == "" || operator == "=":
				clauses = append(clauses, "=="+version)
			default:
				clauses = append(clauses, operator+version)
			}
		}
		return clauses
	}
	return nil
}

// ceiling returns the first version that Poetry's operator excludes: ^ keeps the
// first part that is not zero, and ~ keeps the minor version.
func ceiling(operator, version string) string {
	parts := strings.Split(version, ".")
	kept := min(1, len(parts)-1)
	if operator == "^" {
		for kept = 0; kept < len(parts)-1 && parts[kept] == "0"; {
			kept++
		}
	}
	var number int
	_, _ = fmt.Sscanf(parts[kept], "%d", &number) // Reads the 2 of "2rc1".
	return strings.Join(append(parts[:kept], strconv.Itoa(number+1)), ".")
}
