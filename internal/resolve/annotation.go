package resolve

import (
	"unleak/internal/ir"
	"unleak/internal/model"
)

// annotation returns the value that an annotation describes.
func (q question) annotation(n ir.Op) *Value {
	switch n.Code() {
	case ir.None:
		return none
	case ir.Operate:
		return q.union(n)
	case ir.Item:
		return q.generic(n)
	case ir.Load, ir.Global, ir.Attr:
		// `object` admits every class, so it says nothing.
		if class := q.expr(n); class.Name != "builtins.object" {
			return q.instantiated(class)
		}
	}
	return Anything
}

// union is known only if every operand but None agrees.
func (q question) union(members ir.Op) *Value {
	result := none
	for _, member := range members.Args(0) {
		switch v := q.annotation(member); {
		case v.Kind == None:
		case result.Kind == None:
			result = v
		case v.Kind != result.Kind || v.Type != result.Type || !v.Class.Same(result.Class):
			return Anything
		}
	}
	return result
}

func (q question) generic(n ir.Op) *Value {
	base, first, last := q.expr(n.Arg(0)), n.Arg(1), n.Arg(1)
	several := first.Is(ir.Tuple)
	if several {
		first, last = first.Arg(0), first.Last()
	}
	switch value := q.instantiated(base); {
	case base.Names(model.Optional) && several:
		return q.union(n.Arg(1))
	case base.Names(model.Optional | model.ClassVariable):
		return q.annotation(first)
	case value.Kind == SomeClass:
		return &Value{Kind: SomeClass, Class: q.annotation(first).Class}
	case value.Is(model.Mapping):
		return value.withItem(q.annotation(last))
	case value.Is(model.Container) && (first == last || last.Is(ir.Plain)): // tuple[Row, ...]
		return value.withItem(q.annotation(first))
	default:
		return value
	}
}
