package usage

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// This file asks the models what a callee does.

// External returns the qualified name that op has outside the project, or "".
func (f *File) External(op ir.Op) string {
	if value := f.engine.Expr(op); value.Kind == resolve.External {
		return value.Name
	}
	return ""
}

// isKnown reports whether a name outside the project is a builtin's, or has a model.
func (f *File) isKnown(name string) bool { return isBuiltin(name) || f.engine.Models.Describes(name) }

func isBuiltin(name string) bool { return strings.HasPrefix(name, "builtins.") }

// spelling returns the bare name of op, which is dumps for d after `from pickle import dumps as d`.
func spelling(op ir.Op) string {
	if v := op.Var(); v != nil && len(v.Bindings) > 0 && v.Bindings[0].Member() != "" {
		return v.Bindings[0].Member()
	}
	return op.Name()
}

// resembles reports whether op is spelled like one of the names.
func resembles(op ir.Op, names model.Names) bool {
	return op.Present() && names.Resemble(spelling(op), op.Module.Imports)
}

// hasName reports whether the file has a name anywhere that resembles one of these.
func (f *File) hasName(names model.Names) bool {
	return slices.ContainsFunc(f.module.Names, func(name string) bool { return names.Resemble(name, f.module.Imports) })
}

// isListed reports whether the callee is one of the qualified names, or a method with one of the bare ones.
func (f *File) isListed(callee ir.Op, names model.Names) bool {
	return callee.Is(ir.Attr) && names.Has(callee.Name()) || names.Has(f.External(callee))
}

// hasRow reports whether a row for the library function matches.
func (f *File) hasRow(callee ir.Op, match func(*model.Call) bool) bool {
	return slices.ContainsFunc(f.engine.Models.Calls(f.External(callee)), match)
}

// does reports whether op is a call of a library function with one of the actions.
func (f *File) does(op ir.Op, actions ...model.Action) bool {
	return op.Is(ir.Call) && f.hasRow(op.Callee(), func(row *model.Call) bool { return slices.Contains(actions, row.Does) })
}

// isContainerMethod reports whether op is an attribute under whose name a list, a set or a dict has a method whose row matches.
func (f *File) isContainerMethod(op ir.Op, match func(*model.Call) bool) bool {
	return op.Is(ir.Attr) && slices.ContainsFunc([]ir.Code{ir.List, ir.Set, ir.Dict}, func(code ir.Code) bool {
		member := f.engine.Literal(code).Type.Member(op.Name())
		return member != nil && slices.ContainsFunc(member.Calls, match)
	})
}

func holdsIn(row *model.Call, holder string) bool {
	return slices.ContainsFunc(row.Holds, func(hold model.Hold) bool { return hold.Holder == holder })
}

// givesItems matches get, pop, values, items and copy.
func givesItems(row *model.Call) bool {
	return len(row.Gives) > 0 || row.Does == model.Pairs || row.Does == model.SetDefault || holdsIn(row, model.Result)
}

// addsItems matches append and add.
func addsItems(row *model.Call) bool { return holdsIn(row, model.Self) }

// dropsItems matches clear, pop and remove.
func dropsItems(row *model.Call) bool { return len(row.Releases) > 0 }

// wrapsFirst matches map and filter, whose result is all that keeps the function.
func wrapsFirst(row *model.Call) bool {
	if len(row.Holds) != 1 || len(row.Params) == 0 {
		return false
	}
	hold := row.Holds[0]
	return hold.Holder == model.Result && hold.As == model.AsWrapped && hold.Value == row.Params[0]
}

func memoizes(row *model.Call) bool { return row.Does == model.Memoize }

// onlyLooks reports whether the call keeps nothing of its arguments, as len, print, type and getattr do not.
func (f *File) onlyLooks(call ir.Op) bool {
	return isBuiltin(f.External(call.Callee())) && f.engine.Expr(call).Kind == resolve.Plain || f.does(call, model.TypeOf, model.GetAttribute)
}

// keepsFunction reports whether the decorator gives back the very function, as `functools.wraps(other)` does.
func (f *File) keepsFunction(decorator ir.Op) bool {
	call := f.engine.Expr(decorator.Callee()).Type.Member("__call__")
	return decorator.Is(ir.Call) && call != nil && slices.ContainsFunc(call.Calls, func(row *model.Call) bool {
		return len(row.Gives) > 0 && !holdsIn(row, model.Process) && !holdsIn(row, model.Self)
	})
}

// IsTypeVariable reports whether v is bound as in `T = TypeVar("T")`.
func (f *File) IsTypeVariable(v *ir.Var) bool {
	value := v.Bindings[0].Value()
	return value.Is(ir.Call) && resembles(value.Callee(), f.uses.TypeVariables)
}
