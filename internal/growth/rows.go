package growth

import (
	"cmp"
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// modelled is a call that a row describes.
type modelled struct {
	call
	row *model.Call
	// self is the receiver, or nil.
	self, result *value
}

// callRows applies the rows for a call whose result is an instance of static unless one says otherwise.
func (r *run) callRows(rows []*model.Call, static *resolve.Value, self *value, c call) *value {
	for _, row := range rows {
		if resolve.Returns(row, c.op) {
			static = r.Named(row.Returns)
		}
	}
	m := modelled{call: c, self: self, result: r.make(static, c.op)}
	m.result.after = c.values()
	if self == nil {
		for i, arg := range c.args {
			if i > 0 || !slices.ContainsFunc(rows, fillsFirst) {
				r.readAll(arg.value)
			}
		}
	}
	switch {
	case static.Is(model.Immortal):
		m.result = r.kept(static, c)
	case static.Kind == resolve.Plain && self != nil && (self.is(isText) || self.variety != nil):
		if !r.conventions.FewValued.Match(c.op.Callee().Name()) {
			r.spelled(m.result, self)
		}
	case static.Kind == resolve.Plain && self != nil:
		m.result.facts |= isNumber // loss.item()
	case static.Kind == resolve.Instance && self == nil && len(rows) > 0:
		m.result.facts |= isMade
	case static.Type != nil && r.lists.Futures.Match(static.Type.Names[0]):
		m.result.facts |= isMade
	}
	for _, m.row = range rows {
		m.result = r.applyRow(m)
	}
	return m.result
}

// fillsFirst reports whether a function puts something into its first argument, as heappush does.
func fillsFirst(row *model.Call) bool {
	return len(row.Params) > 0 && len(row.Holds) > 0 && row.Holds[0].Holder == row.Params[0]
}

// kept returns what a library keeps under a name, such as a logger.
func (r *run) kept(static *resolve.Value, c call) *value {
	name := r.plain(c.op, isConstant)
	if len(c.args) > 0 {
		name = c.args[0].value
	}
	if r.varietyOf(name) != nil {
		return r.make(static, c.op)
	}
	return r.table(static.Type.Names[0]+name.label(), static, c.op)
}

// table returns the object of that name that lasts as long as the process.
func (r *run) table(name string, static *resolve.Value, n ir.Op) *value {
	if r.tables[name] == nil {
		r.tables[name] = &value{static: static, op: n, facts: isImmortal}
	}
	return r.tables[name]
}

func (r *run) applyRow(m modelled) *value {
	for _, name := range m.row.Gives {
		if given := r.given(m, name); given != nil && name == m.row.Gives[0] {
			m.result = given
		} else if given != nil && m.result.is(isGuess) && given.isObject() && m.result.home != nil {
			// table.get(key, []), which is stored next
			m.result.static, m.result.contents = given.static, &contents{}
		}
	}
	if m.row.Does != "" {
		m.result = r.act(m)
	}
	for _, released := range m.row.Releases {
		r.applyRelease(m, released)
	}
	for _, hold := range m.row.Holds {
		r.applyHold(m, hold)
	}
	if m.row.Adds != nil {
		r.applyAdds(m, m.row.Adds)
	}
	return m.result
}

// given returns an operand as a result.
func (r *run) given(m modelled, name string) *value {
	if name == model.Self+"[]" && m.self != nil && len(m.args) > 0 {
		factory := m.self.contents != nil && m.self.factory != nil
		if !factory {
			return r.item(m.self, m.args[0].value, store{place: m.op, holder: m.receiver()})
		}
		r.consult(r.noted(m.op), m.self, m.args[0].value)
		return r.pick(m.self, m.args[0].value.label(), m.op)
	}
	return r.operand(m, name).value
}

// operand returns what a row means by name. Its value is nil if the call has none.
func (r *run) operand(m modelled, name string) argument {
	if container, items := strings.CutSuffix(name, "[]"); items {
		arg := r.operand(m, container)
		if arg.value != nil && arg.value.static.Is(model.Mapping) && container == model.Self {
			r.readAll(arg.value)
			arg.value = r.someItem(arg.value, m.op)
		} else if arg.value != nil {
			arg.value = r.element(arg.value, m.op)
		}
		return arg
	}
	switch {
	case name == model.Result, name == model.Self && m.self == nil:
		return argument{value: m.result}
	case name == model.Self:
		return argument{value: m.self, op: m.receiver()}
	case name == model.Rest:
		rest := r.rest(m)
		if len(rest) == 0 {
			return argument{}
		}
		return argument{value: r.spelled(r.make(r.Literal(ir.Tuple), m.op), call{args: rest}.values()...), op: rest[0].op}
	}
	return m.find(slices.Index(m.row.Params, name), name)
}

// rest returns the arguments that the row does not name.
func (r *run) rest(m modelled) (rest []argument) {
	for i, arg := range m.args {
		if (arg.name != "" || i >= len(m.row.Params)) && !slices.Contains(m.row.Params, arg.name) {
			rest = append(rest, arg)
		}
	}
	return rest
}

func (r *run) applyRelease(m modelled, released model.Release) {
	holder := r.operand(m, released.Holder).value
	switch {
	case released.Via != "" && released.Via != "[]":
		r.noteRelease(released.Via, release{})
	case holder == nil:
	case released.All || len(m.args) == 0:
		r.release(holder, nil)
	default:
		r.release(holder, m.args[0].value)
	}
}

func (r *run) applyHold(m modelled, hold model.Hold) {
	passes := func(name string, truth fact) bool { return r.operand(m, name).value.is(truth) }
	if hold.When != "" && !passes(hold.When, isTrue) || hold.WhenFalse != "" && !passes(hold.WhenFalse, isFalse) ||
		hold.Unless != "" && r.operand(m, hold.Unless).value != nil && !passes(hold.Unless, isFalse) {
		return
	}
	if hold.As == model.AsArgument && m.result.callable != nil {
		m.result.frozen = r.rest(m)
		return
	}
	held, holder := r.operand(m, hold.Value), r.operand(m, hold.Holder)
	if held.value == nil {
		return
	}
	at := store{place: m.op, value: held.op, holder: holder.op}
	if container, items := strings.CutSuffix(hold.Value, "[]"); items {
		at.whole = r.operand(m, container).value
	}
	switch {
	case hold.As == model.AsHook:
		r.applyHook(m, hold, held.value, at)
	case hold.As == model.AsFinalizer:
		r.handOver(held.value)
	case holder.value == nil || hold.Unproven:
		r.escape(held.value)
	case hold.As == model.AsWrapped && holder.value.static.Is(model.Mapping):
		holder.value.factory = held.value
	case hold.As == model.AsWrapped && holder.value.static.Is(model.Callback):
		holder.value.callable = &callable{wrapped: held.value}
	case hold.As == model.AsTarget && held.value.callable != nil:
		r.startThread(m, held.value)
	case holder.value.op == m.op && holder.value.contents != nil:
		holder.value.added = append(holder.value.added, held.value)
		holder.value.turns = cmp.Or(at.whole, held.value).turns
	case hold.As == model.AsItem:
		r.add(holder.value, nil, held.value, at)
	case hold.As == model.AsKey:
		r.add(holder.value, held.value, held.value, at)
	}
}

// act performs the behaviour that a row names, and returns the call's result.
func (r *run) act(m modelled) *value {
	c := m.call
	if m.self != nil {
		c = c.after(argument{value: m.self, op: m.receiver()})
	}
	first, second, third := c.find(0, "").value, c.find(1, "").value, c.find(2, "")
	named := second.is(isConstant) && second.is(isText)
	switch does := m.row.Does; {
	case does == model.Update:
		r.update(r.operand(m, model.Self).value, m.call)
	case does == model.Super:
		return r.super(m.op)
	case does == model.Defer:
		r.startTask(m, m.find(0, "coro"))
	case first == nil:
	case does == model.GetAttribute && named:
		return r.attribute(first, second.text, m.op)
	case does == model.SetAttribute && named && third.value != nil:
		r.setAttribute(first, second.text, third.value, store{place: m.op, value: third.op})
	case does == model.SetAttribute:
		r.escape(third.value)
	case does == model.TypeOf:
		return r.typeOf(first, m.op)
	case does == model.Zip:
		return r.tuples(m.op, c.values()...)
	case does == model.Enumerate:
		return r.tuples(m.op, nil, first)
	case does == model.Pairs:
		return r.pairs(first, m.op)
	case does == model.SetDefault && second != nil && third.value != nil:
		return r.setDefault(first, second, third.value, store{place: m.op, value: third.op, holder: m.receiver()})
	case does == model.CallsLater && len(m.args) > 0:
		r.inBackground(m.args[0].value, call{m.op, m.args[1:]})
	default:
		return r.actOnTensors(m, c)
	}
	return m.result
}
