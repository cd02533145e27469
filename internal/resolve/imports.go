package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/lower"
)

// module returns the module that an import in from names. Nothing is read
// until one of its members is needed.
func module(from *lower.Module, name string) *Value {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return &Value{Kind: Module, Name: name, from: from}
	}
	dir, parts := filepath.Dir(from.Path), strings.Split(from.Name, ".")
	if filepath.Base(from.Path) != "__init__.py" {
		parts = parts[:len(parts)-1]
	}
	for range len(name) - len(rest) - 1 {
		dir, parts = filepath.Dir(dir), parts[:max(len(parts)-1, 0)]
	}
	if rest != "" {
		below := strings.Split(rest, ".")
		dir, parts = filepath.Join(dir, filepath.Join(below...)), append(parts, below...)
	}
	// A relative import outside a package keeps its dot, so no model claims it.
	if len(parts) == 0 || rest == strings.Join(parts, ".") {
		return &Value{Kind: Module, Name: name, from: from, dir: dir}
	}
	return &Value{Kind: Module, Name: strings.Join(parts, "."), from: from, dir: dir}
}

// moduleMember returns m.name. A model wins over source, so that a library
// behaves the same whether or not its source is in the project.
func (q *query) moduleMember(m *Value, name string) *Value {
	qualified := m.Name + "." + name
	if q.Models.Describes(qualified) {
		return q.external(qualified)
	}
	below := &Value{Kind: Module, Name: qualified, from: m.from}
	if m.dir != "" {
		below.dir = filepath.Join(m.dir, name)
	}
	if q.Models.IsNamespace(qualified) {
		return below
	}
	if v := q.exported(m, name, nil); v != nil {
		return v
	}
	if stem := q.stem(below); stem != "" && (q.loader.source(m.from.Path, stem) != "" || q.loader.stat(m.from.Path, stem) == Folder) {
		return below
	}
	return q.external(qualified)
}

func (q *query) stem(m *Value) string {
	if m.dir != "" {
		return m.dir
	}
	return q.loader.locate(m.from.Path, m.Name)
}

// exported returns what the source of m binds under name, or nil.
func (q *query) exported(m *Value, name string, seen []*lower.Module) *Value {
	stem := q.stem(m)
	if stem == "" {
		return nil
	}
	path := q.loader.source(m.from.Path, stem)
	if path == "" {
		return nil
	}
	source, err := q.loader.loadImport(m.from.Path, path)
	if err != nil || slices.Contains(seen, source) {
		return nil
	}
	// `from . import name` in a package's own __init__.py means the submodule.
	if v := source.Scope.Own(name); v != nil && (len(q.waiting) == 0 || q.waiting[len(q.waiting)-1] != &v.Memo) {
		return q.variable(v)
	}
	if strings.HasSuffix(path, "__init__.py") && q.loader.source(m.from.Path, filepath.Join(stem, name)) != "" {
		return nil
	}
	if len(source.Stars) == 0 {
		return nil
	}
	return q.starred(source, name, append(seen, source))
}

// starred returns what a `from ... import *` in m brings in under name, or nil.
func (q *query) starred(m *lower.Module, name string, seen []*lower.Module) *Value {
	if strings.HasPrefix(name, "_") {
		return nil
	}
	for _, star := range slices.Backward(m.Stars) {
		from := module(m, star)
		if qualified := from.Name + "." + name; q.Models.Describes(qualified) {
			return q.external(qualified)
		}
		if v := q.exported(from, name, seen); v != nil {
			return v
		}
	}
	return nil
}
