// Package outline divides a module into the parts that other modules can rest on: each variable of
// the module and of its classes, and each field. A part has a name and a digest, neither of which
// depends on a position. The digest covers what the resolver can read of the part, which for a function
// is its signature and whatever goes into its result. Its statements are a part of their own, its body.
package outline

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"unleak/internal/ir"
)

// Outline is the parts of one module.
type Outline struct {
	Parts  []Part
	byName map[uint64]int32
	// mentioned has, part after part, the indexes of the functions, classes and variables that its digest goes through.
	mentioned []int32
	places    [kinds][]Place
	// bodies has, for each function, the Part of its body or that of the function around it.
	bodies []int32
	// fields has, for each class, what the names of its fields' parts start with.
	fields []string
}

// Part is a variable or a field, with the definitions that it is bound to.
type Part struct {
	Name, Digest uint64
	start, end   int32
}

// Kind says which of a module's lists an index is into.
type Kind uint8

// The kinds.
const (
	Func Kind = iota
	Class
	Var
	kinds
)

// Place names a function, a class or a variable for as long as its part keeps its digest.
type Place struct {
	// Part indexes Parts from 1. It is 0 for what no part leads to, such as a plain local variable.
	Part, Ordinal int32
}

// Imports is the name of the first part, which lists the packages that the module imports and its imports with "*".
var Imports = Name("*")

// Name returns the name of the part for a module's variable.
func Name(variable string) uint64 { return xxhash.Sum64String(variable) }

// Find returns the part of that name, which has the digest 0 if there is none.
func (o *Outline) Find(name uint64) Part {
	if i := o.Index(name); i != 0 {
		return o.Parts[i-1]
	}
	return Part{Name: name}
}

// PlaceOf returns the place of the function, class or variable with that index.
func (o *Outline) PlaceOf(kind Kind, index int32) Place { return o.places[kind][index] }

// BodyOf returns the Part, as a Place has it, with all the operations of a function.
func (o *Outline) BodyOf(f *ir.Func) int32 { return o.bodies[f.Index] }

// FieldOf returns the name of the part for a field, which the class may lack, or with the key "" for the names of them
// all. A class that is local has its fields in its own part, and one that no part leads to has none.
func (o *Outline) FieldOf(c *ir.Class, key string) (name uint64, apart bool) {
	return Name(o.fields[c.Index] + key), o.fields[c.Index] != ""
}

// Index returns the Part, as a Place has it, of that name.
func (o *Outline) Index(name uint64) int32 {
	if i, ok := o.byName[name]; ok {
		return i + 1
	}
	return 0
}

// At returns the index of what a part has at an ordinal, or -1.
func (o *Outline) At(name uint64, ordinal int32) int32 {
	if part := o.Find(name); ordinal < part.end-part.start {
		return o.mentioned[part.start+ordinal]
	}
	return -1
}

// Of returns the outline of a module.
func Of(m *ir.Module) *Outline {
	room := rooms.Get().(*room)
	o := &Outline{Parts: room.parts[:0], mentioned: room.mentioned[:0], fields: make([]string, len(m.Classes))}
	d := digester{Outline: o, module: m, data: room.data, definitions: room.definitions, others: room.others}
	for kind, count := range [kinds]int{len(m.Functions), len(m.Classes), len(m.Vars)} {
		o.places[kind], d.met[kind] = make([]Place, count), make([]Place, count)
	}
	d.part(Imports, func() { d.text(slices.Concat(m.Stars, []string{"*"}, m.Packages)...) })
	// What two parts lead to belongs to the first, so the definitions go before what refers to them.
	d.enqueue(m.Scope.Vars, "")
	for i := 0; i < len(d.definitions); i++ {
		d.variablePart(d.definitions[i])
	}
	for i := 0; i < len(d.others); i++ {
		d.variablePart(d.others[i])
	}
	for _, c := range m.Classes {
		if name, apart := o.FieldOf(c, ""); apart && len(c.Fields.Vars) > 0 {
			d.part(name, func() { d.names(c.Fields.Vars) })
		}
	}
	o.bodies = make([]int32, len(m.Functions))
	for _, f := range m.Functions {
		if outer := f.Outer(); outer != nil {
			o.bodies[f.Index] = o.bodies[outer.Index]
		} else if place := o.places[Func][f.Index]; place.Part != 0 {
			d.part(o.Parts[place.Part-1].Name+uint64(place.Ordinal), func() { d.body(f) })
			o.bodies[f.Index] = int32(len(o.Parts))
		}
	}
	clear(d.definitions)
	clear(d.others)
	room.parts, room.mentioned, room.data, room.definitions, room.others = o.Parts, o.mentioned, d.data, d.definitions[:0], d.others[:0]
	o.Parts, o.mentioned, o.byName = slices.Clone(o.Parts), slices.Clone(o.mentioned), make(map[uint64]int32, len(o.Parts))
	rooms.Put(room)
	for i, part := range o.Parts {
		o.byName[part.Name] = int32(i)
	}
	return o
}

// room is the memory that one outline passes on to the next.
type room struct {
	parts               []Part
	mentioned           []int32
	data                []byte
	definitions, others []named
}

var rooms = sync.Pool{New: func() any { return new(room) }}

type digester struct {
	*Outline
	module              *ir.Module
	definitions, others []named
	// path is that of the part in the making, and data what its digest is taken of.
	path string
	data []byte
	// met has the place of each thing in the last part that went through it.
	met [kinds][]Place
}

type named struct {
	*ir.Var
	path string
}

func (d *digester) enqueue(vars []*ir.Var, prefix string) {
	for _, v := range vars {
		if slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool { return b.Kind == ir.Defined }) {
			d.definitions = append(d.definitions, named{v, prefix + v.Key()})
		} else {
			d.others = append(d.others, named{v, prefix + v.Key()})
		}
	}
}

func (d *digester) variablePart(v named) {
	d.path = v.path
	d.part(Name(v.path), func() { d.variable(v.Var) })
}

func (d *digester) part(name uint64, write func()) {
	d.data = d.data[:0]
	d.Parts = append(d.Parts, Part{Name: name, start: int32(len(d.mentioned))})
	write()
	part := &d.Parts[len(d.Parts)-1]
	part.Digest, part.end = xxhash.Sum64(d.data), int32(len(d.mentioned))
}

// meet writes the ordinal of a thing, and reports whether it is new to the part.
func (d *digester) meet(kind Kind, index int32) (first bool) {
	here := Place{int32(len(d.Parts)), int32(len(d.mentioned)) - d.Parts[len(d.Parts)-1].start}
	if first = d.met[kind][index].Part != here.Part; first {
		d.met[kind][index], d.mentioned = here, append(d.mentioned, index)
	}
	if d.places[kind][index].Part == 0 {
		d.places[kind][index] = here
	}
	d.number(int(d.met[kind][index].Ordinal))
	return first
}

func (d *digester) number(numbers ...int) {
	for _, n := range numbers {
		d.data = binary.AppendUvarint(d.data, uint64(n))
	}
}

func (d *digester) text(texts ...string) {
	for _, text := range texts {
		d.number(len(text))
		d.data = append(d.data, text...)
	}
}

func (d *digester) flag(flags ...bool) {
	for _, set := range flags {
		if d.data = append(d.data, 0); set {
			d.data[len(d.data)-1] = 1
		}
	}
}
