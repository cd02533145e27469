package graph

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"unleak/internal/resolve"
)

// build returns a graph of n objects and no edge.
func build(n int) *Graph {
	g := &Graph{}
	for id := range n {
		g.Objects = append(g.Objects, &Object{ID: id, Work: &g.Work, Value: resolve.Anything})
	}
	return g
}

// link adds e between two objects.
func (g *Graph) link(from, to int, e Edge) *Edge {
	e.From, e.To, e.Order = g.Objects[from], g.Objects[to], len(g.Edges)
	g.Edges, e.From.Out = append(g.Edges, &e), append(e.From.Out, &e)
	return &e
}

func ends(path []*Edge) (ids []int) {
	for _, e := range path {
		ids = append(ids, e.To.ID)
	}
	return ids
}

func zeros(n int) []int32 { return make([]int32, n) }

func TestPath(t *testing.T) {
	then, otherwise := (*Branch)(nil).Arm(1), (*Branch)(nil).Arm(1)
	// The way from 1 to 4 is direct, or round by 2 and 3.
	direct, round := []int{1, 4}, []int{1, 2, 3, 4}
	for name, c := range map[string]struct {
		first, direct, round Edge
		want                 []int
	}{
		"the shortest":                   {want: direct},
		"a longer one that is proven":    {direct: Edge{Strength: Unknown}, want: round},
		"an unproven one as a last way":  {direct: Edge{Strength: Unknown}, round: Edge{Strength: Weak}, want: direct},
		"not what is undone":             {direct: Edge{Dead: true}, want: round},
		"not what waits for a death":     {direct: Edge{While: &Object{}}, round: Edge{Dead: true}},
		"not through two arms of an if":  {first: Edge{Branch: &then}, direct: Edge{Branch: &otherwise}, want: round},
		"not from a graph to attributes": {first: Edge{Role: Derived}},
		"from a graph to its node":       {first: Edge{Role: Derived}, direct: Edge{Role: GradFn}, want: direct},
		"from a graph to its hook":       {first: Edge{Role: Derived}, direct: Edge{Role: Hook}, want: direct},
		"from a graph to an earlier one": {first: Edge{Role: Derived}, direct: Edge{Role: Derived}, want: direct},
	} {
		g := build(5)
		first := g.link(0, 1, c.first)
		g.link(1, 2, c.round)
		g.link(2, 3, Edge{})
		g.link(3, 4, Edge{})
		g.link(1, 4, c.direct)
		if got := ends(PathTo(first, g.Objects[4])); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPathMeetsATensorAgainAsAnObject(t *testing.T) {
	g := build(5)
	first := g.link(0, 1, Edge{})
	g.link(1, 3, Edge{Role: Derived})
	g.link(3, 3, Edge{Role: Derived})
	g.link(1, 2, Edge{})
	g.link(2, 3, Edge{})
	g.link(3, 4, Edge{})
	if got, want := ends(PathTo(first, g.Objects[4])), []int{1, 2, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCycleDoesNotLeaveAGraphByAnAttribute(t *testing.T) {
	for role, want := range map[Role]int{Attribute: 0, Hook: 2} {
		g := build(2)
		first := g.link(0, 1, Edge{Role: role})
		g.link(1, 0, Edge{Role: Derived})
		if got := len(Cycle(first)); got != want {
			t.Errorf("%s: got %d edges, want %d", roleNames[role], got, want)
		}
	}
}

func TestSubjectPath(t *testing.T) {
	for name, c := range map[string]struct {
		role  Role
		facts Fact
		found bool
	}{
		"an instance in an attribute": {Attribute, Receiver, true},
		"a class in a tuple":          {Item, IsClass, true},
		"a class in a set":            {Key, IsClass, true},
		"the class of an object":      {InstanceOf, IsClass, false},
		"any other object":            {Item, 0, false},
	} {
		g := build(3)
		first := g.link(0, 1, Edge{})
		g.link(1, 2, Edge{Role: c.role}).To.Facts = c.facts
		if got := first.SubjectPath() != nil; got != c.found {
			t.Errorf("%s: found is %v", name, got)
		}
	}
}

func TestGrows(t *testing.T) {
	for e, want := range map[*Edge]bool{
		{Role: Item}: true, {Role: Item, Label: "?name"}: true, {Role: Item, Label: "*"}: true, {Role: Item, Label: "0"}: false,
		{Role: Key}: true, {Role: Attribute}: false, {Role: Slot}: false, {Role: Slot, Library: "python"}: true,
	} {
		if e.Grows() != want {
			t.Errorf("%s %q of %q: want %v", roleNames[e.Role], e.Label, e.Library, want)
		}
	}
}

func TestPathLooksAtEachEdgeOnce(t *testing.T) {
	const n = 20
	for _, role := range []Role{Attribute, Derived} {
		g := build(n + 1)
		for i := range n * n {
			g.link(i/n, i%n, Edge{Role: role})
		}
		// An object that is reached only as a graph is looked at again for each way to it.
		most := map[Role]int{Attribute: 3 * n * n / 2, Derived: 2 * n * n * n}[role]
		if path := PathTo(g.Edges[1], g.Objects[n]); path != nil || g.Done > most {
			t.Errorf("%s: got %v after %d units of work", roleNames[role], ends(path), g.Done)
		}
	}
}

func TestSearchStopsAtTheLimit(t *testing.T) {
	g := build(2)
	g.link(0, 1, Edge{})
	g.Done = MaxWork
	if err := WithinLimit(func() { g.Components(zeros) }); !errors.Is(err, ErrWork) {
		t.Errorf("got %v", err)
	}
}

func random(r *rand.Rand) *Graph {
	n := 1 + r.IntN(9)
	g := build(n)
	for _, o := range g.Objects {
		if r.IntN(8) == 0 {
			o.Origin = Root
		}
	}
	for range r.IntN(3 * n) {
		g.link(r.IntN(n), r.IntN(n), Edge{Strength: Strength(max(0, r.IntN(6)-3)), Dead: r.IntN(8) == 0})
	}
	return g
}

const far = 100

// distances has the fewest usable edges between each two objects, by Floyd and Warshall.
func distances(g *Graph, usable func(*Edge) bool) [][]int {
	d := make([][]int, len(g.Objects))
	for i := range d {
		d[i] = slices.Repeat([]int{far}, len(d))
		d[i][i] = 0
	}
	for _, e := range g.Edges {
		if usable(e) {
			d[e.From.ID][e.To.ID] = min(d[e.From.ID][e.To.ID], 1)
		}
	}
	for via := range d {
		for i := range d {
			for j := range d {
				d[i][j] = min(d[i][j], d[i][via]+d[via][j])
			}
		}
	}
	return d
}

func TestPathIsTheShortest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for round := range 300 {
		g := random(r)
		possible := func(e *Edge) bool { return !e.Dead && e.Strength != Weak && e.From.Origin != Root }
		byPossible, byProven := distances(g, possible), distances(g, func(e *Edge) bool { return possible(e) && e.Strength == Strong })
		for _, first := range g.Edges {
			for _, goal := range g.Objects {
				path, usable, want := PathTo(first, goal), Strong, byProven[first.To.ID][goal.ID]
				if want == far {
					usable, want = Unknown, byPossible[first.To.ID][goal.ID]
				}
				if want == far {
					want = -1
				}
				if len(path)-1 != want {
					t.Fatalf("round %d, edge %d to object %d: got %v, want %d steps", round, first.Order, goal.ID, ends(path), want)
				}
				for i := 1; i < len(path); i++ {
					if e := path[i]; e.From != path[i-1].To || !possible(e) || e.Strength > usable {
						t.Fatalf("round %d: step %d of %v cannot be taken", round, i, ends(path))
					}
				}
			}
		}
	}
}

func TestComponentsAreMutualReach(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for round := range 300 {
		g := random(r)
		component := g.Components(zeros)
		d := distances(g, func(e *Edge) bool { return !e.Dead && e.Strength != Weak && e.To.Origin != Root })
		for i := range d {
			for j := range d {
				if want := max(d[i][j], d[j][i]) < far; want != (component[i] == component[j]) {
					t.Fatalf("round %d: %d and %d reach each other is %v, but the components are %v", round, i, j, want, component)
				}
			}
		}
	}
}

func TestFollowLeavesOut(t *testing.T) {
	// The way from 0 is "a" to 1, and then "a" to 2.
	for name, c := range map[string]struct {
		first Edge
		path  AccessPath
		want  int
	}{
		"nothing, for any steps":       {Edge{Label: "a"}, AnySteps + ".", 2},
		"a second step of that name":   {Edge{Label: "a"}, "a.", 1},
		"what is undone":               {Edge{Label: "a", Dead: true}, "a.", 0},
		"the object of a bound method": {Edge{Label: "a", Role: Self}, "a.", 0},
	} {
		g := build(3)
		g.link(0, 1, c.first)
		g.link(1, 2, Edge{Label: "a"})
		if got := g.Objects[0].Follow(c.path); !slices.Equal(got, g.Objects[1:1+c.want]) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
