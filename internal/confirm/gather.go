package confirm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"unleak/internal/report"
)

// grace is how long a process may take to follow the command out, as the
// resource tracker of multiprocessing does.
const grace = 3 * time.Second

// record is a file that the probe wrote: a report at exit, or a sample.
type record struct {
	PID      int
	Error    string
	Findings []struct {
		Index int
		report.Held
	}
	Unexplained []report.Cycle
	Growth      []report.Growth
	Devices     map[string]report.Storages
}

// gather merges what the processes left in the folder, largest first.
func gather(folder string, findings int) ([]report.Held, report.Run, error) {
	files := os.DirFS(folder)
	for end := time.Now().Add(grace); slices.ContainsFunc(running(files), alive) && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	run := report.Run{
		Program:     report.Program{Unreported: len(running(files)), ProbeErrors: []string{}},
		Unexplained: []report.Cycle{}, Growth: []report.Growth{}, Samples: []report.Sample{},
	}
	reports, err := records(files, "*.report")
	if err != nil {
		return nil, run, err
	}
	samples, err := records(files, "*.sample")
	if err != nil {
		return nil, run, err
	}
	for _, sample := range samples {
		if sample.Devices != nil {
			run.Samples = append(run.Samples, report.Sample{PID: sample.PID, Census: *withDevices(nil, sample.Devices)})
		}
	}
	held := make([]report.Held, findings)
	cycles, growth := map[string]report.Cycle{}, map[string]int64{}
	for _, r := range reports {
		run.Program.Reported++
		if r.Error != "" && !slices.Contains(run.Program.ProbeErrors, r.Error) {
			run.Program.ProbeErrors = append(run.Program.ProbeErrors, r.Error)
		}
		for _, f := range r.Findings {
			held[f.Index] = sum(held[f.Index], f.Held)
		}
		for _, cycle := range r.Unexplained {
			shape := fmt.Sprintf("%q %q", cycle.Type, cycle.Chain)
			cycle.Held = sum(cycle.Held, cycles[shape].Held)
			cycles[shape] = cycle
		}
		for _, grown := range r.Growth {
			growth[grown.Type] += grown.Count
		}
		if r.Devices != nil {
			run.Tensors = withDevices(run.Tensors, r.Devices)
		}
	}
	run.Unexplained = slices.AppendSeq(run.Unexplained, maps.Values(cycles))
	slices.SortFunc(run.Unexplained, func(a, b report.Cycle) int {
		return cmp.Or(LargestFirst(a.Held, b.Held), cmp.Compare(a.Type, b.Type), slices.Compare(a.Chain, b.Chain))
	})
	for name, count := range growth {
		run.Growth = append(run.Growth, report.Growth{Type: name, Count: count})
	}
	slices.SortFunc(run.Growth, func(a, b report.Growth) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Type, b.Type))
	})
	return held, run, nil
}

// LargestFirst orders by bytes, then by objects.
func LargestFirst(a, b report.Held) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Objects, a.Objects))
}

// running returns the processes that started the probe and have not reported.
func running(files fs.FS) []int {
	var pids []int
	names, _ := fs.Glob(files, "*.running") // Only a bad pattern is an error.
	for _, name := range names {
		if pid, err := strconv.Atoi(strings.TrimSuffix(name, ".running")); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// records reads the files of one kind in the order of their names, which start with the time.
func records(files fs.FS, pattern string) ([]record, error) {
	names, _ := fs.Glob(files, pattern) // Only a bad pattern is an error.
	all := make([]record, len(names))
	for i, name := range names {
		data, err := fs.ReadFile(files, name)
		if err == nil {
			err = json.Unmarshal(data, &all[i])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read what the probe saw: %w", err)
		}
	}
	return all, nil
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
