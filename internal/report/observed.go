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

// These types are what a run of the program showed. They are also the JSON of
// `unleak confirm`, a public interface that docs/confirm.md describes.
type (
	// Run is all that was seen, beside the findings.
	Run struct {
		// Running is set in a report that is written while the command runs.
		Running     bool     `json:"running"`
		Program     Program  `json:"program"`
		Holders     []Holder `json:"-"`
		Memory      []Memory `json:"memory"`
		Unexplained []Cycle  `json:"unexplained"`
		Growth      []Growth `json:"growth"`
		// Tensors is nil if no process loaded torch.
		Tensors *Census  `json:"tensors"`
		Samples []Sample `json:"samples"`
	}
	// Program says how the command ended, and how much of it was seen.
	Program struct {
		// Failure is empty if the command exited with 0 and was not interrupted.
		Failure string `json:"failure"`
		// Reported and Unreported count Python processes.
		Reported    int      `json:"processes"`
		Unreported  int      `json:"unreported_processes"`
		ProbeErrors []string `json:"probe_errors"`
	}
	// Held is what a chain kept alive.
	Held struct {
		Objects int64 `json:"objects"`
		Bytes   int64 `json:"bytes"`
	}
	// Cycle is the cycles of one shape that no finding explains.
	Cycle struct {
		Chain []string `json:"chain"`
		Type  string   `json:"type"`
		Held
	}
	// Growth is how many more objects of a type there were at exit than at the start.
	Growth struct {
		Type  string `json:"type"`
		Count int64  `json:"count"`
	}
	// Storages totals the storages of live tensors.
	Storages struct {
		Count int64 `json:"count"`
		Bytes int64 `json:"bytes"`
		Saved int64 `json:"saved_for_backward_bytes"`
	}
	// Census is the total, and its parts by device.
	Census struct {
		Storages
		Devices map[string]Storages `json:"devices"`
	}
	// Sample is a census that a signal asked for.
	Sample struct {
		PID int `json:"pid"`
		Census
	}
)

// Observed is a finding with what its chain held. It is confirmed if that is any object.
type Observed struct {
	finding.Finding
	Held
}

func (o Observed) state() string {
	if o.Objects > 0 {
		return "confirmed"
	}
	return "not-observed"
}

// RunFormat renders a run with its findings, in the order given.
type RunFormat func(*Report, []Observed, Run, *bytes.Buffer) error

// RunFormatNames lists the formats of a run, the default first.
func RunFormatNames() []string { return []string{"full", "json", "html"} }

// RunFormatNamed returns the format of a run with that name.
func RunFormatNamed(name string) (RunFormat, error) {
	switch name {
	case "full":
		return renderRunFull, nil
	case "json":
		return renderRunJSON, nil
	case "html":
		return renderRunHTML, nil
	}
	return nil, fmt.Errorf("unknown output format %q; use full, json or html", name)
}

func renderRunJSON(r *Report, findings []Observed, run Run, out *bytes.Buffer) error {
	type observation struct {
		State string `json:"state"`
		Held
	}
	type observedFinding struct {
		jsonFinding
		Observed observation `json:"observed"`
	}
	return writeJSON(out, struct {
		Version  int               `json:"version"`
		Findings []observedFinding `json:"findings"`
		Holders  []jsonHolder      `json:"holders"`
		Run
	}{jsonVersion, each(findings, func(o Observed) observedFinding {
		return observedFinding{r.jsonFinding(o.Finding), observation{o.state(), o.Held}}
	}), each(run.Holders, r.jsonHolder), run})
}

func renderRunFull(r *Report, findings []Observed, run Run, out *bytes.Buffer) error {
	r.holders(run, out)
	r.observations(findings, run, out)
	r.section(out, "This report is partial", run.Gaps())
	return nil
}

// observations writes what was seen of the findings, the cycles and the tensors.
func (r *Report) observations(findings []Observed, run Run, out *bytes.Buffer) {
	var unobserved, cycles, growth []string
	for _, o := range findings {
		if o.Objects == 0 {
			unobserved = append(unobserved, r.Headline(o.Finding))
			continue
		}
		fmt.Fprintln(out, r.paint("confirmed: "+o.amount(), color.Bold, color.FgRed))
		r.full(o.Finding, out)
	}
	for _, cycle := range run.Unexplained {
		cycles = append(cycles, Printable(fmt.Sprintf("%s of %s: %s", cycle.amount(), cycle.Type, strings.Join(cycle.Chain, " -> "))))
	}
	for _, grown := range run.Growth {
		growth = append(growth, Printable(fmt.Sprintf("%+d %s", grown.Count, grown.Type)))
	}
	r.section(out, "Not observed, which does not mean safe", unobserved)
	r.section(out, "Cycles that no finding explains", cycles)
	r.section(out, "Growth of the project's objects, from start to exit", growth)
	for i, sample := range run.Samples {
		r.section(out, fmt.Sprintf("Live tensors at sample %d, in process %d", i+1, sample.PID), sample.lines())
	}
	if run.Tensors != nil {
		r.section(out, "Live tensors at exit", run.Tensors.lines())
	}
}

// section writes lines that are already printable under a title, if there are any.
func (r *Report) section(out *bytes.Buffer, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintln(out, r.paint(title+":", color.Bold))
	for _, line := range lines {
		fmt.Fprintln(out, "  "+line)
	}
	fmt.Fprintln(out)
}

// Gaps says, in printable lines, why the run may have shown less than there is.
func (r Run) Gaps() []string {
	if r.Running {
		return []string{"the program is still running, and a process reports its findings when it ends"}
	}
	p := r.Program
	var gaps []string
	if p.Failure != "" {
		gaps = append(gaps, Printable("the program "+p.Failure))
	}
	if p.Unreported > 0 {
		gaps = append(gaps, fmt.Sprintf("%d of %d Python processes gave no report: killed, replaced by exec, or still running",
			p.Unreported, p.Unreported+p.Reported))
	} else if p.Reported == 0 {
		gaps = append(gaps, "no Python was reached: the probe needs Python 3.9 or later, with PYTHONPATH kept and without -E, -I or -S")
	}
	for _, cause := range p.ProbeErrors {
		gaps = append(gaps, Printable("the probe failed: "+cause))
	}
	return gaps
}

// RunSummary closes a run on one line.
func RunSummary(findings []Observed, run Run) string {
	confirmed := 0
	for _, o := range findings {
		if o.Objects > 0 {
			confirmed++
		}
	}
	summary := fmt.Sprintf("Confirmed %d of %s; %s.", confirmed, count(len(findings), "finding"), count(len(run.Unexplained), "unexplained cycle"))
	if len(run.Holders) > 0 {
		summary += fmt.Sprintf(" %s grew.", count(len(run.Holders), "holder"))
	}
	return summary
}

func (h Held) amount() string { return count(int(h.Objects), "object") + ", " + size(h.Bytes) }

func (c Census) lines() []string {
	if len(c.Devices) == 0 {
		return []string{"none"}
	}
	return each(slices.Sorted(maps.Keys(c.Devices)), func(device string) string {
		s := c.Devices[device]
		return Printable(fmt.Sprintf("%s: %s in %s, of which %s saved for backward", device, size(s.Bytes), count(int(s.Count), "storage"), size(s.Saved)))
	})
}

func size(n int64) string {
	text, scaled := fmt.Sprintf("%d B", n), float64(n)
	for _, unit := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if scaled /= 1024; scaled >= 1 {
			text = fmt.Sprintf("%.1f %s", scaled, unit)
		}
	}
	return text
}
