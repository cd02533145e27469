package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unleak/internal/confirm"
	"unleak/internal/driver"
	"unleak/internal/report"
)

func newConfirmCommand() *cobra.Command {
	var flags checkFlags
	var maxGrowth byteSize
	cmd := &cobra.Command{
		Use:   "confirm [flags] -- COMMAND...",
		Short: "Run a program, and show what holds its growing memory and which findings leak",
		Long: `Check the project in the current folder, then run a command that starts Python.
Show what held the memory that grew in that run and the lines that add to it,
and which findings leaked and how many bytes they held.

Exits with 1 if a finding is confirmed or a holder grew by more than
--max-growth. Otherwise it exits with 2 if the program failed or no Python
reported, or on bad usage, and with 0 if not.`,
		Example: "  unleak confirm -- python train.py --epochs 1\n  unleak confirm --output-format json -o leaks.json -- pytest tests/\n" +
			"  unleak confirm --output-format html -o memory.html -- gunicorn app:app",
		RunE: func(cmd *cobra.Command, command []string) error {
			if len(command) == 0 {
				return errors.New("confirm needs a command to run, as in `unleak confirm -- python train.py`")
			}
			if err := flags.refuseSourceAsOutput(); err != nil {
				return err
			}
			if cmd.Flags().Changed("strict") {
				flags.settings.Strict = &flags.strict
			}
			return flags.confirm(cmd, command, maxGrowth)
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	// What follows the command's name is the command's, even without "--".
	set.SetInterspersed(false)
	set.BoolVar(&flags.strict, "strict", false, "show the notes that were not observed too")
	set.StringVar(&flags.format, "output-format", "full", "the `FORMAT` of the report: "+strings.Join(report.RunFormatNames(), ", "))
	set.StringVarP(&flags.outputFile, "output-file", "o", "", "write the report to `FILE` instead of standard output, and again after each snapshot")
	set.Var(&maxGrowth, "max-growth", "exit with 1 if a holder grew by more than `SIZE`, such as 50MiB")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output-format", cobra.FixedCompletions(report.RunFormatNames(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (f *checkFlags) confirm(cmd *cobra.Command, command []string, maxGrowth byteSize) error {
	render, err := report.RunFormatNamed(f.format)
	if err != nil {
		return err
	}
	doc, err := f.newReport([]string{"."})
	if err != nil {
		return err
	}
	watched, err := f.watchList(cmd)
	if err != nil {
		return err
	}
	rendering := func(run confirm.Outcome) ([]report.Observed, []byte, error) {
		shown := watched.shown(run.Held)
		slices.SortStableFunc(shown, func(a, b report.Observed) int { return confirm.LargestFirst(a.Held, b.Held) })
		var rendered bytes.Buffer
		err := render(doc, shown, run.Run, &rendered)
		return shown, rendered.Bytes(), err
	}
	locator := driver.Locator{Root: doc.WorkDir, Findings: watched.findings[:watched.ifConfirmed]}
	options := confirm.Options{Root: doc.WorkDir, Findings: watched.findings, MaxGrowth: maxGrowth.bytes, Locate: locator.Locate}
	if path, can := rewritable(f.outputFile); can {
		options.Progress = func(run confirm.Outcome) {
			// If it cannot be written, that is said of the last report.
			if _, rendered, err := rendering(run); err == nil {
				_ = replace(path, rendered)
			}
		}
	}
	run, err := confirm.Run(command, options)
	if err != nil {
		return err
	}
	shown, rendered, err := rendering(run)
	if err != nil {
		return err
	}
	if err := f.write(cmd, rendered); err != nil {
		// The run may have taken hours.
		_, _ = cmd.OutOrStdout().Write(rendered)
		return fmt.Errorf("cannot write the report, so it went to standard output: %w", err)
	}
	cmd.PrintErrln(report.RunSummary(shown, run.Run))
	if f.format != "full" || f.outputFile != "" {
		for _, gap := range run.Gaps() {
			cmd.PrintErrln("unleak:", gap)
		}
	}
	exceeded := maxGrowth.bytes > 0 && maxGrowth.gate(cmd, run.Run)
	switch program := run.Program; {
	case exceeded || len(shown) > 0 && shown[0].Objects > 0:
		return errFindings
	case program.Failure != "" || program.Reported == 0 || len(program.ProbeErrors) > 0:
		return errPartial
	}
	return nil
}

// rewritable returns the file that a report can replace again and again. To a pipe or a device, as
// /dev/stdout is whatever it leads to, each report would be added.
func rewritable(output string) (string, bool) {
	if output == "" || strings.HasPrefix(output, "/dev/") || strings.HasPrefix(output, "/proc/") {
		return "", false
	}
	target, err := filepath.EvalSymlinks(output)
	if err != nil {
		return output, true
	}
	info, err := os.Stat(target)
	return target, err == nil && info.Mode().IsRegular()
}
