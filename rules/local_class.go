package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/retention"
)

// A class is always in a cycle with itself, so what it captures waits for the collector.
//
//	def wrap(batch):
//	    class View:
//	        def rows(self): return batch
func init() {
	register(&Rule{
		Code: "ULK016", Name: "local-class",
		Summary: "A class made on each call captures that call's data",
		rank:    160,
		search:  localClasses,
		weigh:   (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			class := c.Origin()
			f.Message, f.Label = "the class "+name(class)+" is made on each call and keeps "+name(c.Subject)+" alive", "a class is only freed by the cycle collector"
			// One that a call of `type` makes has no name here.
			mark := finding.Mark{Sort: "class", Path: class.Site.Func.Module().Path}
			if def := class.Site.Op.Class(); def != nil {
				mark.Name = def.Name
			}
			f.Until, f.Signature = untilCollected, finding.Signature{Kind: finding.InCycle, Subject: finding.Mark{Sort: "class"}, Marks: []finding.Mark{mark}}
		},
	})
}

var (
	cheapCapture  = retention.Doubt{ID: "cheap-capture", Sentence: "what it captures is not known to be costly"}
	classReturned = retention.Doubt{ID: "class-returned", Sentence: "the class is returned, and may be meant to last"}
)

func localClasses(s *retention.Search) (chains []*retention.Chain) {
	for _, o := range s.Objects {
		if o.Shape == graph.Class && o.Site.Inner == nil {
			if c := keptByClass(s, o); c != nil {
				chains = append(chains, c)
			}
		}
	}
	return chains
}

// keptByClass returns the chain to what matters most among the data that a class keeps.
func keptByClass(s *retention.Search, class *graph.Object) *retention.Chain {
	var kept *graph.Object
	most := noData
	for _, e := range retention.CapturedData(s.Graph, class) {
		if w := weightOf(s, e); w > most {
			kept, most = e.To, w
		}
	}
	// A class factory is meant to build its arguments into the class.
	factory := class.Has(graph.Escaped) || !class.Site.Op.Is(ir.Body)
	if factory && most == someData {
		return nil
	}
	for _, first := range class.Scan() {
		path := graph.PathTo(first, kept)
		if path == nil {
			continue
		}
		c := retention.Along(retention.Held, path)
		if c.Site = &class.Site; most == someData {
			c.Suspect(cheapCapture)
		}
		if slices.Contains(s.Returns, class) {
			c.Suspect(classReturned)
		}
		return c
	}
	return nil
}

// weight is how much it matters that a class keeps an object.
type weight uint8

const (
	noData weight = iota
	someData
	theReceiver
	costlyData
)

func weightOf(s *retention.Search, e *graph.Edge) weight {
	o := e.To
	captured := e.Role == graph.Capture && !o.Has(graph.Callable)
	madeBefore := o.Origin == graph.Made && o.Value.Kind == resolve.Instance && o.Site.Op.Index < e.From.Site.Op.Index
	usedArgument := o.Origin == graph.Param && o.Has(graph.Used)
	switch {
	case retention.Cost(s.Resolver, o) != "":
		return costlyData
	case o.Has(graph.Receiver):
		return theReceiver
	case captured, madeBefore, usedArgument:
		return someData
	}
	return noData
}
