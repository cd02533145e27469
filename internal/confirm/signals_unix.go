//go:build unix

package confirm

import (
	"os"

	"golang.org/x/sys/unix"
)

var passedOn = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2}

func interrupts(s os.Signal) bool { return s != unix.SIGUSR1 && s != unix.SIGUSR2 }

// sentByTerminal reports whether the program has had the signal already. A key
// signals the whole foreground group, and a second Ctrl-C would cut short the
// program's handling of the first.
func sentByTerminal(s os.Signal) bool {
	if s != unix.SIGINT && s != unix.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // It cannot fail for the calling process.
	return err == nil && foreground == own
}

func alive(pid int) bool { return unix.Kill(pid, 0) == nil }
