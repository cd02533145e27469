package rules

import (
	"fmt"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/retention"
)

// A long-lived cache keeps what is in its keys, and one on a method has self among them.
//
//	@cache
//	def area(self): ...
func init() {
	register(&Rule{
		Code: "ULK007", Name: "instance-cache",
		Summary: "A long-lived cache is keyed by an instance, a callback or a frame",
		rank:    60,
		search: func(s *retention.Search) []*retention.Chain {
			return append(where(s.Rooted(), isKeyedByInstance), each(s, s.Additions, keyedByCallback)...)
		},
		weigh: (*retention.Chain).Stays,
		explain: func(c *retention.Chain, f *finding.Finding) {
			f.Message, f.Label = name(c.Origin())+" keeps every "+title(c)+" that it has seen alive", name(c.Subject)+" is part of the key"
			if size := c.CacheSize(); size == 1 {
				f.Message = name(c.Origin()) + " keeps the last " + title(c) + " that it has seen alive"
			} else if size > 1 {
				f.Message = fmt.Sprintf("%s keeps each %s that it has seen alive, up to %d", name(c.Origin()), title(c), size)
			}
		},
	})
}

func isKeyedByInstance(c *retention.Chain) bool { return c.IsCache() && !c.Subject.Has(graph.IsClass) }

// keyedByCallback returns the chain if a caching decorator is given a callable that can carry the data of one call.
//
//	compiled(lambda row: row[column])
func keyedByCallback(s *retention.Search, e *graph.Edge) *retention.Chain {
	handWritten := e.Role == graph.Key && e.From.Has(graph.Consulted) && e.From.Base().Has(graph.Decorates)
	if !handWritten && e.Role != graph.CacheKey {
		return nil
	}
	return s.FromRoot(graph.Path(e, func(o *graph.Object) bool {
		carries := o.Shape == graph.Closure && len(retention.CapturedData(s.Graph, o)) > 0
		return carries || o.IsDeclaredCallback()
	}))
}
