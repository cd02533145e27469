//go:build !unix

package confirm

import "os"

var passedOn = []os.Signal{os.Interrupt}

func interrupts(os.Signal) bool { return true }

// A console sends Ctrl-C to every process that is attached to it.
func sentByTerminal(os.Signal) bool { return true }

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
