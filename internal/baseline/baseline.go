// Package baseline records the findings that a project already has, so that
// only new ones are shown.
//
// To check against a baseline, call Load and then Filter. To make or renew one,
// call Write.
package baseline

import (
	"errors"
	"io/fs"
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
	folder string
	counts map[key]int
}

// Filter returns the findings that the baseline does not cover, in their order,
// and how many it covers. Where a file has more equal findings than were
// recorded, the later ones are new, so findings should come sorted.
func (b *Baseline) Filter(findings []finding.Finding) (fresh []finding.Finding, known int) {
	var keys keys
	seen := map[key]int{}
	for _, f := range findings {
		k := keys.of(f, b.relative(f.Location.Path))
		if seen[k]++; seen[k] > b.counts[k] || k.Code == rules.Unchecked.Code {
			fresh = append(fresh, f)
		}
	}
	return fresh, len(findings) - len(fresh)
}

// Run says what a run looked at and what it found. All paths are absolute.
type Run struct {
	// Files were checked.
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
	b.forget(run)
	var keys keys
	found := map[key]int{}
	for _, f := range run.Findings {
		if k := keys.of(f, b.relative(f.Location.Path)); run.wants(f.Location.Path, k) {
			found[k]++
			b.counts[k] = max(b.counts[k], found[k])
			recorded++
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
	for k := range b.counts {
		// A code from a later release is no rule that this run looked for.
		_, known := rules.Lookup(k.Code)
		if file, ok := checked[k.Path]; ok && known && run.wants(file, k) || !ok && b.gone(k.Path, run.Paths) {
			delete(b.counts, k)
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
