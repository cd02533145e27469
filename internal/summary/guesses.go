package summary

import (
	"slices"
	"strings"
	"unicode"

	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/parser"
)

func (w *walker) escape(c call) {
	for _, arg := range c.args {
		mark(arg.values, graph.Escaped)
	}
}

func (w *walker) callUnknown(c call) values {
	w.escape(c)
	return w.unknown(c.node)
}

// callUnknownMethod calls a method of an object whose class is not known.
func (w *walker) callUnknownMethod(receiver *graph.Object, name string, c call) values {
	if receiver.Value.Kind == resolve.Unknown || receiver.Value.Class != nil && receiver.Value.Class.Open {
		if t := w.guessType(receiver, name); t != nil {
			if receiver.Value.Kind == resolve.Unknown && !t.Is(model.Container) {
				w.learn(receiver, t)
			}
			return w.callRows(t.Member(name).Calls, resolve.Anything, receiver, c)
		}
	}
	switch {
	case w.conventions.Removers.Match(name):
		w.release(receiver, "", graph.Removes)
	case w.conventions.Registrars.Match(name) && !w.asksForWeak(c):
		for _, arg := range c.args {
			for _, o := range arg.values {
				if o.IsCallback() {
					site := w.site(c.node)
					site.Value = arg.node
					w.link(receiver, o, graph.Hook, "", site).Strength = graph.Unknown
				}
			}
		}
	}
	return w.callUnknown(c)
}

func (w *walker) guessType(receiver *graph.Object, method string) *model.Type {
	if tensor := w.Models.Principal(model.Tensor); (receiver.Has(graph.IsTensor) || w.inForward() && !w.conventions.Removers.Match(method)) && tensor.Member(method) != nil && tensor.Member(method).Method {
		return tensor
	}
	for _, guess := range w.Models.Guesses(method) {
		if guess.Import == "" || w.scope.Module.Imports(guess.Import) {
			return guess.Type
		}
	}
	return nil
}

// learn records the type that a distinctive method has shown.
func (w *walker) learn(o *graph.Object, t *model.Type) {
	switch {
	case t.Is(model.Plain):
		o.Facts |= graph.Textual
	case t.Is(model.Tensor):
		o.Facts |= graph.IsTensor
	case o.Origin != graph.Root:
		o.Value = w.InstanceOf(t)
	}
}

func (w *walker) asksForWeak(c call) bool {
	return slices.ContainsFunc(c.args, func(arg argument) bool {
		return arg.name != "" && w.conventions.WeakFlags.Match(arg.name) && !arg.node.Is(parser.False)
	})
}

func (w *walker) callExternal(callee *resolve.Value, c call) values {
	if rows := w.Models.Calls(callee.Name); rows != nil || callee.Type != nil {
		value := w.InstanceOf(callee.Type)
		if callee.Type.Member("__missing__") != nil && c.node.Kind == parser.Call && w.Expr(c.node, w.scope).Type == callee.Type {
			value = w.Expr(c.node, w.scope) // defaultdict(list), with what its factory makes
		}
		return w.callRows(rows, value, nil, c)
	}
	dot := strings.LastIndexByte(callee.Name, '.')
	owner, name := callee.Name[:dot], callee.Name[dot+1:]
	// dict.__setitem__(self, ...) and Thread.__init__(self, ...) name the receiver first.
	if t := w.Models.Type(owner); t != nil && len(c.args) > 0 && len(c.args[0].values) > 0 {
		receiver := c.args[0].values[0]
		c.args = c.args[1:]
		if name == "__init__" {
			return w.callRows(w.Models.Calls(owner), resolve.Anything, receiver, c)
		} else if member := t.Member(name); member != nil {
			return w.callRows(member.Calls, resolve.Anything, receiver, c)
		}
	}
	result := w.callUnknown(c)
	if owner != "builtins" {
		w.guessKept(result[0], c, unicode.IsUpper([]rune(name)[0]))
	}
	return result
}

// guessKept adds the unproven references from the result of unknown code to
// the callbacks it was given and, for a constructor, to the receiver.
func (w *walker) guessKept(result *graph.Object, c call, constructor bool) {
	if w.asksForWeak(c) {
		return
	}
	for _, arg := range c.args {
		for _, o := range arg.values {
			packed := o.Origin == graph.Made && o.Site.Node.Kind == parser.Tuple && arg.name != "" &&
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
