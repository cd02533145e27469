package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress is a line that counts the files of a long run. It is safe for concurrent use.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	due   time.Time
	drawn bool
}

// newProgress returns a line that shows only if out is a terminal that can erase it.
func newProgress(out *os.File) *progress {
	if !isatty.IsTerminal(out.Fd()) || os.Getenv("TERM") == "dumb" {
		return &progress{out: io.Discard}
	}
	return &progress{out: out, due: time.Now().Add(progressDelay)}
}

func (p *progress) update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.due) {
		fmt.Fprintf(p.out, "%sChecked %d of %d files", eraseLine, done, total)
		p.due, p.drawn = now.Add(progressInterval), true
	}
}

func (p *progress) erase() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, eraseLine)
	}
}
