// Package confirm runs a program with a probe in each of its Python processes. It has them
// take snapshots as their memory grows, and merges what they saw of the findings.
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
	"time"

	"unleak/internal/finding"
	"unleak/internal/heap"
	"unleak/internal/report"
)

//go:embed all:probe/*.py
var probe embed.FS

// The probe's folder starts with folderPrefix, and records come in its inbox.
const folderPrefix, inbox = "unleak-confirm-", "inbox"

// Options says what to look for in a run, and whom to tell.
type Options struct {
	// Root is the project's folder.
	Root     string
	Findings []finding.Finding
	// MaxGrowth is the growth of a holder that will fail the run, or 0.
	MaxGrowth int64
	// Locate, if set, returns the lines that add to a holder, and the finding that explains it or nil. It gets
	// the project's files that the process has loaded, and the lines that it was found at.
	Locate func(h heap.Holder, files []string, running []heap.Definition) ([]finding.Location, *finding.Finding, error)
	// Progress, if set, gets what is known after each snapshot. No two calls of it or of Locate overlap.
	Progress func(Outcome)
}

// Outcome is what each finding's chain held, and what else was seen.
type Outcome struct {
	Held []report.Held
	report.Run
}

// Run runs the command on this process's own input and output, with the probe in
// each Python that it starts. A command that starts and then fails is no error.
func Run(command []string, options Options) (Outcome, error) {
	folder, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot write the probe: %w", err)
	}
	defer os.RemoveAll(folder)
	// The program may change its folder before it starts another Python.
	if folder, err = filepath.Abs(folder); err != nil {
		return Outcome{}, err
	}
	bells := make(chan bell, 1024)
	addresses, stop := listenForBells(bells)
	defer stop()
	plan := newPlan(options.Root, options.Findings)
	plan.Supervisor.PID, plan.Supervisor.Namespace, plan.Supervisor.Bells = os.Getpid(), pidNamespace(), addresses
	if options.MaxGrowth == 0 {
		plan.Supervisor.Rise = leastRise
	}
	if err := install(folder, plan); err != nil {
		return Outcome{}, fmt.Errorf("cannot write the probe: %w", err)
	}
	signals := make(chan os.Signal, 8)
	for _, s := range passedOn {
		// One that is ignored, as under nohup, stays so for the program.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	program, err := launch(command, folder)
	if err != nil {
		return Outcome{}, err
	}
	s := newSession(options, folder)
	failure := s.supervise(program, signals, bells)
	s.publisher.stop()
	outcome := s.publisher.outcome(s.view())
	outcome.Program.Failure, outcome.Program.Unreported = failure, len(s.unreported())
	return outcome, nil
}

func install(folder string, plan plan) error {
	sources, err := fs.Sub(probe, "probe")
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(folder, sources), os.WriteFile(filepath.Join(folder, "plan"), encoded, 0o600), os.Mkdir(filepath.Join(folder, inbox), 0o700))
}

func launch(command []string, folder string) (*exec.Cmd, error) {
	path := folder
	if theirs := os.Getenv("PYTHONPATH"); theirs != "" {
		path += string(os.PathListSeparator) + theirs
	}
	program := exec.Command(command[0], command[1:]...)
	program.Env = append(os.Environ(), "PYTHONPATH="+path)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := program.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	return program, nil
}

// supervise returns words that complete "the program ...", or none if it succeeded.
func (s *session) supervise(program *exec.Cmd, signals <-chan os.Signal, bells <-chan bell) (failure string) {
	ended := make(chan error, 1)
	go func() { ended <- program.Wait() }()
	var endedAt time.Time
	for tick := time.NewTimer(briskTick); ; {
		select {
		case signal := <-signals:
			if !endedAt.IsZero() {
				if interrupts(signal) {
					s.abandon("unleak was interrupted")
				}
				continue
			}
			if interrupts(signal) {
				failure = fmt.Sprintf("was interrupted (signal: %v)", signal)
			}
			if !sentByTerminal(signal) {
				_ = program.Process.Signal(signal) // It fails only if the program has just ended.
			}
			continue
		case b := <-bells:
			s.rung(b)
			continue
		case err := <-ended:
			if endedAt = time.Now(); err != nil && failure == "" {
				failure = fmt.Sprintf("failed (%v)", err)
			}
		case result := <-s.walked:
			s.finishWalk(result)
		case <-tick.C:
		}
		pause := s.step()
		if !endedAt.IsZero() {
			if pause = briskTick; s.drained(time.Since(endedAt)) {
				return failure
			}
		}
		tick.Reset(pause)
	}
}
