package lower

import (
	"unleak/internal/ir"
	"unleak/parser"
)

// attributeOf records a store into an attribute of a method's first parameter, or of one of the module's functions.
func (l *lowerer) attributeOf(holder *parser.Node, name string, b ir.Binding) {
	if holder.Kind != parser.Name {
		return
	}
	v, key := l.scope.Lookup(holder.Text), l.scope.Mangle(name)
	b.Scope = l.scope
	if receiver := l.receiver(v); receiver != nil {
		fields := &receiver.Scope.Func.Class.Fields
		if v = fields.Find(key); v == nil {
			v = l.newVar(name, key, receiver.Scope)
			fields.Add(v)
		}
		v.Bindings = append(v.Bindings, b)
	} else if f := l.defined(v); f != nil && v.Scope == l.module.Scope {
		attribute := ir.Attribute{Of: f, Name: l.intern(key)}
		if v = l.module.Attributes[attribute]; v == nil {
			if v = l.newVar(key, key, l.module.Scope); l.module.Attributes == nil {
				l.module.Attributes = map[ir.Attribute]*ir.Var{}
			}
			v.Slot, l.module.Attributes[attribute] = l.module.Body.Slots, v
			l.module.Body.Slots++
		}
		v.Bindings = append(v.Bindings, b)
	}
}

// receiver returns the first parameter of a method if v, which may be nil, is that or stands for it.
func (l *lowerer) receiver(v *ir.Var) *ir.Var {
	switch {
	case v == nil || v.Scope.Kind != ir.FuncScope:
		return nil
	case v.Scope.Func.Class != nil && v.Scope.Func.First() == v:
		return v
	case len(v.Bindings) == 1:
		return l.aliases[v]
	}
	return nil
}

// noteAlias recognises `me = self`.
func (l *lowerer) noteAlias(name, value *parser.Node) {
	if f := l.scope.Func; f != nil && f.Class != nil && value.Is(parser.Name) && f.First() != nil && f.First().Name == value.Text {
		if l.aliases == nil {
			l.aliases = map[*ir.Var]*ir.Var{}
		}
		l.aliases[l.scope.Lookup(name.Text)] = f.First()
	}
}

// noteSetattr recognises `setattr(self, "name", value)` and `object.__setattr__(self, "name", value)`, whose operation is at an index.
func (l *lowerer) noteSetattr(call *parser.Node, at int32) {
	if call.Kind != parser.Call || len(call.Kids) != 4 || call.Kids[0].Text != "setattr" && call.Kids[0].Text != "__setattr__" {
		return
	}
	name, value := call.Kids[2], at+1
	for range 3 {
		value += l.code[value].Size
	}
	if name.Kind == parser.String && name.Text != "" && !ir.IsPrivate(name.Text) {
		l.attributeOf(call.Kids[1], name.Text, ir.Binding{Kind: ir.Assigned, First: value})
	}
}
