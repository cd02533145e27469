package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"unleak/internal/baseline"
	"unleak/internal/driver"
	"unleak/internal/finding"
	"unleak/internal/report"
)

// suppression matches the start of a comment that accepts a finding by unleak's own names.
var suppression = regexp.MustCompile(`#\s*unleak\s*:|#[^#\n]*(?i:noqa)\s*:[^#\n]*ULK`)

// watchList is the findings that confirm looks for.
type watchList struct {
	findings []finding.Finding
	// Those before always are what check shows, and those from there to
	// ifConfirmed are the notes that it hides. The project has accepted the rest,
	// which are watched only so that their cycles count as explained.
	always, ifConfirmed int
}

func (w watchList) shown(held []report.Held) []report.Observed {
	var shown []report.Observed
	for i, f := range w.findings[:w.ifConfirmed] {
		if i < w.always || held[i].Objects > 0 {
			shown = append(shown, report.Observed{Finding: f, Held: held[i]})
		}
	}
	return shown
}

// watchList checks the project under ever wider settings. The cache answers the repeats.
func (f *checkFlags) watchList(cmd *cobra.Command) (watchList, error) {
	var list watchList
	options, err := f.options(cmd, []string{"."})
	if err != nil {
		return list, err
	}
	type identity struct {
		path, code, message string
		start               finding.Position
	}
	seen := map[identity]bool{}
	add := func(options driver.Options) (driver.Result, error) {
		line := newProgress(os.Stderr)
		defer line.erase()
		options.Progress, options.Pause = line.update, pacing(options.Cache)
		result, err := driver.Run(options)
		for _, found := range result.Findings {
			if id := (identity{found.Location.Path, found.Code, found.Message, found.Location.Start}); !seen[id] {
				seen[id] = true
				list.findings = append(list.findings, found)
			}
		}
		return result, err
	}

	result, err := add(options)
	if err != nil {
		return list, err
	}
	for _, warning := range result.Warnings {
		cmd.PrintErrln("unleak:", report.Printable(warning))
	}
	list.always = len(list.findings)
	strict := true
	options.Flags.Strict = &strict
	if _, err := add(options); err != nil {
		return list, err
	}
	list.ifConfirmed = len(list.findings)

	folder, err := os.MkdirTemp("", "unleak-baseline-")
	if err != nil {
		return list, err
	}
	defer os.RemoveAll(folder)
	options.Flags.Select, options.Flags.Baseline = []string{"ALL"}, filepath.Join(folder, "empty.json")
	if _, err := baseline.Write(options.Flags.Baseline, baseline.Run{}); err != nil {
		return list, err
	}
	if _, err := add(options); err != nil {
		return list, err
	}
	// Comments are obeyed inside the analysis, so a file with one is checked again as if it had none.
	for _, file := range result.Files {
		// The first check has reported a file that cannot be read, and never reads a pipe.
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if source, err := os.ReadFile(file); err == nil && suppression.Match(source) {
			options.Paths = []string{file}
			options.Stdin = suppression.ReplaceAllFunc(source, func(comment []byte) []byte {
				return bytes.ReplaceAll(comment, []byte(":"), []byte(" "))
			})
			if _, err := add(options); err != nil {
				return list, err
			}
		}
	}
	return list, nil
}
