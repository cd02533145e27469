package shape

import (
	"cmp"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// Release is a release, with the function that makes it.
type Release struct {
	summary.Release
	By *ir.Func
	// order counts the releases of a shape.
	order int
}

// Share says that a method gives a field of its object to a new instance of a class.
type Share struct {
	By   *ir.Func
	With *resolve.Class
}

// Tidying is a summary.Tidying, with the function that does it.
type Tidying struct {
	By     *ir.Func
	Inside bool
}

// releases indexes the summaries of a shape's functions. Each list is in the order of the functions.
type releases struct {
	byField, byTable, ofOthers map[string][]Release
	byRoot                     map[root][]Release
	shares                     map[string][]Share
	tidyings                   map[attribute][]Tidying
	count                      int
}

type root struct {
	variable *ir.Var
	name     string
}

type attribute struct {
	class *ir.Class
	name  string
}

func add[K comparable, V any](index *map[K][]V, k K, v V) {
	if *index == nil {
		*index = map[K][]V{}
	}
	(*index)[k] = append((*index)[k], v)
}

func (s *Shape) index() *releases {
	if s.releases != nil {
		return s.releases
	}
	x := &releases{}
	for _, f := range s.funcs {
		does := s.shapes.engine.Summary(f)
		for r := range does.Releases() {
			x.add(Release{r, f, x.count})
		}
		for field, class := range does.Shares() {
			add(&x.shares, field, Share{f, class})
		}
		for _, t := range does.Tidyings {
			add(&x.tidyings, attribute{t.Class, t.Attribute}, Tidying{f, t.Inside})
		}
	}
	s.shapes.Work += len(s.funcs) + x.count
	s.releases = x
	return x
}

func (x *releases) add(r Release) {
	x.count++
	if r.Origin == graph.Root && isTimely(r.By.Name) {
		add(&x.byRoot, root{r.Var, r.Name}, r)
	}
	if r.Kind == graph.Removes && (r.Path != "" || r.Origin == graph.Root && r.Name != r.Label) && r.Label != "" {
		add(&x.byTable, r.Label, r)
	}
	if r.Receiver {
		field, _ := r.Path.First()
		add(&x.byField, cmp.Or(field, r.Label), r)
	} else if r.Kind != graph.Calls && r.Kind != graph.Replaces {
		_, holder := r.Path.Last()
		add(&x.ofOthers, r.Label, r)
		add(&x.ofOthers, holder, r)
	}
}

// OfFields returns the releases of the receiver's fields, and of anything within them. The field
// graph.Items is the receiver's own contents, and "" is the receiver as a whole.
func (s *Shape) OfFields(fields ...string) (found []Release) {
	for _, field := range fields {
		found = append(found, s.index().byField[field]...)
	}
	s.shapes.Work += len(fields) + len(found)
	slices.SortFunc(found, func(a, b Release) int { return a.order - b.order })
	return slices.Compact(found)
}

// OfRoot returns the releases that start at a module or class variable, or at a library's table if that is nil.
func (s *Shape) OfRoot(variable *ir.Var, name string) []Release {
	return s.index().byRoot[root{variable, name}]
}

// OfTable returns the removals from a library's table of that label, in any object that another holds.
func (s *Shape) OfTable(label string) []Release { return s.index().byTable[label] }

// OfOthers returns the releases of an attribute of that name, or of its contents, in any object but the receiver.
func (s *Shape) OfOthers(name string) []Release { return s.index().ofOthers[name] }

// Shares returns the methods that give the field to a new instance.
func (s *Shape) Shares(field string) []Share { return s.index().shares[field] }

// Tidyings returns the releases of an attribute in instances of the class that the functions make themselves.
func (s *Shape) Tidyings(class *ir.Class, name string) []Tidying {
	return s.index().tidyings[attribute{class, name}]
}
