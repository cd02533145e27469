package driver

import (
	"errors"
	"path/filepath"
	"slices"

	"unleak/internal/baseline"
	"unleak/internal/finding"
)

// loadBaselines reads the baseline of each file, before any time is spent on it.
func (r *run) loadBaselines() error {
	if r.WriteBaseline {
		if len(r.files) > 0 && !slices.ContainsFunc(r.files, r.hasBaseline) {
			return errors.New("--write-baseline needs --baseline FILE or the baseline setting")
		}
		return nil
	}
	for _, file := range r.files {
		if err := r.loadBaseline(file); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) loadBaseline(file string) (err error) {
	if path := r.settingsOf[file].Baseline; path != "" && r.baselines[path] == nil {
		r.baselines[path], err = baseline.Load(path)
	}
	return err
}

func (r *run) hasBaseline(file string) bool { return r.settingsOf[file].Baseline != "" }

// writeBaselines records the findings, and returns how many each baseline took.
func (r *run) writeBaselines(found []finding.Finding) (map[string]int, error) {
	var named []string
	for _, path := range r.Paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		named = append(named, path)
	}
	// Files that share a baseline may differ in whether notes count.
	type part struct {
		baseline string
		strict   bool
	}
	partOf := func(file string) part { return part{r.settingsOf[file].Baseline, r.settingsOf[file].Strict} }
	var order []part
	parts := map[part]*baseline.Run{}
	for _, file := range r.files {
		p := partOf(file)
		if parts[p] == nil && p.baseline != "" {
			order = append(order, p)
			parts[p] = &baseline.Run{Paths: named, Selected: r.selected, Strict: p.strict}
		}
		if parts[p] != nil && !r.incomplete(file) {
			parts[p].Files = append(parts[p].Files, file)
		}
	}
	for _, f := range found {
		if part := parts[partOf(f.Location.Path)]; part != nil {
			part.Findings = append(part.Findings, f)
		}
	}
	recorded := map[string]int{}
	for _, p := range order {
		n, err := baseline.Write(p.baseline, *parts[p])
		if err != nil {
			return nil, err
		}
		recorded[p.baseline] += n
		if r.baselines[p.baseline], err = baseline.Load(p.baseline); err != nil {
			return nil, err
		}
	}
	return recorded, nil
}

// fresh returns the sorted findings that no baseline covers.
func (r *run) fresh(sorted []finding.Finding) []finding.Finding {
	var fresh []finding.Finding
	for len(sorted) > 0 {
		path, n := sorted[0].Location.Path, 1
		for n < len(sorted) && sorted[n].Location.Path == path {
			n++
		}
		inFile := sorted[:n]
		if b := r.baselines[r.settingsOf[path].Baseline]; b != nil {
			inFile, _ = b.Filter(inFile)
		}
		fresh, sorted = append(fresh, inFile...), sorted[n:]
	}
	return fresh
}
