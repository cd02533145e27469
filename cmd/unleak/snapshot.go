package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"unleak/internal/confirm"
)

func newSnapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot PID",
		Short: "Ask a process that runs under confirm what has grown in it",
		Long: `Ask a Python process that runs under ` + "`unleak confirm`" + ` for a snapshot of its heap,
without a signal, and show the holders that have grown since its earlier ones.
The snapshot is part of that run's report too.

Exits with 2 if there is no such process or the snapshot was skipped, and with 0 if not.`,
		Example:           "  unleak snapshot 4242",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("snapshot needs the id of one process, as in `unleak snapshot 4242`")
			}
			pid, err := strconv.Atoi(args[0])
			if err != nil || pid <= 0 {
				return fmt.Errorf("%q is not the id of a process", args[0])
			}
			text, err := confirm.Snapshot(pid)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
}
