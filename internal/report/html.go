package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"unleak/internal/finding"
)

//go:embed run.html
var runPage string

type (
	htmlMemory struct {
		PID   int
		Lines []string
		Chart chart
	}
	htmlHolder struct {
		Name, Type, Growth, Finding string
		Facts                       [][2]string
		Lines                       []htmlLine
		Chart                       chart
	}
	htmlLine struct{ Place, Source string }
)

func renderRunHTML(r *Report, findings []Observed, run Run, out *bytes.Buffer) error {
	page, err := template.New("run").Parse(runPage)
	if err != nil {
		return err
	}
	plain := &Report{WorkDir: r.WorkDir}
	var rest bytes.Buffer
	plain.observations(findings, run, &rest)
	// Every chart has the same axis of time.
	var end float64
	for _, m := range run.Memory {
		for _, reading := range m.readings() {
			end = max(end, reading.Seconds)
		}
	}
	memory := run.notableMemory()
	if len(memory) == 0 {
		memory = run.Memory[:min(len(run.Memory), 1)]
	}
	return page.Execute(out, map[string]any{
		"Summary": RunSummary(findings, run),
		"Gaps":    run.Gaps(),
		"Memory":  each(memory, func(m Memory) htmlMemory { return htmlMemory{m.PID, each(m.lines(), Printable), m.chart(end)} }),
		"Holders": each(run.Holders, func(h Holder) htmlHolder { return plain.htmlHolder(h, len(memory) > 1, end) }),
		"Rest":    strings.TrimSpace(rest.String()),
	})
}

func (r *Report) htmlHolder(h Holder, severalProcesses bool, end float64) htmlHolder {
	sizes := each(h.Series, func(p Point) datum { return datum{p.Seconds, p.Bytes, p.amount()} })
	shown := htmlHolder{
		Name: Printable(h.Name()), Type: Printable(h.Type), Growth: h.Growth(),
		Facts: each(h.facts(severalProcesses), func(fact [2]string) [2]string { return [2]string{fact[0], Printable(fact[1])} }),
		Lines: each(h.Locations[:min(len(h.Locations), shownLines)], func(at finding.Location) htmlLine {
			path, line := r.place(at)
			return htmlLine{Printable(path + ":" + line), Printable(firstLine(at))}
		}),
		Chart: newChart("The holder's size over time", end, series{"size", sizes, sizes}),
	}
	if h.Finding != nil {
		shown.Finding = r.Headline(*h.Finding)
	}
	return shown
}

// readings has those of the snapshots among the others, in the order of time.
func (m Memory) readings() []Reading {
	all := slices.Concat(m.Series, each(m.Snapshots, func(s Snapshot) Reading { return s.Reading }))
	slices.SortStableFunc(all, func(a, b Reading) int { return int(1000*a.Seconds) - int(1000*b.Seconds) })
	return all
}

func (m Memory) chart(end float64) chart {
	line := func(name string, bytes func(Reading) int64) series {
		return series{
			name,
			each(m.readings(), func(r Reading) datum { return datum{r.Seconds, bytes(r), ""} }),
			each(m.Snapshots, func(s Snapshot) datum {
				return datum{s.Seconds, bytes(s.Reading), fmt.Sprintf("%s (%s)", size(bytes(s.Reading)), Printable(s.Reason))}
			}),
		}
	}
	var lines []series
	if len(m.Series) > 0 {
		lines = append(lines, line("resident", func(r Reading) int64 { return r.Resident }))
	}
	if slices.ContainsFunc(m.readings(), func(r Reading) bool { return r.CUDA > 0 }) {
		lines = append(lines, line("CUDA", func(r Reading) int64 { return r.CUDA }))
	}
	return newChart("The process's memory over time", end, lines...)
}
