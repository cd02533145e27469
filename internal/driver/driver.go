// Package driver runs the analysis over the paths that the user named: it finds
// the files, checks them in parallel, selects and orders the findings, and
// repeats that while there are fixes to make.
package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"unleak/internal/analysis"
	"unleak/internal/apply"
	"unleak/internal/finding"
	"unleak/internal/project"
)

// Options say what to check and what to show.
type Options struct {
	// Paths are files and folders.
	Paths []string
	Rules Selection
	// Strict shows notes too.
	Strict bool
	// Jobs is how many files are checked at once, at least 1.
	Jobs int
	Mode Mode
	// Least is the lowest level of fix that is made.
	Least finding.Level
}

// Result is the outcome of a run. It does not depend on Options.Jobs or on the
// order of Options.Paths.
type Result struct {
	// Files are the absolute paths of the files that were found, sorted.
	Files []string
	// Findings are those to show, by file and position.
	Findings []finding.Finding
	// HiddenNotes counts the findings that Options.Strict would add.
	HiddenNotes int
	// Changes are the files that were fixed, or under Preview would be. Findings
	// are then those that remain.
	Changes []apply.Change
	// Unfixed says, by path, why a file's fixes failed. Such a file is as it was.
	Unfixed map[string]error
}

// Run checks the files. An error means bad usage or configuration; a file that
// cannot be checked is a finding.
func Run(options Options) (Result, error) {
	files, unlisted, err := discover(options.Paths)
	if err != nil {
		return Result{}, err
	}
	var workspace apply.Workspace
	found, err := check(files, options.Jobs, &workspace)
	if err == nil && options.Mode != Show {
		found, err = fix(files, found, options, &workspace)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Files: files, Changes: workspace.Changes(), Unfixed: workspace.Failures()}
	result.Findings, result.HiddenNotes = options.show(slices.Concat(unlisted, found))
	return result, nil
}

// show returns the findings to show, in order, and counts the notes left out.
func (o Options) show(found []finding.Finding) (shown []finding.Finding, hiddenNotes int) {
	for _, f := range found {
		switch {
		case !o.Rules[f.Code]:
		case f.Severity == finding.Note && !o.Strict:
			hiddenNotes++
		default:
			shown = append(shown, f)
		}
	}
	slices.SortFunc(shown, compare)
	return shown, hiddenNotes
}

// check feeds the pool one project after another, so that what an Analyzer has
// loaded is freed once its last file is done.
func check(files []string, jobs int, workspace *apply.Workspace) ([]finding.Finding, error) {
	finder := project.NewFinder()
	var projects []*analysis.Project
	members := map[*analysis.Project][]string{}
	for _, file := range files {
		p, err := finder.Of(file)
		if err != nil {
			return nil, err
		}
		if members[p] == nil {
			projects = append(projects, p)
		}
		members[p] = append(members[p], file)
	}

	workers := pool.NewWithResults[[]finding.Finding]().WithMaxGoroutines(max(1, min(jobs, len(files))))
	for _, p := range projects {
		analyzer, err := analysis.NewReading(*p, workspace.ReadFile)
		if err != nil {
			workers.Wait()
			return nil, fmt.Errorf("project %s: %w", p.Roots[0], err)
		}
		for _, file := range members[p] {
			workers.Go(func() []finding.Finding { return analyzer.Check(file) })
		}
	}
	return slices.Concat(workers.Wait()...), nil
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
