package summary

import (
	"iter"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/query"
	"unleak/internal/resolve"
)

// Summary is the part of a function's graph that matters to its callers. A project has one for
// most of its functions, so objects refer to each other by index, and a parent comes before its children.
type Summary struct {
	key
	objects  []object
	edges    []edge
	returns  []index
	releases []release
	// overwrites are the attributes of arguments that get a new value on every path.
	overwrites []release
	// sites ends with those of the objects and then of the edges. Any before them are from an earlier
	// round of a recursive function, which others of its component may refer to.
	sites []site
	// callees are the summaries that this one was made from.
	callees []key
	// calleeQuestions takes their place in a summary that was recalled.
	calleeQuestions []string

	// paramFacts is what the function shows about each argument.
	paramFacts []graph.Fact
	// tested has a bit for each parameter whose truth matters, and needs lists what else a caller could tell.
	tested uint64
	needs  []need
	// reported are the stores that are left out, since their leak is complete in the function.
	reported []store

	// id is its key in the Store, and mentions what a caller reads by looking at it.
	id       uint64
	mentions *query.Reads
	// unread are the imported files that it lacks.
	unread []string

	Tidyings []Tidying
	Omits    Omission
	// recursive is set if the function can call itself, and quiet if its graph has nothing that a rule looks for.
	recursive, quiet bool
}

// index numbers a summary's objects from 0. It is absent where there is none.
type index = int16

const absent = -1

// object has the fields of a graph.Object that a caller uses.
type object struct {
	value    *resolve.Value
	name     string
	variable *ir.Var
	*code
	facts  graph.Fact
	maker  uint32
	parent index
	origin graph.Origin
	shape  graph.Shape
}

// code has those that few objects need. The others share noCode.
type code struct {
	function, decorated *ir.Func
	method              *model.Member
	ordinal             int32
}

var noCode = &code{}

func (c code) shared() *code {
	if c == *noCode {
		return noCode
	}
	kept := c
	return &kept
}

// edge has the fields of a graph.Edge that a caller uses.
type edge struct {
	label, library                      string
	from, to, while, handle             index
	role                                graph.Role
	strength                            graph.Strength
	side, otherSides                    uint16
	conditions                          uint8
	ending                              graph.Ending
	initial, hidden, ambiguous, settled bool
}

type release struct {
	path  graph.AccessPath
	label string
	base  index
	kind  graph.ReleaseKind
}

// site has the indexes of a graph.Site's operations from the function's own, where absent is none.
type site struct {
	statement, op, value int32
	// inner indexes the sites of a callee, if callee is not absent.
	inner  int32
	callee int32
}

func (s *Summary) objectSite(i int) int32 {
	return int32(len(s.sites) - len(s.edges) - len(s.objects) + i)
}

func (s *Summary) edgeSite(i int) int32 { return int32(len(s.sites) - len(s.edges) + i) }

func (s *Summary) base(i index) *object {
	for s.objects[i].origin == graph.Loaded {
		i = s.objects[i].parent
	}
	return &s.objects[i]
}

// isField reports whether the object is what the receiver held in an attribute before the call.
func (s *Summary) isField(i index) bool {
	o := &s.objects[i]
	return o.origin == graph.Loaded && !o.has(graph.IsItem) && s.objects[o.parent].isReceiver()
}

func (o *object) has(facts graph.Fact) bool { return o.facts&facts != 0 }

func (o *object) isReceiver() bool { return o.origin == graph.Param && o.has(graph.Receiver) }

func (e *edge) holds() bool { return e.strength != graph.Weak && e.while == absent }

// size is a measure of how much the summary says.
func (s *Summary) size() int { return len(s.edges) + len(s.objects) + len(s.releases) }

// Release is a graph.Release as a summary has it.
type Release struct {
	// Origin, Var, Name and Receiver are those of the base.
	Origin   graph.Origin
	Var      *ir.Var
	Name     string
	Receiver bool

	Path  graph.AccessPath
	Label string
	Kind  graph.ReleaseKind
}

// Releases returns what the function, or anything that it calls, lets go of.
func (s *Summary) Releases() iter.Seq[Release] {
	return func(yield func(Release) bool) {
		for _, r := range s.releases {
			base := &s.objects[r.base]
			if !yield(Release{base.origin, base.variable, base.name, base.has(graph.Receiver), r.path, r.label, r.kind}) {
				return
			}
		}
	}
}

// Shares returns each field of the receiver that the method gives to a new instance, with the class of that.
func (s *Summary) Shares() iter.Seq2[string, *resolve.Class] {
	return func(yield func(string, *resolve.Class) bool) {
		for _, e := range s.edges {
			if from := &s.objects[e.from]; from.origin == graph.Made && from.value.Class != nil && s.isField(e.to) && !yield(s.objects[e.to].name, from.value.Class) {
				return
			}
		}
	}
}

// Omission says which releases a summary had no room for.
type Omission uint8

// The omissions. With any, the function may let go of more than it says.
const (
	Nothing Omission = iota
	SomeCalls
	SomeReleases
)

// store identifies an edge across the summaries of one function.
type store struct {
	at    int32
	label string
}

func storeOf(e *graph.Edge) store { return store{e.Site.Op.Index - e.Site.Func.Op.Index, e.Label} }

// unknownCode is the summary of a function that is too much work. Its own file names it as unchecked.
func unknownCode(k key) *Summary {
	return &Summary{key: k, paramFacts: slices.Repeat([]graph.Fact{graph.Escaped}, len(k.f.Params)), Omits: SomeReleases}
}

// applied is a summary at one call, and finds its places for the check that made the call.
type applied struct {
	engine *Engine
	*Summary
}

func (a *applied) Site(i int32) *graph.Site {
	a.engine.ReadsCode(a.f.Module())
	if a.engine.Store != nil {
		a.engine.used[a.id] = true
	}
	op := func(at int32) ir.Op {
		if at == absent {
			return ir.Op{}
		}
		return ir.Op{Module: a.f.Module(), Index: a.f.Op.Index + at}
	}
	at := a.sites[i]
	found := &graph.Site{Func: a.f, Statement: op(at.statement), Op: op(at.op), Value: op(at.value)}
	if at.callee != absent {
		found.Inner = &graph.Inner{Callee: &applied{a.engine, a.engine.summary(a.engine.calleeOf(a.Summary, at.callee))}, Index: at.inner}
	}
	return found
}
