package query

import (
	"fmt"
	"slices"
	"testing"
)

func paths(trace *Trace, mark int) (all []string) {
	for _, input := range trace.Inputs(mark) {
		all = append(all, input.Path)
	}
	slices.Sort(all)
	return all
}

func TestTrace(t *testing.T) {
	var trace Trace
	if trace.Add(nil); trace.Since(0) != nil || trace.Mark() != 0 {
		t.Error("the empty set is something")
	}
	a, probe := Read(Input{Path: "a", Name: Text}, nil), Read(Input{Path: "probed", Name: Exists}, nil)
	trace.Add(a)
	if trace.Add(a); trace.Since(0) != a {
		t.Error("a set of one input is wrapped")
	}
	mark := trace.Mark()
	trace.Add(Read(Input{Path: "c", Name: 7}, probe))
	trace.Add(Unread("broken", 1))
	trace.Add(Read(Input{Path: "c", Name: 8}, Read(Input{Path: "b", Name: Text}, nil)))
	var other Trace
	other.Add(trace.Since(mark))
	other.Add(probe)
	got := fmt.Sprint(paths(&trace, 0), paths(&trace, mark), trace.Unread(), other.Unread(), paths(&other, 1), trace.Mark())
	if want := "[a b broken c c probed] [b broken c c probed] [broken] [broken] [probed] 2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARepeatCountsAfterAMark(t *testing.T) {
	var trace Trace
	a := Read(Input{Path: "a", Name: Text}, nil)
	trace.Add(a)
	mark := trace.Mark()
	if trace.Add(a); trace.Since(mark) != a {
		t.Error("what was read before the mark is missing after it")
	}
}

// Answers share their subsets, so there are far more ways to an input than sets.
func TestASharedSetIsVisitedOnce(t *testing.T) {
	var trace Trace
	trace.Add(Read(Input{Path: "a", Name: Text}, nil))
	for range 60 {
		shared := trace.Since(0)
		trace.Add(Read(Input{Path: "b", Name: Text}, shared))
	}
	s := newWorld(t, nil).open()
	s.KeepReport("a", &Report{}, &trace, nil)
	if _, graph := s.Next(); len(graph.InputFile) != 61 || len(trace.Inputs(0)) != 61 {
		t.Errorf("got %+v", graph)
	}
}
