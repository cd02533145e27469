package usage

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// This file says what a callback is, and what it needs of its object.

// PlainMethod returns the function that reading the attribute binds to the subject, or nil.
func (s Subject) PlainMethod(attribute string) *ir.Func {
	if s.class() == nil {
		return nil
	}
	if member := s.engine.Member(s.class(), attribute); member.Kind == resolve.Method && !member.Doubtful {
		return member.Func
	}
	return nil
}

// BindsFunction reports whether op is a call that can only give a plain, synchronous method of the subject:
//
//	types.MethodType(function, self); getattr(self, f"visit_{kind}"), if all that starts with visit_ is one
func (s Subject) BindsFunction(op ir.Op) bool {
	if !op.Is(ir.Call) || op.Len() != 3 {
		return false
	}
	if s.does(op, model.Bind) {
		function := s.engine.Expr(op.Arg(1)).Func
		return function != nil && !function.Async
	}
	prefix, found := prefixOf(op.Arg(2)), false
	if prefix == "" || s.class() == nil || !s.does(op, model.GetAttribute) {
		return false
	}
	for _, def := range s.class().MRO {
		for _, v := range def.Scope.Vars {
			if !strings.HasPrefix(v.Name, prefix) || strings.HasPrefix(v.Name, "__") {
				continue
			}
			if method := Method(def, v.Name); method == nil || len(method.Decorators()) > 0 || method.Async {
				return false
			}
			found = true
		}
	}
	return found
}

// prefixOf returns on_ for f"on_{x}", "on_" + x, "on_%s" % x and "on_{}".format(x).
func prefixOf(op ir.Op) string {
	for isAny(op, ir.Operate, ir.Call, ir.Attr) {
		op = op.Arg(0)
	}
	if !op.IsString() {
		return ""
	}
	prefix, _, _ := strings.Cut(strings.ReplaceAll(op.Name(), "%", "{"), "{")
	return prefix
}

// HookGetsSubject reports whether the chain's store is a hook that the subject, its holder, is passed to anyway.
func (s Subject) HookGetsSubject() bool {
	store, value := s.chain.Store, s.chain.Subject.Value
	passes := func(t *model.Type) bool { return t != nil && t.PassesHolder(store.Label) }
	return store.From == s.chain.Subject && (passes(value.Type) || s.class() != nil && slices.ContainsFunc(s.class().Types, passes))
}

// FieldsRead returns the attributes of the subject that the chain's callback reads, if it needs nothing else of it.
func (s Subject) FieldsRead() (fields []string) {
	binding, subject := s.chain.Binding(), s.chain.Subject
	if binding == nil || binding.To != subject || binding.Role == graph.Argument || binding.From.Func == nil || binding.From.Func.IsBody() {
		return nil
	}
	callback := binding.From.Func
	v := callback.First()
	if binding.Role == graph.Capture {
		v = callback.Scope.Lookup(binding.Label)
	}
	for _, op := range loads(callback.Op, v) {
		field := s.parent(op)
		onChain := slices.ContainsFunc(s.chain.Edges, func(e *graph.Edge) bool { return e.From == subject && e.Label == field.Name() })
		if !field.Is(ir.Attr) || s.isWritten(field) || onChain || s.PlainMethod(field.Name()) != nil {
			return nil
		}
		if !slices.Contains(fields, field.Name()) {
			fields = append(fields, field.Name())
		}
	}
	return fields
}

// IsCast reports whether op is a call that only gives back its second argument, as typing.cast does.
func (f *File) IsCast(op ir.Op) bool {
	return op.Is(ir.Call) && op.Len() == 3 && f.hasRow(op.Callee(), func(row *model.Call) bool {
		return len(row.Params) == 2 && slices.Equal(row.Gives, row.Params[1:]) && len(row.Holds) == 0
	})
}

// IsSettled reports whether an expression of a callback, in which the receiver stands for the subject, has its
// final value by the site and means the same there. It must not be the subject or its method:
//
//	self.path, if only a constructor or an earlier line sets it
func (s Subject) IsSettled(op ir.Op, receiver string, site *graph.Site) bool {
	switch op.Code() {
	case ir.Keyword:
		return s.IsSettled(op.Arg(0), receiver, site)
	case ir.Call:
		return s.IsCast(op) && s.IsSettled(op.Last(), receiver, site)
	case ir.Attr:
		if object := op.Arg(0); !object.Is(ir.Load) || object.Name() != receiver {
			return s.IsSettled(object, receiver, site)
		}
		return s.class() != nil && s.isSetBy(s.engine.Member(s.class(), op.Name()), site)
	case ir.Load, ir.Global:
		v := op.Var()
		return op.Name() != receiver && v == site.Func.Scope.Lookup(op.Name()) && (v == nil || len(v.Bindings) == 1)
	}
	return op.Len() == 0
}

// isSetBy reports whether the member is a field that nothing sets after the site.
func (f *File) isSetBy(field *resolve.Member, site *graph.Site) bool {
	return field.Kind == resolve.Field && field.Var != nil && !slices.ContainsFunc(field.Var.Bindings, func(b ir.Binding) bool {
		if b.Scope.Func != site.Func {
			return b.Scope.Func == nil || b.Scope.Func.Name != "__init__"
		}
		value := b.Value()
		return !value.Present() || value.Index > site.Op.Index && slices.ContainsFunc(f.later(site.Statement), value.Within)
	})
}

// NeedsException reports whether the file raises what the chain stores, or treats it as more than a message.
func (s Subject) NeedsException() bool {
	return slices.ContainsFunc(s.Attributes(s.chain.Edges[0].Label), func(op ir.Op) bool {
		parent := s.parent(op)
		return parent.Is(ir.Raise) || s.heads(op, ir.Item) && s.parent(parent).Is(ir.Raise) || s.chain.Store.Role == graph.Attribute && isAny(parent, ir.Attr, ir.Call)
	})
}
