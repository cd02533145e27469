package usage

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// A copy can go on calling the original through a weak reference, after that is gone.
// This file looks for copies of the subject and of its parts.

// copies are the values that a file copies, and the traces of those that are asked for often.
type copies struct {
	deep                                 []ir.Op
	shallowTrace, recordTrace, deepTrace []ir.Op
}

func (f *File) copies() *copies {
	if f.copied != nil {
		return f.copied
	}
	var shallow, records, deep []ir.Op
	for op := range f.module.Body.Op.All() {
		switch {
		case op.Is(ir.Attr) && isAttributeDict(op) && f.sharesAttributes(op):
			shallow = append(shallow, op.Arg(0))
		case !op.Is(ir.Call) || !op.Arg(1).Present():
		case isAny(op.Callee(), ir.Load, ir.Global, ir.Attr):
			callee := f.engine.Expr(op.Callee())
			shallow = append(shallow, f.copiedBy(op, callee, f.uses.ShallowCopiers)...)
			records = append(records, f.copiedBy(op, callee, f.uses.RecordCopiers)...)
			deep = append(deep, f.copiedBy(op, callee, f.uses.DeepCopiers)...)
			if callee.Kind == resolve.External && f.does(op, model.Attributes) && f.sharesAttributes(op) {
				shallow = append(shallow, op.Arg(1))
			}
		}
	}
	f.copied = &copies{deep, f.trace(shallow...), f.trace(records...), f.trace(deep...)}
	return f.copied
}

// copiedBy returns what a call gives to one of the copiers: its first argument, or all of them
// in `map(deepcopy, items)` and for a function of another file that copies a parameter.
func (f *File) copiedBy(call ir.Op, callee *resolve.Value, copiers model.Names) []ir.Op {
	switch function := callee.Func; {
	case isCopier(call.Callee(), callee, copiers):
		return []ir.Op{call.Arg(1)}
	case callee.Kind == resolve.External && slices.ContainsFunc(f.engine.Models.Calls(callee.Name), wrapsFirst) && isCopier(call.Arg(1), f.engine.Expr(call.Arg(1)), copiers),
		function != nil && function.Module() != f.module && copiesVariable(function, function.Params, copiers):
		return operands(call, 1)
	}
	return nil
}

func isCopier(op ir.Op, value *resolve.Value, copiers model.Names) bool {
	var external string
	if value.Kind == resolve.External {
		external = value.Name
	}
	return copiers.Has(external) || copiers.Resemble(cmp.Or(external[strings.LastIndex(external, ".")+1:], spelling(op)), op.Module.Imports)
}

// copiesVariable reports whether the function gives one of the variables to one of the copiers.
func copiesVariable(function *ir.Func, variables []*ir.Var, copiers model.Names) bool {
	return function.Op.Contains(func(op ir.Op) bool {
		return op.Is(ir.Call) && op.Arg(1).Is(ir.Load) && slices.Contains(variables, op.Arg(1).Var()) && resembles(op.Callee(), copiers)
	})
}

func copiesItself(method *ir.Func, copiers model.Names) bool {
	return method.First() != nil && copiesVariable(method, method.Params[:1], copiers)
}

func isAttributeDict(op ir.Op) bool { return op.Is(ir.Attr) && op.Name() == "__dict__" }

// sharesAttributes reports whether the dict of attributes that op gives goes into that of another object:
//
//	twin.__dict__ = self.__dict__.copy(); vars(twin).update(vars(self)); for k, v in vars(self).items(): setattr(twin, k, v)
func (f *File) sharesAttributes(op ir.Op) bool {
	statement := f.statement(op)
	if statement.Is(ir.For) {
		return statement.Contains(func(call ir.Op) bool { return f.does(call, model.SetAttribute) })
	}
	place, _ := f.assignment(statement)
	if call := f.parent(op); call.Is(ir.Call) && f.isContainerMethod(call.Callee(), func(row *model.Call) bool { return row.Does == model.Update }) {
		place = call.Callee().Arg(0)
	}
	return place != op && (isAttributeDict(place) || f.does(place, model.Attributes))
}

// IsCopiedShallowly reports whether an instance is seen to get a twin that shares its attributes.
func (s Subject) IsCopiedShallowly() bool {
	class := s.class()
	if class != nil && Defines(class, "__copy__") || hasMethod(class, func(method *ir.Func) bool {
		// twin = cls.__new__(cls) makes an instance without its constructor.
		clones := method.Name != "__new__" && method.Name != "__deepcopy__" && hasAttribute(method.Op, "__new__")
		return clones || copiesItself(method, s.uses.ShallowCopiers) || copiesItself(method, s.uses.RecordCopiers)
	}) {
		return true
	}
	return slices.ContainsFunc(s.copies().shallowTrace, s.Is) || class != nil && class.Record && slices.ContainsFunc(s.copies().recordTrace, s.Is)
}

// IsCopiedDeeply reports whether an instance is seen to be copied or pickled with its attributes, of which a function stays the same.
func (s Subject) IsCopiedDeeply() bool {
	return hasMethod(s.class(), func(method *ir.Func) bool { return copiesItself(method, s.uses.DeepCopiers) }) ||
		slices.ContainsFunc(s.copies().deepTrace, func(op ir.Op) bool { return s.Is(op) || slices.ContainsFunc(s.parts(s.engine.Expr(op)), s.isInstance) })
}

// HolderIsCopied reports whether the part of the subject that holds the callback is copied by itself, as in
// `deepcopy(self.layer)`. The subject is then copied along, and nothing keeps that copy.
func (s Subject) HolderIsCopied() bool {
	parts := s.trace(slices.DeleteFunc(slices.Clone(s.copies().deep), func(op ir.Op) bool {
		// What a method of the part gives, such as its state, is not the part.
		return s.Is(op) || op.Is(ir.Call) && op.Callee().Is(ir.Attr)
	})...)
	return len(parts) > 0 && slices.ContainsFunc(s.reads(), func(r read) bool { return slices.Contains(parts, r.op) })
}
