package resolve

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
)

func (q question) expr(n ir.Op) *Value {
	switch code := n.Code(); code {
	case ir.Load:
		return q.variable(n.Var())
	case ir.Global:
		return q.unbound(n.Module, n.Name())
	case ir.Attr:
		return q.attribute(q.expr(n.Arg(0)), n.Key())
	case ir.Call:
		return q.call(n)
	case ir.Item:
		return subscript(q.expr(n.Arg(0)), n)
	case ir.Await, ir.Assign:
		return q.expr(n.Last())
	case ir.Choose:
		return join([]*Value{q.expr(n.Arg(1)), q.expr(n.Arg(2))})
	case ir.And, ir.Or:
		return join([]*Value{q.expr(n.Arg(0)), q.expr(n.Arg(1))})
	case ir.Closure:
		if f := n.Func(); f.Kind == ir.Lambda {
			return &Value{Kind: Function, Func: f}
		}
	case ir.Plain, ir.Text, ir.Template, ir.Number, ir.True, ir.False, ir.Not:
		return PlainData
	case ir.None:
		return none
	case ir.Operate, ir.Compare:
		return q.operation(n)
	case ir.Collect:
		return q.expr(n.Arg(0))
	case ir.List:
		if first := n.Arg(0); first.Is(ir.Call) {
			return q.Literal(code).withItem(q.expr(first))
		}
		return q.Literal(code)
	case ir.Tuple, ir.Set, ir.Dict:
		return q.Literal(code)
	}
	return Anything
}

func subscript(of *Value, n ir.Op) *Value {
	switch {
	case of.Names(model.Optional | model.ClassVariable):
		return Anything
	case of.Kind == External && of.Type != nil, of.Kind == Definition, of.Kind == Plain:
		return of
	case of.Kind == External && strings.HasPrefix(of.Name, "typing"):
		return of
	case n.Arg(1).Is(ir.Slice) && of.Kind == Instance:
		return of.withVar(nil)
	case of.Item != nil:
		return of.Item
	}
	return Anything
}

func (q question) operation(n ir.Op) *Value {
	result := PlainData
	for _, operand := range n.Args(0) {
		switch v := q.expr(operand); {
		case v.Is(model.Tensor), v.Is(model.Sequence) && n.Is(ir.Operate):
			return v.withVar(nil)
		case v.Kind != Plain:
			result = Anything
		}
	}
	return result
}

func (q question) attribute(of *Value, name string) *Value {
	switch of.Kind {
	case Module:
		return q.moduleMember(of, name)
	case External:
		return q.externalMember(of, name)
	case Plain:
		return Anything
	case Function:
		if !strings.HasSuffix(name, "__") && of.Func.Scope.Parent.Kind == ir.ModuleScope {
			return q.functionAttribute(of.Func, name)
		}
	}
	if name == "__class__" {
		return &Value{Kind: SomeClass, Class: of.Class}
	}
	if of.Class == nil {
		if member := of.Type.Member(name); member != nil && !member.Method {
			return q.InstanceOf(member.Type)
		}
		return Anything
	}
	switch member := q.member(of.Class, name); member.Kind {
	case Property, CachedProperty:
		if member.Func == nil || of.Kind != Instance {
			return Anything
		}
		return q.result(member.Func)
	case Method, StaticMethod, ClassMethod:
		return &Value{Kind: Function, Func: member.Func}
	default:
		return member.Value
	}
}

// functionAttribute returns `size.cache`, which is as a variable of the module if that sets it.
func (q question) functionAttribute(f *ir.Func, name string) *Value {
	q.ReadsCode(f.Module())
	if v := f.Module().Attributes[ir.Attribute{Of: f, Name: name}]; v != nil {
		return q.variable(v)
	}
	return Anything
}

func (q question) call(n ir.Op) *Value {
	target := n.Arg(0)
	var callee *Value
	if target.Is(ir.Attr) {
		receiver := q.expr(target.Arg(0))
		if member := q.libraryMember(receiver, target.Name()); member != nil && member.Method {
			return q.modelled(member.Calls, Anything, receiver, n)
		}
		callee = q.attribute(receiver, target.Key())
	} else {
		callee = q.expr(target)
	}
	switch callee.Kind {
	case Definition, SomeClass:
		if callee.Class != nil {
			return callee.Class.Instance
		}
	case Function:
		return q.result(callee.Func)
	case External:
		return q.modelled(callee.Calls, q.InstanceOf(callee.Type), Anything, n)
	case Instance:
		// lru_cache(maxsize=8)(function) is the cache itself.
		if member := callee.Type.Member("__call__"); member != nil && target.Is(ir.Call) && len(member.Calls) > 0 && member.Calls[0].Does == model.Memoize {
			return callee
		}
		if callee.Is(model.Differentiable) {
			return q.InstanceOf(q.Models.Principal(model.Tensor))
		}
	}
	return Anything
}

func (q question) libraryMember(receiver *Value, name string) *model.Member {
	switch {
	case receiver.Kind != Instance:
		return nil
	case receiver.Class != nil:
		return q.member(receiver.Class, name).Model
	}
	return receiver.Type.Member(name)
}

// modelled returns the result of a call that rows describe.
func (q question) modelled(rows []*model.Call, result, receiver *Value, n ir.Op) *Value {
	for _, row := range rows {
		switch {
		case row.Does == model.TypeOf:
			return AnyClass
		case Returns(row, n):
			result = q.Named(row.Returns)
		case len(row.Gives) == 0:
		case row.Gives[0] == model.Self:
			return receiver
		case row.Gives[0] == model.Self+"[]" && receiver.Item != nil:
			return receiver.Item
		}
		for i, param := range row.Params {
			if len(row.Gives) == 1 && row.Gives[0] == param && n.Arg(i+1).Present() {
				return q.expr(n.Arg(i + 1))
			}
		}
	}
	// defaultdict(list) holds what its factory makes.
	if result.Is(model.Mapping) && n.Len() == 2 && (n.Arg(1).Is(ir.Load) || n.Arg(1).Is(ir.Global) || n.Arg(1).Is(ir.Attr)) {
		return result.withItem(q.instantiated(q.expr(n.Arg(1))))
	}
	return result
}

// Returns reports whether the row gives the type of the call's result.
func Returns(row *model.Call, call ir.Op) bool {
	if row.Given == "" {
		return row.Returns != ""
	}
	for i, arg := range call.Args(1) {
		if arg.Is(ir.Keyword) && arg.Name() == row.Given {
			return !arg.Arg(0).Is(ir.None)
		} else if !arg.Is(ir.Keyword) && i == slices.Index(row.Params, row.Given) {
			return !arg.Is(ir.None)
		}
	}
	return false
}

// instantiated returns an instance of class.
func (q question) instantiated(class *Value) *Value {
	switch class.Kind {
	case Definition:
		return class.Class.Instance
	case External:
		return q.InstanceOf(class.Type)
	}
	return Anything
}

func (q question) result(f *ir.Func) *Value {
	return remember(q, &q.about(f.Module()).results[f.Index], Anything, func() *Value {
		if q.ReadsFunc(f); f.Generator {
			return Anything
		}
		const maxReturns = 4
		var declared *Value
		if f.Result().Present() {
			declared = q.annotation(f.Result())
			if declared.Kind == Plain {
				return declared
			}
		}
		var values []*Value
		for _, returned := range f.Returns[:min(len(f.Returns), maxReturns)] {
			values = append(values, q.expr(returned))
		}
		value := join(values)
		if declared != nil && declared.Kind != Unknown && value.Var == nil && !value.Is(weak) {
			return declared
		}
		if value.Kind == None || value.Kind == Plain && len(f.Returns) > maxReturns {
			return Anything
		}
		return value
	})
}
