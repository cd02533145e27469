package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// frame is a call in progress.
type frame struct {
	function *ir.Func
	cells    []*cell
	born     int32
	// outer is the call that has defined the function.
	outer *frame
	// caller has made the call, within the statement from.
	caller     *frame
	call, from ir.Op
	args       []argument
	// depth counts the callers, and abroad those of them, and this call, that are in other files.
	depth, abroad int
	grad          gradMode

	statement       ir.Op
	result, yielded *value
}

// source returns the function, or nil at module level.
func (f *frame) source() *ir.Func {
	if f == nil || f.function.IsBody() {
		return nil
	}
	return f.function
}

type call struct {
	op   ir.Op
	args []argument
}

// receiver returns the operation that a method is called on.
func (c call) receiver() ir.Op {
	if callee := c.op.Callee().Source(); callee.Is(ir.Attr) {
		return callee.Arg(0)
	}
	return c.op
}

type argument struct {
	name  string
	value *value
	op    ir.Op
	// key is that of a part of a dict.
	key *value
	// spread stands for any number of arguments.
	spread bool
}

// find returns the argument at a position or under a name. Its value is nil if there is none.
func (c call) find(position int, name string) argument {
	for i, arg := range c.args {
		if arg.name == "" && i == position && !arg.spread || name != "" && arg.name == name {
			return arg
		}
	}
	return argument{}
}

func (c call) values() []*value {
	all := make([]*value, len(c.args))
	for i, arg := range c.args {
		all[i] = arg.value
	}
	return all
}

func (c call) after(first ...argument) call {
	if len(first) == 0 {
		return c
	}
	return call{c.op, slices.Concat(first, c.args)}
}

// These bound what is followed: the calls in progress, those in other files, and the calls of one function from one start.
const maxDepth, maxAbroad, maxVisits = 12, 4, 12

// smallFunction is the number of operations in a function of about ten lines.
const smallFunction = 100

// call runs a Call, with any more arguments after its own.
func (r *run) call(n ir.Op, more ...argument) *value {
	callee, c := r.eval(n.Arg(0)), call{op: n, args: r.argumentSlab.Take(n.Len() - 1)[:0]}
	for _, operand := range n.Args(1) {
		switch operand.Code() {
		case ir.Keyword:
			c.args = append(c.args, argument{name: operand.Name(), value: r.eval(operand.Arg(0)), op: operand.Arg(0)})
		case ir.Star, ir.Stars:
			packed := r.eval(operand.Arg(0))
			if packed.contents != nil && len(packed.added) == 0 && (packed.is(isGuess) && packed.turns != nil || packed.op.Is(ir.Tuple)) {
				c.args = append(c.args, packed.parts...)
			} else if keywords, known := packed.keywords(); known && operand.Is(ir.Stars) {
				c.args = append(c.args, keywords...)
			} else {
				c.args = append(c.args, argument{value: r.element(packed, operand), op: operand, spread: true})
			}
		default:
			c.args = append(c.args, argument{value: r.eval(operand), op: operand})
		}
	}
	r.registerRoute(n.Arg(0), c)
	if len(c.args) > 0 && r.conventions.Placers.Match(n.Arg(0).Name()) {
		for _, arg := range c.args {
			arg.value.facts |= isPlaced
		}
	}
	c.args = append(c.args, more...)
	return r.invoke(callee, c)
}

// method returns the source of an instance's method, or nil.
func (r *run) method(o *value, name string) *ir.Func {
	if class := o.class(); class != nil {
		if m := r.Member(class, name); m.Kind == resolve.Method {
			return m.Func
		}
	}
	return nil
}

func (r *run) callMethod(o *value, name string, c call) *value {
	return r.invoke(r.attribute(o, name, c.op), c)
}

func (r *run) invoke(callee *value, c call) *value {
	if r.start.nesting > 4*maxDepth {
		return r.skip(nil, c)
	}
	r.start.nesting++
	defer func() { r.start.nesting-- }()
	switch kind := callee.static.Kind; {
	case callee.callable != nil:
		return r.callFunction(callee.callable, c)
	case kind == resolve.Definition, kind == resolve.SomeClass && callee.static.Class != nil:
		return r.construct(callee.static.Class, c)
	case kind == resolve.External:
		return r.callExternal(callee, c)
	case r.isNetwork(callee, c.op.Callee().Name()), callee.static.Is(model.Differentiable):
		return r.apply(callee, c)
	case r.method(callee, "__call__") != nil:
		return r.callMethod(callee, "__call__", c)
	case callee.path == resolve.NamedTuple:
		return r.namedTuple(callee, c)
	case callee.is(isGuess) && callee.owner() != nil && !callee.home.isItem:
		return r.callLibraryMethod(callee.owner(), callee.home.name, callee, c)
	}
	return r.callUnknown(c.op.Callee().Name(), c)
}

func (r *run) callFunction(f *callable, c call) *value {
	if f.function != nil {
		return r.follow(f, c)
	}
	if c = c.after(f.frozen...); f.self != nil {
		c = c.after(argument{value: f.self, op: c.receiver()})
	}
	if f.cache != nil && len(c.args) == 0 {
		return r.madeOnce(f, c)
	}
	guard, grad := r.guard, r.grad
	if f.once || f.cache != nil {
		r.guard = r.onceFor(c.values(), guard)
	}
	if f.noGrad {
		r.grad = gradIsOff
	}
	result := r.invoke(f.wrapped, c)
	if r.guard, r.grad = guard, grad; f.cache != nil {
		r.record(&Addition{Kind: Entry, holder: f.cache, key: r.spelled(r.make(r.Literal(ir.Tuple), c.op), c.values()...), value: result, memoizer: f.cache.op}, store{place: c.op})
		r.consult(r.noted(c.op), f.cache, result)
	}
	return result
}

// follows reports whether a call of f is worth following. Code in other files is, if it is small or known to repeat.
func (r *run) follows(f *ir.Func) bool {
	s := r.start
	if r.recalling > 0 || s.steps <= 0 || s.visits[f] >= maxVisits {
		return false
	}
	if r.frame == nil {
		return true
	}
	for caller := r.frame; caller != nil; caller = caller.caller {
		if caller.function == f {
			return false
		}
	}
	if f.Module() != r.module {
		return r.frame.abroad < maxAbroad && r.frame.depth < maxDepth && !s.shallow && (r.fastest() >= Long || f.Op.Size() <= smallFunction)
	}
	return r.frame.depth < maxDepth && (!s.shallow || r.frame.depth == 0 && s.deepens)
}

// follow runs a function with source.
func (r *run) follow(callee *callable, c call) *value {
	f := callee.function
	if callee.self != nil {
		c = c.after(argument{value: callee.self, op: c.receiver()})
	}
	if !r.follows(f) {
		return r.skip(f, c)
	}
	if err := r.ctx.Err(); err != nil {
		panic(err)
	}
	r.ReadsBody(f)
	r.start.visits[f]++
	if r.visits[f] |= followed; r.start.entry != nil {
		r.visits[f] |= fromEntry
	}
	if r.start.isReached() {
		r.visits[f] |= inEarnest
	}
	r.noteRepeat(f)
	saved := r.position
	called := r.frameSlab.With(frame{function: f, cells: r.cellLists.Take(int(f.Slots)), born: r.tick(), outer: callee.outer, caller: r.frame, call: c.op, args: c.args, grad: r.grad, statement: f.Op})
	if caller := r.frame; caller != nil {
		called.from, called.depth, called.abroad = caller.statement, caller.depth+1, caller.abroad
	}
	if f.Module() != r.module {
		called.abroad++
	}
	r.frame, r.gone = called, ir.Absent
	if f.Name == resolve.Forward && f.Class != nil && r.Class(f.Class).Is(model.Differentiable) {
		r.inNetwork = true
	}
	if f.Generator {
		called.yielded = r.make(r.Literal(ir.List), c.op)
	}
	r.bindParameters(c)
	loops := r.start.endless
	if f.Kind == ir.Lambda {
		called.result = r.eval(f.Code())
	} else {
		r.block(f.Code())
	}
	r.position = saved
	result := called.result
	switch {
	case f.Generator:
		result = called.yielded
	case result == nil:
		result = r.plain(c.op, isNone)
	}
	if f.Async && r.start.endless > loops {
		result, r.start.endless = r.computed(c.op, result).with(neverEnds), loops // It holds up only what awaits it.
	}
	return result
}

func (r *run) bindParameters(c call) {
	f := r.frame.function
	named := func(name string) bool {
		return slices.ContainsFunc(f.Params, func(v *ir.Var) bool { return v.Name == name })
	}
	spread := slices.IndexFunc(c.args, func(arg argument) bool { return arg.spread })
	for i, v := range f.Params {
		var given *value
		switch {
		case v.Has(ir.VarArgs | ir.VarKeywords):
			code := ir.Tuple
			if v.Has(ir.VarKeywords) {
				code = ir.Dict
			}
			given = r.make(r.Literal(code), f.Op).with(isGuess)
			if spread < 0 {
				given.turns = &turns{pace: Fixed}
			}
			for j, arg := range c.args {
				if v.Has(ir.VarArgs) && j >= i && arg.name == "" || v.Has(ir.VarKeywords) && arg.name != "" && !named(arg.name) {
					given.parts = append(given.parts, arg)
				}
			}
			r.spelled(given, given.held()...)
		case v.Has(ir.KeywordOnly):
			given = c.find(-1, v.Name).value
		default:
			given = c.find(i, v.Name).value
		}
		switch {
		case given != nil:
		case spread >= 0:
			given = r.computed(f.Op, c.args[spread].value)
		default:
			given = r.defaultOf(v)
		}
		r.put(r.variable(v), given)
	}
}

// defaultOf returns the one object that every call gets for a parameter.
func (r *run) defaultOf(v *ir.Var) *value {
	n := v.Bindings[0].Value()
	if !n.Present() || n.IsConstant() {
		return r.literal(n)
	}
	c := r.outside[v]
	if c == nil {
		c = &cell{variable: v, name: v.Name}
		r.outside[v] = c
		saved := r.position
		r.position = position{recalling: r.recalling + 1}
		made := r.eval(n)
		if r.position = saved; made.home == nil {
			made.facts |= isDefault
		}
		r.put(c, made)
	}
	return c.value
}

// skip stands for a call of f, which may be nil, that is not followed.
func (r *run) skip(f *ir.Func, c call) *value {
	result := r.computed(c.op, c.values()...)
	for i, arg := range c.args {
		if i > 0 || f == nil || f.Name != "__init__" {
			r.escape(arg.value)
			r.readAll(arg.value)
		}
	}
	if f == nil {
		return result
	}
	if r.recalling == 0 {
		r.visits[f] |= skipped
	} else if r.ReadsBody(f); len(f.Returns) == 1 && f.Code().Len() == 1 && f.Returns[0].Size() <= 2 && f.Returns[0].Display() != ir.Absent {
		return r.eval(f.Returns[0]) // self.rows = self.new_rows()
	}
	if static := r.Result(f); static.Var != nil {
		return r.static(static, c.op)
	} else if static.Kind == resolve.Instance && !static.Is(model.Container) {
		result.static = static
	}
	return result
}

// callUnknown calls what neither source nor a model describes.
func (r *run) callUnknown(name string, c call) *value {
	result := r.callOpaque(name, c)
	for _, arg := range c.args {
		r.escape(arg.value)
	}
	return result
}

// callOpaque goes by the name of the callee.
func (r *run) callOpaque(name string, c call) *value {
	switch {
	case r.conventions.Backwards.Match(name):
		r.differentiate(c, c.values()...)
	case r.conventions.Takers.Match(name):
		for _, arg := range c.args {
			r.escape(arg.value)
		}
	case r.conventions.Runners.Match(name):
		if i := slices.IndexFunc(c.args, func(arg argument) bool { return arg.value.callable != nil }); i >= 0 {
			r.inBackground(c.args[i].value, call{c.op, c.args[i+1:]})
		}
	case r.conventions.LossFunctions.Match(name) && slices.ContainsFunc(c.args, func(arg argument) bool { return arg.value.hasSources() }):
		loss := r.derive(c.op, c.values()...)
		c.args[0].value.facts |= isTensor
		return loss.with(isTensor | isScalar | isOpaque)
	}
	for _, arg := range c.args {
		r.readAll(arg.value)
		r.handOver(arg.value)
	}
	return r.computed(c.op, c.values()...)
}

// inBackground runs what a thread or an executor will.
func (r *run) inBackground(target *value, c call) (endless bool) {
	background, loops := r.background, r.start.endless
	r.background = true
	r.invoke(target, c)
	endless, r.background, r.start.endless = r.start.endless > loops, background, loops
	return endless
}
