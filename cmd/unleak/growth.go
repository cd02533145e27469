package main

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"unleak/internal/report"
)

// byteSize is the value of --max-growth.
type byteSize struct {
	text  string
	bytes int64
}

func (s *byteSize) String() string { return s.text }
func (s *byteSize) Type() string   { return "size" }

func (s *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 {
		return errors.New("give a size such as 50MiB or 2GB")
	}
	// A holder that grew by less is not reported, so a lower limit would promise too much.
	if bytes < 1_000_000 {
		return errors.New("the least is 1MB")
	}
	s.text, s.bytes = text, int64(bytes)
	return nil
}

// gate names the holders that grew by more than the size, and reports whether there are any.
func (s *byteSize) gate(cmd *cobra.Command, run report.Run) bool {
	over := run.Over(s.bytes)
	for _, h := range over {
		cmd.PrintErrln(report.Printable("unleak: over --max-growth " + s.text + ": " + h.Name() + " " + h.Growth()))
	}
	return len(over) > 0
}
