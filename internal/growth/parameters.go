package growth

import (
	"slices"
	"strings"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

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
