package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"unleak/internal/analysis"
	"unleak/internal/project"
	"unleak/internal/settings"
)

func newDebugCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "debug FILE NAME",
		Short:  "Print the retention graph and summary of a function or class, in no stable format",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			finder, err := settings.NewFinder(settings.Flags{})
			if err != nil {
				return err
			}
			p, err := project.NewFinder(finder).Of(path)
			if err != nil {
				return err
			}
			analyzer, err := analysis.New(*p)
			if err != nil {
				return err
			}
			text, err := analyzer.Explain(path, args[1])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
}
