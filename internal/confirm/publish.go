package confirm

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"unleak/internal/heap"
	"unleak/internal/report"
)

// mostHolders is how many holders a report has. One more could not be the one that grew most.
const mostHolders = 20

// view is the session at one moment.
type view struct {
	totals    totals
	processes []seen
}

// wish is those who wait to hear of one process.
type wish struct {
	about seen
	names []string
}

// publisher makes reports aside from the session, since to find a holder's lines may take a while.
type publisher struct {
	Options
	folder string

	mutex  sync.Mutex
	latest *view
	wishes []wish
	ready  chan struct{}
	done   chan struct{}
}

func newPublisher(options Options, folder string) *publisher {
	p := &publisher{Options: options, folder: folder, ready: make(chan struct{}, 1), done: make(chan struct{})}
	go p.run()
	return p
}

// send replaces the view that waits, if one does.
func (p *publisher) send(v view, wishes ...wish) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.latest, p.wishes = &v, append(p.wishes, wishes...)
	select {
	case p.ready <- struct{}{}:
	default:
	}
}

func (p *publisher) run() {
	defer close(p.done)
	for range p.ready {
		p.mutex.Lock()
		v, wishes := p.latest, p.wishes
		p.latest, p.wishes = nil, nil
		p.mutex.Unlock()
		if v != nil && p.Progress != nil {
			outcome := p.outcome(*v)
			outcome.Running = true
			p.Progress(outcome)
		}
		for _, w := range wishes {
			var run report.Run
			run.Holders, run.Memory = p.holders([]seen{w.about})
			text := (&report.Report{WorkDir: p.Root}).SnapshotText(run)
			for _, name := range w.names {
				reply{Text: text}.send(p.folder, name)
			}
		}
	}
}

// stop waits for what has been sent.
func (p *publisher) stop() {
	close(p.ready)
	<-p.done
}

func (p *publisher) outcome(v view) Outcome {
	outcome := v.totals.outcome()
	outcome.Holders, outcome.Memory = p.holders(v.processes)
	return outcome
}

// holders ranks those of all processes. Of one that several workers have, the one that ranks first stands for the rest.
func (p *publisher) holders(processes []seen) ([]report.Holder, []report.Memory) {
	type owned struct {
		heap.Holder
		by *seen
	}
	var all []owned
	memory := []report.Memory{}
	for i := range processes {
		m, holders := account(processes[i])
		memory = append(memory, m)
		for _, h := range holders {
			all = append(all, owned{h, &processes[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b owned) int { return heap.Compare(a.Holder, b.Holder) })
	if len(all) > mostHolders {
		// The gate has to see the largest, even if that has levelled off.
		rest := all[mostHolders-1:]
		slices.SortStableFunc(rest, func(a, b owned) int { return cmp.Compare(b.Growth(), a.Growth()) })
	}
	holders, places := []report.Holder{}, map[string]int{}
	for _, h := range all {
		key := strings.Join(names(h.Paths[0]), "\x00")
		if i, known := places[key]; known && h.Growth() <= max(holders[i].GrowthBytes, p.MaxGrowth-1) || known && p.MaxGrowth == 0 {
			if !slices.Contains(holders[i].Processes, h.by.PID) {
				holders[i].Processes = append(holders[i].Processes, h.by.PID)
			}
		} else if len(holders) < mostHolders {
			places[key] = len(holders)
			holders = append(holders, p.holder(h.Holder, h.by))
		}
	}
	return holders, memory
}

// account sets a process's growth beside what its holders explain. Holders of a few small items are
// kept only where much is unexplained, since each item may stand for much native memory.
func account(s seen) (report.Memory, []heap.Holder) {
	m := s.Memory
	m.Series, m.Snapshots, m.Skipped = append([]report.Reading{}, m.Series...), append([]report.Snapshot{}, m.Snapshots...), append([]report.Skip{}, m.Skipped...)
	if len(m.Snapshots) > 1 && !s.fromStart {
		m.ResidentGrowth, m.CUDAGrowth = 0, 0
		for _, snapshot := range m.Snapshots {
			m.ResidentGrowth = max(m.ResidentGrowth, snapshot.Resident-m.Snapshots[0].Resident)
			m.CUDAGrowth = max(m.CUDAGrowth, snapshot.CUDA-m.Snapshots[0].CUDA)
		}
	}
	for _, h := range s.holders {
		first, last := h.Series[0], h.Series[len(h.Series)-1]
		m.Explained += last.OnHost() - first.OnHost()
		m.CUDAExplained += h.Growth() - (last.OnHost() - first.OnHost())
	}
	if m.ResidentGrowth < leastRise || 2*m.Explained >= m.ResidentGrowth {
		return m, slices.DeleteFunc(slices.Clone(s.holders), func(h heap.Holder) bool { return !h.Substantial() })
	}
	return m, s.holders
}

func names(path []heap.Step) []string {
	spelled := make([]string, len(path))
	for i, step := range path {
		spelled[i] = step.Name
	}
	return spelled
}

func (p *publisher) holder(h heap.Holder, by *seen) report.Holder {
	path, first, last := h.Paths[0], h.Series[0], h.Series[len(h.Series)-1]
	shown := report.Holder{
		Path: names(path), OtherPaths: [][]string{}, Type: path[len(path)-1].Type.Name, PID: by.PID, Processes: []int{by.PID},
		Held:        report.Held{Objects: last.Objects, Bytes: last.Bytes},
		GrowthBytes: h.Growth(), GrowthObjects: last.Objects - first.Objects, Trend: string(h.Trend),
		Devices: map[string]int64{heap.Host: last.OnHost()},
	}
	for device, bytes := range last.Devices {
		shown.Devices[device] = bytes
	}
	for _, other := range h.Paths[1:min(len(h.Paths), 4)] {
		shown.OtherPaths = append(shown.OtherPaths, names(other))
	}
	for _, point := range h.Series {
		shown.Series = append(shown.Series, report.Point{Seconds: seconds(point.At), Held: report.Held{Objects: point.Objects, Bytes: point.Bytes}})
	}
	if p.Locate != nil {
		var err error
		if shown.Locations, shown.Finding, err = p.Locate(h, by.files, by.running); err != nil {
			shown.Unlocated = err.Error()
		}
	}
	return shown
}
