package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

// BenchmarkCommand runs unleak with the arguments in UNLEAK_BENCH_ARGS, which has one on each line,
// so that go test can profile a real run.
func BenchmarkCommand(b *testing.B) {
	arguments := os.Getenv("UNLEAK_BENCH_ARGS")
	if arguments == "" {
		b.Skip("UNLEAK_BENCH_ARGS is not set")
	}
	for b.Loop() {
		command := newRootCommand()
		command.SetArgs(strings.Split(arguments, "\n"))
		command.SetOut(io.Discard)
		if err := command.Execute(); err != nil {
			b.Fatal(err)
		}
	}
}
