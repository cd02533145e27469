package outline

import (
	"cmp"
	"strconv"

	"unleak/internal/ir"
)

func (d *digester) variable(v *ir.Var) {
	if !d.meet(Var, v.Index) {
		return
	}
	d.text(v.Key(), nameOf(v.Scope))
	d.number(int(v.Flags), len(v.Bindings))
	for _, b := range v.Bindings {
		d.number(int(b.Kind))
		d.flag(b.Stub, b.Scope.Func != nil && b.Scope.Func.SetsUp)
		d.text(b.From(), b.Member(), nameOf(b.Scope))
		d.operation(b.Value())
		d.operation(b.Annotation())
	}
}

func nameOf(s *ir.Scope) string {
	if s.Func == nil {
		return ""
	}
	return s.Func.Name
}

// operation follows the local variables in n to their bindings. Any other variable is a part of its own.
func (d *digester) operation(n ir.Op) {
	d.number(int(n.Code()))
	switch v := n.Var(); {
	case !n.Present():
	case n.Is(ir.Closure):
		d.function(n.Func())
	case n.Is(ir.Body):
		d.class(n.Class())
	case v != nil && (v.Scope.Func != nil || v.Scope.Kind == ir.ComprehensionScope):
		d.flag(true)
		d.variable(v)
	case v != nil:
		d.flag(false, v.Scope.Kind == ir.ClassScope)
		d.text(v.Key())
	default:
		d.text(n.Name())
		d.number(int(n.Module.Code[n.Index].Flags))
		for _, operand := range n.Args(0) {
			d.operation(operand)
		}
		d.number(endOfOperands)
	}
}

// endOfOperands is no operation's code.
const endOfOperands = 127

func (d *digester) operations(list []ir.Op) {
	d.number(len(list))
	for _, n := range list {
		d.operation(n)
	}
}

func (d *digester) variables(list []*ir.Var) {
	d.number(len(list))
	for _, v := range list {
		d.variable(v)
	}
}

// function takes in the definitions inside f, since its summary can hand any of them to a caller.
func (d *digester) function(f *ir.Func) {
	if !d.meet(Func, f.Index) {
		return
	}
	d.text(f.Name)
	d.number(int(f.Kind), int(f.ByHand), int(f.Aside))
	d.flag(f.Async, f.Generator, f.Class != nil)
	d.operations(f.Wrappers)
	d.variables(f.Params)
	d.variables(f.Free)
	d.operation(f.Result())
	d.operations(f.Returns)
	f.Code().Walk(func(n ir.Op) bool {
		defines := n.Is(ir.Closure) || n.Is(ir.Body)
		if defines {
			d.operation(n)
		}
		return !defines
	})
	d.number(endOfOperands)
}

// class has the names in its body, and of each method what a scan of them all looks at. The names of its fields
// are a part of their own, so that a new field does not reach all that uses the class.
func (d *digester) class(c *ir.Class) {
	ordinal := len(d.mentioned) - int(d.Parts[len(d.Parts)-1].start)
	if !d.meet(Class, c.Index) {
		return
	}
	d.text(c.Name)
	d.operation(c.Decorators())
	d.operation(c.Bases())
	if c.Local() {
		d.variables(c.Scope.Vars)
		d.variables(c.Fields.Vars)
		return
	}
	d.names(c.Scope.Vars)
	for _, method := range c.Methods {
		d.text(method.Name)
		d.flag(method.SetsUp)
		d.number(len(method.Params))
	}
	// Two classes can be bound to one name.
	prefix := d.path + "." + strconv.Itoa(ordinal)
	d.enqueue(c.Scope.Vars, prefix+" ")
	d.enqueue(c.Fields.Vars, prefix+" self.")
	d.fields[c.Index] = cmp.Or(d.fields[c.Index], prefix+" self.")
}

func (d *digester) names(members []*ir.Var) {
	d.number(len(members))
	for _, v := range members {
		d.text(v.Key())
		d.flag(v.Bindings[0].Stub)
	}
}

// body has every operation of the function, and what each name in it means.
func (d *digester) body(f *ir.Func) {
	d.text(f.Name, f.Scope.Private)
	for n := range f.Op.All() {
		instruction := &n.Module.Code[n.Index]
		d.data = append(d.data, byte(instruction.Code), byte(instruction.Flags), byte(instruction.Flags>>8))
		d.number(int(instruction.Size))
		if v := n.Var(); v != nil {
			d.data = append(append(d.data, byte(v.Scope.Kind)), v.Name...)
			d.flag(v.Scope.Func != nil, v.Cell)
			d.locally(v, f)
		} else {
			d.data = append(d.data, n.Name()...)
		}
		if inner := n.Func(); inner != nil {
			d.flag(inner.Async)
		}
	}
}

// locally has what no operation says of a local variable: which function has it, and what an import binds it to.
func (d *digester) locally(v *ir.Var, outermost *ir.Func) {
	if v.Scope.Func == nil {
		return
	}
	d.number(int(v.Scope.Func.Index-outermost.Index), len(v.Bindings))
	if d.met[Var][v.Index].Part == int32(len(d.Parts)) {
		return
	}
	d.met[Var][v.Index].Part = int32(len(d.Parts))
	for _, b := range v.Bindings {
		d.text(b.From(), b.Member())
	}
}
