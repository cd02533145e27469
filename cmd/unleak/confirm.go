package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unleak/internal/confirm"
	"unleak/internal/report"
)

func newConfirmCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "confirm [flags] -- COMMAND...",
		Short: "Run a program, and show which findings leak in it and how much",
		Long: `Check the project in the current folder, then run a command that starts Python,
and show which findings leaked in that run and how many bytes they held.

Exits with 1 if a finding is confirmed. Otherwise it exits with 2 if the program
failed or no Python reported, or on bad usage, and with 0 if not.`,
		Example: "  unleak confirm -- python train.py --epochs 1\n  unleak confirm --output-format json -o leaks.json -- pytest tests/",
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
			return flags.confirm(cmd, command)
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	// What follows the command's name is the command's, even without "--".
	set.SetInterspersed(false)
	set.BoolVar(&flags.strict, "strict", false, "show the notes that were not observed too")
	set.StringVar(&flags.format, "output-format", "full", "the `FORMAT` of the report: "+strings.Join(report.RunFormatNames(), ", "))
	set.StringVarP(&flags.outputFile, "output-file", "o", "", "write the report to `FILE` instead of standard output")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output-format", cobra.FixedCompletions(report.RunFormatNames(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (f *checkFlags) confirm(cmd *cobra.Command, command []string) error {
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
	held, run, err := confirm.Run(doc.WorkDir, watched.findings, command)
	if err != nil {
		return err
	}
	shown := watched.shown(held)
	slices.SortStableFunc(shown, func(a, b report.Observed) int { return confirm.LargestFirst(a.Held, b.Held) })

	var rendered bytes.Buffer
	if err := render(doc, shown, run, &rendered); err != nil {
		return err
	}
	if err := f.write(cmd, rendered.Bytes()); err != nil {
		// The run may have taken hours.
		_, _ = cmd.OutOrStdout().Write(rendered.Bytes())
		return fmt.Errorf("cannot write the report, so it went to standard output: %w", err)
	}
	cmd.PrintErrln(report.RunSummary(shown, run))
	if f.format != "full" || f.outputFile != "" {
		for _, gap := range run.Program.Gaps() {
			cmd.PrintErrln("unleak:", gap)
		}
	}
	switch program := run.Program; {
	case len(shown) > 0 && shown[0].Objects > 0:
		return errFindings
	case program.Failure != "" || program.Reported == 0 || len(program.ProbeErrors) > 0:
		return errPartial
	}
	return nil
}
