// Package driver runs the analysis over the paths that the user named: it finds
// the files, checks them in parallel, and selects and orders the findings.
package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"unleak/internal/analysis"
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
}

// Run checks the files. An error means bad usage or configuration; a file that
// cannot be checked is a finding.
func Run(options Options) (Result, error) {
	files, unlisted, err := discover(options.Paths)
	if err != nil {
		return Result{}, err
	}
	found, err := check(files, options.Jobs)
	if err != nil {
		return Result{}, err
	}
	result := Result{Files: files}
	for _, f := range slices.Concat(unlisted, found) {
		switch {
		case !options.Rules[f.Code]:
		case f.Severity == finding.Note && !options.Strict:
			result.HiddenNotes++
		default:
			result.Findings = append(result.Findings, f)
		}
	}
	slices.SortFunc(result.Findings, compare)
	return result, nil
}

// check feeds the pool one project after another, so that what an Analyzer has
// loaded is freed once its last file is done.
func check(files []string, jobs int) ([]finding.Finding, error) {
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
		analyzer, err := analysis.New(*p)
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
