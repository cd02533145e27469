package usage

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// This file follows values back through the file, in any order of statements.

// trace returns the operations and all whose values they can be, hold or be made from.
func (f *File) trace(from ...ir.Op) []ir.Op {
	f.traces++
	all := f.queue[:0]
	add := func(ops []ir.Op) {
		for _, op := range ops {
			if op.Present() && !op.IsConstant() && f.met[op] != f.traces {
				f.met[op], all = f.traces, append(all, op)
			}
		}
	}
	add(from)
	// All reads of a variable or an attribute have the same sources.
	variables, attributes := map[*ir.Var]bool{}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		op := all[i]
		switch {
		case op.Is(ir.Load) && variables[op.Var()], op.Is(ir.Attr) && attributes[op.Name()]:
			continue
		case op.Is(ir.Load):
			variables[op.Var()] = true
		case op.Is(ir.Attr):
			attributes[op.Name()] = true
		}
		add(f.sources(op))
	}
	f.queue = all
	return slices.Clone(all)
}

// sources is one step of a trace.
func (f *File) sources(op ir.Op) []ir.Op {
	switch op.Code() {
	case ir.Load:
		return f.given(op.Var())
	case ir.Attr:
		return f.storedUnder(op.Name())
	case ir.Call:
		return f.callSources(op)
	case ir.Closure:
		return f.closureSources(op.Func())
	case ir.Compare, ir.Body:
		return nil
	case ir.Item, ir.Collect:
		return []ir.Op{op.Arg(0)}
	case ir.Choose:
		return operands(op, 1)
	}
	return operands(op, 0)
}

func (f *File) closureSources(function *ir.Func) (sources []ir.Op) {
	if function.Kind == ir.GeneratorExpression {
		return []ir.Op{function.Code()}
	}
	for _, v := range function.Free {
		sources = append(sources, f.given(v)...)
	}
	for _, param := range function.Params {
		sources = append(sources, param.Bindings[0].Value())
	}
	// A decorator may cache the results.
	if slices.ContainsFunc(function.Decorators(), func(decorator ir.Op) bool { return !f.keepsFunction(decorator) }) {
		sources = append(sources, function.Returns...)
	}
	return sources
}

// follows reports whether a trace goes into the callee. It leaves the checked file by one step at most.
func (f *File) follows(call ir.Op, callee *ir.Func) bool {
	return call.Module == f.module || call.Module == callee.Module()
}

func (f *File) callSources(call ir.Op) (sources []ir.Op) {
	if f.does(call, model.GetAttribute) {
		return operands(call, 2) // As with a dot, the object is not taken to be its attribute.
	}
	callee, local := call.Callee(), false
	for _, function := range f.functions(callee) {
		if !function.Suspends() && f.follows(call, function) {
			sources, local = append(sources, function.Returns...), function.Module() == f.module
		}
	}
	if local {
		return sources
	}
	// items.pop() gives an item, but a method of a known class is not taken to give its object.
	if callee.Is(ir.Attr) && f.engine.Expr(callee).Kind == resolve.Unknown && f.engine.Expr(callee.Arg(0)).Class == nil {
		sources = append(sources, callee.Arg(0))
	}
	return append(sources, operands(call, 1)...)
}

// given returns what a variable is bound to, and what the file puts into it.
func (f *File) given(v *ir.Var) []ir.Op {
	sources, known := f.origins[v]
	if known {
		return sources
	}
	for _, b := range v.Bindings {
		sources = append(sources, b.Value())
	}
	if v.Scope.Module == f.module {
		for _, op := range f.mentions(v) {
			sources = append(sources, f.stored(op)...)
		}
		sources = append(sources, f.passed(v)...)
	}
	f.origins[v] = sources
	return sources
}

// storedUnder returns what the file puts into any attribute of that name.
func (f *File) storedUnder(attribute string) []ir.Op {
	values, known := f.stores[attribute]
	if !known {
		for _, op := range f.Attributes(attribute) {
			values = append(values, f.stored(op)...)
		}
		f.stores[attribute] = values
	}
	return values
}

// stored returns what one mention puts into its variable or attribute, or into a part of that:
//
//	rows = value; rows[key] = value; rows.setdefault(key, []).append(value); for rows in value
func (f *File) stored(op ir.Op) []ir.Op {
	var arguments []ir.Op
	for named := op; f.heads(op, ir.Item, ir.Attr) || op != named && f.heads(op, ir.Call); {
		if op = f.parent(op); op.Is(ir.Call) {
			arguments = append(arguments, operands(op, 1)...)
		}
	}
	if f.parent(op).Is(ir.Block) {
		return arguments
	}
	if !f.isWritten(op) {
		return nil
	}
	binder := f.parent(op)
	for isAny(binder, ir.Tuple, ir.List, ir.Star) {
		binder = f.parent(binder)
	}
	switch binder.Code() {
	case ir.Assign, ir.Declare, ir.Augment:
		return []ir.Op{binder.Last()}
	case ir.For, ir.Clause:
		return []ir.Op{binder.Arg(1)}
	case ir.With:
		return []ir.Op{binder.Arg(0)}
	}
	return nil
}

// passed returns the arguments that the file's calls give to a parameter.
func (f *File) passed(v *ir.Var) (arguments []ir.Op) {
	function := v.Scope.Func
	if function == nil || !slices.Contains(function.Params, v) {
		return nil
	}
	position, name := slices.Index(function.Params, v), function.Name
	if function.Class != nil && f.engine.Access(function).Kind != resolve.StaticMethod {
		position--
	}
	if function.Class != nil && name == "__init__" {
		name = function.Class.Name
	}
	for _, callee := range f.named(name) {
		if !f.heads(callee, ir.Call) {
			continue
		}
		for i, argument := range f.parent(callee).Args(1) {
			keyword := argument.Is(ir.Keyword)
			if v.Has(ir.VarArgs|ir.VarKeywords) || argument.Is(ir.Star) || keyword && argument.Name() == v.Name || !keyword && i == position {
				arguments = append(arguments, argument)
			}
		}
	}
	return arguments
}

// results returns what a function of the file leaves to the code that runs after it: what it
// returns, yields, and puts into its arguments and into outer variables.
func (f *File) results(function *ir.Func) []ir.Op {
	results, known := f.left[function]
	if known {
		return results
	}
	results = slices.Clone(function.Returns)
	for op := range function.Op.All() {
		switch v := op.Var(); {
		case op.Is(ir.Yield) && f.enclosing(op) == function:
			results = append(results, op.Arg(0))
		case v != nil && (slices.Contains(function.Params, v) || v.Scope.Func == nil || !v.Scope.Func.Op.Within(function.Op)):
			results = append(results, f.stored(op)...)
		}
	}
	f.left[function] = results
	return results
}

// handsOut reports whether what the function leaves behind can be or hold the very value of an
// operation, and not just something that was read or computed from it.
func (f *File) handsOut(function *ir.Func, value ir.Op) bool {
	seen := map[ir.Op]bool{}
	var gives func(op ir.Op) bool
	gives = func(op ir.Op) bool {
		if !op.Present() || seen[op] {
			return false
		}
		seen[op] = true
		return op == value || op.Within(function.Op) && !isAny(op, ir.Call, ir.Attr) && slices.ContainsFunc(f.sources(op), gives)
	}
	return slices.ContainsFunc(f.results(function), gives)
}
