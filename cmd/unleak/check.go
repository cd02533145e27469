package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"unleak/internal/driver"
	"unleak/internal/project"
	"unleak/internal/report"
	"unleak/internal/settings"
	"unleak/rules"
)

type checkFlags struct {
	settings                       settings.Flags
	strict, exitZero               bool
	format, order, outputFile      string
	statistics                     bool
	fix, unsafeFixes, diff         bool
	writeBaseline                  bool
	addIgnore                      reasonFlag
	showFiles, showSettings, quiet bool
	forceExclude                   bool
	stdinFilename                  string
	watch, noCache                 bool
	jobs                           int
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
			if err := flags.refuseConflicts(cmd, paths); err != nil {
				return err
			}
			if cmd.Flags().Changed("strict") {
				flags.settings.Strict = &flags.strict
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}
			if !flags.watch {
				_, err := flags.check(cmd, paths)
				return err
			}
			output, err := filepath.Abs(flags.outputFile)
			if err != nil {
				return err
			}
			isOutput := func(path string) bool { return flags.outputFile != "" && path == output }
			return watch(cmd, paths, isOutput, func() ([]string, error) { return flags.check(cmd, paths) })
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&flags.strict, "strict", false, "show notes too: leaks that are unproven or have a low impact")
	set.StringSliceVar(&flags.settings.Select, "select", nil, "show only these `RULES`: codes, code prefixes or names, with commas")
	set.StringSliceVar(&flags.settings.ExtendSelect, "extend-select", nil, "show these `RULES` as well as the selected ones")
	set.StringSliceVar(&flags.settings.Ignore, "ignore", nil, "do not show these `RULES`")
	set.StringVar(&flags.settings.FailOn, "fail-on", "", "the least `SEVERITY` that fails the run: error, warning, note (default note)")
	set.BoolVar(&flags.exitZero, "exit-zero", false, "exit with 0 even if there are findings")
	set.BoolVar(&flags.statistics, "statistics", false, "count the findings of each rule in place of showing them")
	set.StringVar(&flags.format, "output-format", "full", "the `FORMAT` of the findings: "+strings.Join(report.FormatNames(), ", "))
	set.StringVar(&flags.order, "sort", report.OrderNames[0], "the `ORDER` of the findings: path, or impact for the worst first")
	set.StringVarP(&flags.outputFile, "output-file", "o", "", "write the findings to `FILE` instead of standard output")
	set.BoolVarP(&flags.quiet, "quiet", "q", false, "print the findings and errors, but no summary, warning or progress")
	set.BoolVar(&flags.fix, "fix", false, "apply the safe fixes, and show the findings that remain")
	set.BoolVar(&flags.unsafeFixes, "unsafe-fixes", false, "with --fix or --diff, include the fixes that can change behaviour")
	set.BoolVar(&flags.diff, "diff", false, "print the fixes as a diff in place of the findings, and change no file")
	set.VarPF(&flags.addIgnore, "add-ignore", "", "silence each finding with a comment, which gives the `REASON` if there is one").NoOptDefVal = noReason
	set.StringVar(&flags.settings.Baseline, "baseline", "", "show only the findings that `FILE` does not record")
	set.BoolVar(&flags.settings.NoBaseline, "no-baseline", false, "show the findings that the baseline of the settings records too")
	set.BoolVar(&flags.writeBaseline, "write-baseline", false, "record the findings in the baseline")
	set.StringVar(&flags.settings.Config, "config", "", "take every file's settings from `FILE`")
	set.BoolVar(&flags.settings.Isolated, "isolated", false, "read no settings")
	set.BoolVar(&flags.showSettings, "show-settings", false, "print the settings of the first file in place of checking")
	set.BoolVar(&flags.showFiles, "show-files", false, "list the files in place of checking them")
	set.StringArrayVar(&flags.settings.Exclude, "exclude", nil, "pass over these `PATTERNS`, with commas, in place of those of the exclude setting")
	set.StringArrayVar(&flags.settings.ExtendExclude, "extend-exclude", nil, "pass over these `PATTERNS` as well")
	set.BoolVar(&flags.forceExclude, "force-exclude", false, "pass over excluded files even if they are named")
	set.StringVar(&flags.stdinFilename, "stdin-filename", "", "check standard input as if it were the file `NAME`")
	set.BoolVarP(&flags.watch, "watch", "w", false, "check again whenever a file is saved")
	set.BoolVar(&flags.noCache, "no-cache", false, "neither read nor write the cache")
	set.IntVar(&flags.jobs, "jobs", 0, "check `N` files at once (default one for each core)")
	completeFlags(cmd)
	return cmd
}

// conflicts has lists whose first flag goes with none of the others.
var conflicts = [][]string{
	{"write-baseline", "fix", "diff", "watch"},
	{"statistics", "diff"},
	{"no-baseline", "baseline", "write-baseline"},
	{"add-ignore", "fix", "diff", "watch", "write-baseline", "statistics"},
	{"show-files", "show-settings", "add-ignore", "watch", "write-baseline", "statistics"},
	{"show-settings", "add-ignore", "watch", "write-baseline", "statistics"},
}

// refuseConflicts returns an error where one flag would silently undo another.
func (f *checkFlags) refuseConflicts(cmd *cobra.Command, paths []string) error {
	given := func(name string) bool {
		flag := cmd.Flags().Lookup(name)
		return flag.Changed && (flag.Value.Type() != "bool" || flag.Value.String() != "false")
	}
	for _, conflict := range conflicts {
		if i := slices.IndexFunc(conflict[1:], given); i >= 0 && given(conflict[0]) {
			return fmt.Errorf("--%s cannot be used with --%s", conflict[0], conflict[1+i])
		}
	}
	if f.readsStdin(paths) {
		needFiles := []string{"fix", "diff", "watch", "write-baseline", "add-ignore"}
		if i := slices.IndexFunc(needFiles, given); i >= 0 {
			return fmt.Errorf("--%s cannot be used with standard input", needFiles[i])
		}
		if len(paths) > 1 || len(paths) == 1 && paths[0] != "-" {
			return errors.New("standard input cannot be checked together with other paths")
		}
	}
	if f.jobs < 0 {
		return fmt.Errorf("--jobs cannot be negative, but is %d", f.jobs)
	}
	return f.refuseSourceAsOutput()
}

func (f *checkFlags) refuseSourceAsOutput() error {
	// As in `unleak check -o *.py`.
	if extension := filepath.Ext(f.outputFile); extension == ".py" || extension == ".ipynb" {
		return fmt.Errorf("--output-file %q would replace Python source with the report", f.outputFile)
	}
	return nil
}

func (f *checkFlags) readsStdin(paths []string) bool {
	return f.stdinFilename != "" || slices.Contains(paths, "-")
}

// check also returns the inputs that only the run itself can name.
func (f *checkFlags) check(cmd *cobra.Command, paths []string) (inputs []string, err error) {
	render, err := f.renderer()
	if err != nil {
		return nil, err
	}
	options, err := f.options(cmd, paths)
	if err != nil {
		return nil, err
	}
	if f.showFiles || f.showSettings {
		return nil, f.showPlan(cmd, options)
	}
	doc, err := f.newReport(options.Paths)
	if err != nil {
		return nil, err
	}

	line := newProgress(os.Stderr)
	if options.Pause = pacing(options.Cache); !f.quiet {
		options.Progress = line.update
	}
	result, err := driver.Run(options)
	line.erase()
	if err != nil {
		return nil, err
	}
	collectAfterRun(len(result.Findings))
	f.warn(cmd, result.Warnings)
	if f.diff {
		err = f.showDiff(cmd, doc, result)
	} else {
		err = f.showFindings(cmd, render, doc, result)
	}
	if f.exitZero && errors.Is(err, errFindings) {
		return result.Inputs, nil
	}
	return result.Inputs, err
}

func (f *checkFlags) showFindings(cmd *cobra.Command, render report.Format, doc *report.Report, result driver.Result) error {
	doc.Findings = result.Findings
	var rendered bytes.Buffer
	if err := render(doc, &rendered); err != nil {
		return err
	}
	if err := f.write(cmd, rendered.Bytes()); err != nil {
		return fmt.Errorf("cannot write the findings: %w", err)
	}
	f.say(cmd, f.tally(doc, result).Summary())
	for _, path := range slices.Sorted(maps.Keys(result.Recorded)) {
		shown := path
		if encloses(doc.WorkDir, path) {
			shown, _ = filepath.Rel(doc.WorkDir, path) // encloses has tried it.
		}
		f.say(cmd, fmt.Sprintf("Recorded %d in %s.", result.Recorded[path], report.Printable(shown)))
	}
	if result.Known > 0 && !f.writeBaseline {
		f.say(cmd, fmt.Sprintf("The baseline hides %d.", result.Known))
	}
	if err := unfixed(doc, result); err != nil || !result.Failed {
		return err
	}
	return errFindings
}

func (f *checkFlags) renderer() (report.Format, error) {
	render, err := report.FormatNamed(f.format)
	if err != nil {
		return nil, err
	}
	order, err := report.OrderNamed(f.order)
	if err != nil {
		return nil, err
	}
	if f.statistics {
		return statisticsFormat(f.format)
	}
	return func(doc *report.Report, out *bytes.Buffer) error {
		order(doc.Findings)
		return render(doc, out)
	}, nil
}

func (f *checkFlags) options(cmd *cobra.Command, paths []string) (driver.Options, error) {
	options := driver.Options{
		Paths: paths, ForceExclude: f.forceExclude, Flags: f.settings, WriteBaseline: f.writeBaseline,
		Jobs: cmp.Or(f.jobs, runtime.GOMAXPROCS(0)), Mode: f.mode(), Least: f.least(), Reason: f.addIgnore.reason,
		Cache: !f.noCache, CacheFolder: os.Getenv("UNLEAK_CACHE_DIR"), OmitSources: f.format != "sarif",
	}
	if f.readsStdin(paths) {
		var err error
		options.Paths = []string{cmp.Or(f.stdinFilename, "-")}
		if options.Stdin, err = io.ReadAll(cmd.InOrStdin()); err != nil {
			return options, fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	return options, nil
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
