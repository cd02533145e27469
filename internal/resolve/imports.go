package resolve

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"unleak/internal/ir"
	"unleak/internal/outline"
	"unleak/internal/overlay"
	"unleak/internal/query"
)

// address says which module an import names: by its name and the importer's package parent, or by the
// path without a suffix that a relative import gives.
type address struct{ name, parent, dir string }

// place is where a module is, and what has been asked of it. Nothing is read until one of its members is needed.
type place struct {
	address
	located sync.Once
	// stem is "" if there is neither a file nor a folder, and path if there is no file.
	stem, path string
	probed     *query.Reads
	members    table[string, *answer[*Value]]
	// file is set once that has been loaded.
	file atomic.Pointer[file]
}

func (r *Resolver) moduleAt(at address) *Value {
	return r.modules.of(at, func() *Value { return &Value{Kind: Module, Name: at.name, place: &place{address: at}} })
}

// module returns the module that an import in from names.
func (r *Resolver) module(from *ir.Module, name string) *Value {
	return r.about(from).imports.of(name, func() *Value { return r.findModule(from, name) })
}

func (r *Resolver) findModule(from *ir.Module, name string) *Value {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return r.moduleAt(address{name: name, parent: r.loader.fileOf(from).top})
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
		return r.moduleAt(address{name: name, dir: dir})
	}
	return r.moduleAt(address{name: strings.Join(parts, "."), dir: dir})
}

func (q question) locate(m *Value) *place {
	m.located.Do(func() {
		var trace query.Trace
		if m.stem = m.dir; m.dir == "" {
			m.stem = q.loader.search(&trace, m.parent, m.Name)
		}
		if m.stem != "" {
			m.path = q.loader.sourceAt(&trace, m.stem)
		}
		m.probed = trace.Since(0)
	})
	q.Trace.Add(m.probed)
	return m.place
}

// moduleMember returns m.name. A model wins over source, so that a library behaves the same whether or
// not its source is in the project. Only one that just adds members or a cost to a class leaves it its source.
func (q question) moduleMember(m *Value, name string) *Value {
	// What a package's own variable imports from the package is not that variable, so it is not kept as the member.
	if len(q.waiting) > 0 {
		return q.findMember(m, name)
	}
	known := m.members.of(name, func() *answer[*Value] {
		mark := q.Trace.Mark()
		member := q.findMember(m, name)
		return &answer[*Value]{value: member, reads: q.Trace.Since(mark)}
	})
	q.Trace.Add(known.reads)
	return known.value
}

func (q question) findMember(m *Value, name string) *Value {
	qualified := m.Name + "." + name
	if t := q.Models.Instance(qualified); t != nil {
		return q.InstanceOf(t)
	}
	if q.Models.Describes(qualified) {
		if t := q.Models.Type(qualified); t != nil && t.Adds() && q.Models.Calls(qualified) == nil {
			if class := q.exported(m, name, nil); class != nil && class.Kind == Definition && slices.Contains(class.Class.Types, t) {
				return class
			}
		}
		return q.external(qualified)
	}
	namespace := q.Models.IsNamespace(qualified)
	if !namespace {
		if v := q.exported(m, name, nil); v != nil {
			return v
		}
	}
	below := address{name: qualified, parent: m.parent}
	if m.dir != "" {
		below.dir = filepath.Join(m.dir, name)
	}
	if submodule := q.moduleAt(below); namespace || q.exists(submodule) {
		return submodule
	}
	return q.external(qualified)
}

func (q question) exists(m *Value) bool {
	at := q.locate(m)
	return at.path != "" || at.stem != "" && q.loader.probe(&q.Trace, at.stem) == overlay.Folder
}

// exported returns what the source of m binds under name, or nil.
func (q question) exported(m *Value, name string, seen []*ir.Module) *Value {
	at := q.locate(m)
	if at.path == "" {
		return nil
	}
	f := at.file.Load()
	if f == nil {
		f = q.loader.imported(at.path)
		at.file.Store(f)
	}
	if f.err != nil {
		q.Trace.Add(query.Unread(at.path, f.sum))
		return nil
	}
	source := f.module
	if slices.Contains(seen, source) {
		return nil
	}
	// `from . import name` in a package's own __init__.py means the submodule.
	if v := source.Scope.Own(name); v != nil && !q.waitsFor(q.slotOf(v)) {
		return q.variable(v)
	}
	q.readsPart(f, outline.Name(name))
	isSubmodule := func() bool {
		return strings.HasSuffix(at.path, "__init__.py") && q.loader.sourceAt(&q.Trace, filepath.Join(at.stem, name)) != ""
	}
	// A search through the stars of many packages looks at the disk only where it finds the name.
	if len(seen) == 0 && isSubmodule() {
		return nil
	}
	if v := q.starred(source, name, seen); v != nil && !isSubmodule() {
		return v
	}
	return nil
}

// starred returns what a `from ... import *` in m brings in under name, or nil.
func (q question) starred(m *ir.Module, name string, seen []*ir.Module) *Value {
	if strings.HasPrefix(name, "_") {
		return nil
	}
	q.readsImports(m)
	if len(m.Stars) == 0 {
		return nil
	}
	seen = append(seen, m)
	for _, star := range slices.Backward(q.stars(m)) {
		if star.isNamespace && q.Models.Describes(star.from.Name+"."+name) {
			return q.external(star.from.Name + "." + name)
		}
		if v := q.exported(star.from, name, seen); v != nil {
			return v
		}
	}
	return nil
}

// star is a `from ... import *`. A package may have hundreds, and each name that it lacks is looked for in all.
type star struct {
	from        *Value
	isNamespace bool
}

func (r *Resolver) stars(m *ir.Module) []star {
	about := r.about(m)
	about.starsFound.Do(func() {
		for _, name := range m.Stars {
			from := r.module(m, name)
			about.stars = append(about.stars, star{from, r.Models.IsNamespace(from.Name)})
		}
	})
	return about.stars
}
