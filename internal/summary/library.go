package summary

import (
	"slices"
	"strings"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// library applies the rows of the models.
type library struct{ *walker }

func (w *walker) library() library { return library{w} }

// modelled is a call that a model row describes.
type modelled struct {
	call
	row      *model.Call
	receiver *graph.Object
	result   values
}

var roles = map[model.Role]graph.Role{
	"": graph.Part, model.AsPart: graph.Part, model.AsItem: graph.Item, model.AsKey: graph.Key,
	model.AsHook: graph.Hook, model.AsCacheKey: graph.CacheKey, model.AsSlot: graph.Slot,
	model.AsWrapped: graph.Wrapped, model.AsArgument: graph.Argument, model.AsTarget: graph.Target,
	model.AsFinalizer: graph.Finalizer, model.AsWeak: graph.Referent, model.AsWeakMethod: graph.WeakMethod,
}

// libraryConstructor returns what the library bases of class, which may be nil, do in __init__.
func (w library) libraryConstructor(class *resolve.Class) (rows []*model.Call) {
	if class == nil {
		return nil
	}
	for _, t := range class.Types {
		if !t.Is(model.Metaclass) {
			rows = append(rows, w.Models.Calls(t.Names[0])...)
		}
	}
	return rows
}

// callRows applies the rows for a call whose result is value unless one says otherwise.
func (w library) callRows(rows []*model.Call, value *resolve.Value, receiver *graph.Object, c call) values {
	m := modelled{call: c, receiver: receiver}
	for _, row := range rows {
		if resolve.Returns(row, c.node) {
			value = w.Named(row.Returns)
		}
	}
	switch {
	case len(rows) == 0:
		w.escape(c)
		m.result = w.static(value, c.node)
	case receiver != nil && w.Models.Type(rows[0].Names[0]) != nil:
		m.result = w.one(receiver) // a constructor that a subclass has called
	case value.Is(model.Immortal):
		m.result = w.one(w.root(nil, value.Type.Names[0], value, c.node))
	default:
		m.result = w.static(value, c.node)
	}
	for _, m.row = range rows {
		if len(m.row.Gives) > 0 {
			m.result = nil
			for _, name := range m.row.Gives {
				m.result = w.union(m.result, w.returned(m, name))
			}
		}
		if m.row.Does != "" {
			m.result = w.act(m)
		}
		for _, release := range m.row.Releases {
			w.applyRelease(m, release)
		}
		for _, hold := range m.row.Holds {
			w.applyHold(m, hold)
		}
		w.postpone(m)
	}
	if value.Is(model.Tensor) {
		w.autograd().noteGradientFlag(m.result, c)
	}
	return m.result
}

// returned returns an operand as a result. One item of a container is picked by
// the call's first argument.
func (w library) returned(m modelled, name string) values {
	container, item := strings.CutSuffix(name, "[]")
	vs := w.operand(m, container).values
	if !item {
		return vs
	}
	if container == model.Self && len(m.args) > 0 && m.args[0].node.Present() {
		mark(vs, graph.Consulted)
		return w.pickEach(vs, keyLabel(m.args[0].node), m.node)
	}
	return w.iterate(vs, m.node)
}

// operand returns what a row means by name.
func (w library) operand(m modelled, name string) argument {
	if container, item := strings.CutSuffix(name, "[]"); item {
		arg := w.operand(m, container)
		arg.values = w.allItems(arg.values, m.node)
		return arg
	}
	switch name {
	case model.Result:
		return argument{values: m.result}
	case model.Self:
		if m.receiver == nil {
			return argument{values: m.result}
		}
		return argument{values: w.one(m.receiver)}
	case model.Rest:
		return w.rest(m)
	}
	position := slices.Index(m.row.Params, name)
	if 0 <= position && position < m.row.PositionalOnly {
		name = ""
	}
	return w.argumentFor(m.call, position, name)
}

// rest returns the arguments that the row does not name.
func (w library) rest(m modelled) (rest argument) {
	for i, arg := range m.args {
		vs := arg.values
		switch {
		case arg.star || arg.keywords:
			vs = w.allItems(vs, m.node)
		case arg.name == "" && i < len(m.row.Params), slices.Contains(m.row.Params[m.row.PositionalOnly:], arg.name):
			continue
		}
		if len(vs) > 0 && (!rest.node.Present() || vs[0].IsCallback() || vs[0].Has(graph.Receiver)) {
			rest.node = arg.node
		}
		rest.values = append(slices.Clip(rest.values), vs...)
	}
	return rest
}

// passes reports whether the call gives the parameter that truth value.
func (w library) passes(m modelled, name string, want bool) bool {
	truth, known := w.truth(w.operand(m, name).node)
	return known && truth == want
}

func (w library) holders(m modelled, name, via string) values {
	if name == model.Process {
		return w.one(w.root(nil, via, resolve.Anything, m.node))
	}
	return w.operand(m, name).values
}

func (w library) applyRelease(m modelled, release model.Release) {
	if release.WhenNone != "" && !w.operand(m, release.WhenNone).node.Is(ir.None) {
		return
	}
	for _, holder := range w.holders(m, release.Holder, release.Via) {
		switch {
		case holder.Shape == graph.Attributes || holder.Shape == graph.Locals:
			if len(m.args) > 0 && m.args[0].node.Present() {
				w.removeItem(holder, keyLabel(m.args[0].node), m.node)
			}
		case release.All:
			w.release(holder, release.Via, graph.Clears)
		default:
			w.release(holder, release.Via, graph.Removes)
		}
	}
}

func (w library) applyHold(m modelled, hold model.Hold) {
	if hold.When != "" && !w.passes(m, hold.When, true) || hold.WhenFalse != "" && !w.passes(m, hold.WhenFalse, false) ||
		hold.Unless != "" && w.operand(m, hold.Unless).node.Present() && !w.passes(m, hold.Unless, false) {
		return
	}
	held := w.operand(m, hold.Value)
	if len(held.values) == 0 {
		return
	}
	role, label, site := roles[hold.As], hold.Via, w.site(m.node)
	site.Value = held.node
	if role == graph.Item && label == "" && hold.Holder == model.Result {
		label = anyItem
	}
	for _, holder := range w.holders(m, hold.Holder, hold.Via) {
		if holder.Has(graph.Empty) {
			continue
		}
		for _, o := range held.values {
			if hold.UnlessMethod && (!o.IsCallback() || o.Shape == graph.BoundMethod) {
				continue
			}
			e := w.hold(holder, o, role, label, site)
			e.Initial = holder.Origin == graph.Made && (hold.Holder == model.Result || role == graph.Wrapped)
			e.Hidden = e.Hidden || hold.Hidden
			if role != graph.Item && role != graph.Key {
				e.Library = m.row.Source
			}
			switch {
			case role == graph.Referent || role == graph.WeakMethod:
				e.Strength = graph.Weak
				o.Facts |= graph.Weakened
				if role == graph.WeakMethod {
					o.Facts |= graph.Unbound
				}
			case hold.Unproven, hold.PerTask && w.Func.Async, role == graph.Target && w.awaitsStart(holder, o):
				e.Strength = graph.Unknown
			}
			if role == graph.Argument && len(m.args) == 2 && m.args[1].positional() && !m.args[1].star {
				holder.Facts |= graph.TakesFirst
			}
			// loop.call_soon(callback) calls it although the program drops the result.
			if role == graph.Slot && hold.Holder == model.Result && !holder.Value.Is(model.WeakReference|model.WeakProxy) && w.statement == m.node {
				o.Facts |= graph.Escaped
			}
			if hold.Handle {
				e.Handle = first(m.result, nil)
			}
			if hold.While != "" {
				e.While = first(w.operand(m, hold.While).values, w.nothing)
			}
		}
	}
}
