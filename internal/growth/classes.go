package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

func (r *run) construct(class *resolve.Class, c call) *value {
	class = r.Class(class.Def)
	o := r.make(class.Instance, c.op).with(isMade)
	guard := r.guard
	if r.isSingleton(class) {
		o.born, o.facts, r.guard = 0, o.facts|isImmortal, r.onceFor(nil, guard)
	}
	switch init := r.Member(class, "__init__").Func; {
	case class.Record && (init == nil || init.Class != class.Def):
		for i, field := range r.Fields(class) {
			if arg := c.find(i, strings.TrimPrefix(field.Name, "_")); arg.value != nil {
				r.put(r.field(o, field.Name), arg.value)
			}
		}
		if r.method(o, "__post_init__") != nil {
			r.callMethod(o, "__post_init__", call{op: c.op})
		}
	case init != nil:
		if !r.follows(init) {
			r.constructBases(o, c) // It most likely passes a parent on.
		}
		r.follow(&callable{function: init, self: o}, c)
	default:
		r.constructBases(o, c)
		o.after = c.values()
	}
	r.guard = guard
	return o
}

func (r *run) isSingleton(class *resolve.Class) bool {
	return r.Immortal(class) || r.Singleton(class)
}

// constructBases runs the constructors of the library classes that the class of o derives from.
func (r *run) constructBases(o *value, c call) {
	if o.class() == nil {
		return
	}
	for _, base := range r.libraryBases(o.class()) {
		for _, row := range r.Models.Calls(base) {
			r.applyRow(modelled{call: c, row: row, result: o})
		}
	}
}

// superPath is the path of what super() returns.
const superPath = "builtins.super"

func (r *run) super(n ir.Op) *value {
	v := r.unknown(n)
	v.path = superPath
	if f := r.frame; f != nil && f.function.Class != nil && f.function.First() != nil {
		v.op, v.subject = f.function.Class.Op, r.variable(f.function.First()).value
	}
	return v
}

// callOnSuper returns nil unless o is the result of super().
func (r *run) callOnSuper(o *value, name string, c call) *value {
	if o.path != superPath {
		return nil
	}
	self := o.subject
	if self == nil || self.static.Class == nil || !slices.Contains(self.static.Class.MRO, o.op.Class()) {
		return r.callUnknown(name, c)
	}
	switch m := r.Inherited(self.static.Class, o.op.Class(), name); {
	case m.Func != nil && m.Kind == resolve.Method:
		if name == "__init__" && !r.follows(m.Func) {
			r.constructBases(self, c)
		}
		return r.follow(&callable{function: m.Func, self: self}, c)
	case name == "__init__":
		r.constructBases(self, c)
	case r.start.entry != nil && r.conventions.LossFunctions.Match(name) && r.usesTensors() && len(c.args) > 0 && r.isNetwork(c.args[0].value, c.args[0].op.Name()):
		// super().compute_loss(model, inputs)
		loss := r.callOpaque(name, c)
		r.startGraph(loss, c.args[0].value)
		return loss
	case m.Model != nil:
		return r.callRows(m.Model.Calls, resolve.Anything, self, c)
	}
	return r.callOpaque(name, c)
}

// libraryBases returns the qualified names of the bases that have no source, and of the bases that their models name.
func (r *run) libraryBases(class *resolve.Class) (names []string) {
	var add func(name string)
	add = func(name string) {
		if slices.Contains(names, name) {
			return
		}
		names = append(names, name)
		if t := r.Models.Type(name); t != nil {
			for _, base := range t.Bases {
				add(base)
			}
			if t.Is(model.Differentiable) {
				add(t.Names[0])
			}
		}
	}
	for _, def := range class.MRO {
		r.Class(def)
		for _, base := range def.Bases().Args(0) {
			if static := r.Expr(base); static.Kind == resolve.External {
				add(static.Name)
			}
		}
	}
	return names
}
