package resolve

import (
	"errors"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/outline"
	"unleak/internal/query"
)

// Codec writes or reads values and what they refer to, by names that outlast edits elsewhere. Each of its
// methods takes a pointer, which it reads when writing and sets when reading. It needs a Loader that Traces.
type Codec struct {
	query.Codec
	Resolver *Resolver
	// Store has the paths. It is needed only for reading.
	Store *query.Store
	// last is the module of the last reference.
	last *ir.Module
}

// ErrGone is what reading panics with if a name leads to nothing any more.
var ErrGone = errors.New("a stored name leads to nothing")

func (c *Codec) module(m *ir.Module) *ir.Module {
	same, key := m == c.last, uint64(0)
	if c.Bool(&same); same {
		return c.last
	}
	if !c.Reading {
		key = query.PathKey(m.Path)
	}
	if c.Hash(&key); c.Reading {
		path := c.Store.Path(key)
		if path == "" || c.Resolver.loader.imported(path).err != nil {
			panic(ErrGone)
		}
		m = c.Resolver.loader.imported(path).module
	}
	c.last = m
	return m
}

// refer handles one of a module's functions, classes or variables. Without a place in the outline it goes
// by its index, and so rests on the whole file.
func refer[T any](c *Codec, thing **T, kind outline.Kind, list func(*ir.Module) []*T, locate func(*T) (*ir.Module, int32)) {
	present := *thing != nil
	if c.Bool(&present); !present {
		return
	}
	var m *ir.Module
	var index int32
	if !c.Reading {
		m, index = locate(*thing)
	}
	m = c.module(m)
	parts, name := c.Resolver.loader.fileOf(m).outline, query.Text
	if !c.Reading {
		if place := parts.PlaceOf(kind, index); place.Part != 0 {
			name, index = parts.Parts[place.Part-1].Name, place.Ordinal
		} else {
			c.Resolver.ReadsCode(m)
		}
	}
	c.Hash(&name)
	if query.Number(&c.Codec, &index); !c.Reading {
		return
	}
	if name != query.Text {
		index = parts.At(name, index)
	}
	if index < 0 || int(index) >= len(list(m)) {
		panic(ErrGone)
	}
	*thing = list(m)[index]
}

// Func handles a function, or nil.
func (c *Codec) Func(f **ir.Func) {
	refer(c, f, outline.Func, func(m *ir.Module) []*ir.Func { return m.Functions }, func(f *ir.Func) (*ir.Module, int32) { return f.Module(), f.Index })
}

// Class handles a class, or nil.
func (c *Codec) Class(def **ir.Class) {
	refer(c, def, outline.Class, func(m *ir.Module) []*ir.Class { return m.Classes }, func(def *ir.Class) (*ir.Module, int32) { return def.Scope.Module, def.Index })
}

// Var handles a variable, or nil.
func (c *Codec) Var(v **ir.Var) {
	refer(c, v, outline.Var, func(m *ir.Module) []*ir.Var { return m.Vars }, func(v *ir.Var) (*ir.Module, int32) { return v.Scope.Module, v.Index })
}

// Type handles a library's type, or nil.
func (c *Codec) Type(t **model.Type) {
	var name string
	if *t != nil {
		name = (*t).Names[0]
	}
	if c.String(&name); c.Reading {
		*t = c.Resolver.Models.Type(name)
	}
}

func (c *Codec) resolved(class **Class) {
	var def *ir.Class
	if *class != nil {
		def = (*class).Def
	}
	if c.Class(&def); c.Reading && def != nil {
		*class = c.Resolver.Class(def)
	}
}

// Value handles a value, or nil.
func (c *Codec) Value(value **Value) {
	const absent, anything, other = 0, 1, 2
	sort := uint8(other)
	if *value == nil {
		sort = absent
	} else if (*value).Equal(Anything) {
		sort = anything
	}
	if query.Number(&c.Codec, &sort); sort != other {
		if sort == anything && c.Reading {
			*value = Anything
		}
		return
	}
	if c.Reading {
		*value = &Value{}
	}
	v := *value
	query.Number(&c.Codec, &v.Kind)
	if c.String(&v.Name); v.Kind == External {
		if c.Reading {
			*value = c.Resolver.external(v.Name)
		}
		return
	} else if v.Kind == Module {
		at := address{name: v.Name}
		if !c.Reading {
			at = v.address
		}
		c.String(&at.parent)
		if c.String(&at.dir); c.Reading {
			*value = c.Resolver.moduleAt(at)
		}
		return
	}
	c.Func(&v.Func)
	c.resolved(&v.Class)
	c.resolved(&v.Meta)
	c.Type(&v.Type)
	c.Var(&v.Var)
	c.Value(&v.Item)
}
