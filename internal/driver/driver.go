// Package driver runs the analysis over the paths that the user named: it finds
// the files, checks them in parallel, selects and orders the findings, and
// repeats that while there are fixes to make.
package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"unleak/internal/apply"
	"unleak/internal/baseline"
	"unleak/internal/finding"
	"unleak/internal/project"
	"unleak/internal/query"
	"unleak/internal/settings"
)

// Options say what to check and what to show.
type Options struct {
	// Paths are files and folders.
	Paths []string
	// Stdin, unless it is nil, stands for the contents of the one path, which need not exist.
	Stdin []byte
	// ForceExclude leaves out the named paths that a full run would not reach.
	ForceExclude bool
	Flags        settings.Flags
	// WriteBaseline records the findings before they are filtered.
	WriteBaseline bool
	// Progress, if set, is called from any goroutine as files are done.
	Progress func(done, total int)
	// Pause, if set, is called by each worker before it checks or reads a file, and may hold it up.
	Pause func()
	// Jobs is how many files are checked at once, at least 1.
	Jobs int
	Mode Mode
	// Reason is written in each comment that AddIgnores adds.
	Reason string
	// Least is the lowest level of fix that is made.
	Least finding.Level
	// Cache reuses and stores findings: in CacheFolder, or if that is empty at the top of each tree.
	Cache       bool
	CacheFolder string
	// OmitSources says that the caller does not read the findings' Source, so it may be empty.
	OmitSources bool
}

// Result is the outcome of a run. It does not depend on Options.Jobs or on the
// order of Options.Paths.
type Result struct {
	// Files are the absolute paths of the files that were found, sorted.
	Files []string
	// Findings are those to show, by file and position.
	Findings []finding.Finding
	// HiddenNotes counts the findings that --strict would add, and Known those
	// that a baseline covers.
	HiddenNotes, Known int
	// Failed says that a finding is at or above its file's fail-on.
	Failed bool
	// Recorded counts the findings written to each baseline, by path.
	Recorded map[string]int
	// Warnings say what may make the list of files or the findings wrong.
	Warnings []string
	// Inputs are the requirements files and formatter settings that were looked for, whatever they are called.
	Inputs []string
	// Changes are the files that were fixed, or under Preview would be. Findings
	// are then those that remain.
	Changes []apply.Change
	// Unfixed says, by path, why a file's fixes failed. Such a file is as it was.
	Unfixed map[string]error
}

// run is the state of one call of Run.
type run struct {
	Options
	files    []string
	projects *project.Finder
	// settingsOf has every path that a finding can lie in.
	settingsOf map[string]*settings.Settings
	baselines  map[string]*baseline.Baseline
	workspace  apply.Workspace
	// unread has, for each checked file, the imports that it rests on and that could not be read.
	unread map[string][]query.Failure
}

// Run checks the files. An error means bad usage or configuration; a file that
// cannot be checked is a finding.
func Run(options Options) (Result, error) {
	d, err := discover(options)
	if err != nil {
		return Result{}, err
	}
	finder := d.settings
	r := &run{
		Options: options, files: d.files, projects: project.NewFinder(finder),
		settingsOf: map[string]*settings.Settings{}, baselines: map[string]*baseline.Baseline{}, unread: map[string][]query.Failure{},
	}
	paths := slices.Clone(d.files)
	for _, folder := range d.unlisted {
		paths = append(paths, folder.Location.Path)
	}
	for _, path := range paths {
		if r.settingsOf[path], err = finder.Of(path); err != nil {
			return Result{}, err
		}
	}
	if err := r.loadBaselines(); err != nil {
		return Result{}, err
	}

	found, err := r.check(r.files, r.Cache && r.Stdin == nil)
	switch {
	case err != nil || r.Mode == Show:
	case r.Mode == AddIgnores:
		found, err = r.addIgnores(found)
	default:
		found, err = r.fix(found)
	}
	var recorded map[string]int
	if err == nil && r.WriteBaseline {
		recorded, err = r.writeBaselines(found)
	}
	if err != nil {
		return Result{}, err
	}
	result := r.show(slices.Concat(d.unlisted, found))
	result.Files, result.Recorded, result.Inputs = r.files, recorded, r.projects.Inputs()
	result.Warnings = slices.Concat(d.git.warnings, finder.Warnings(), r.projects.Warnings(), r.unreadImports())
	result.Changes, result.Unfixed = r.workspace.Changes(), r.workspace.Failures()
	return result, nil
}

// selected reports whether a rule applies to a file.
func (r *run) selected(path, code string) bool {
	s := r.settingsOf[path]
	return s.Rules[code] && !s.Ignores(path, code)
}

// show returns a Result with the findings to show, in order, and their counts.
func (r *run) show(found []finding.Finding) Result {
	var result Result
	var wanted []finding.Finding
	for _, f := range found {
		switch path := f.Location.Path; {
		case !r.selected(path, f.Code):
		case f.Severity == finding.Note && !r.settingsOf[path].Strict:
			result.HiddenNotes++
		default:
			wanted = append(wanted, f)
		}
	}
	slices.SortFunc(wanted, compare)
	result.Findings = r.fresh(wanted)
	result.Known = len(wanted) - len(result.Findings)
	result.Failed = slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Severity >= r.settingsOf[f.Location.Path].FailOn
	})
	return result
}

func (r *run) pause() {
	if r.Pause != nil {
		r.Pause()
	}
}

func (r *run) unsaved(path string) ([]byte, bool) {
	if r.Stdin != nil && path == r.files[0] {
		return r.Stdin, true
	}
	return r.workspace.Unsaved(path)
}

// compare is a total order, since findings arrive in any order.
func compare(a, b finding.Finding) int {
	order := cmp.Or(
		strings.Compare(a.Location.Path, b.Location.Path),
		cmp.Compare(a.Location.Start.Line, b.Location.Start.Line),
		cmp.Compare(a.Location.Start.Column, b.Location.Start.Column),
		strings.Compare(a.Code, b.Code),
	)
	if order != 0 {
		return order
	}
	return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
