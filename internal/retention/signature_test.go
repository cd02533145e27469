package retention

import (
	"slices"
	"testing"

	"unleak/internal/finding"
	"unleak/internal/graph"
	"unleak/internal/resolve"
	"unleak/internal/summary/summarytest"
)

func TestSignatureMarksOnlyWhatARunShows(t *testing.T) {
	engine, module := summarytest.Load(t, "class Job: pass\nclass Part: pass\n")
	job := &graph.Object{Origin: graph.Param, Value: engine.Class(module.Classes[0]).Instance}
	part := &graph.Object{Value: engine.Class(module.Classes[1]).Instance}
	class := &graph.Object{Value: &resolve.Value{Kind: resolve.Definition, Class: part.Value.Class}}
	for name, c := range map[string]struct {
		store graph.Edge
		want  []string
	}{
		"an attribute and its value":         {graph.Edge{Label: "part", To: part}, []string{"part", "Part", "Job"}},
		"not a hidden attribute":             {graph.Edge{Label: "part", To: part, Hidden: true}, []string{"Part", "Job"}},
		"not what only its graph is kept of": {graph.Edge{Role: graph.Derived, To: part}, []string{"Job"}},
		"not a class as its own instance":    {graph.Edge{Role: graph.Item, To: class}, []string{"Job"}},
		"a library's table":                  {graph.Edge{Role: graph.Hook, Library: "lib", Label: "exit hooks", To: part}, []string{"Part", "Job", "hook"}},
		"not a table without a name":         {graph.Edge{Role: graph.Hook, Library: "lib", To: part}, []string{"Part", "Job"}},
	} {
		c.store.From = job
		chain := Chain{Kind: Cycle, Subject: job, Store: &c.store, Edges: []*graph.Edge{&c.store, {From: c.store.To, To: job, Role: graph.Item}}}
		var got []string
		for _, mark := range chain.Signature().Marks {
			got = append(got, mark.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyWhatLastsIsAVariable(t *testing.T) {
	_, module := summarytest.Load(t, "def size(): pass\n")
	function := &resolve.Value{Kind: resolve.Function, Func: module.Funcs[0]}
	for origin, want := range map[graph.Origin]finding.Mark{graph.Fixed: {Sort: "variable", Path: module.Path, Name: "size"}, graph.Made: {}} {
		if got := variableOf(&graph.Object{Origin: origin, Value: function}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
