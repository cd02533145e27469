package summary

import (
	"slices"
	"strings"
	"unicode"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// guesser says what unknown code probably does, from its names.
type guesser struct{ *walker }

func (w *walker) guesser() guesser { return guesser{w} }

// callUnknownMethod calls a method of an object whose class is not known.
func (w guesser) callUnknownMethod(receiver *graph.Object, name string, c call) values {
	if receiver.Value.Kind == resolve.Unknown || receiver.Value.Class != nil && receiver.Value.Class.Open {
		if t := w.guessType(receiver, name); t != nil && !w.mayBeOwn(receiver, t, name, c) {
			if receiver.Value.Kind == resolve.Unknown && !t.Is(model.Container) {
				w.learn(receiver, t)
			}
			return w.library().callRows(t.Member(name).Calls, resolve.Anything, receiver, c)
		}
	}
	if receiver.Value.Kind == resolve.Unknown && passesInput(c) || receiver.Has(graph.Receiver) {
		w.specialiser().require(receiver, need{method: name})
	}
	switch {
	case w.conventions.Removers.Match(name):
		w.release(receiver, "", graph.Removes)
	case w.conventions.Registrars.Match(name) && !w.asksForWeak(c):
		for _, arg := range c.args {
			for _, o := range arg.values {
				if o.IsCallback() || w.enrols(name, o, c) {
					site := w.site(c.node)
					site.Value = arg.node
					w.link(receiver, o, graph.Hook, "", site).Strength = graph.Unknown
				}
			}
		}
	}
	return w.callUnknown(c)
}

func (w guesser) guessType(receiver *graph.Object, method string) *model.Type {
	if tensor := w.Models.Principal(model.Tensor); (receiver.Has(graph.IsTensor) || w.inForward() && !w.conventions.Removers.Match(method)) && tensor.Member(method) != nil && tensor.Member(method).Method {
		return tensor
	}
	for _, guess := range w.Models.Guesses(method) {
		if guess.Import == "" || w.Imports(w.Func.Module(), guess.Import) {
			return guess.Type
		}
	}
	return nil
}

// mayBeOwn reports whether a call that is named as a library's registrar fits a method of a class that the file defines or imports.
func (w guesser) mayBeOwn(receiver *graph.Object, t *model.Type, name string, c call) bool {
	if receiver.Has(graph.IsTensor) || t.Is(model.Container) || !slices.ContainsFunc(t.Member(name).Calls, holds) {
		return false
	}
	module := w.Func.Module()
	w.ReadsCode(module)
	return slices.ContainsFunc(module.Scope.Vars, func(v *ir.Var) bool {
		// Looking at an import reads its file, which only a class is worth.
		if !unicode.IsUpper([]rune(strings.TrimLeft(v.Name, "_") + "_")[0]) {
			return false
		}
		class := w.Var(v).Class
		if class == nil || class.Def == w.Func.Class || slices.Contains(class.Types, t) {
			return false
		}
		own := w.Member(class, name)
		return own.Kind == resolve.Method && accepts(own.Func, len(c.args)+1)
	})
}

// accepts reports whether f can be called with so many arguments.
func accepts(f *ir.Func, count int) bool {
	required, open := 0, false
	for _, param := range f.Params {
		if param.Has(ir.VarArgs | ir.VarKeywords) {
			open = true
		} else if !param.Bindings[0].Value().Present() {
			required++
		}
	}
	return required <= count && (open || count <= len(f.Params))
}

// learn records the type that a distinctive method has shown.
func (w guesser) learn(o *graph.Object, t *model.Type) {
	switch {
	case t.Is(model.Plain):
		o.Facts |= graph.Textual
	case t.Is(model.Tensor):
		o.Facts |= graph.IsTensor
	case o.Origin != graph.Root:
		o.Value = w.InstanceOf(t)
	}
}

func (w guesser) asksForWeak(c call) bool {
	return slices.ContainsFunc(c.args, func(arg argument) bool {
		return w.conventions.WeakFlags.Match(arg.name) && !arg.node.Is(ir.False)
	})
}

func (w guesser) callExternal(callee *resolve.Value, c call) values {
	if rows := callee.Calls; rows != nil || callee.Type != nil {
		value := w.InstanceOf(callee.Type)
		if callee.Type.Member("__missing__") != nil && c.node.Is(ir.Call) && w.Expr(c.node).Type == callee.Type {
			value = w.Expr(c.node) // defaultdict(list), with what its factory makes
		}
		return w.library().callRows(rows, value, nil, c)
	}
	dot := strings.LastIndexByte(callee.Name, '.')
	owner, name := callee.Name[:dot], callee.Name[dot+1:]
	// dict.__setitem__(self, ...) and Thread.__init__(self, ...) name the receiver first.
	if t := w.Models.Type(owner); t != nil && len(c.args) > 0 && len(c.args[0].values) > 0 {
		receiver := c.args[0].values[0]
		c.args = c.args[1:]
		if name == "__init__" {
			return w.library().callRows(w.Models.Calls(owner), resolve.Anything, receiver, c)
		} else if member := t.Member(name); member != nil {
			return w.library().callRows(member.Calls, resolve.Anything, receiver, c)
		}
	}
	result := w.callUnknown(c)
	if owner != "builtins" {
		w.guessKept(result[0], c, unicode.IsUpper([]rune(name)[0]))
		w.guessRegistered(owner, name, c)
	}
	return result
}

// guessRegistered goes by the name of a library's function that is called for its effect: it may put a callback in a table of that library, or take one out.
func (w guesser) guessRegistered(owner, name string, c call) {
	if w.statement != c.node || len(c.args) == 0 {
		return
	}
	table := func() *graph.Object {
		library, _, _ := strings.Cut(owner, ".")
		return w.root(nil, library+" callbacks", resolve.Anything, c.node)
	}
	switch {
	case w.conventions.Removers.Match(name):
		w.release(table(), "", graph.Removes)
	case w.conventions.Registrars.Match(name) && !w.asksForWeak(c):
		for _, arg := range c.args {
			for _, o := range arg.values {
				if mayBeCallback(o) || w.enrols(name, o, c) {
					site := w.site(c.node)
					site.Value = arg.node
					w.link(table(), o, graph.Hook, "", site).Strength = graph.Unknown
				}
			}
		}
	}
}

// enrols recognises `bus.add_listener(self)`.
func (w guesser) enrols(name string, o *graph.Object, c call) bool {
	return o.Has(graph.Receiver) && len(c.args) <= 2 && w.conventions.Enrollers.Match(name)
}

// mayBeCallback reports whether o is a callback, or an argument that a caller may show to be one.
func mayBeCallback(o *graph.Object) bool {
	return o.IsCallback() || o.Origin == graph.Param && (o.Value.Kind == resolve.Unknown || o.Has(graph.Callable))
}

// guessKept adds the unproven references from the result of unknown code to
// the callbacks it was given and, for a constructor, to the receiver.
func (w guesser) guessKept(result *graph.Object, c call, constructor bool) {
	if w.asksForWeak(c) {
		return
	}
	for _, arg := range c.args {
		if arg.star || arg.keywords {
			arg.values = w.allItems(arg.values, c.node)
		}
		for _, o := range arg.values {
			packed := o.Origin == graph.Made && o.Site.Op.Is(ir.Tuple) && arg.name != "" &&
				slices.ContainsFunc(o.Scan(), func(e *graph.Edge) bool { return e.To.Has(graph.Receiver) })
			if o.IsCallback() || packed || constructor && o.Has(graph.Receiver) {
				site := w.site(c.node)
				site.Value = arg.node
				e := w.link(result, o, graph.Part, "", site)
				e.Strength, e.Initial = graph.Unknown, true
			}
		}
	}
}
