package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"unleak/internal/driver"
	"unleak/internal/finding"
	"unleak/internal/project"
	"unleak/internal/report"
	"unleak/rules"
)

type checkFlags struct {
	selected, ignored []string
	strict            bool
	failOn            string
	format            string
	outputFile        string
	jobs              int
	fix, unsafeFixes  bool
	diff, watch       bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report reference leaks in Python files and folders",
		Long: `Report reference leaks in Python files and folders, by default the current one.

Exits with 1 if it shows a finding at or above --fail-on or prints a diff, with 2
on bad usage or configuration or if a file cannot be fixed, and otherwise with 0.`,
		Example: "  unleak check\n  unleak check src --strict --ignore ULK005\n  unleak check --diff --unsafe-fixes\n  unleak check --output-format sarif -o unleak.sarif",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			if flags.watch {
				output, err := filepath.Abs(flags.outputFile)
				if err != nil {
					return err
				}
				return watch(cmd, paths, func(path string) bool { return flags.outputFile != "" && path == output }, func() error { return flags.check(cmd, paths) })
			}
			return flags.check(cmd, paths)
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&flags.strict, "strict", false, "show notes too: leaks that are unproven or hold nothing costly")
	set.StringSliceVar(&flags.selected, "select", nil, "show only these `RULES`: codes, code prefixes or names, with commas")
	set.StringSliceVar(&flags.ignored, "ignore", nil, "do not show these `RULES`")
	set.StringVar(&flags.failOn, "fail-on", "note", "the least `SEVERITY` that fails the run: error, warning, note")
	set.StringVar(&flags.format, "output-format", "full", "the `FORMAT` of the findings: "+strings.Join(report.FormatNames(), ", "))
	set.StringVarP(&flags.outputFile, "output-file", "o", "", "write the findings to `FILE` instead of standard output")
	set.BoolVar(&flags.fix, "fix", false, "apply the safe fixes, and show the findings that remain")
	set.BoolVar(&flags.unsafeFixes, "unsafe-fixes", false, "with --fix or --diff, include the fixes that can change behaviour")
	set.BoolVar(&flags.diff, "diff", false, "print the fixes as a diff in place of the findings, and change no file")
	set.BoolVarP(&flags.watch, "watch", "w", false, "check again whenever a file is saved")
	set.IntVar(&flags.jobs, "jobs", 0, "check `N` files at once (default one for each core)")
	return cmd
}

func (f *checkFlags) check(cmd *cobra.Command, paths []string) error {
	options, err := f.options(paths)
	if err != nil {
		return err
	}
	threshold, err := severityNamed(f.failOn)
	if err != nil {
		return err
	}
	render, err := report.FormatNamed(f.format)
	if err != nil {
		return err
	}
	// As in `unleak check -o *.py`.
	if filepath.Ext(f.outputFile) == ".py" {
		return fmt.Errorf("--output-file %q would replace Python source with the report", f.outputFile)
	}
	doc, err := f.newReport(paths)
	if err != nil {
		return err
	}

	result, err := driver.Run(options)
	if err != nil {
		return err
	}
	if f.diff {
		return f.showDiff(cmd, doc, result)
	}
	doc.Findings = result.Findings
	var rendered bytes.Buffer
	if err := render(doc, &rendered); err != nil {
		return err
	}
	if err := f.write(cmd, rendered.Bytes()); err != nil {
		return fmt.Errorf("cannot write the findings: %w", err)
	}
	cmd.PrintErrln(f.tally(result).Summary())
	if err := unfixed(doc, result); err != nil {
		return err
	}
	if slices.ContainsFunc(result.Findings, func(shown finding.Finding) bool { return shown.Severity >= threshold }) {
		return errFindings
	}
	return nil
}

func (f *checkFlags) options(paths []string) (driver.Options, error) {
	jobs := f.jobs
	if jobs < 0 {
		return driver.Options{}, fmt.Errorf("--jobs cannot be negative, but is %d", jobs)
	}
	if jobs == 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	selection, err := driver.Select(f.selected, f.ignored)
	return driver.Options{Paths: paths, Rules: selection, Strict: f.strict, Jobs: jobs, Mode: f.mode(), Least: f.least()}, err
}

func severityNamed(name string) (finding.Severity, error) {
	for severity := finding.Note; severity <= finding.Error; severity++ {
		if severity.String() == name {
			return severity, nil
		}
	}
	return 0, fmt.Errorf("unknown severity %q; --fail-on takes error, warning or note", name)
}

// newReport returns a report with everything but the findings.
func (f *checkFlags) newReport(paths []string) (*report.Report, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	doc := &report.Report{
		Version:    version,
		WorkDir:    workDir,
		Repository: repositoryOf(workDir, paths),
		// NoColor follows NO_COLOR, TERM and whether standard output is a terminal.
		Colour:   f.outputFile == "" && !color.NoColor,
		Terminal: f.outputFile == "" && isatty.IsTerminal(os.Stdout.Fd()),
	}
	for _, rule := range rules.All() {
		doc.Rules = append(doc.Rules, report.Rule{Code: rule.Code, Name: rule.Name, Summary: rule.Summary, Page: rule.Page()})
	}
	return doc, nil
}

// repositoryOf returns the repository that the run is about: the one around all
// the paths, wherever unleak was started. Failing that, it is the working folder.
func repositoryOf(workDir string, paths []string) string {
	var common string
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(workDir, path)
		}
		if common == "" {
			common = filepath.Clean(path)
		}
		for common != filepath.Dir(common) && !encloses(common, path) {
			common = filepath.Dir(common)
		}
	}
	// A submodule's files belong to the repository that unleak was started in.
	if repository, ok := project.Repository(workDir); ok && encloses(repository, common) {
		return repository
	}
	if repository, ok := project.Repository(common); ok {
		return repository
	}
	return workDir
}

func encloses(folder, path string) bool {
	inner, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inner)
}
