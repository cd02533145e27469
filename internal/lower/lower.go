// Package lower turns a syntax tree into a module's IR, after which the tree can go. It also
// finds an operation in the tree again, for a fix.
package lower

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"unleak/internal/ir"
	"unleak/parser"
)

type lowerer struct {
	module *ir.Module
	file   *parser.File
	scope  *ir.Scope
	// rebinds are the assignments to nonlocal names, which wait until every scope is complete.
	rebinds []rebind
	// aliases has the receiver for each variable that a method has assigned that to.
	aliases map[*ir.Var]*ir.Var
	// stub is set in code that only a type checker sees.
	stub bool
	// annotating counts the enclosing annotations.
	annotating int

	text     strings.Builder
	vars     []ir.Var
	bindings []ir.Binding
	// recent has the index of a name at a hash of it, or 0.
	recent [1 << 10]int32
	*workspace
}

// workspace is the memory that one file passes on to the next.
type workspace struct {
	code []ir.Instruction
	// spans has one for each instruction, and may have more after those.
	spans  []parser.Span
	packed []byte
	// names are the Loads, which hold a name until every scope is complete.
	names   []name
	symbols map[string]int32
	// meanings has the latest lookup of each of the module's Names.
	meanings []meaning
	// texts and variables are room for the module's Names and Vars.
	texts     []string
	variables []*ir.Var
}

var workspaces = sync.Pool{New: func() any { return &workspace{symbols: map[string]int32{}} }}

type name struct {
	scope *ir.Scope
	// at indexes the instruction, or is negative for a name that only makes a cell.
	at, symbol int32
	captures   bool
}

type meaning struct {
	scope    *ir.Scope
	variable *ir.Var
}

type rebind struct {
	name    string
	binding ir.Binding
}

// Lower returns the IR of a parsed file. It keeps no part of the file.
func Lower(path, moduleName string, file *parser.File) *ir.Module {
	m := &ir.Module{Path: path, Name: moduleName}
	m.Scope = &ir.Scope{Kind: ir.ModuleScope, Module: m}
	m.Body = &ir.Func{Name: "<module>", Op: ir.Op{Module: m}, Scope: m.Scope, Kind: ir.ModuleBody}
	l := &lowerer{module: m, file: file, scope: m.Scope, workspace: workspaces.Get().(*workspace)}
	const bytesPerOperation = 12
	l.code, l.spans = slices.Grow(l.code, len(file.Source)/bytesPerOperation), slices.Grow(l.spans[:0], len(file.Source)/bytesPerOperation)
	m.Names, m.Vars = l.texts[:0], l.variables[:0]
	m.Names = append(m.Names, "")
	l.notePackage(moduleName)
	l.block(file.Root)
	m.Body.Index = int32(len(m.Functions))
	m.Funcs, m.Functions = append(m.Funcs, m.Body), append(m.Functions, m.Body)
	l.resolveNames()
	l.texts, l.variables = m.Names, m.Vars
	m.Names, m.Vars = slices.Clone(m.Names), slices.Clone(m.Vars)
	clear(l.texts)
	clear(l.variables)
	m.Code, m.Spans = slices.Clone(l.code), ir.PackSpans(l.spans[:len(l.code)], &l.packed)
	l.markCalled()
	l.markSetUps()

	// A large workspace would be slow to clear, and to search, for all the files after this one.
	const mostSymbols, mostOperations = 1 << 10, 1 << 16
	if clear(l.symbols); len(m.Names) > mostSymbols {
		l.symbols = make(map[string]int32, mostSymbols/2)
	}
	clear(l.names)
	if l.code, l.names = l.code[:0], l.names[:0]; cap(l.code) <= mostOperations {
		workspaces.Put(l.workspace)
	}
	return m
}

const textChunk = 256

// symbol returns the index of a name, which it copies out of the source when it is new.
func (l *lowerer) symbol(text string) int32 {
	if text == "" {
		return 0
	}
	// Most names have been met a few lines above, and a hash of three bytes finds those sooner than the map does.
	guess := &l.recent[(len(text)*131+int(text[0])*31+int(text[len(text)/2])*7+int(text[len(text)-1]))%len(l.recent)]
	if l.module.Names[*guess] == text {
		return *guess
	}
	index, known := l.symbols[text]
	if !known {
		if l.text.Cap()-l.text.Len() < len(text) {
			l.text = strings.Builder{}
			l.text.Grow(max(len(text), textChunk))
		}
		l.text.WriteString(text)
		index, text = int32(len(l.module.Names)), l.text.String()[l.text.Len()-len(text):]
		l.module.Names, l.symbols[text] = append(l.module.Names, text), index
	}
	*guess = index
	return index
}

// attribute returns the index of an attribute's name. A private one is followed by its key.
func (l *lowerer) attribute(text string) int32 {
	if !ir.IsPrivate(text) {
		return l.symbol(text)
	}
	spelled, key := l.intern(text), l.intern(l.scope.Mangle(text))
	l.module.Names = append(l.module.Names, spelled, key)
	return int32(len(l.module.Names) - 2)
}

func (l *lowerer) intern(text string) string {
	index := l.symbol(text)
	return l.module.Names[index]
}

// open starts an operation, whose operands follow up to close.
func (l *lowerer) open(code ir.Code, n *parser.Node) int32 {
	l.spans = append(l.spans[:len(l.code)], parser.Span{Start: n.Start, End: n.End})
	l.code = append(l.code, ir.Instruction{Code: code, Size: 1})
	return int32(len(l.code) - 1)
}

func (l *lowerer) openNamed(code ir.Code, n *parser.Node, text string) int32 {
	at := l.open(code, n)
	if code == ir.Attr {
		l.code[at].Datum = l.attribute(text)
	} else {
		l.code[at].Datum = l.symbol(text)
	}
	return at
}

func (l *lowerer) close(at int32) int32 {
	l.code[at].Size = int32(len(l.code)) - at
	return at
}

// absent stands for an operand that is left out, and returns the index by which a Binding says so.
func (l *lowerer) absent() int32 {
	at := l.spans[len(l.code)-1].Start
	l.spans = append(l.spans[:len(l.code)], parser.Span{Start: at, End: at})
	l.code = append(l.code, ir.Instruction{Size: 1})
	return 0
}

func (l *lowerer) op(at int32) ir.Op { return ir.Op{Module: l.module, Index: at} }

// load emits the read of a name, or the place that it is.
func (l *lowerer) load(n *parser.Node, text string) int32 {
	at := l.open(ir.Load, n)
	l.refer(at, text)
	return at
}

// refer has the instruction at an index get the variable that the name means here.
func (l *lowerer) refer(at int32, text string) {
	l.names = append(l.names, name{l.scope, at, l.symbol(text), l.annotating == 0})
}

func (l *lowerer) resolveNames() {
	for _, r := range l.rebinds {
		if v := r.binding.Scope.Lookup(r.name); v != nil {
			v.Bindings = append(v.Bindings, r.binding)
		}
	}
	// A function uses most of its names several times.
	l.meanings = append(l.meanings[:0], make([]meaning, len(l.module.Names))...)
	defer clear(l.meanings)
	for _, n := range l.names {
		last := &l.meanings[n.symbol]
		if last.scope != n.scope {
			*last = meaning{n.scope, n.scope.Lookup(l.module.Names[n.symbol])}
		}
		v := last.variable
		if v != nil && v.Scope.Func != nil && n.captures {
			capture(n.scope, v)
		}
		switch {
		case n.at < 0:
		case v != nil:
			l.code[n.at].Datum = v.Index
		case l.code[n.at].Code == ir.Load:
			l.code[n.at].Code, l.code[n.at].Datum = ir.Global, n.symbol
		default:
			l.code[n.at].Code = ir.Block // a def of a nonlocal name that no function binds
		}
	}
}

func (l *lowerer) markCalled() {
	called := make([]bool, len(l.module.Names))
	for i, instruction := range l.code {
		if instruction.Code != ir.Call {
			continue
		}
		if callee := l.code[i+1]; callee.Code == ir.Attr {
			called[callee.Datum] = true
		} else if callee.Code == ir.Load && l.module.Vars[callee.Datum].Bindings[0].Kind == ir.Defined {
			called[l.symbols[l.module.Vars[callee.Datum].Name]] = true
		}
	}
	for _, f := range l.module.Funcs {
		f.Called = f.Kind == ir.Def && !f.Suspends() && called[l.symbols[f.Name]]
		if f.Name == "__init__" && f.Class != nil {
			f.Called = called[l.symbols[f.Class.Name]]
		}
	}
}

func (l *lowerer) markSetUps() {
	const inConstructor, elsewhere = 1, 2
	var mentions []uint8
	for _, f := range l.module.Funcs {
		if f.Class == nil || f.Name[0] != '_' || strings.HasPrefix(f.Name, "__") || f.Suspends() {
			continue
		}
		if mentions == nil {
			mentions = make([]uint8, len(l.module.Names))
			// The latest constructor ends at end, and the latest function inside that at inner.
			var end, inner int
			for i, instruction := range l.code {
				switch {
				case instruction.Code == ir.Closure && i < end:
					inner = max(inner, i+int(instruction.Size))
				case instruction.Code == ir.Closure && l.module.Functions[instruction.Datum].Name == "__init__":
					end = i + int(instruction.Size)
				case instruction.Code == ir.Attr && inner <= i && i < end && l.code[i-1].Code == ir.Call:
					mentions[instruction.Datum] |= inConstructor
				case instruction.Code == ir.Attr, instruction.Code == ir.Text:
					mentions[instruction.Datum] |= elsewhere
				}
			}
		}
		f.SetsUp = mentions[l.symbols[f.Name]] == inConstructor
	}
}

// capture makes v free in every function between its use and its own scope.
func capture(from *ir.Scope, v *ir.Var) {
	for f := from.Func; f != nil && f != v.Scope.Func && !slices.Contains(f.Free, v); f = f.Outer() {
		v.Cell = true
		f.Free = append(f.Free, v)
	}
}

func (l *lowerer) newVar(name, key string, scope *ir.Scope) *ir.Var {
	if len(l.vars) == 0 {
		// With the allocator's header, each fills one of its size classes.
		const chunk = 31
		l.vars, l.bindings = make([]ir.Var, chunk), make([]ir.Binding, chunk)
	}
	v := &l.vars[0]
	// One that a class declares global has only its mangled name.
	if key != scope.Mangle(name) {
		name = key
	}
	*v = ir.Var{Name: l.intern(name), Mangled: key != name, Scope: scope, Index: int32(len(l.module.Vars)), Bindings: l.bindings[:0:1]}
	l.vars, l.bindings, l.module.Vars = l.vars[1:], l.bindings[1:], append(l.module.Vars, v)
	return v
}

func (l *lowerer) declare(scope *ir.Scope, name, key string) *ir.Var {
	v := scope.Find(key)
	if v == nil {
		f := cmp.Or(scope.Func, l.module.Body)
		v = l.newVar(name, key, scope)
		v.Slot = f.Slots
		f.Slots++
		scope.Add(v)
	}
	return v
}

func (l *lowerer) bind(scope *ir.Scope, name string, b ir.Binding) {
	b.Scope, b.Stub = l.scope, l.stub
	key := scope.Mangle(name)
	if global, declared := scope.Outer[key]; declared {
		if !global {
			l.rebinds = append(l.rebinds, rebind{name, b})
			return
		}
		scope = l.module.Scope
	}
	// What runs takes the place of its stub.
	switch v := l.declare(scope, name, key); {
	case len(v.Bindings) == 0 || v.Bindings[0].Stub == b.Stub || v.Bindings[0].Kind == ir.Parameter || b.Kind == ir.Declared || v.Bindings[0].Kind == ir.Declared:
		v.Bindings = append(v.Bindings, b)
	case b.Stub && b.Kind == ir.Imported && v.Bindings[0].Kind == ir.Assigned, v.Bindings[0].Stub && v.Bindings[0].Kind == ir.Imported && b.Kind == ir.Assigned:
		v.Bindings = append(v.Bindings, b) // `else: Tensor = None` leaves the import to the annotations
	case !b.Stub:
		v.Bindings = append(v.Bindings[:0], b)
	}
}

func (l *lowerer) notePackage(module string) {
	if top, _, _ := strings.Cut(module, "."); !l.module.Imports(top) {
		l.module.Packages = append(l.module.Packages, l.intern(top))
	}
}
