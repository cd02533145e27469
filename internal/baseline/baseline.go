// Package baseline records the findings that a project already has, so that
// only new ones are shown.
//
// To check against a baseline, call Load and then Filter. To make or renew one,
// call Write.
package baseline

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/rules"
)

// Baseline counts the recorded findings. It is not changed by use.
type Baseline struct {
	// folder holds the baseline file. It is absolute and leads through no link.
	folder  string
	records map[key]record
	// beside counts the statements that the loaded records have beside them.
	beside map[key]int
}

// record is what a baseline has under one key.
type record struct {
	// Count is how many statements have such a finding.
	Count int `json:"count"`
	// Beside are the hashes of other statements on their lines. A line shows one finding
	// of a rule, so these may turn out to have their own once a formatter splits it.
	Beside []string `json:"beside,omitempty"`
}

// Filter returns the findings that the baseline does not cover, in their order,
// and how many it covers. Where a file has more equal statements than were
// recorded, the later ones are new, so findings should come sorted.
func (b *Baseline) Filter(findings []finding.Finding) (fresh []finding.Finding, known int) {
	var finder siteFinder
	sites := make([]site, len(findings))
	// How many findings a statement shows depends on its wrapping, so they count as one.
	covered := map[occurrence]bool{}
	recorded, beside := tally{}, tally{}
	for i, f := range findings {
		s := finder.of(f, b.relative(f.Location.Path))
		sites[i] = s
		if !covered[s.occurrence] && f.Code != rules.Unchecked.Code {
			covered[s.occurrence] = recorded.take(s, func(k key) int { return b.records[k].Count })
		}
	}
	// A finding whose grade has changed is still the one that was recorded.
	for i, s := range sites {
		if regraded := s; !covered[s.occurrence] && findings[i].Code != rules.Unchecked.Code {
			regraded.Note = !s.Note
			covered[s.occurrence] = recorded.take(regraded, func(k key) int { return b.records[k].Count })
		}
	}
	for i, s := range sites {
		graver := s.occurrence
		graver.Note = false
		if covered[s.occurrence] || covered[graver] {
			continue
		}
		if covered[s.occurrence] = beside.take(s, func(k key) int { return b.beside[k] }); !covered[s.occurrence] {
			fresh = append(fresh, findings[i])
		}
	}
	return fresh, len(findings) - len(fresh)
}

// tally counts the statements that each key has covered.
type tally map[key]int

// take counts a site under the first of its keys that is below its limit, if any is.
func (t tally) take(s site, limit func(key) int) bool {
	for k := range s.keys {
		if t[k] < limit(k) {
			t[k]++
			return true
		}
	}
	return false
}

// Run says what a run looked at and what it found. All paths are absolute.
type Run struct {
	// Files were checked, with all that they import.
	Files []string
	// Paths were named. Entries for files that are gone from under them are dropped.
	Paths []string
	// Findings are those of every rule and severity, before any selection, so
	// that a file which gave ULK000 is known even if that rule is ignored.
	Findings []finding.Finding
	// Selected reports whether a rule applied to a file. Nil means that all did.
	Selected func(path, code string) bool
	// Strict says that notes count.
	Strict bool
}

func (r Run) wants(path string, k key) bool {
	return k.Code != rules.Unchecked.Code && (r.Strict || !k.Note) && (r.Selected == nil || r.Selected(path, k.Code))
}

// Write records the run's findings in the file at path, which need not exist,
// and returns how many it recorded. Entries that the run could not have found
// again are kept. A file that Load refuses is left as it is.
func Write(path string, run Run) (recorded int, err error) {
	b, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		b, err = empty(path)
	}
	if err != nil {
		return 0, err
	}
	before := maps.Clone(b.records)
	b.forget(run)
	var finder siteFinder
	found, seen := map[key]record{}, map[occurrence]bool{}
	for _, f := range run.Findings {
		s := finder.of(f, b.relative(f.Location.Path))
		if !run.wants(f.Location.Path, s.key) {
			// An entry whose finding has become a note is not stale.
			graver := s.key
			if graver.Note = false; before[graver].Count > 0 {
				b.records[graver] = before[graver]
			}
			continue
		}
		recorded++
		if !seen[s.occurrence] {
			seen[s.occurrence] = true
			found[s.key] = record{found[s.key].Count + 1, append(found[s.key].Beside, s.beside...)}
		}
	}
	for k, r := range found {
		if r.Count >= b.records[k].Count {
			slices.Sort(r.Beside)
			b.records[k] = r
		}
	}
	return recorded, b.save(path)
}

// forget drops the entries that the run has the last word on.
func (b *Baseline) forget(run Run) {
	checked := map[string]string{}
	for _, file := range run.Files {
		checked[b.relative(file)] = file
	}
	for _, f := range run.Findings {
		if f.Code == rules.Unchecked.Code {
			delete(checked, b.relative(f.Location.Path))
		}
	}
	for k := range b.records {
		// A code from a later release is no rule that this run looked for.
		_, known := rules.Lookup(k.Code)
		if file, ok := checked[k.Path]; ok && known && run.wants(file, k) || !ok && b.gone(k.Path, run.Paths) {
			delete(b.records, k)
		}
	}
}

// gone reports whether a recorded file lay in one of the folders and no longer exists.
func (b *Baseline) gone(recorded string, folders []string) bool {
	path := filepath.Join(b.folder, filepath.FromSlash(recorded))
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		below, err := filepath.Rel(resolved(folder), path)
		return err == nil && filepath.IsLocal(below)
	})
}

// relative returns a file's path as the baseline spells it.
func (b *Baseline) relative(path string) string {
	path = filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
	if below, err := filepath.Rel(b.folder, path); err == nil {
		path = below
	}
	return strings.ToValidUTF8(filepath.ToSlash(path), "\uFFFD") // JSON holds nothing else
}

// resolved follows links, so that it does not matter by which way a checkout
// was entered. What does not exist, such as the folder of an unsaved file, stays as named.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
