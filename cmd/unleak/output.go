package main

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"unleak/internal/report"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
)

// say prints what --quiet leaves out.
func (f *checkFlags) say(cmd *cobra.Command, text string) {
	if !f.quiet {
		cmd.PrintErrln(text)
	}
}

func (f *checkFlags) warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		f.say(cmd, "unleak: "+report.Printable(warning))
	}
}

func (f *checkFlags) write(cmd *cobra.Command, rendered []byte) error {
	if f.outputFile == "" {
		_, err := cmd.OutOrStdout().Write(rendered)
		return err
	}
	return replace(f.outputFile, rendered)
}

// replace writes a file so that its readers never see half of it, or none.
// atomic.WriteFile would make a new file private, whatever the umask.
func replace(path string, data []byte) error {
	// A link or a device, such as /dev/stdout, has to stay what it is.
	old, err := os.Lstat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), ".unleak-"+rand.Text())
	defer os.Remove(draft)
	err = os.WriteFile(draft, data, 0o666)
	if old != nil {
		err = errors.Join(err, os.Chmod(draft, old.Mode()))
	}
	if err != nil {
		return err
	}
	return atomic.ReplaceFile(draft, path)
}
