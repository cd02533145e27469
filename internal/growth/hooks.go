package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/model"
)

// hook is a callback that a network calls with its output.
type hook struct {
	target, callback *value
	entry            *model.Entry
	op               ir.Op
	fired            bool
}

func (r *run) hook(target, callback *value, m modelled) {
	for _, entry := range r.Models.Registrars(m.op.Callee().Name()) {
		if callback.callable != nil && entry.Inputs == model.LastActivation {
			r.hooks = append(r.hooks, &hook{target: target, callback: callback, entry: entry, op: m.op})
		}
	}
}

// fireHooks calls the hooks of a network and of its parts.
func (r *run) fireHooks(network, output *value, c call) {
	for _, h := range r.hooks {
		if slices.Contains(h.target.lineage(), network) {
			h.fired = true
			activation := r.computed(c.op).with(isTensor)
			if r.startGraph(activation, h.target); !output.hasSources() && output.contents == nil {
				activation.facts &^= isSource
			}
			output.after = append(output.after, activation)
			r.inNetwork = true
			r.invoke(h.callback, call{h.op, []argument{{value: h.target}, {value: r.derive(c.op, activation)}, {value: activation}}})
			r.inNetwork = false
		}
	}
}

// runIdleHooks runs the hooks whose networks are not seen to be applied.
func (r *run) runIdleHooks() {
	for _, h := range r.hooks {
		if f := h.callback.source(); !h.fired && f != nil && f.Module() == r.module {
			r.begin(&start{function: f, callback: h.callback, entry: h.entry, evidence: h.op})
		}
	}
}
