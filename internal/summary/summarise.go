package summary

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

// summariser makes the summary of a graph that has been walked. It changes the graph on the way.
type summariser struct {
	*walker
	out *Summary
	// general is the function's summary for any caller, if out is for only some.
	general *Summary
}

// passedFacts are those that hold for an argument if they hold for the parameter.
const passedFacts = graph.IsTensor | graph.Escaped | graph.Dirty | graph.Textual | graph.Pinned

// summarise returns the summary of the graph. The earlier one is that of the last round, or nil.
func (w *walker) summarise(earlier *Summary) *Summary {
	if w.specialisation != nil && w.verdict {
		return &Summary{key: w.node.key, quiet: w.isQuiet()}
	}
	out := &Summary{key: w.node.key, callees: w.node.callees, Tidyings: w.tidyings, Omits: w.omitted, tested: w.tested, needs: w.needs}
	s := summariser{walker: w, out: out}
	if w.specialisation != nil && w.seeds[0].variable != nil {
		s.general = w.callee(key{f: w.Func})
	} else if w.specialisation == nil {
		out.quiet = w.isQuiet()
	}
	lasting := s.bounded(s.merged(s.lasting()))
	for i, param := range w.Params {
		if param != nil && param.Has(passedFacts) {
			if out.paramFacts == nil {
				out.paramFacts = make([]graph.Fact, len(w.Params))
			}
			out.paramFacts[i] = param.Facts & passedFacts
		}
	}
	p := packer{walker: w, indexes: w.numberSlab.Take(len(w.Objects))}
	out.returns = mapped(w.Returns, p.keep)
	out.edges = mapped(lasting, p.edge)
	s.takeSides(lasting)
	out.releases = mapped(w.Releases, p.release)
	out.overwrites = mapped(w.overwrites, p.release)
	out.objects = mapped(p.kept, p.object)
	if earlier != nil {
		out.sites = earlier.sites
	}
	out.sites = append(make([]site, 0, len(out.sites)+len(p.kept)+len(lasting)), out.sites...)
	for _, o := range p.kept {
		out.sites = append(out.sites, p.site(&o.Site))
	}
	for _, e := range lasting {
		out.sites = append(out.sites, p.site(&e.Site))
	}
	return out
}

// takeSides tells callers which of the summary's edges exclude each other, for as many as there are bits.
func (w summariser) takeSides(lasting []*graph.Edge) {
	if !slices.ContainsFunc(lasting, func(e *graph.Edge) bool { return e.Branch != nil || e.Side != 0 }) {
		return
	}
	w.Spend(len(lasting) * len(lasting))
	next := uint16(1)
	for i, e := range lasting {
		for j, other := range lasting[:i] {
			if e.Coexists(other) {
				continue
			}
			a, b := &w.out.edges[i], &w.out.edges[j]
			for _, packed := range [...]*edge{a, b} {
				if packed.side == 0 {
					packed.side, next = next, next<<1
				}
			}
			a.otherSides, b.otherSides = a.otherSides|b.side, b.otherSides|a.side
		}
	}
}

func (w *walker) isQuiet() bool { return !w.differsWhenInspected() && !w.Notable(w.Engine, w.Graph) }

func mapped[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// packer turns the parts of a graph into those of a summary.
type packer struct {
	*walker
	// kept are the summary's objects, and indexes has the index of each, plus 1, by its ID.
	kept    []*graph.Object
	indexes []int32
}

func (p *packer) keep(o *graph.Object) index {
	if o == nil {
		return absent
	}
	if p.indexes[o.ID] == 0 {
		p.keep(o.Parent)
		p.kept = p.valueSlab.Push(p.kept, o)
		p.indexes[o.ID] = int32(len(p.kept))
	}
	return index(p.indexes[o.ID] - 1)
}

func (p *packer) object(o *graph.Object) object {
	packed := object{
		value: p.Settled(o.Value), name: o.Name, variable: o.Var, code: code{o.Func, o.Decorated, o.Method, o.Ordinal}.shared(),
		facts: o.Facts, maker: maker(o), parent: p.keep(o.Parent), origin: o.Origin, shape: o.Shape,
	}
	if o.Item {
		packed.facts |= graph.IsItem
	}
	return packed
}

func (p *packer) edge(e *graph.Edge) edge {
	return edge{
		label: e.Label, library: e.Library, from: p.keep(e.From), to: p.keep(e.To), while: p.keep(e.While), handle: p.keep(e.Handle), role: e.Role,
		strength: e.Strength, conditions: e.Conditions, initial: e.Initial, hidden: e.Hidden, ambiguous: e.Ambiguous, settled: e.Settled, ending: e.Ending,
	}
}

func (p *packer) release(r graph.Release) release {
	return release{path: r.Path, label: r.Label, base: p.keep(r.Base), kind: r.Kind}
}

func (p *packer) site(at *graph.Site) site {
	op := func(n ir.Op) int32 {
		if n.Module == nil {
			return absent
		}
		return n.Index - p.Func.Op.Index
	}
	packed := site{statement: op(at.Statement), op: op(at.Op), value: op(at.Value), callee: absent}
	if at.Inner != nil {
		packed.callee, packed.inner = int32(slices.Index(p.node.callees, at.Inner.Callee.(*applied).key)), at.Inner.Index
	}
	return packed
}
