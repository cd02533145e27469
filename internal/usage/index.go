package usage

import (
	"slices"

	"unleak/internal/ir"
)

// This file finds the places that have a name.

// index chains the instructions of a module that have the same name.
type index struct {
	// numbers has the place of each name in the module's Names.
	numbers map[string]int32
	// first is indexed by that number, and next by instruction. A chain ends at 0.
	first, next []int32
}

func newIndex(module *ir.Module) *index {
	x := &index{make(map[string]int32, len(module.Names)), make([]int32, len(module.Names)), make([]int32, len(module.Code))}
	ofVariable := make([]int32, len(module.Vars))
	for number, name := range module.Names {
		x.numbers[name] = int32(number)
	}
	for i, v := range module.Vars {
		ofVariable[i] = x.numbers[v.Name]
	}
	for at, instruction := range slices.Backward(module.Code) {
		number := instruction.Datum
		switch instruction.Code {
		case ir.Load, ir.Define:
			number = ofVariable[number]
		case ir.Global, ir.Attr, ir.Text:
			// Each mention of a private attribute adds its name and its key to the Names again.
			number = x.numbers[module.Names[number]]
		default:
			continue
		}
		x.next[at], x.first[number] = x.first[number], int32(at)
	}
	return x
}

// spelled returns the variables, attributes and strings of the module that have the name and match, in order.
func (f *File) spelled(name string, match func(ir.Op) bool) (ops []ir.Op) {
	if f.index == nil {
		f.index = newIndex(f.module)
	}
	number, known := f.index.numbers[name]
	for at := f.index.first[number]; known && at != 0; at = f.index.next[at] {
		if op := (ir.Op{Module: f.module, Index: at}); match(op) {
			ops = append(ops, op)
		}
	}
	return ops
}

// Attributes returns the places where the module reads or writes an attribute of that name, of whatever object.
func (f *File) Attributes(name string) []ir.Op {
	return f.spelled(name, func(op ir.Op) bool { return op.Is(ir.Attr) })
}

// named returns the places where the module has a variable or an attribute of that name.
func (f *File) named(name string) []ir.Op {
	return f.spelled(name, func(op ir.Op) bool { return isAny(op, ir.Load, ir.Global, ir.Attr) })
}

// mentions returns the places where the module reads or binds the variable.
func (f *File) mentions(v *ir.Var) []ir.Op {
	return f.spelled(v.Name, func(op ir.Op) bool { return op.Var() == v })
}

// loads returns the places where some code, of any module, names the variable.
func loads(code ir.Op, v *ir.Var) (ops []ir.Op) {
	for op := range code.All() {
		if op.Is(ir.Load) && op.Var() == v {
			ops = append(ops, op)
		}
	}
	return ops
}

func hasAttribute(code ir.Op, names ...string) bool {
	return code.Contains(func(op ir.Op) bool { return op.Is(ir.Attr) && slices.Contains(names, op.Name()) })
}
