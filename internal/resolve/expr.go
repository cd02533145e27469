package resolve

import (
	"strings"

	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/parser"
)

func (q *query) name(name string, scope *lower.Scope) *Value {
	if v := scope.Lookup(name); v != nil {
		return q.variable(v)
	}
	return q.unbound(scope.Module, name)
}

func (q *query) expr(n *parser.Node, scope *lower.Scope) *Value {
	switch n.Kind {
	case parser.Name:
		return q.name(n.Text, scope)
	case parser.Attribute:
		return q.attribute(q.expr(n.Kids[0], scope), n.Text)
	case parser.Call:
		return q.call(n, scope)
	case parser.Subscript:
		return subscript(q.expr(n.Kids[0], scope), n)
	case parser.Await, parser.NamedExpr:
		return q.expr(n.Last(), scope)
	case parser.IfExp, parser.BoolOp:
		choices := n.Kids[len(n.Kids)-2:]
		return join([]*Value{q.expr(choices[0], scope), q.expr(choices[1], scope)})
	case parser.Lambda:
		return &Value{Kind: Function, Func: scope.Module.ScopeOf(n).Func}
	case parser.String, parser.Number, parser.True, parser.False, parser.Ellipsis:
		return PlainData
	case parser.None:
		return none
	case parser.UnaryOp, parser.BinOp, parser.Compare:
		return q.operation(n, scope)
	case parser.List, parser.ListComp:
		if len(n.Kids) > 0 && n.Kids[0].Kind == parser.Call {
			inner := scope
			if n.Kind == parser.ListComp {
				inner = scope.Module.ScopeOf(n)
			}
			return q.Literal(n.Kind).withItem(q.expr(n.Kids[0], inner))
		}
		return q.Literal(n.Kind)
	case parser.Tuple, parser.Set, parser.SetComp, parser.Dict, parser.DictComp:
		return q.Literal(n.Kind)
	}
	return Anything
}

func subscript(of *Value, n *parser.Node) *Value {
	switch {
	case of.Names(model.Optional | model.ClassVariable):
		return Anything
	case of.Kind == External && of.Type != nil, of.Kind == Definition, of.Kind == Plain:
		return of
	case of.Kind == External && strings.HasPrefix(of.Name, "typing"):
		return of
	case n.Kids[1].Kind == parser.Slice && of.Kind == Instance:
		return of.withVar(nil)
	case of.Item != nil:
		return of.Item
	}
	return Anything
}

func (q *query) operation(n *parser.Node, scope *lower.Scope) *Value {
	if n.Text == "not" {
		return PlainData
	}
	result := PlainData
	for _, operand := range n.Kids {
		switch v := q.expr(operand, scope); {
		case v.Is(model.Tensor), v.Is(model.Sequence) && n.Kind == parser.BinOp:
			return v.withVar(nil)
		case v.Kind != Plain:
			result = Anything
		}
	}
	return result
}

func (q *query) attribute(of *Value, name string) *Value {
	switch of.Kind {
	case Module:
		return q.moduleMember(of, name)
	case External:
		return q.external(of.Name + "." + name)
	case Plain:
		return Anything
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

func (q *query) call(n *parser.Node, scope *lower.Scope) *Value {
	target := n.Kids[0]
	var callee *Value
	if target.Kind == parser.Attribute {
		receiver := q.expr(target.Kids[0], scope)
		if member := q.libraryMember(receiver, target.Text); member != nil && member.Method {
			return q.modelled(member.Calls, Anything, receiver, n, scope)
		}
		callee = q.attribute(receiver, target.Text)
	} else {
		callee = q.expr(target, scope)
	}
	switch callee.Kind {
	case Definition, SomeClass:
		if callee.Class != nil {
			return callee.Class.Instance
		}
	case Function:
		return q.result(callee.Func)
	case External:
		return q.modelled(q.Models.Calls(callee.Name), q.InstanceOf(callee.Type), Anything, n, scope)
	case Instance:
		// lru_cache(maxsize=8)(function) is the cache itself.
		if member := callee.Type.Member("__call__"); member != nil && target.Kind == parser.Call && len(member.Calls) > 0 && member.Calls[0].Does == model.Memoize {
			return callee
		}
		if callee.Is(model.Differentiable) {
			return q.InstanceOf(q.Models.Principal(model.Tensor))
		}
	}
	return Anything
}

func (q *query) libraryMember(receiver *Value, name string) *model.Member {
	switch {
	case receiver.Kind != Instance:
		return nil
	case receiver.Class != nil:
		return q.member(receiver.Class, name).Model
	}
	return receiver.Type.Member(name)
}

// modelled returns the result of a call that rows describe.
func (q *query) modelled(rows []*model.Call, result, receiver *Value, n *parser.Node, scope *lower.Scope) *Value {
	for _, row := range rows {
		switch {
		case row.Does == model.TypeOf:
			return AnyClass
		case row.Returns != "":
			result = q.Named(row.Returns)
		case len(row.Gives) == 0:
		case row.Gives[0] == model.Self:
			return receiver
		case row.Gives[0] == model.Self+"[]" && receiver.Item != nil:
			return receiver.Item
		}
		for i, param := range row.Params[:min(len(row.Params), len(n.Kids)-1)] {
			if len(row.Gives) == 1 && row.Gives[0] == param {
				return q.expr(n.Kids[i+1], scope)
			}
		}
	}
	// defaultdict(list) holds what its factory makes.
	if result.Is(model.Mapping) && len(n.Kids) == 2 && (n.Kids[1].Kind == parser.Name || n.Kids[1].Kind == parser.Attribute) {
		return result.withItem(q.instantiated(q.expr(n.Kids[1], scope)))
	}
	return result
}

// instantiated returns an instance of class.
func (q *query) instantiated(class *Value) *Value {
	switch class.Kind {
	case Definition:
		return class.Class.Instance
	case External:
		return q.InstanceOf(class.Type)
	}
	return Anything
}

func (q *query) result(f *lower.Func) *Value {
	return remember(q, &f.ResultMemo, Anything, func() *Value {
		if f.Generator {
			return Anything
		}
		const maxReturns = 4
		var declared *Value
		if annotation := f.Node.Kids[2]; annotation != nil {
			declared = q.annotation(annotation, f.Scope.Parent)
			if declared.Kind == Plain {
				return declared
			}
		}
		var values []*Value
		for _, returned := range f.Returns[:min(len(f.Returns), maxReturns)] {
			values = append(values, q.expr(returned, f.Scope))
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

// annotation returns the value that an annotation describes.
func (q *query) annotation(n *parser.Node, scope *lower.Scope) *Value {
	switch n.Kind {
	case parser.None:
		return none
	case parser.BinOp:
		return q.union(n.Kids, scope)
	case parser.String:
		return q.quoted(n.Text, scope)
	case parser.Subscript:
		return q.generic(n, scope)
	case parser.Name, parser.Attribute:
		// `object` admits every class, so it says nothing.
		if class := q.expr(n, scope); class.Name != "builtins.object" {
			return q.instantiated(class)
		}
	}
	return Anything
}

// union is known only if every member but None agrees.
func (q *query) union(members []*parser.Node, scope *lower.Scope) *Value {
	result := none
	for _, member := range members {
		switch v := q.annotation(member, scope); {
		case v.Kind == None:
		case result.Kind == None:
			result = v
		case v.Kind != result.Kind || v.Type != result.Type || !v.Class.Same(result.Class):
			return Anything
		}
	}
	return result
}

func (q *query) generic(n *parser.Node, scope *lower.Scope) *Value {
	base, arguments := q.expr(n.Kids[0], scope), n.Kids[1:]
	if arguments[0].Kind == parser.Tuple && len(arguments[0].Kids) > 0 {
		arguments = arguments[0].Kids
	}
	value := q.instantiated(base)
	switch {
	case base.Names(model.Optional):
		return q.union(arguments, scope)
	case base.Names(model.ClassVariable):
		return q.annotation(arguments[0], scope)
	case value.Kind == SomeClass:
		return &Value{Kind: SomeClass, Class: q.annotation(arguments[0], scope).Class}
	case value.Is(model.Mapping):
		return value.withItem(q.annotation(arguments[len(arguments)-1], scope))
	case value.Is(model.Container) && (len(arguments) == 1 || arguments[1].Kind == parser.Ellipsis):
		return value.withItem(q.annotation(arguments[0], scope))
	}
	return value
}

// quoted reads the outermost name of an annotation in a string.
func (q *query) quoted(text string, scope *lower.Scope) *Value {
	text = strings.TrimSuffix(strings.TrimSpace(text), " | None")
	head, arguments, _ := strings.Cut(text, "[")
	if head == "" || strings.ContainsAny(head, " |(") {
		return Anything
	}
	first, rest, _ := strings.Cut(head, ".")
	value := q.name(first, scope)
	for part := range strings.SplitSeq(rest, ".") {
		if part != "" {
			value = q.attribute(value, part)
		}
	}
	if value.Names(model.Optional|model.ClassVariable) && !strings.Contains(arguments, ",") {
		return q.quoted(strings.TrimSuffix(arguments, "]"), scope)
	}
	return q.instantiated(value)
}
