package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"unleak/internal/driver"
	"unleak/internal/server"
	"unleak/internal/settings"
)

func newServerCommand() *cobra.Command {
	var flags settings.Flags
	var strict bool
	cmd := &cobra.Command{
		Use:   "server",
		Short: "Check as you type, as an editor's language server",
		Long: `Check as you type. An editor starts this command, and speaks the Language Server
Protocol with it over standard input and output.

Exits with 0 if the editor has asked it to shut down, with 1 if the editor has
just left, and with 2 on bad usage.`,
		Args:             cobra.NoArgs,
		PersistentPreRun: func(*cobra.Command, []string) { paceServer() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("strict") {
				flags.Strict = &strict
			}
			session, err := driver.NewSession(flags)
			if err != nil {
				return err
			}
			options := server.Options{Checker: session, Version: version}
			if folder, err := os.UserCacheDir(); err == nil {
				options.Pages = filepath.Join(folder, "unleak", version, "rules")
			}
			pipe := struct {
				io.ReadCloser
				io.Writer
			}{io.NopCloser(cmd.InOrStdin()), cmd.OutOrStdout()}
			return server.Serve(cmd.Context(), pipe, options)
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolVar(&strict, "strict", false, "show notes too")
	set.BoolVar(&flags.NoBaseline, "no-baseline", false, "show the findings that the baseline records too")
	set.StringVar(&flags.Config, "config", "", "take every file's settings from `FILE`")
	set.BoolVar(&flags.Isolated, "isolated", false, "read no settings")
	return cmd
}
