package ir

import (
	"iter"
	"strings"
)

// Code says what an operation does, and so what its datum and operands mean.
type Code uint8

// Each comment lists the operands in order. One marked "?" can be Absent, and "..." is any
// number. A place is a Load, an Attr, an Item, or a Tuple or Star of places.
const (
	Absent Code = iota

	// Values that hold nothing.
	Plain
	None
	True
	False
	Number   // the name is the literal
	Text     // the name is the string, which is short
	Template // value...; the name is the text before the first field

	Unknown // what a pattern binds
	Load    // the datum is a variable
	Global  // the name is a builtin, or comes from `import *`
	Attr    // object; the name is the attribute, and if that is private, the next name is its key
	Item    // object, key
	Slice   // bound...; only as a key
	Call    // callee, argument...
	Keyword // value; an argument, whose name is the keyword
	Star    // value; *value
	Stars   // value; **value
	Await   // value
	Yield   // value?
	Choose  // test, value if true, value if false
	And     // left, right
	Or      // left, right
	Not     // value
	Operate // value...; the name is the operator
	Compare // value...; the name is the first operator
	Tuple   // element...
	List    // element...
	Set     // element...
	Dict    // (Pair or Stars)...
	Pair    // key, value
	Collect // a List, Set or Dict with one element, Clause...; a comprehension, whose datum is its scope
	Clause  // place, iterable, condition...
	Closure // Block of decorators, Block of Param, result annotation?, body; the datum is a function
	Param   // annotation?, default?
	Body    // Block of decorators, Block of bases, Block; the datum is a class

	// Any value can stand as a statement too, and an Assign as a value.
	Block   // statement...
	Assign  // place..., value
	Declare // place, annotation, value?
	Augment // place, value; the name is the operator
	Define  // Closure or Body; the datum is the variable that gets it
	Import  // Load...; only in a function
	Delete  // place...
	Assert  // test, message?
	Return  // value?
	Raise   // exception?, cause?
	Break
	Continue
	If      // test, Block, Block?
	While   // test, Block, else Block?
	For     // place, iterable, Block, else Block?
	Try     // Block, Block of Handler, else Block?, finally Block?
	Handler // type?, place?, Block
	With    // manager, place?, Block or With
	Match   // subject, Block...
)

// Flags qualify an operation.
type Flags uint16

// The flags, each with the codes that can carry it.
const (
	PositionalOnly Flags = 1 << iota // Param
	KeywordOnly                      // Param
	VarArgs                          // Param
	VarKeywords                      // Param
	Bulk                             // any value: the source spells out that it is much data, as in `[0] * 10**6`
	Stringy                          // Plain: a string
	Skips                            // Slice: it has a lower bound
	Delegates                        // Yield: it is a `yield from`
	Abridged                         // Tuple, List, Set, Dict: its elements are many constants, and are left out
)

// Instruction is an operation as it is stored. Its operands follow it, each with its own.
type Instruction struct {
	Code  Code
	Flags Flags
	// Datum indexes the module's names, unless the code says otherwise.
	Datum int32
	// Size counts the instructions of the operation and all its operands.
	Size int32
}

// Op is an operation of a module. The zero Op is Absent.
type Op struct {
	Module *Module
	Index  int32
}

func (o Op) instruction() *Instruction { return &o.Module.Code[o.Index] }

// Code returns what o does.
func (o Op) Code() Code {
	if o.Module == nil {
		return Absent
	}
	return o.instruction().Code
}

// Is reports whether o has the code.
func (o Op) Is(code Code) bool { return o.Code() == code }

// Present reports whether o is not Absent.
func (o Op) Present() bool { return o.Code() != Absent }

// Has reports whether o carries any of the flags.
func (o Op) Has(flags Flags) bool { return o.Module != nil && o.instruction().Flags&flags != 0 }

// IsConstant reports whether o is a literal that holds nothing and runs nothing.
func (o Op) IsConstant() bool { return Plain <= o.Code() && o.Code() <= Text }

// IsString reports whether o is a string literal of any kind.
func (o Op) IsString() bool { return o.Is(Text) || o.Is(Template) || o.Has(Stringy) }

// Truth evaluates a test, given the truth of those parts that are no `not`, `and` or `or`.
func (o Op) Truth(ofPart func(Op) (truth, known bool)) (truth, known bool) {
	switch o.Code() {
	case Not:
		truth, known = o.Arg(0).Truth(ofPart)
		return !truth, known
	case And, Or:
		left, leftKnown := o.Arg(0).Truth(ofPart)
		right, rightKnown := o.Arg(1).Truth(ofPart)
		decisive := o.Is(Or)
		if leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return !decisive, leftKnown && rightKnown
	}
	if o.IsTypeChecking() {
		return false, true
	}
	return ofPart(o)
}

// IsTypeChecking reports whether o is the flag that only a type checker takes for true.
func (o Op) IsTypeChecking() bool { return !o.IsString() && o.Name() == "TYPE_CHECKING" }

// Name returns the variable, attribute, keyword, operator or literal that o names, or "".
func (o Op) Name() string {
	switch o.Code() {
	case Load, Define:
		return o.Var().Name
	case Number, Text, Template, Global, Attr, Keyword, Operate, Compare, Augment:
		return o.Module.Names[o.instruction().Datum]
	}
	return ""
}

// Key is Name as Python mangles it: `_Job__size` for the Attr `self.__size` in a class Job.
func (o Op) Key() string {
	if name := o.Name(); !o.Is(Attr) || !IsPrivate(name) {
		return name
	}
	return o.Module.Names[o.instruction().Datum+1]
}

// Var returns the variable of a Load or a Define, or else nil.
func (o Op) Var() *Var {
	if code := o.Code(); code != Load && code != Define {
		return nil
	}
	return o.Module.Vars[o.instruction().Datum]
}

// Func returns the function of a Closure, or else nil.
func (o Op) Func() *Func {
	if !o.Is(Closure) {
		return nil
	}
	return o.Module.Functions[o.instruction().Datum]
}

// Class returns the class of a Body, or else nil.
func (o Op) Class() *Class {
	if !o.Is(Body) {
		return nil
	}
	return o.Module.Classes[o.instruction().Datum]
}

// Scope returns the scope that a Closure, a Body or a Collect opens, or else nil.
func (o Op) Scope() *Scope {
	switch o.Code() {
	case Closure:
		return o.Func().Scope
	case Body:
		return o.Class().Scope
	case Collect:
		return o.Module.Comprehensions[o.instruction().Datum]
	}
	return nil
}

// Span returns where o is in the decoded source. Only reports may depend on that.
func (o Op) Span() (start, end int32) { return o.Module.Spans.at(o.Index) }

// Size counts o and all that is below it.
func (o Op) Size() int { return int(o.instruction().Size) }

func (o Op) end() int32 { return o.Index + o.instruction().Size }

// Within reports whether o is outer or one of its operands, at any depth.
func (o Op) Within(outer Op) bool {
	return o.Module == outer.Module && o.Module != nil && outer.Index <= o.Index && o.Index < outer.end()
}

// Arg returns the operand at a position, which is Absent past the last.
func (o Op) Arg(position int) Op {
	code := o.Module.Code
	at, end := o.Index+1, o.Index+code[o.Index].Size
	for ; position > 0 && at < end; position-- {
		at += code[at].Size
	}
	if at == end {
		return Op{}
	}
	return Op{o.Module, at}
}

// Args returns the operands from a position on, numbered from 0.
func (o Op) Args(from int) iter.Seq2[int, Op] {
	return func(yield func(int, Op) bool) {
		code := o.Module.Code
		for i, at, end := -from, o.Index+1, o.end(); at < end; i, at = i+1, at+code[at].Size {
			if i >= 0 && !yield(i, Op{o.Module, at}) {
				return
			}
		}
	}
}

// Len counts the operands.
func (o Op) Len() (count int) {
	for range o.Args(0) {
		count++
	}
	return count
}

// Last returns the last operand.
func (o Op) Last() (last Op) {
	for _, last = range o.Args(0) {
		continue
	}
	return last
}

// Any reports whether an operand matches.
func (o Op) Any(match func(Op) bool) bool {
	for _, operand := range o.Args(0) {
		if match(operand) {
			return true
		}
	}
	return false
}

// All returns o and everything below it, nested functions included, in source order.
func (o Op) All() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		if o.Module == nil {
			return
		}
		for at, end := o.Index, o.end(); at < end && yield(Op{o.Module, at}); at++ {
			continue
		}
	}
}

// Contains reports whether o or anything below it matches.
func (o Op) Contains(match func(Op) bool) bool {
	for below := range o.All() {
		if match(below) {
			return true
		}
	}
	return false
}

// Walk calls visit on o and, wherever visit returns true, on its operands.
func (o Op) Walk(visit func(Op) bool) {
	if o.Module == nil {
		return
	}
	for at, end := o.Index, o.end(); at < end; {
		if visit(Op{o.Module, at}) {
			at++
		} else {
			at += o.Module.Code[at].Size
		}
	}
}

// Callee returns what a Call calls, or else o itself, as a decorator with or without arguments needs it.
func (o Op) Callee() Op {
	if o.Is(Call) {
		return o.Arg(0)
	}
	return o
}

// Display returns List, Set or Dict if o makes such a container, by a display or as `set()` does. Else it returns Absent.
func (o Op) Display() Code {
	switch code := o.Code(); {
	case code == List, code == Set, code == Dict:
		return code
	case code == Call && o.Size() == 2 && o.Arg(0).Is(Global):
		return displays[o.Arg(0).Name()]
	}
	return Absent
}

var displays = map[string]Code{"list": List, "set": Set, "dict": Dict}

// Extended returns `rows` for `rows + [row]`, `[*rows, row]`, `rows | {key: row}` and `{**rows, key: row}`. For anything else it is Absent.
func (o Op) Extended() Op {
	switch code := o.Code(); {
	case code == Operate && (o.Name() == "+" || o.Name() == "|"):
		return o.Arg(0)
	case Tuple <= code && code <= Dict && o.Len() > 1 && (o.Arg(0).Is(Star) || o.Arg(0).Is(Stars)):
		return o.Arg(0).Arg(0)
	}
	return Op{}
}

// Source returns the value that o stands for, if o is a walrus or a local variable that is assigned once, further up.
// Else it returns o. So a search through sources ends, even on `flag = not flag`.
func (o Op) Source() Op {
	const mostAliases = 4
	for range mostAliases {
		switch v := o.Var(); {
		case o.Is(Assign):
			o = o.Last()
		case o.Is(Load) && v.Scope.Kind == FuncScope && len(v.Bindings) == 1 && v.Bindings[0].Kind == Assigned && !o.precedesEndOf(v.Bindings[0].Value()):
			o = v.Bindings[0].Value()
		default:
			return o
		}
	}
	return o
}

func (o Op) precedesEndOf(other Op) bool {
	return other.Present() && o.Index < other.Index+int32(other.Size())
}

// ImportedName is Name, but for a variable of `from module import name as alias` it is the name.
func (o Op) ImportedName() string {
	if v := o.Var(); v != nil && v.Bindings[0].Member() != "" {
		return v.Bindings[0].Member()
	}
	return o.Name()
}

var codeNames = strings.Fields(`_ plain None True False number text template unknown load global attr item slice call keyword star stars
	await yield choose and or not operate compare tuple list set dict pair collect clause closure param body block assign declare augment
	define import delete assert return raise break continue if while for try handler with match`)

// String spells o out, with no position in it. Two operations read the same if they do the same.
func (o Op) String() string {
	if o.Is(Load) {
		return o.Name() // without an allocation
	}
	var text strings.Builder
	o.write(&text)
	return text.String()
}

func (o Op) write(text *strings.Builder) {
	switch code := o.Code(); {
	case code == Load, code == Global, code == Number:
		text.WriteString(o.Name())
	case code == Attr:
		o.Arg(0).write(text)
		text.WriteString("." + o.Name())
	case code < Number:
		text.WriteString(codeNames[code])
	default:
		text.WriteString("(" + codeNames[code])
		if name := o.Name(); name != "" {
			text.WriteString(" '" + name + "'")
		}
		for _, operand := range o.Args(0) {
			text.WriteByte(' ')
			operand.write(text)
		}
		text.WriteByte(')')
	}
}
