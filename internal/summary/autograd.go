package summary

import (
	"slices"
	"strconv"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// autograd follows tensors' graphs.
type autograd struct{ *walker }

func (w *walker) autograd() autograd { return autograd{w} }

// context returns the ctx of an autograd function's forward or setup_context, or nil.
func (w *heap) context() *graph.Object {
	if len(w.Params) == 0 || w.Params[0] == nil || w.Func.Class == nil || w.Func.Name == resolve.Backward || !w.Params[0].Value.Type.Is(model.AutogradContext) {
		return nil
	}
	return w.Params[0]
}

// inForward reports whether the code runs inside an autograd function, where
// anything with a tensor's methods is a tensor.
func (w *heap) inForward() bool { return w.context() != nil }

// enterAutograd marks the inputs that are tensors.
func (w autograd) enterAutograd() {
	if !w.inForward() {
		return
	}
	w.noGrad++
	for _, position := range w.tensorInputs(w.Class(w.Func.Class)) {
		switch {
		case w.Func.Name == resolve.SetupContext && len(w.Params) > 1 && w.Params[1] != nil:
			mark(w.pick(w.Params[1], strconv.Itoa(position), w.Func.Op), graph.IsTensor)
		case position+1 < len(w.Params) && w.Params[position+1] != nil && w.Params[position+1].Value.Kind == resolve.Unknown:
			w.Params[position+1].Facts |= graph.IsTensor
		}
	}
}

// tensorInputs returns the positions of the inputs that get a gradient. An only
// input does, or the function would have nothing to differentiate. Until
// backward is written, the first is taken to.
func (w autograd) tensorInputs(class *resolve.Class) []int {
	if forward := w.Member(class, resolve.Forward).Func; forward != nil {
		inputs := forward.Params
		if w.Func == forward {
			inputs = inputs[1:] // ctx
		}
		if len(inputs) == 1 && !inputs[0].Has(ir.VarArgs) {
			return []int{0}
		}
	}
	if backward := w.Member(class, resolve.Backward).Func; backward != nil && len(backward.Returns) > 0 {
		return gradients(backward)
	}
	return []int{0}
}

// gradients returns the positions at which backward returns something but None.
func gradients(backward *ir.Func) (positions []int) {
	for _, returned := range backward.Returns {
		if !returned.Is(ir.Tuple) {
			// `grad * scale` is one gradient, and `(grad,) + rest` any number.
			if returned.Is(ir.Operate) && !returned.Arg(0).Is(ir.Tuple) && returned.Len() == 2 {
				positions = append(positions, 0)
			}
			continue
		}
		for i, part := range returned.Args(0) {
			if part.Is(ir.Star) {
				break
			}
			if !part.Is(ir.None) && !onlyNone(part.Var(), backward) {
				positions = append(positions, i)
			}
		}
	}
	return positions
}

func onlyNone(v *ir.Var, f *ir.Func) bool {
	return v != nil && v.Scope == f.Scope && !slices.ContainsFunc(v.Bindings, func(b ir.Binding) bool { return !b.Value().Is(ir.None) })
}

// markOutputs links each differentiable output to ctx, which is its grad_fn.
func (w autograd) markOutputs() {
	ctx := w.context()
	if ctx == nil {
		return
	}
	outputs := w.Returns
	if w.Func.Name == resolve.SetupContext && len(w.Params) > 2 && w.Params[2] != nil {
		outputs = w.one(w.Params[2])
	}
	for _, o := range outputs {
		if !o.Has(graph.IsTensor) && (o.Value.Is(model.Sequence) || o.Origin == graph.Param) {
			for _, e := range o.Scan() {
				if e.Role == graph.Item {
					outputs = append(slices.Clip(outputs), e.To)
				}
			}
		}
	}
	for _, o := range outputs {
		// An input that is returned unchanged comes back as a new view.
		unchanged := o.Origin == graph.Param && !o.Has(graph.Dirty) && w.Func.Name == resolve.Forward
		if unchanged || o.Has(graph.Detached) || o.Rooted() || o.Value.Kind != resolve.Unknown && !o.Has(graph.IsTensor) {
			continue
		}
		o.Facts |= graph.IsTensor | graph.Output
		e := w.link(o, ctx, graph.GradFn, "", o.Site)
		e.Initial, e.Branch, e.Library = true, nil, ctx.Value.Type.Source
	}
}

func (w *contents) tensor(n ir.Op) *graph.Object {
	return w.made(w.InstanceOf(w.Models.Principal(model.Tensor)), n)
}

// derive returns a tensor computed from operands, which keeps their graphs.
func (w *contents) derive(n ir.Op, operands values) values {
	o := w.tensor(n)
	if w.noGrad > 0 {
		return w.one(o)
	}
	for _, operand := range operands {
		if operand.Has(graph.HasGraph) || operand.Value.Is(model.Trainable) || operand.Target(graph.Hook) != nil {
			o.Facts |= graph.HasGraph
			w.link(o, operand, graph.Derived, "", w.site(n)).Initial = true
		}
	}
	return w.one(o)
}

func (w *contents) operands(c call) (all values) {
	for _, arg := range c.args {
		all = w.union(all, arg.values)
	}
	return all
}

// applyModule returns the output of a network.
func (w autograd) applyModule(c call) values {
	w.escape(c)
	result := w.derive(c.node, w.operands(c))
	if w.noGrad == 0 {
		result[0].Facts |= graph.HasGraph
	}
	return result
}

func (w autograd) noteGradientFlag(result values, c call) {
	for _, arg := range c.args {
		if arg.node.Is(ir.True) && w.conventions.GradientFlags.Match(arg.name) {
			// It is a leaf, whose hooks the collector can see.
			for _, o := range result {
				if o.Facts |= graph.HasGraph; o.Origin == graph.Made {
					o.Value = w.InstanceOf(w.Models.Principal(model.Trainable))
				}
			}
		}
	}
}

// actOnTensors performs an autograd action. The receiver is the first of args.
func (w autograd) actOnTensors(m modelled, args call) values {
	switch m.row.Does {
	case model.Derive:
		return w.derive(m.node, w.operands(args))
	case model.Convert:
		args.args = args.args[:min(1, len(args.args))]
		return w.derive(m.node, w.operands(args))
	case model.Detach:
		o := w.tensor(m.node)
		o.Facts |= graph.Detached
		return w.one(o)
	case model.Packs:
		w.pack(m)
	case model.Apply:
		return w.applyFunction(m)
	case model.SavesTensors, model.MarksDirty, model.NonDifferentiable:
		facts := map[model.Action]graph.Fact{model.MarksDirty: graph.Dirty, model.NonDifferentiable: graph.Detached}[m.row.Does]
		for _, arg := range m.args {
			if !arg.star {
				mark(arg.values, graph.IsTensor|facts)
			}
		}
	}
	return m.result
}

// applyFunction runs an autograd function with a new ctx, which its result keeps.
func (w autograd) applyFunction(m modelled) values {
	class := m.receiver.Value.Class
	result := w.derive(m.node, w.operands(m.call))
	if class == nil || w.noGrad > 0 {
		return result
	}
	ctx := w.made(w.InstanceOf(w.Models.Principal(model.AutogradContext)), m.node)
	ctx.Name = "ctx"
	if setup := w.Member(class, resolve.SetupContext).Func; setup != nil {
		w.callSource(setup, nil, ctx, w.implicit(m.node, w.packPositional(m.call, 0)))
	} else if forward := w.Member(class, resolve.Forward).Func; forward != nil {
		w.callSource(forward, nil, ctx, m.call)
	}
	result[0].Facts |= graph.HasGraph
	e := w.link(result[0], ctx, graph.GradFn, "", w.site(m.node))
	e.Initial, e.Library = true, m.row.Source
	return result
}

// pack gives a hook an output that its own graph saves. The graph keeps what the hook returns until a backward pass.
//
//	with saved_tensors_hooks(lambda t: t, lambda t: t): y = x.exp()
func (w autograd) pack(m modelled) {
	hook, saved := w.library().operand(m, m.row.Params[0]), w.tensor(m.node)
	saved.Name = "saved output"
	site := w.site(m.node)
	site.Value = hook.node
	for _, function := range hook.values {
		// One with several results most likely tells the outputs from the rest.
		if packed := w.callObject(function, w.implicit(m.node, argument{values: w.one(saved)})); len(packed) == 1 {
			e := w.link(saved, packed[0], graph.Part, "packed value", site)
			e.Strength, e.Hidden, e.Library = graph.Unknown, true, m.row.Source
		}
	}
}
