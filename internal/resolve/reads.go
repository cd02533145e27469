package resolve

import (
	"unleak/internal/ir"
	"unleak/internal/outline"
	"unleak/internal/query"
)

// These put into the trace what is read of a module's IR. An answer's value may be looked at without them, as far as
// an outline's digest covers it.

// ReadsCode says that the caller looks at the module's statements or text itself, and so rests on all of it.
func (r *Resolver) ReadsCode(m *ir.Module) { r.Trace.Add(r.loader.fileOf(m).whole) }

// ReadsBody says that the caller looks at the statements of a function, but not at where they are.
func (r *Resolver) ReadsBody(f *ir.Func) {
	if r.loader.Traces {
		file := r.loader.fileOf(f.Module())
		r.Trace.Add(file.part(file.outline.BodyOf(f)))
		r.ReadsFunc(f)
	}
}

// Imports reports whether the module imports from the top-level package anywhere.
func (r *Resolver) Imports(m *ir.Module, top string) bool {
	r.readsImports(m)
	return m.Imports(top)
}

// ReadsFunc says that the caller looks at the signature of a function, which may be nil.
func (r *Resolver) ReadsFunc(f *ir.Func) {
	if f != nil && r.loader.Traces {
		r.reads(f.Module(), outline.Func, f.Index)
	}
}

// ReadsVar says that the caller looks at the bindings of a variable, which may be nil.
func (r *Resolver) ReadsVar(v *ir.Var) {
	switch {
	case v == nil || !r.loader.Traces:
	case v.Scope.Func != nil && r.loader.fileOf(v.Scope.Module).outline.PlaceOf(outline.Var, v.Index).Part == 0:
		r.ReadsBody(v.Scope.Func)
	default:
		r.reads(v.Scope.Module, outline.Var, v.Index)
	}
}

func (r *Resolver) readsClass(c *ir.Class) {
	if r.loader.Traces {
		r.reads(c.Scope.Module, outline.Class, c.Index)
	}
}

// Field returns the attribute that the class's own methods set, or nil.
func (r *Resolver) Field(c *ir.Class, name string) *ir.Var {
	key := c.Scope.Mangle(name)
	r.readsField(c, key)
	return c.Fields.Find(key)
}

// OwnFields returns all the attributes that the class's own methods set. Only their names are read.
func (r *Resolver) OwnFields(c *ir.Class) []*ir.Var {
	r.readsField(c, "")
	return c.Fields.Vars
}

func (r *Resolver) readsField(c *ir.Class, key string) {
	if r.loader.Traces {
		f := r.loader.fileOf(c.Scope.Module)
		if name, apart := f.outline.FieldOf(c, key); apart {
			r.readsPart(f, name)
		} else {
			r.readsClass(c)
		}
	}
}

func (r *Resolver) reads(m *ir.Module, kind outline.Kind, index int32) {
	f := r.loader.fileOf(m)
	r.Trace.Add(f.part(f.outline.PlaceOf(kind, index).Part))
}

// part returns the input for the Part of a place, or for all of the file if it has none.
func (f *file) part(index int32) *query.Reads {
	if index == 0 {
		return f.whole
	}
	known := &f.parts[index-1]
	if known.Load() == nil {
		known.CompareAndSwap(nil, f.input(f.outline.Parts[index-1]))
	}
	return known.Load()
}

// ReadsValue says that the caller looks at a value that it has not got from this Resolver.
func (r *Resolver) ReadsValue(v *Value) {
	for ; v != nil; v = v.Item {
		r.ReadsFunc(v.Func)
		r.ReadsVar(v.Var)
		for _, class := range [...]*Class{v.Class, v.Meta} {
			if class != nil {
				r.Class(class.Def)
			}
		}
	}
}

// readsPart is for a name that the module may lack.
func (r *Resolver) readsPart(f *file, name uint64) {
	if r.loader.Traces {
		r.Trace.Add(f.named.of(name, func() *query.Reads { return f.input(f.outline.Find(name)) }))
	}
}

func (r *Resolver) readsImports(m *ir.Module) {
	if r.loader.Traces {
		r.Trace.Add(r.loader.fileOf(m).part(1))
	}
}

// ReadsBodiesSince calls ReadsBody for each function whose signature or class was read after a mark of the trace.
func (r *Resolver) ReadsBodiesSince(mark int) {
	if !r.loader.Traces {
		return
	}
	read := map[*file]map[int32]bool{}
	for _, input := range r.Trace.Inputs(mark) {
		if input.Name == query.Exists || input.Name == query.Text {
			continue
		}
		f := r.loader.load(input.Path, func(*file) {})
		if read[f] == nil {
			read[f] = map[int32]bool{}
		}
		read[f][f.outline.Index(input.Name)] = true
	}
	for f, parts := range read {
		delete(parts, 0)
		for _, function := range f.module.Funcs {
			method := function.Class != nil && parts[f.outline.PlaceOf(outline.Class, function.Class.Index).Part]
			if method || parts[f.outline.PlaceOf(outline.Func, function.Index).Part] {
				r.ReadsBody(function)
			}
		}
	}
}

// ReadsFile is ReadsCode for a path, whether or not the file can be parsed.
func (r *Resolver) ReadsFile(path string) {
	switch f := r.loader.load(path, func(*file) {}); {
	case f.err == nil:
		r.Trace.Add(f.whole)
	case r.loader.Traces:
		r.Trace.Add(query.Read(query.Input{Path: path, Name: query.Text, Digest: f.sum}, nil))
	}
}
