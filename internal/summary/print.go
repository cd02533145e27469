package summary

import "unleak/internal/graph"

// Expand returns the summary of a function as a graph, to be printed.
func (e *Engine) Expand(s *Summary) *graph.Graph {
	g, sites := &graph.Graph{Func: s.f}, &applied{e, s}
	at := func(i index) *graph.Object {
		if i == absent {
			return nil
		}
		return g.Objects[i]
	}
	for i, o := range s.objects {
		g.Objects = append(g.Objects, &graph.Object{ID: i, Origin: o.origin, Shape: o.shape, Name: o.name, Facts: o.facts &^ graph.IsItem})
	}
	for i, e := range s.edges {
		g.Edges = append(g.Edges, &graph.Edge{
			From: at(e.from), To: at(e.to), Role: e.role, Label: e.label, Strength: e.strength, Initial: e.initial, Hidden: e.hidden,
			Settled: e.settled, While: at(e.while), Handle: at(e.handle), Site: *sites.Site(s.edgeSite(i)),
		})
	}
	g.Returns = mapped(s.returns, at)
	g.Releases = mapped(s.releases, func(r release) graph.Release {
		return graph.Release{Base: at(r.base), Path: r.path, Label: r.label, Kind: r.kind}
	})
	return g
}
