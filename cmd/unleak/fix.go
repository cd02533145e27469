package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"unleak/internal/driver"
	"unleak/internal/finding"
	"unleak/internal/report"
	"unleak/rules"
)

// showDiff prints the changes in place of the findings.
func (f *checkFlags) showDiff(cmd *cobra.Command, doc *report.Report, result driver.Result) error {
	// The changes' paths are resolved too: git patches nothing through a link.
	workDir, err := filepath.EvalSymlinks(doc.WorkDir)
	if err != nil {
		return err
	}
	doc.WorkDir = workDir
	var diff bytes.Buffer
	for _, change := range result.Changes {
		doc.Diff(&diff, change.Path, change.Before, change.After)
	}
	if err := f.write(cmd, diff.Bytes()); err != nil {
		return fmt.Errorf("cannot write the diff: %w", err)
	}
	// An empty diff must not pass a file off as checked.
	for _, left := range result.Findings {
		if left.Code == rules.Unchecked.Code {
			cmd.PrintErrln(doc.Headline(left))
		}
	}
	f.say(cmd, f.tally(doc, result).DiffSummary())
	if err := unfixed(doc, result); err != nil || len(result.Changes) == 0 {
		return err
	}
	return errFindings
}

func (f *checkFlags) tally(doc *report.Report, result driver.Result) report.Tally {
	tally := report.Tally{Findings: result.Findings, Files: len(result.Files), HiddenNotes: result.HiddenNotes}
	for _, change := range result.Changes {
		switch {
		case f.addIgnore.given:
			tally.Ignores += change.Fixes
		case change.New:
			tally.Added = append(tally.Added, doc.Shown(change.Path))
		default:
			tally.Fixed, tally.FixedFiles = tally.Fixed+change.Fixes, tally.FixedFiles+1
		}
	}
	for _, left := range result.Findings {
		_, allowed := left.Fix(f.least())
		_, exists := left.Fix(finding.Unsafe)
		switch {
		case allowed && f.mode() == driver.Show:
			tally.Fixable++
		case exists && !allowed:
			tally.FixableUnsafely++
		}
	}
	return tally
}

func (f *checkFlags) mode() driver.Mode {
	switch {
	case f.diff:
		return driver.Preview
	case f.addIgnore.given:
		return driver.AddIgnores
	case f.fix:
		return driver.Write
	}
	return driver.Show
}

func (f *checkFlags) least() finding.Level {
	if f.unsafeFixes {
		return finding.Unsafe
	}
	return finding.Safe
}

// unfixed returns an error with a line for each file whose fixes failed, or nil.
func unfixed(doc *report.Report, result driver.Result) error {
	var failures []error
	for _, path := range slices.Sorted(maps.Keys(result.Unfixed)) {
		failures = append(failures, errors.New(doc.Unfixed(path, result.Unfixed[path])))
	}
	return errors.Join(failures...)
}
