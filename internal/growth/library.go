package growth

import (
	"slices"
	"strings"
	"unicode"

	"unleak/internal/model"
	"unleak/internal/resolve"
)

// libraryMember returns what the model of o's type has under name, or nil.
func (r *run) libraryMember(o *value, name string) *model.Member {
	if class := o.class(); class != nil {
		return r.Member(class, name).Model
	}
	if o.static.Kind == resolve.Instance {
		return o.static.Type.Member(name)
	}
	return nil
}

// rowsFor returns the rows for a method of o. If its type is not known, the method's name may show it.
func (r *run) rowsFor(o *value, name string) []*model.Call {
	if member := r.libraryMember(o, name); member != nil {
		return member.Calls
	}
	if rows := r.Models.Calls(o.path + "." + name); rows != nil {
		return rows
	}
	if o.static.Kind == resolve.Plain || o.static.Is(model.Container) {
		return nil
	}
	network, tensor := r.Models.Principal(model.Differentiable).Member(name), r.Models.Principal(model.Tensor).Member(name)
	if !o.hasSources() && r.usesTensors() && network != nil && (tensor == nil || !o.is(isTensor)) && o.class() == nil {
		return network.Calls
	}
	if tensor != nil && o.class() == nil && o.path == "" && r.usesTensors() {
		return tensor.Calls
	}
	for _, guess := range r.Models.Guesses(name) {
		if guess.Import == "" || r.imports(guess.Import) {
			return guess.Type.Member(name).Calls
		}
	}
	return nil
}

// imports reports whether the file in progress imports from the package.
func (r *run) imports(top string) bool {
	if r.frame == nil {
		return r.Imports(r.module, top)
	}
	return r.Imports(r.frame.function.Module(), top)
}

// callLibraryMethod calls a method that has no source.
func (r *run) callLibraryMethod(o *value, name string, callee *value, c call) *value {
	if o.callable != nil && o.function == nil && r.conventions.Removers.Match(name) {
		r.release(o.cacheWithin(), nil) // lookup.cache_clear()
	}
	if result := r.callOnSuper(o, name, c); result != nil {
		return result
	}
	if r.isNetwork(o, c.receiver().Name()) && name == resolve.Forward {
		return r.apply(o, c)
	}
	r.noteMethod(o, name, c)
	r.registerEntry(callee.path, name, c)
	if r.lists.Waiters.Match(callee.path) && r.repeat != nil && o.born < r.repeat.start {
		return r.computed(c.op, o).with(neverEnds)
	}
	if r.conventions.Parameters.Match(name) && r.isNetwork(o, "") {
		return r.parameters(o, name, c.op)
	}
	// accelerator.backward(loss)
	if r.conventions.Backwards.Match(name) && len(c.args) > 0 && !o.hasSources() && !o.is(isTensor) && c.args[0].name == "" {
		return r.callOpaque(name, c)
	}
	// A method of that name on what is not known is as often an autograd function's, or a data frame's.
	if rows := r.rowsFor(o, name); rows != nil && rows[0].Does != model.Visit {
		return r.callRows(rows, resolve.Anything, o, c)
	}
	r.missed[name] = r.missed[name] || o.static.Kind == resolve.Unknown && o.path == ""
	if r.conventions.Removers.Match(name) && !o.is(isText) {
		r.release(o, nil)
	}
	var result *value
	if o.path != "" || o.static.Kind != resolve.Unknown {
		result = r.callOpaque(name, c)
	} else {
		result = r.callUnknown(name, c)
	}
	r.readAll(o)
	result.after = append(result.after, o)
	if o.static.Is(model.Container) {
		result.turns = o.turns // keys()
	}
	// request.args.get("q"), or text.strip()
	if result.facts |= isGuess; len(c.args) > 0 && c.args[0].value.is(isConstant) && c.args[0].value.is(isText) && !r.conventions.FewValued.Match(name) {
		name = c.args[0].value.text
	}
	if r.varyPart(result, o, name); o.is(isText) && result.variety == nil {
		if r.spelled(result, c.values()...); len(c.args) == 1 && c.args[0].value.contents != nil {
			r.spelled(result, append(c.args[0].value.held(), c.args[0].value)...) // ":".join([kind, name])
		}
	}
	return result
}

func (r *run) callExternal(callee *value, c call) *value {
	name := callee.path
	if result := r.callBuiltin(name, c); result != nil {
		return result
	}
	r.registerEntry(name, model.LastName(name), c)
	r.switchGrad(name, c)
	rows, static := callee.static.Calls, r.InstanceOf(callee.static.Type)
	var result *value
	switch {
	case r.lists.Joiners.Match(name) && len(c.args) > 0:
		result = r.join(rows, static, c)
	case rows != nil || callee.static.Type != nil:
		result = r.callRows(rows, static, nil, c)
	case r.lists.Iterators.Match(name) && len(c.args) > 0 && !c.args[0].spread:
		if r.lists.Replayers.Match(name) {
			r.replay(c)
		}
		return c.args[0].value
	default:
		result = r.callOpaque(model.LastName(name), c)
	}
	if result.op == c.op {
		r.describe(result, callee, c)
	}
	return result
}

// describe adds what the lists of the models say about the result of a library's function.
func (r *run) describe(result, callee *value, c call) {
	name := callee.path
	constructs := callee.static.Type != nil || strings.IndexFunc(model.LastName(name), unicode.IsUpper) == 0
	if constructs {
		result.facts |= isMade
	}
	isAttribute := len(callee.static.Calls) > 0 && callee.static.Calls[0].Does == model.GetAttribute
	if (constructs || result.static.Kind == resolve.Unknown && !isAttribute) && !result.hasSources() && !result.static.Is(model.Tensor) && result.static.Kind != resolve.Plain {
		result.path = name
	}
	switch {
	case r.lists.Novel.Match(name):
		result.variety, result.path = r.novelty("`"+strings.TrimPrefix(name, "builtins.")+"()`"), ""
	case r.lists.Spellings.Match(name):
		r.spelled(result, c.values()...).path = ""
	case callee.variety != nil:
		result.variety, result.path, result.facts = callee.variety, "", result.facts|isGuess
		if first := c.find(0, "").value; first.is(isText) {
			r.varyPart(result, callee, first.text)
		}
	case r.lists.Batches.Match(name):
		result.turns = &turns{pace: Long, batches: true}
	case r.lists.Streams.Match(name):
		result.turns = &turns{pace: Long}
	case r.lists.Endless.Match(name):
		result.turns, result.facts = &turns{pace: Endless}, result.facts|isNumber
	case result.static.Is(model.Bounded) && result.contents != nil:
		result.limit = unknownLimit
	case r.lists.Networks.Match(name):
		result.facts |= isNetwork
	case r.lists.Differentiators.Match(name):
		r.differentiate(c, c.find(0, "outputs").value)
	}
	if result.static.Is(model.Differentiable) || result.is(isNetwork) {
		r.adoptLayers(result, c)
	}
	if result.static.Is(model.Trainable) || slices.ContainsFunc(c.args, func(arg argument) bool { return arg.value.is(isTrue) && r.conventions.GradientFlags.Match(arg.name) }) {
		result.facts |= isTrainable
	}
}

// join returns the result of `cat([old, new])` or `append(old, new)`.
func (r *run) join(rows []*model.Call, static *resolve.Value, c call) *value {
	parts := c.values()
	if first := parts[0]; first.contents != nil && len(first.parts) > 1 {
		parts = first.held()
	} else if first.static.Is(model.Container) || len(c.args) < 2 || c.args[1].name != "" || c.args[1].value.is(isNumber) && rows != nil {
		return r.callRows(rows, static, nil, c)
	}
	joined := r.derive(c.op, parts...)
	joined.from = parts
	return joined.with(isJoin)
}
