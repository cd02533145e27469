package confirm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"unleak/internal/report"
)

// tally is what a process reports at its end, or in a sample.
type tally struct {
	Findings []struct {
		Index int
		report.Held
	}
	Unexplained []report.Cycle
	Growth      []report.Growth
	Devices     map[string]report.Storages
}

// totals merges the tallies of the processes.
type totals struct {
	reported int
	errors   []string
	held     []report.Held
	cycles   map[string]report.Cycle
	growth   map[string]int64
	tensors  *report.Census
	samples  []report.Sample
}

func newTotals(findings int) totals {
	return totals{held: make([]report.Held, findings), cycles: map[string]report.Cycle{}, growth: map[string]int64{}}
}

func (t totals) clone() totals {
	t.held, t.cycles, t.growth = slices.Clone(t.held), maps.Clone(t.cycles), maps.Clone(t.growth)
	if t.tensors != nil {
		t.tensors = withDevices(nil, t.tensors.Devices)
	}
	return t
}

func (t *totals) fail(cause string) {
	if cause != "" && !slices.Contains(t.errors, cause) {
		t.errors = append(t.errors, cause)
	}
}

func (t *totals) sample(r record) {
	if r.Devices != nil {
		t.samples = append(t.samples, report.Sample{PID: r.PID, Census: *withDevices(nil, r.Devices)})
	}
}

// add takes in a process's report, or what a copy of it saw before one collection.
func (t *totals) add(r record) {
	t.fail(r.Error)
	for _, f := range r.Findings {
		t.held[f.Index] = sum(t.held[f.Index], f.Held)
	}
	for _, cycle := range r.Unexplained {
		shape := fmt.Sprintf("%q %q", cycle.Type, cycle.Chain)
		cycle.Held = sum(cycle.Held, t.cycles[shape].Held)
		t.cycles[shape] = cycle
	}
	for _, grown := range r.Growth {
		t.growth[grown.Type] += grown.Count
	}
	if r.Devices != nil {
		t.tensors = withDevices(t.tensors, r.Devices)
	}
}

// outcome has each list largest first.
func (t totals) outcome() Outcome {
	run := report.Run{
		Program:     report.Program{Reported: t.reported, ProbeErrors: append([]string{}, t.errors...)},
		Unexplained: slices.AppendSeq([]report.Cycle{}, maps.Values(t.cycles)), Growth: []report.Growth{},
		Tensors: t.tensors, Samples: append([]report.Sample{}, t.samples...),
	}
	slices.SortFunc(run.Unexplained, func(a, b report.Cycle) int {
		return cmp.Or(LargestFirst(a.Held, b.Held), cmp.Compare(a.Type, b.Type), slices.Compare(a.Chain, b.Chain))
	})
	for name, count := range t.growth {
		run.Growth = append(run.Growth, report.Growth{Type: name, Count: count})
	}
	slices.SortFunc(run.Growth, func(a, b report.Growth) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Type, b.Type))
	})
	return Outcome{t.held, run}
}

// LargestFirst orders by bytes, then by objects.
func LargestFirst(a, b report.Held) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Objects, a.Objects))
}

func sum(a, b report.Held) report.Held {
	return report.Held{Objects: a.Objects + b.Objects, Bytes: a.Bytes + b.Bytes}
}

// withDevices adds to a census, which may be nil.
func withDevices(census *report.Census, devices map[string]report.Storages) *report.Census {
	if census == nil {
		census = &report.Census{Devices: map[string]report.Storages{}}
	}
	add := func(a, b report.Storages) report.Storages {
		return report.Storages{Count: a.Count + b.Count, Bytes: a.Bytes + b.Bytes, Saved: a.Saved + b.Saved}
	}
	for name, storages := range devices {
		census.Devices[name] = add(census.Devices[name], storages)
		census.Storages = add(census.Storages, storages)
	}
	return census
}
