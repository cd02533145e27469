package rules

import (
	"slices"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/retention"
)

// What joins something long-lived stays there. Caches and callbacks have rules of their own.
//
//	_ALL.append(self)
func init() {
	register(&Rule{
		Code: "ULK013", Name: "global-registry",
		Summary: "Instances or run-time classes join a long-lived registry and never leave",
		rank:    130,
		search: func(s *retention.Search) []*retention.Chain {
			return slices.Concat(where(s.Rooted(), isShortLived), each(s, s.Additions, enrolled), each(s, s.Stores, (*retention.Search).Latest))
		},
		weigh: func(c *retention.Chain) bool {
			// def __init_subclass__(cls): _BY_NAME[cls.__name__] = cls
			if c.Subject.Has(graph.NewClass) && c.Subject.Shape != graph.Class && c.Store.Label != "" {
				c.Suspect(replacedByName)
			}
			return c.Stays()
		},
		explain: func(c *retention.Chain, f *finding.Finding) {
			what := title(c)
			if c.Subject.Has(graph.IsClass) {
				what = "new class"
			}
			f.Message, f.Label = "every "+what+" joins "+retention.Place(c.Store)+" and never leaves", "holds "+name(c.Subject)
			switch {
			case c.KeepsLatest():
				f.Message, f.Until = retention.Place(c.Store)+" keeps the last "+what+" alive", retention.Place(c.Store)+" gets another value"
			case c.Store.Ending == graph.Skippable:
				f.Message = "an early exit leaves " + what + " in " + retention.Place(c.Store)
			}
		},
	})
}

var (
	replacedByName = retention.Doubt{ID: "replaced-by-name", Sentence: "no subclass is seen to be made at run time, and one of the same name replaces it"}
)

// isShortLived leaves out a class that a caller names: registering one is how plug-ins work.
func isShortLived(c *retention.Chain) bool {
	return !c.Subject.Has(graph.IsClass) || c.Subject.Has(graph.NewClass)
}

// enrolled returns the chain if the function itself adds a caller's object to a list or set.
//
//	def track(order: Order): _ORDERS.append(order)
func enrolled(s *retention.Search, e *graph.Edge) *retention.Chain {
	if e.Site.Inner != nil || e.Label != "" || !e.From.Value.Is(model.Sequence|model.Unordered) {
		return nil
	}
	if !isCallersObject(s, e.To, e.From.Has(graph.Shared)) || e.SubjectPath() != nil {
		return nil
	}
	return s.FromRoot([]*graph.Edge{e})
}

// isCallersObject reports whether o comes from the caller, and is seen to be more than plain data. Decorators collect
// functions by design, so a function or a part of self counts only if the list poses as one instance's own.
func isCallersObject(s *retention.Search, o *graph.Object, posesAsOwn bool) bool {
	switch base := o.Base(); {
	case base.Origin != graph.Param || o.Has(graph.Textual):
		return false
	case o.Has(graph.Callable):
		return posesAsOwn
	case base.Has(graph.Receiver) && !posesAsOwn:
		return false
	case o.Value.Kind != resolve.Unknown:
		return o.Value.Class != nil
	}
	return o.Has(graph.Used) || isOfUnreadClass(s, o)
}

// isOfUnreadClass reports whether o is declared as an instance of a class of which neither source nor a model tells.
//
//	def keep(client: SMTP): ...
func isOfUnreadClass(s *retention.Search, o *graph.Object) bool {
	if o.Origin != graph.Param {
		return false
	}
	class := s.Resolver.Expr(o.Var.Bindings[0].Annotation())
	return class.Kind == resolve.External && class.Name != "typing.Any"
}
