package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/resolve"
	"unleak/parser"
)

// localClasses reports the classes that keep the data of the call that made them.
func (s *search) localClasses() {
	for _, class := range s.Objects {
		if class.Shape != graph.Class || class.Site.Inner != nil {
			continue
		}
		var best *graph.Edge
		weight := 0
		for _, e := range CapturedData(s.Graph, class) {
			if w := s.weight(e); w > weight {
				best, weight = e, w
			}
		}
		// A class factory is meant to build its arguments into the class.
		if best == nil || weight == someData && (class.Has(graph.Escaped) || !class.Site.Node.Is(parser.ClassDef)) {
			continue
		}
		for _, first := range class.Scan() {
			if path := graph.Path(first, func(o *graph.Object) bool { return o == best.To }); path != nil && made(first) {
				chain := Chain{Kind: LocalClass, Edges: path, Store: first, Subject: best.To, Site: &class.Site}
				if weight == someData {
					chain.Doubt = "what it captures is not known to be costly"
				} else if slices.Contains(s.Returns, class) {
					chain.Doubt = "the class is returned, and may be meant to last"
				}
				s.found(chain)
				break
			}
		}
	}
}

// How much it matters that a class keeps an object.
const (
	someData = iota + 1
	receiver
	costlyData
)

func (s *search) weight(e *graph.Edge) int {
	switch o := e.To; {
	case s.costOf(o) != "":
		return costlyData
	case o.Has(graph.Receiver):
		return receiver
	case e.Role == graph.Capture && !o.Has(graph.Callable) || o.Origin == graph.Made && o.Value.Kind == resolve.Instance && o.Site.Node.Start < e.From.Site.Node.Start || o.Origin == graph.Param && o.Has(graph.Used):
		return someData
	}
	return 0
}
