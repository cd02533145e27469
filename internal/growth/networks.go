package growth

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// isNetwork reports whether v has parameters, going by its name if there is one and nothing else is known.
func (r *run) isNetwork(v *value, name string) bool {
	switch {
	case v.static.Is(model.Differentiable):
		return !v.static.Is(model.Stateless)
	case v.is(isNetwork):
		return true
	case name == "" || v.callable != nil || v.static.Kind != resolve.Unknown || v.hasSources() || v.path != "" && !strings.HasSuffix(v.path, ".from_pretrained"):
		return false
	}
	return r.conventions.Networks.Match(strings.ToLower(name)) && r.usesTensors()
}

// adoptLayers makes a library's network the owner of those that it is built from.
func (r *run) adoptLayers(network *value, c call) {
	for i, arg := range c.args {
		if arg.value.static.Is(model.Differentiable) || arg.value.is(isNetwork) {
			r.put(r.itemCell(network, strconv.Itoa(i)), arg.value)
			network.facts |= arg.value.facts & isFrozen
		}
	}
}

// apply returns the output of a network or a loss module.
func (r *run) apply(network *value, c call) *value {
	inside := r.inNetwork
	r.inNetwork = true
	var result *value
	if forward := r.method(network, resolve.Forward); forward != nil && forward.Module() == r.module && r.follows(forward) {
		result = r.callMethod(network, resolve.Forward, c)
	} else {
		result = r.applyOpaque(network, c)
	}
	r.inNetwork = inside
	unexplained := result.static.Kind == resolve.Unknown && !result.isObject() && !result.hasSources()
	if unexplained && len(result.after) > 0 {
		// Code that is not understood has made it, from what has a graph.
		if opaque := r.computed(c.op, result); !slices.ContainsFunc(result.after, func(v *value) bool { return v.static.Is(model.Tensor) && !v.hasSources() }) {
			r.startGraph(opaque, network)
			result = opaque.with(isOpaque)
		}
	}
	if !inside {
		r.fireHooks(network, result, c)
	}
	return result
}

func (r *run) applyOpaque(network *value, c call) *value {
	result := r.derive(c.op, c.values()...)
	result.facts &^= isTensor
	forward := r.method(network, resolve.Forward)
	if forward != nil {
		r.visits[forward] |= skipped
		if r.function(forward).noGrad {
			return r.computed(c.op)
		}
	}
	switch {
	case network.static.Is(model.Stateless), r.conventions.LossFunctions.Match(c.op.Callee().Name()):
		if result.facts |= isTensor | isScalar | isOpaque; len(c.args) > 0 {
			c.args[0].value.facts |= isTensor
		}
	default:
		if r.startGraph(result, network); network.static.Type == nil {
			result.facts |= isOpaque
		}
		if forward != nil && result.is(isSource) && r.mayCutGraph(forward) {
			result.facts = result.facts&^isSource | mayBeSource
		}
	}
	// A container of layers runs those that have source.
	for _, layer := range network.held() {
		if forward := r.method(layer, resolve.Forward); network.class() == nil && forward != nil && forward.Module() == r.module {
			r.apply(layer, call{c.op, []argument{{value: result}}})
		}
	}
	return result
}

// mayCutGraph reports whether a part of a forward pass runs with autograd off, or gives labels in place of scores.
func (r *run) mayCutGraph(forward *ir.Func) bool {
	r.ReadsBody(forward)
	return forward.Code().Contains(func(n ir.Op) bool {
		return n.Is(ir.With) && r.Expr(n.Arg(0).Callee()).Names(model.NoGrad) || n.Is(ir.Attr) && r.conventions.Taggers.Match(n.Name())
	})
}
