// Command unleak finds reference leaks in Python source.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"unleak/internal/report"
	"unleak/internal/server"
)

const version = "0.1.0"

const (
	exitClean    = 0
	exitFindings = 1
	exitUsage    = 2
)

// errFindings ends a run that worked, and showed findings or a diff that fail it.
var errFindings = errors.New("findings at or above --fail-on")

// errPartial ends a confirm whose program failed or was not seen, as it has already said.
var errPartial = errors.New("the run is partial")

func main() { os.Exit(run()) }

func run() int {
	switch err := newRootCommand().Execute(); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings), errors.Is(err, server.ErrAbandoned):
		return exitFindings
	case errors.Is(err, errPartial):
		return exitUsage
	default:
		// cobra's suggestions take several lines.
		for line := range strings.SplitSeq("unleak: "+strings.TrimSpace(err.Error()), "\n") {
			fmt.Fprintln(os.Stderr, report.Printable(line))
		}
		return exitUsage
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "unleak",
		Short:         "Find reference leaks in Python source, without running it",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,

		// Beside a program that it watches, unleak stays small.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { paceCollector(cmd.Name() != "confirm") },
	}
	root.SetVersionTemplate("unleak {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newCheckCommand(), newConfirmCommand(), newSnapshotCommand(), newServerCommand(), newRuleCommand(), newDebugCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print unleak's version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "unleak", version)
			return err
		},
	})
	return root
}
