package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"unleak/internal/finding"
)

// These types are what the snapshots of a run showed, and part of the JSON of `unleak confirm`.
type (
	// Holder is a path of names that came to own more memory.
	Holder struct {
		Path []string `json:"path"`
		// OtherPaths are those under which it was seen in other snapshots.
		OtherPaths [][]string `json:"other_paths"`
		Type       string     `json:"type"`
		// The figures are those of PID. Processes has each in which the same path grew.
		PID       int   `json:"pid"`
		Processes []int `json:"processes"`
		// Held and Devices are its last size.
		Held
		Devices       map[string]int64 `json:"devices"`
		GrowthBytes   int64            `json:"growth_bytes"`
		GrowthObjects int64            `json:"growth_objects"`
		// Trend is "growing", "levelled" or "freed".
		Trend  string  `json:"trend"`
		Series []Point `json:"series"`
		// Locations are the lines that add to it, likeliest first.
		Locations []finding.Location `json:"-"`
		Finding   *finding.Finding   `json:"-"`
		// Unlocated says why the lines could not be looked for.
		Unlocated string `json:"locations_error,omitempty"`
	}
	// Point is a holder's size at a time since the command's start.
	Point struct {
		Seconds float64 `json:"seconds"`
		Held
	}
	// Memory is that of one process.
	Memory struct {
		PID int `json:"pid"`
		// The growth is from the first snapshot to the highest, and without two snapshots from the end of the imports.
		ResidentGrowth int64      `json:"resident_growth_bytes"`
		Explained      int64      `json:"explained_bytes"`
		CUDAGrowth     int64      `json:"cuda_growth_bytes"`
		CUDAExplained  int64      `json:"cuda_explained_bytes"`
		Series         []Reading  `json:"series"`
		Snapshots      []Snapshot `json:"snapshots"`
		Skipped        []Skip     `json:"skipped"`
	}
	// Reading is a process's memory at one time.
	Reading struct {
		Seconds  float64 `json:"seconds"`
		Resident int64   `json:"resident_bytes"`
		CUDA     int64   `json:"cuda_bytes"`
	}
	// Snapshot is one that was compared.
	Snapshot struct {
		Reading
		Reason  string `json:"reason"`
		Garbage int64  `json:"garbage_bytes"`
	}
	// Skip is a snapshot that was due, and why there is none.
	Skip struct {
		Seconds float64 `json:"seconds"`
		Reason  string  `json:"reason"`
	}
)

const (
	// shownHolders and shownLines are how many of each the text has.
	shownHolders, shownLines = 5, 3
	// notableGrowth is the growth of a process that is worth a line even if nothing explains it.
	notableGrowth = 24 << 20
)

type (
	jsonHolder struct {
		Holder
		Locations []*jsonLocation `json:"locations"`
		Finding   *jsonReference  `json:"finding"`
	}
	jsonReference struct {
		Code     string        `json:"code"`
		Rule     string        `json:"rule"`
		Message  string        `json:"message"`
		Location *jsonLocation `json:"location"`
	}
)

func (r *Report) jsonHolder(h Holder) jsonHolder {
	shown := jsonHolder{Holder: h, Locations: each(h.Locations, r.jsonLocation)}
	if f := h.Finding; f != nil {
		shown.Finding = &jsonReference{f.Code, f.Rule, f.Message, r.jsonLocation(f.Location)}
	}
	return shown
}

// Name spells the holder's path.
func (h Holder) Name() string { return spell(h.Path) }

// spell joins a path as in `main():agent.memory['val']`.
func spell(path []string) string {
	var text strings.Builder
	for i, name := range path {
		switch {
		case i == 1 && (strings.HasSuffix(path[0], ")") || strings.HasSuffix(path[0], ">")):
			text.WriteByte(':')
		case i > 0 && !strings.HasPrefix(name, "["):
			text.WriteByte('.')
		}
		text.WriteString(name)
	}
	return text.String()
}

// Over returns the holders that grew by more than a limit.
func (r Run) Over(limit int64) []Holder {
	return slices.DeleteFunc(slices.Clone(r.Holders), func(h Holder) bool { return h.GrowthBytes <= limit })
}

// Growth says how much the holder grew and what it did last.
func (h Holder) Growth() string {
	then := map[string]string{"levelled": ", then levelled off", "freed": ", then was freed"}[h.Trend]
	return fmt.Sprintf("grew by %s and %s%s", size(h.GrowthBytes), count(int(h.GrowthObjects), "object"), then)
}

// facts are the holder's details under their names.
func (h Holder) facts(severalProcesses bool) [][2]string {
	series := h.Series
	sizes := each(series, func(p Point) string { return size(p.Bytes) })
	if len(sizes) > 6 {
		sizes = slices.Replace(sizes, 2, len(sizes)-3, "...")
	}
	facts := [][2]string{{"size", fmt.Sprintf("%s, from %.1f s to %.1f s", strings.Join(sizes, " -> "), series[0].Seconds, series[len(series)-1].Seconds)}}
	if len(h.Devices) > 1 {
		devices := each(slices.Sorted(maps.Keys(h.Devices)), func(device string) string { return size(h.Devices[device]) + " on " + device })
		facts = append(facts, [2]string{"where", strings.Join(devices, ", ")})
	}
	if len(h.OtherPaths) > 0 {
		facts = append(facts, [2]string{"also", strings.Join(each(h.OtherPaths, spell), ", ")})
	}
	if h.Unlocated != "" {
		facts = append(facts, [2]string{"lines", "not looked for: " + h.Unlocated})
	}
	if others := len(h.Processes) - 1; others > 0 {
		facts = append(facts, [2]string{"in", fmt.Sprintf("process %d, and %s", h.PID, count(others, "other"))})
	} else if severalProcesses {
		facts = append(facts, [2]string{"in", fmt.Sprintf("process %d", h.PID)})
	}
	return facts
}

func (m Memory) notable() bool {
	return len(m.Snapshots)+len(m.Skipped) > 0 || max(m.ResidentGrowth, m.CUDAGrowth) >= notableGrowth
}

// lines set the growth of a process beside what its holders explain.
func (m Memory) lines() []string {
	var lines []string
	switch n := len(m.Snapshots); {
	case !m.notable():
		lines = append(lines, fmt.Sprintf("resident memory grew by %s, which is too little to look into", size(m.ResidentGrowth)))
	case n < 2 && m.Explained+m.CUDAExplained == 0:
		lines = append(lines, fmt.Sprintf("resident memory grew by %s; it takes two snapshots to name a holder, and it has had %d", size(m.ResidentGrowth), n))
	case len(m.Series) == 0:
		lines = append(lines, fmt.Sprintf("the holders grew by %s in %s; resident memory is not read here", size(m.Explained), count(n, "snapshot")))
	default:
		lines = append(lines, fmt.Sprintf("resident memory grew by %s in %s, and the holders explain %s", size(m.ResidentGrowth), count(n, "snapshot"), size(max(m.Explained, 0))))
	}
	if m.CUDAGrowth > 0 || m.CUDAExplained > 0 {
		lines = append(lines, fmt.Sprintf("torch's CUDA memory grew by %s, and the holders explain %s", size(m.CUDAGrowth), size(max(m.CUDAExplained, 0))))
	}
	var garbage int64
	for _, snapshot := range m.Snapshots {
		garbage = max(garbage, snapshot.Garbage)
		if snapshot.Reason == "out of memory" {
			lines = append(lines, fmt.Sprintf("memory ran out at %.1f s, and a snapshot was taken then", snapshot.Seconds))
		}
	}
	if garbage >= notableGrowth/3 {
		lines = append(lines, fmt.Sprintf("up to %s was garbage that waited for the cycle collector", size(garbage)))
	}
	skipped := map[string]int{}
	for _, skip := range m.Skipped {
		skipped[skip.Reason]++
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		lines = append(lines, fmt.Sprintf("%s skipped: %s", count(skipped[reason], "snapshot"), reason))
	}
	return lines
}

func (r Run) notableMemory() []Memory {
	return slices.DeleteFunc(slices.Clone(r.Memory), func(m Memory) bool { return !m.notable() })
}

// SnapshotText is what `unleak snapshot` prints of a run that has one process.
func (r *Report) SnapshotText(run Run) string {
	var out bytes.Buffer
	if m := run.Memory[0]; len(m.Snapshots) == 1 {
		return fmt.Sprintf("Took the first snapshot of process %d. Take another once it has grown.\n", m.PID)
	}
	r.holders(run, &out)
	return strings.TrimSuffix(out.String(), "\n")
}

func (r *Report) holders(run Run, out *bytes.Buffer) {
	memory := run.notableMemory()
	for _, h := range run.Holders[:min(len(run.Holders), shownHolders)] {
		fmt.Fprintln(out, r.paint(h.Name(), color.Bold), r.paint("("+h.Type+")"), r.paint(h.Growth(), color.FgYellow))
		b := block{Report: r, out: out, gutter: 2}
		for _, fact := range h.facts(len(memory) > 1) {
			b.field(fact[0], fact[1])
		}
		for i, at := range h.Locations[:min(len(h.Locations), shownLines)] {
			path, line := r.place(at)
			b.field([]string{"added", "or"}[min(i, 1)], fmt.Sprintf("%s:%s: %s", path, line, firstLine(at)))
		}
		if h.Finding != nil {
			b.field("see", (&Report{WorkDir: r.WorkDir}).Headline(*h.Finding))
		}
		fmt.Fprintln(out)
	}
	if more := len(run.Holders) - shownHolders; more > 0 {
		fmt.Fprintf(out, "The JSON and HTML reports have %s more.\n\n", count(more, "holder"))
	}
	for _, m := range memory {
		r.section(out, fmt.Sprintf("Memory of process %d", m.PID), each(m.lines(), Printable))
	}
}

func firstLine(at finding.Location) string {
	if len(at.Lines) == 0 {
		return ""
	}
	return strings.TrimSpace(at.Lines[0])
}
