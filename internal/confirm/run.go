// Package confirm runs a program with a probe in each of its Python processes,
// and merges what they saw of the findings.
package confirm

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"unleak/internal/finding"
	"unleak/internal/report"
)

//go:embed all:probe/*.py
var probe embed.FS

// Run runs the command on this process's own input and output, with the probe in
// each Python that it starts. It returns what each finding's chain held, and
// what else was seen. A command that starts and then fails is no error.
func Run(root string, findings []finding.Finding, command []string) ([]report.Held, report.Run, error) {
	folder, err := os.MkdirTemp("", "unleak-confirm-")
	if err != nil {
		return nil, report.Run{}, fmt.Errorf("cannot write the probe: %w", err)
	}
	defer os.RemoveAll(folder)
	// The program may change its folder before it starts another Python.
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, report.Run{}, err
	}
	if err := install(folder, Plan(root, findings)); err != nil {
		return nil, report.Run{}, fmt.Errorf("cannot write the probe: %w", err)
	}
	signals := make(chan os.Signal, 8)
	for _, s := range passedOn {
		// One that is ignored, as under nohup, stays so for the program.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	failure, err := execute(command, folder, signals)
	if err != nil {
		return nil, report.Run{}, err
	}
	held, run, err := gather(folder, len(findings))
	run.Program.Failure = failure
	return held, run, err
}

func install(folder string, plan any) error {
	sources, err := fs.Sub(probe, "probe")
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(folder, sources), os.WriteFile(filepath.Join(folder, "plan"), encoded, 0o600))
}

// execute returns words that complete "the program ...", or none if it succeeded.
func execute(command []string, folder string, signals <-chan os.Signal) (failure string, err error) {
	path := folder
	if theirs := os.Getenv("PYTHONPATH"); theirs != "" {
		path += string(os.PathListSeparator) + theirs
	}
	program := exec.Command(command[0], command[1:]...)
	program.Env = append(os.Environ(), "PYTHONPATH="+path)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := program.Start(); err != nil {
		return "", fmt.Errorf("cannot start the program: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- program.Wait() }()
	for {
		select {
		case s := <-signals:
			if interrupts(s) {
				failure = fmt.Sprintf("was interrupted (signal: %v)", s)
			}
			if !sentByTerminal(s) {
				_ = program.Process.Signal(s) // It fails only if the program has just ended.
			}
		case err := <-ended:
			if err != nil && failure == "" {
				failure = fmt.Sprintf("failed (%v)", err)
			}
			return failure, nil
		}
	}
}
