package summary

import (
	"unleak/internal/graph"
	"unleak/internal/ir"
)

// collected returns the list that a lazy argument amounts to, if the call runs it to its end at once. Else it returns nil.
//
//	key = tuple(type(arg) for arg in args)
//	key = tuple(map(type, args))
func (w *walker) collected(call, argument ir.Op) values {
	generator := argument.Func()
	maps := argument.Is(ir.Call) && argument.Arg(0).Is(ir.Global) && argument.Arg(0).Name() == "map" && argument.Len() == 3
	// In an autograd function a method shows what is a tensor, which would pass from some items to all that they were sorted out of.
	if !maps && (generator == nil || generator.Kind != ir.GeneratorExpression) || !collects(call.Arg(0)) || w.inForward() {
		return nil
	}
	list := w.made(w.Literal(ir.List), argument)
	if maps {
		functions := w.eval(argument.Arg(1))
		each := w.implicit(argument, w.anItem(argument.Arg(2)))
		for _, function := range functions {
			w.contain(list, w.callObject(function, each), graph.Item, "", argument)
		}
		return w.one(list)
	}
	code, outer := generator.Code(), w.running
	first := w.eval(code.Arg(1).Arg(1))
	w.running = &running{generator, w.envSlab.Take(int(generator.Slots)), outer}
	w.clauses(code, first)
	w.addElement(list, code.Arg(0).Arg(0), "")
	w.running = outer
	return w.one(list)
}

func (w *walker) anItem(iterable ir.Op) argument {
	return argument{values: w.iterate(w.eval(iterable), iterable)}
}

// collects reports whether the callee is one of the language's ways to fill a container.
func collects(callee ir.Op) bool {
	switch callee.Name() {
	case "tuple", "list", "set", "frozenset", "dict", "sorted":
		return callee.Is(ir.Global)
	case "extend", "update":
		return callee.Is(ir.Attr)
	}
	return false
}

// running is a generator expression that is walked in place, with its variables.
type running struct {
	generator *ir.Func
	env       []values
	outer     *running
}

// slot returns where v is kept, or nil if it is no variable of such a generator.
func (r *running) slot(v *ir.Var) *values {
	for ; r != nil && v != nil; r = r.outer {
		if v.Scope.Func == r.generator {
			return &r.env[v.Slot]
		}
	}
	return nil
}
