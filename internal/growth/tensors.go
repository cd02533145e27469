package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// gradMode says whether autograd records what is computed.
type gradMode uint8

const (
	gradIsOn gradMode = iota
	gradMayBeOff
	gradIsOff
)

// backward is a backward pass.
type backward struct {
	roots   []*value
	clock   int32
	retains bool
	// reached are the values that the roots were computed from, once the run has ended.
	reached map[*value]bool
}

func (r *run) usesTensors() bool {
	top, _, _ := strings.Cut(r.Models.Principal(model.Tensor).Names[0], ".")
	return r.Imports(r.module, top) || r.imports(top) || r.start != nil && r.start.entry != nil && slices.ContainsFunc(r.lists.TensorPackages, r.imports)
}

func (r *run) mode() gradMode {
	if r.gradOff {
		return gradIsOff
	}
	return r.grad
}

// gradUnder returns the mode inside `with manager:`.
func (r *run) gradUnder(manager *value, n ir.Op) gradMode {
	switch {
	case r.lists.GradSwitches.Match(manager.path):
		return r.gradSetBy(manager.after)
	case manager.static.Is(model.NoGrad) && len(manager.after) > 0 && manager.after[0].is(isFalse):
		return gradIsOn // inference_mode(False)
	case manager.static.Is(model.NoGrad), r.conventions.NoGrads.Match(n.Callee().Name()):
		return gradIsOff
	case manager.op.Is(ir.Call) && manager.path != "" || manager.static.Kind == resolve.Instance:
		return r.grad
	}
	// with torch.no_grad() if testing else nullcontext():
	if manager.is(isEither|isGuess) && !n.Is(ir.Call) && !n.Is(ir.Attr) {
		return max(r.grad, gradMayBeOff)
	}
	return r.grad
}

func (r *run) gradSetBy(args []*value) gradMode {
	switch {
	case len(args) == 0 || args[0].is(isTrue):
		return gradIsOn
	case args[0].is(isFalse):
		return gradIsOff
	}
	return gradMayBeOff
}

// switchGrad does `set_grad_enabled(flag)` as a statement.
func (r *run) switchGrad(name string, c call) {
	if len(c.args) > 0 && r.recalling == 0 && r.lists.GradSwitches.Match(name) {
		r.gradOff = r.gradSetBy(c.values()) != gradIsOn
	}
}

// setGradientFlag does `o.requires_grad = flag`. For one of a network's parameters it freezes them all.
func (r *run) setGradientFlag(o, flag *value) {
	if flag.is(isTrue) {
		o.facts |= isTrainable
		return
	}
	o.facts = o.facts&^isTrainable | isFrozen
	if owner := o.owner(); owner != nil && o.is(isGuess) {
		owner.facts |= isFrozen
	}
	for _, source := range o.after {
		if source != nil && r.isNetwork(source, "") {
			source.facts |= isFrozen
		}
	}
}

// derive returns a value that is computed from the operands, and keeps their graphs.
func (r *run) derive(n ir.Op, operands ...*value) *value {
	v := r.computed(n, operands...)
	if r.mode() == gradIsOff {
		return v
	}
	for _, operand := range operands {
		if operand.is(isTrainable) && !operand.is(isFrozen) {
			r.startGraph(v, operand.owner())
		}
		v.facts |= operand.facts & isTensor
	}
	v.from = operands
	return v
}

func (r *run) startGraph(v, network *value) {
	if v.network = network; r.mode() == gradIsOn {
		v.facts |= isSource
	} else if r.mode() == gradMayBeOff {
		v.facts |= mayBeSource
	}
}

// mayHaveGraph is a quick test, for what is worth recording.
func (r *run) mayHaveGraph(v *value) bool {
	return !v.is(isConstant|isNumber|isText) && r.usesTensors()
}

// actOnTensors performs an autograd action. The receiver is the first argument of c.
func (r *run) actOnTensors(m modelled, c call) *value {
	first := c.find(0, "").value
	switch m.row.Does {
	case model.Derive, model.Convert, model.Select:
		if slices.ContainsFunc(c.args, func(arg argument) bool { return r.lists.Discrete.Match(arg.value.path) }) {
			return m.result.with(isTensor) // scores.to(torch.long)
		}
		if m.row.Does == model.Convert {
			c.args = c.args[:1]
		}
		for _, arg := range c.args {
			if r.readAll(arg.value); arg.value.contents == nil && !arg.value.is(isConstant|isNumber) {
				arg.value.facts |= isTensor
			} else if arg.value.contents != nil {
				arg.value.facts |= isStacked
			}
		}
		v := r.derive(m.op, c.values()...).with(isTensor)
		reduces := len(c.args) == 1 && r.conventions.Reductions.Match(m.op.Callee().Name())
		if reduces || first.is(isScalar) || r.conventions.LossFunctions.Match(m.op.Callee().Name()) {
			v.facts |= isScalar
		}
		// `x.max(0)` gives values and indices, as `x.sort()` does. `x.max()` and `max(x, y)` give one tensor.
		alongAnAxis := len(c.args) > 1 && (c.args[1].value.is(isNumber) || c.args[1].name != "")
		if name := m.op.Callee().Name(); m.row.Does == model.Select && (alongAnAxis || name != "max" && name != "min") {
			v.facts = v.facts&^isTensor | isPair
		}
		return v
	case model.Detach:
		return m.result.with(isTensor | first.facts&isScalar)
	case model.DetachInPlace:
		if home := first.home; home != nil {
			home.resets = append(home.resets, r.now(release{}))
		}
		r.release(first, nil)
		first.from, first.facts = nil, first.facts&^(isSource|mayBeSource)
	case model.Backward:
		r.differentiate(c, first)
	}
	return m.result
}

// differentiate notes a backward pass. A loop that has one is a training loop.
func (r *run) differentiate(c call, roots ...*value) {
	retains := slices.ContainsFunc(c.args, func(arg argument) bool { return r.conventions.RetainFlags.Match(arg.name) && !arg.value.is(isFalse) })
	r.backwards = append(r.backwards, backward{roots: roots, clock: r.tick(), retains: retains})
	r.start.setsMode = true
	if p := r.repeat; p != nil && p.IsLoop() && p.pace == Unknown {
		p.pace = Long
	}
	// It has a graph, and so has the only tensor that it is computed from.
	for v := c.find(0, "").value; v != nil && !v.is(isConstant|isDifferentiated) && v.contents == nil; {
		v.facts |= isDifferentiated | isTensor
		candidates := slices.DeleteFunc(slices.Clone(v.from), func(operand *value) bool { return operand.is(isConstant | isNumber) })
		if v = nil; len(candidates) == 1 {
			v = candidates[0]
		}
	}
}

// keepsGraphOf reports whether v keeps the graph of old, through what the innermost loop or call has computed.
func (r *run) keepsGraphOf(v, old *value) (keeps bool) {
	r.search(func(v *value) []*value {
		r.start.steps--
		if keeps = keeps || v == old; keeps || v.born < min(old.born, r.repeat.start) {
			return nil
		}
		if v.contents != nil {
			return slices.Concat(v.from, v.held())
		}
		return v.from
	}, v)
	return keeps
}

// markUses works out what each backward pass reaches, and what code out of sight can get at.
func (r *run) markUses() {
	sources := func(v *value) []*value {
		if v.class() != nil && r.isNetwork(v, "") {
			return nil
		}
		return slices.Concat(v.from, v.after, v.held())
	}
	for i := range r.backwards {
		b := &r.backwards[i]
		b.reached = map[*value]bool{}
		r.search(func(v *value) []*value {
			// An attribute leads to what its object was computed from, and not to the other attributes.
			if b.reached[v] = true; v.contents == nil {
				return slices.Concat(v.from, v.after)
			}
			return sources(v)
		}, b.roots...)
	}
	r.search(func(v *value) []*value {
		v.facts |= isHandedOut
		if v.is(isGuess) && v.contents == nil && len(v.from) == 0 {
			return v.held()
		}
		return slices.Concat(v.from, v.after, v.held())
	}, r.escaped...)
}
