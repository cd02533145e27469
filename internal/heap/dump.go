// Package heap reads snapshots of a Python heap, gives each object one owner, and compares the
// snapshots of a process to tell which holders grow.
package heap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// Legend is what the probe says of a dump's addresses.
type Legend struct {
	Types map[uint64]*Type
	// Codes has the code objects of the project.
	Codes map[uint64]*Definition
	Roots []Root
}

// Type is a class.
type Type struct {
	Name string
	// Sort is "container", "code" (what has a code object), "tensor", "node" (of autograd),
	// "storage", "array", "memory" (of a storage, on Device), or empty.
	Sort, Device string
	// Extra is the bytes of each object that its size leaves out.
	Extra int64
	// Classes are the project's among it and its bases. Package is that of the first other one.
	Classes []Definition
	Package string
}

// Definition is a class of the project, or a function with its first line.
type Definition struct {
	Name, File string
	Line       int
}

// Root is a dict from which paths start.
type Root struct {
	// Definition has a File if the root is the project's. Own is set for the main module wherever that is.
	Definition
	Own     bool
	Address uint64
	// Sort is "module", "call", or "hidden" for what is no part of the program.
	Sort string
	// At is the line that a call is at, and Depth counts the project's calls around it.
	At, Depth int
}

type node = int32

const none node = -1

// Graph is one snapshot's objects and references.
type Graph struct {
	legend  Legend
	objects []object
	// targets has each object's references, as a run.
	targets []node
	// counts has the reference counts of the first objects, which the collector lists.
	counts []uint64
	index  index
}

// object has no pointer, so that millions cost Go's collector nothing.
type object struct {
	address, kind uint64
	size          int64
	first         int
	degree        int32
}

// Read reads a dump: the reference counts, then blocks. All are numbers of 8 bytes, and a list
// follows its length. A block has three lengths, then the addresses, classes and sizes of its
// objects, how many references each has (unless none has any), and those. An object may come again.
func Read(dump io.Reader, size int64, legend Legend) (*Graph, error) {
	in := numbers{Reader: bufio.NewReaderSize(dump, 1<<16), left: uint64(size / 8)}
	g := &Graph{legend: legend}
	if length := in.read(nil, 1); in.err == nil {
		g.counts = in.read(nil, length[0])
	}
	// Room that is never written to costs nothing, and to grow these would cost as much as the rest.
	g.objects = make([]object, 0, in.left/3)
	g.index.resize(len(g.counts)*3/2, nil)
	edges := make([]uint64, 0, in.left)
	var block []uint64
	for in.left > 0 && in.err == nil {
		if block = in.read(block[:0], 3); in.err != nil {
			break
		}
		count, holding, references := block[0], block[1], block[2]
		if count > in.left || holding != 0 && holding != count {
			return nil, errDamaged
		}
		first := len(edges)
		block, edges = in.read(block[:0], 3*count+holding), in.read(edges, references)
		for i := uint64(0); i < count && in.err == nil; i++ {
			o := object{address: block[i], kind: block[count+i], size: int64(block[2*count+i]), first: first}
			if holding > 0 {
				if block[3*count+i] > uint64(len(edges)-first) {
					return nil, errDamaged
				}
				o.degree = int32(block[3*count+i])
				first += int(o.degree)
			}
			g.add(o, holding > 0)
		}
	}
	if in.err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, in.err)
	}
	g.counts = g.counts[:min(len(g.counts), len(g.objects))]
	g.targets = make([]node, len(edges))
	for i, address := range edges {
		g.targets[i] = g.find(address)
	}
	return g, nil
}

var errDamaged = errors.New("the dump is damaged")

func (g *Graph) add(o object, whole bool) {
	switch slot := g.index.slot(o.address, g.objects); {
	case *slot == 0:
		g.objects = append(g.objects, o)
		if *slot = node(len(g.objects)); 3*len(g.objects) > 2*len(g.index.slots) {
			g.index.resize(2*len(g.objects), g.objects)
		}
	case whole && o.degree >= g.objects[*slot-1].degree:
		g.objects[*slot-1] = o
	}
}

func (g *Graph) find(address uint64) node { return *g.index.slot(address, g.objects) - 1 }

func (g *Graph) references(n node) []node {
	o := &g.objects[n]
	return g.targets[o.first : o.first+int(o.degree)]
}

var unknownType = &Type{}

func (g *Graph) typeOf(n node) *Type {
	if t := g.legend.Types[g.objects[n].kind]; t != nil {
		return t
	}
	return unknownType
}

// code returns the project's function that an object is, runs or binds, or nil.
func (g *Graph) code(n node, steps int) *Definition {
	if g.typeOf(n).Sort != "code" {
		return nil
	}
	for _, to := range g.references(n) {
		if to != none && g.legend.Codes[g.objects[to].address] != nil {
			return g.legend.Codes[g.objects[to].address]
		}
	}
	if references := g.references(n); steps > 0 && g.typeOf(n).Name == "method" {
		for _, to := range references {
			if to != none {
				if found := g.code(to, steps-1); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// index finds an object by its address in a third of the memory and time that a map takes.
type index struct {
	// slots has each object's number plus one.
	slots []node
}

func (x *index) resize(objects int, have []object) {
	x.slots = make([]node, 1<<bits.Len(uint(objects*3/2+16)))
	for i := range have {
		*x.slot(have[i].address, have) = node(i + 1)
	}
}

func (x *index) slot(address uint64, objects []object) *node {
	// Neighbours in the heap stay neighbours here, which spares the processor's cache.
	at := (address>>12)*0x9E3779B97F4A7C15>>32 + address>>4&0xff
	for mask := uint64(len(x.slots) - 1); ; at += 257 {
		if slot := &x.slots[at&mask]; *slot == 0 || objects[*slot-1].address == address {
			return slot
		}
	}
}

type numbers struct {
	*bufio.Reader
	left uint64
	err  error
}

// read appends the next numbers to a list.
func (in *numbers) read(list []uint64, count uint64) []uint64 {
	if count > in.left && in.err == nil {
		in.err = io.ErrUnexpectedEOF
	}
	for count > 0 && in.err == nil {
		var data []byte
		data, in.err = in.Peek(8 * int(min(count, 1<<12)))
		for i := 0; i+8 <= len(data); i += 8 {
			list = append(list, binary.NativeEndian.Uint64(data[i:]))
		}
		count, in.left = count-uint64(len(data)/8), in.left-uint64(len(data)/8)
		_, _ = in.Discard(len(data)) // They are in the buffer.
	}
	return list
}
