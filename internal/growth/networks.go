package growth

import (
	"slices"
	"strconv"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// showsNoParameters reports whether the source of a network's class makes neither a parameter nor a layer, as that of a transform or a metric does not.
func (r *run) showsNoParameters(network *value) bool {
	class := network.class()
	if class == nil || class.Open || len(class.Types) != 1 || class.Types[0] != r.Models.Principal(model.Differentiable) {
		return false
	}
	return !slices.ContainsFunc(class.MRO, func(def *ir.Class) bool {
		r.ReadsCode(def.Scope.Module)
		return def.Op.Contains(func(n ir.Op) bool { return r.mayGiveParameters(class, n) })
	})
}

// mayGiveParameters reports whether an operation in a class makes a layer or a parameter, or uses a field as one.
func (r *run) mayGiveParameters(class *resolve.Class, n ir.Op) bool {
	mayBeLayer := func(n ir.Op) bool {
		if v := n.Arg(0).Var(); !n.Is(ir.Attr) || v == nil || v.Scope.Func == nil || v != v.Scope.Func.First() {
			return false
		}
		field := r.Member(class, n.Key())
		return field.Func == nil && field.Model == nil && field.Value.Kind != resolve.Plain && !r.onlyNamesFunctions(field.Var)
	}
	switch n.Code() {
	case ir.Call:
		callee := containerOf(n.Arg(0))
		made := r.Expr(callee)
		isLayer := made.Names(model.Differentiable|model.Trainable) && !made.Names(model.Stateless) || made.Kind == resolve.Definition && r.Class(made.Class.Def).Is(model.Differentiable)
		return isLayer || r.lists.Networks.Match(made.Name) || r.conventions.Adopters.Match(callee.Name()) || mayBeLayer(callee) || callee.Is(ir.Attr) && mayBeLayer(containerOf(callee.Arg(0)))
	case ir.For, ir.Clause:
		return n.Arg(1).Contains(mayBeLayer)
	}
	return false
}

func (r *run) onlyNamesFunctions(field *ir.Var) bool {
	return field != nil && !slices.ContainsFunc(field.Bindings, func(b ir.Binding) bool { return b.Kind != ir.Assigned || r.Expr(b.Value()).Kind != resolve.Function })
}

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

// parameters returns the list of a network's parameters, in which one stands for all.
func (r *run) parameters(network *value, method string, n ir.Op) *value {
	list, parameter := r.make(r.Literal(ir.List), n), r.guessAttribute(network, "(parameter)", n)
	parameter.facts, parameter.path = parameter.facts|isTrainable|isTensor|network.facts&isFrozen, ""
	if list.added = []*value{parameter}; strings.HasPrefix(method, "named_") {
		list = r.tuples(n, r.unknown(n), list)
	}
	list.turns = &turns{pace: Fixed}
	return list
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

// mayCutGraph reports whether a part of a forward pass runs with autograd off.
func (r *run) mayCutGraph(forward *ir.Func) bool {
	r.ReadsBody(forward)
	return forward.Code().Contains(func(n ir.Op) bool { return n.Is(ir.With) && r.Expr(n.Arg(0).Callee()).Names(model.NoGrad) })
}

func isFrozenNetwork(network *value) bool {
	return slices.ContainsFunc(network.lineage(), func(v *value) bool { return v.is(isFrozen) })
}

// mayBeFrozen reports whether the network may have nothing to train, as when code that the run has not been through has frozen it.
func (r *run) mayBeFrozen(network *value) bool {
	if r.showsNoParameters(network) {
		return true
	}
	modules := []*ir.Module{r.module}
	for _, v := range network.lineage() {
		if class := v.class(); class != nil {
			modules = append(modules, class.Def.Scope.Module)
		}
	}
	return slices.ContainsFunc(modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(r.index(m).freezers, func(f *ir.Func) bool { return !r.isSeen(f) })
	})
}
